"""An image in memory, whatever file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np

from medreview.domain.errors import MedReviewError
from medreview.imaging.grid import Array, Grid
from medreview.imaging.windowing import Window

MAX_VOXELS = 2_000_000_000


class ImageError(MedReviewError):
    pass


@dataclass(frozen=True)
class SeriesChoice:
    key: str
    label: str


@dataclass(frozen=True)
class Uptake:
    """What a PET's values mean."""

    unit: str  # Empty if the header does not say.
    suv_factor: float | None  # A value times this is its SUV by body weight.
    why_no_suv: str = ""


# From a DICOM instance's UID and a frame's number in it, from 1, to the image's frame and slice.
Sources = dict[tuple[str, int], tuple[int, int]]


@dataclass(eq=False)
class Image:
    pixels: Array  # [frame, k, j, i], and last the colour, if any. After the file's rescale.
    grid: Grid
    stored_size: tuple[int, ...]  # As the file counts it.
    calibrated: bool = False  # The grid's lengths are millimetres.
    oriented: bool = False  # Its axes are known directions in the patient.
    located: bool = False  # Its positions are the patient's too, so masks can be placed by them.
    modality: str | None = None
    window: Window | None = None
    inverted: bool = False  # Low values are white (MONOCHROME1).
    voi_pixels: Array | None = None  # What to show, where the file has a VOI table or curve.
    calibrated_box: tuple[int, int, int, int] | None = None  # Ultrasound is calibrated only in here.
    length_caveat: str = ""  # Follows a length on a radiograph that may be magnified.
    uptake: Uptake | None = None
    padding: tuple[tuple[float, float], ...] = ()  # Ranges of values that the header says are no image.
    frame_names: list[str] = field(default_factory=list)  # Such as "TE 10 ms". For all frames, or none.
    frame_windows: list[Window] = field(default_factory=list)  # Where one does not suit all frames.
    is_regrouped: bool = False  # Its volumes are not those that its instance numbers would give.
    sources: Sources = field(default_factory=dict)
    frame_seconds: float | None = None
    slice_thickness: float | None = None  # As the file states it. Slices may overlap, or have gaps.
    series: str | None = None
    series_choices: list[SeriesChoice] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    value_range: tuple[float, float] = (0.0, 0.0)
    lowest_real: float = 0.0  # The least value that is neither padding nor fill.
    halvings: list[Array] = field(default_factory=list)  # Ever smaller copies of a large picture.

    @property
    def is_volume(self) -> bool:
        return self.grid.size[2] > 1

    @property
    def is_colour(self) -> bool:
        return self.pixels.ndim == 5

    @property
    def frames(self) -> int:
        return len(self.pixels)

    @property
    def shown_pixels(self) -> Array:
        return self.pixels if self.voi_pixels is None else self.voi_pixels

    @property
    def in_hounsfield_units(self) -> bool:
        """NIfTI and NRRD name no modality, but only CT has air near −1000 and tissue above 0."""
        low, high = self.value_range
        if self.modality is not None:
            return self.modality == "CT" and not self.is_colour and low < 0
        return self.calibrated and high > 0 and any(-3100 <= each <= -900 for each in (low, self.lowest_real))

    @property
    def value_unit(self) -> str:
        if self.uptake:
            return self.uptake.unit
        return "HU" if self.in_hounsfield_units else ""

    @property
    def suv_factor(self) -> float | None:
        return self.uptake.suv_factor if self.uptake else None

    @property
    def nbytes(self) -> int:
        return sum(
            array.nbytes for array in (self.pixels, self.voi_pixels, *self.halvings) if array is not None
        )

    def window_at(self, frame: int) -> Window:
        assert self.window is not None
        return self.frame_windows[frame] if frame < len(self.frame_windows) else self.window

    def value_at(self, voxel: Array, frame: int = 0) -> Array | None:
        if (voxel < 0).any() or (voxel >= self.grid.size).any():
            return None
        i, j, k = np.floor(voxel).astype(int)
        return self.pixels[frame, k, j, i]


def check_size(size: Sequence[int]) -> None:
    """Readers call this with what the header claims, before they take any memory."""
    if not size or min(size) < 1:
        raise ImageError("its header gives it no pixels")
    if prod(map(int, size)) > MAX_VOXELS:
        raise ImageError(
            f"its header claims {' × '.join(map(str, size))} voxels, over the limit of 2 billion"
        )


def rescaled(stored: Array, slope: float, intercept: float) -> Array:
    """Stays in 16 bits where the values allow, which halves a CT's memory."""
    if slope == 1 and intercept == 0:
        return stored
    if slope == 1 and intercept == int(intercept) and abs(intercept) < 2**15 and stored.dtype.kind in "iu":
        low, high = int(stored.min()) + intercept, int(stored.max()) + intercept
        if low >= -(2**15) and high < 2**15:
            return stored.astype(np.int16) + np.int16(intercept)
    return stored.astype(np.float32) * np.float32(slope) + np.float32(intercept)
