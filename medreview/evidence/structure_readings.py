"""A structure's volume and mean, and each of its lesions' size, worded for a list, an answer or a trace."""

from dataclasses import dataclass

import numpy as np

from medreview.evidence.calipers import Measurement, with_caveat
from medreview.evidence.measure import axial_axes, is_cut, largest_diameter, mean_of
from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image
from medreview.imaging.plane import Plane
from medreview.imaging.structure import Lesion, Structure


@dataclass(frozen=True)
class Scale:
    """What measuring needs of an image, apart from its pixels, which are too many to send to a worker."""

    grid: Grid
    axial_axis: int
    is_calibrated: bool
    value_unit: str
    value_factor: float = 1.0  # From the pixels' values to that unit.
    length_caveat: str = ""

    @classmethod
    def of(cls, image: Image) -> "Scale":
        unit, factor = ("SUV", image.suv_factor) if image.suv_factor else (image.value_unit, 1.0)
        return cls(image.grid, Plane(image).axis, image.calibrated, unit, factor, image.length_caveat)


@dataclass(frozen=True)
class StructureReadings:
    volume: Measurement | None
    mean: Measurement | None
    cut_by_scan_edge: bool
    # Only a lesion has these. Across a whole mask they could span two lesions, and mean nothing.
    long_axis: Measurement | None = None
    short_axis: Measurement | None = None
    diameter: Measurement | None = None  # In any direction, as the CT rules measure it.

    @property
    def measurements(self) -> list[Measurement]:
        return list(filter(None, (self.long_axis, self.short_axis, self.diameter, self.volume, self.mean)))


def read_structure(structure: Structure, box: Array, scale: Scale) -> list[StructureReadings]:
    """Its own readings, then each lesion's. `box` is the image's pixels in its box."""
    readings = []
    for each in (structure, *structure.lesions):
        (i0, j0, k0), (i1, j1, k1) = each.low - structure.low, each.high - structure.low
        readings.append(_read(each, box[k0:k1, j0:j1, i0:i1][each.voxels], scale))
    return readings


def _read(structure: Structure, values: Array, scale: Scale) -> StructureReadings:
    grid, length = scale.grid, "mm" if scale.is_calibrated else "px"
    arguments: dict[str, object] = {"target": structure.name}
    name = structure.name.replace("_", " ")
    if isinstance(structure, Lesion):
        arguments["lesion"] = structure.number
        name = f"{name}, {structure.title.lower()}"

    def reading(what: str, kind: str, number: float | None, unit: str) -> Measurement | None:
        if number is None:
            return None
        call = {"name": "measure", "arguments": arguments | {"measurement_type": kind}}
        digits = 2 if abs(number) < 1 else 1
        value = f"{number:.{digits}f}"
        text = f"{name}, {what} {value} {unit}".strip()
        text = with_caveat(text, scale.length_caveat) if unit == "mm" else text
        return Measurement(value, unit, text, call | {"result": {"value": float(value)}})

    is_volume = grid.size[2] > 1
    volume_cm3 = structure.volume_cm3(grid) if is_volume and scale.is_calibrated else None
    long_axis = short_axis = diameter = None
    if isinstance(structure, Lesion):
        # Between voxels' centres a single row would have no width.
        least = np.delete(grid.spacing, scale.axial_axis).min()
        long_axis, short_axis = np.maximum(axial_axes(structure, grid, scale.axial_axis), least).tolist()
        diameter = max(largest_diameter(structure, grid), long_axis) if is_volume else None
    mean, mean_kind = mean_of(values), {"HU": "mean_hu", "SUV": "mean_suv"}.get(scale.value_unit, "mean")
    return StructureReadings(
        reading("volume", "volume_cm3", volume_cm3, "cm³"),
        reading("mean", mean_kind, None if mean is None else mean * scale.value_factor, scale.value_unit),
        is_cut(structure, grid),
        reading("long axis", f"long_axis_{length}", long_axis, length),
        reading("short axis", f"short_axis_{length}", short_axis, length),
        reading("largest diameter in 3D", f"max_diameter_{length}", diameter, length),
    )
