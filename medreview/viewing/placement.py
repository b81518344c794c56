"""Between what a pane shows and its image's own voxels, which differ while an earlier exam is aligned."""

import hashlib
from weakref import WeakKeyDictionary

import numpy as np

from medreview.evidence.calipers import Caliper, ImageIdentity
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.viewing.comparison import Comparison
from medreview.viewing.image_view import ImageView
from medreview.viewing.pane_content import PaneContent

_FINGERPRINT_SIDE = 24
_fingerprints: WeakKeyDictionary[Image, str] = WeakKeyDictionary()


def identity_of(view: ImageView) -> ImageIdentity:
    image = view.image
    assert image is not None
    if image not in _fingerprints:
        i, j, k = (max(size // _FINGERPRINT_SIDE, 1) for size in image.grid.size)
        digest = hashlib.sha256(image.pixels[0, ::k, ::j, ::i].astype("<f4").tobytes())
        digest.update(repr((image.frames, *image.grid.size)).encode())
        if image.is_regrouped:  # It may differ from an older reading only in later frames.
            digest.update(b"regrouped")
        _fingerprints[image] = digest.hexdigest()[:32]
    return ImageIdentity(view.ref.path, image.series or "", _fingerprints[image])


class Placement:
    """Boxes and measurements are stored in own voxels, and drawn in the pane's."""

    def __init__(self, comparison: Comparison, view: ImageView, content: PaneContent) -> None:
        assert view.image is not None
        self.view, self.image, self.grid = view, view.image, view.image.grid
        self.axis = view.plane(content.plane_name).axis  # Of its own slices that are nearest to the pane's.
        self.is_aligned = content.frame is not view
        self._comparison, self._content = comparison, content

    def to_own(self, voxels: Array) -> Array:
        if not self.is_aligned:
            return voxels
        lps = self._content.plane.grid.to_lps(voxels)
        return self.grid.to_voxel(self._comparison.carried(self._content.frame.index, self.view.index, lps))

    def to_pane(self, voxels: Array) -> Array:
        if not self.is_aligned:
            return voxels
        lps = self._comparison.carried(self.view.index, self._content.frame.index, self.grid.to_lps(voxels))
        return self._content.plane.grid.to_voxel(lps)

    def own_direction(self, axis: int) -> tuple[int, bool]:
        """The own axis that best follows one of the pane's, and whether it runs the other way."""
        middle = np.divide(self._content.plane.grid.size, 2)
        step = (self.to_own(middle + np.eye(3)[axis]) - self.to_own(middle)) * self.grid.spacing
        nearest = int(np.abs(step).argmax())
        return nearest, bool(step[nearest] < 0)

    def shows(self, caliper: Caliper) -> bool:
        """One that was drawn across tilted slices shows on each that it passes through."""
        content = self._content
        if not self._comparison.shows_itself(self.view.index):
            return False
        if (caliper.image, caliper.axis, caliper.frame) != (
            identity_of(self.view),
            self.axis,
            content.look.frame,
        ):
            return False
        slices = content.plane.grid.nearest_index(self.to_pane(caliper.points))[:, content.plane.axis]
        return bool(slices.min() <= content.slice_index <= slices.max())
