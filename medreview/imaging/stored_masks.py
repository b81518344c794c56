"""A mask as a project stores it, and the digest by which a decision names the mask that was seen."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np

from medreview.domain.evidence import MaskEdit
from medreview.imaging.image import Image
from medreview.imaging.structure import Structure

_PROBES = 16  # Along each axis of the image.


def edit_of(*structures: Structure | None) -> MaskEdit:
    """Their union. With none, an empty mask."""
    parts = [each for each in structures if each]
    if not parts:
        return MaskEdit.of((0, 0, 0), (0, 0, 0), b"")
    low = np.min([each.low for each in parts], axis=0)
    shape = np.max([each.high for each in parts], axis=0) - low
    voxels = np.zeros(shape[::-1], bool)
    for each in parts:
        (i0, j0, k0), (i1, j1, k1) = each.low - low, each.high - low
        voxels[k0:k1, j0:j1, i0:i1] |= each.voxels
    return MaskEdit.of(tuple(low.tolist()), tuple(shape.tolist()), np.packbits(voxels).tobytes())


def structure_of(edit: MaskEdit, name: str, label: int = 1) -> Structure | None:
    """None for an empty mask."""
    bits = np.unpackbits(np.frombuffer(edit.packed(), np.uint8), count=math.prod(edit.shape))
    if not bits.size:
        return None
    return Structure.cropped(name, label, bits.view(bool).reshape(edit.shape[::-1]), np.array(edit.low))


def content_digest(image: Image, structures: Sequence[Structure]) -> str:
    """Of a mask's voxels and a coarse look at its image, so it is the same for any faithful copy of the two.

    Takes the image as it is read, and what `Mask.named` gives. Decisions hang on it, so it must never change.
    """
    steps = tuple(slice(None, None, max(1, length // _PROBES)) for length in image.grid.size[::-1])
    probes = np.rint(np.nan_to_num(image.pixels[0][steps].astype(np.float64)).clip(-1e9, 1e9))
    digest = hashlib.sha256(np.array(image.grid.size, "<i4").tobytes() + probes.astype("<i4").tobytes())
    if image.is_regrouped:  # The probes may miss the slices by which it differs from an older reading.
        digest.update(b"regrouped")
    for each in sorted(structures, key=lambda each: each.label):
        digest.update(_bytes_of(each))
        for frame, part in each.by_frame:
            digest.update(frame.to_bytes(4) + _bytes_of(part))
    return digest.hexdigest()[:32]


def _bytes_of(structure: Structure) -> bytes:
    return (
        np.array([structure.low, structure.high], "<i4").tobytes() + np.packbits(structure.voxels).tobytes()
    )
