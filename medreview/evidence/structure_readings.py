"""A structure's volume, mean and diameter, worded for a table, an answer or a trace."""

from dataclasses import dataclass

from medreview.evidence.calipers import Measurement
from medreview.evidence.measure import largest_diameter, measure_structure
from medreview.imaging.image import Image
from medreview.imaging.structure import Structure


@dataclass(frozen=True)
class StructureReadings:
    columns: tuple[Measurement | None, ...]  # Volume, mean, diameter.
    cut_by_scan_edge: bool


def read_structure(structure: Structure, image: Image, frame: int = 0) -> StructureReadings:
    measures = measure_structure(structure, image, frame)
    length = "mm" if image.calibrated else "px"

    def reading(what: str, kind: str, number: float | None, unit: str) -> Measurement | None:
        if number is None:
            return None
        arguments = {"target": structure.name, "measurement_type": kind}
        tool = {"name": "measure", "arguments": arguments, "result": {"value": round(number, 1)}}
        text = f"{structure.name.replace('_', ' ')}, {what} {number:.1f} {unit}".strip()
        return Measurement(f"{number:.1f}", unit, text, tool)

    unit = "HU" if image.in_hounsfield_units else ""
    diameter = largest_diameter(structure, image.grid)
    columns = (
        reading("volume", "volume_cm3", measures.volume_cm3, "cm³"),
        reading("mean", "mean_hu" if unit else "mean", measures.mean, unit),
        reading("largest diameter", f"max_diameter_{length}", diameter, length),
    )
    return StructureReadings(columns, measures.cut_by_scan_edge)


def read_structures(structures: list[Structure], image: Image, frame: int) -> list[StructureReadings]:
    return [read_structure(structure, image, frame) for structure in structures]
