"""MM-NeuroOnco's size, shape, spread and location of a lesion on one slice."""

from dataclasses import dataclass
from math import pi

import numpy as np
import SimpleITK as sitk

from medreview.evidence.mri.shape import closed_length, elongation, outer_contour
from medreview.evidence.mri.slice import LesionSlice
from medreview.evidence.rules import Rules

# Cells of the picture, row by row. They say nothing of the patient's sides.
CELLS = (
    *("upper left", "upper centre", "upper right"),
    *("centre left", "centre", "centre right"),
    *("lower left", "lower centre", "lower right"),
)


@dataclass(frozen=True)
class LesionMeasures:
    share: float  # Of the slice's area.
    parts: tuple[int, ...]  # Pixels in each, the largest first.
    circularity: float  # Of the largest.
    elongation: float
    centroid: tuple[float, float]  # As shares of the picture's width and height, from its upper left.

    @property
    def dominance(self) -> float:
        return self.parts[0] / sum(self.parts)


def measure_lesion(lesion: LesionSlice) -> LesionMeasures:
    mask = lesion.mask
    labels = sitk.GetArrayFromImage(sitk.ConnectedComponent(sitk.GetImageFromArray(mask.astype("u1")), True))
    sizes = np.bincount(labels[mask])[1:]
    contour = outer_contour(labels == sizes.argmax() + 1) * lesion.pixel
    area, length = float(sizes.max() * np.prod(lesion.pixel)), closed_length(contour)
    down, across = (np.argwhere(mask).mean(axis=0) + 0.5) / mask.shape
    return LesionMeasures(
        share=int(sizes.sum()) / mask.size,
        parts=tuple(sorted(sizes.tolist(), reverse=True)),
        circularity=4 * pi * area / length**2 if length else 0.0,
        elongation=elongation(contour),
        centroid=(float(across), float(down)),
    )


def attributes_of(measures: LesionMeasures, rules: Rules) -> dict[str, str]:
    """Each attribute's class. A lesion of a few pixels has no shape."""
    size, shape = rules["size"], rules["shape"]
    column, row = (min(int(3 * share), 2) for share in measures.centroid)
    is_dominant = measures.dominance >= rules["spread"]["dominant_from"]
    is_round = (
        measures.circularity >= shape["round_from"] and measures.elongation <= shape["round_elongation_up_to"]
    )
    tests = {
        "size": {
            "small": measures.share < size["small_below"],
            "medium": measures.share < size["medium_below"],
            "large": True,
        },
        "shape": {
            "irregular": measures.circularity < shape["irregular_below"],
            "round": is_round,
            "lobulated": True,
        },
        "spread": {"solitary": len(measures.parts) == 1, "satellites": is_dominant, "scattered": True},
    }
    if measures.parts[0] < shape["fewest_pixels"]:
        del tests["shape"]
    classes = {name: next(each for each, holds in test.items() if holds) for name, test in tests.items()}
    return classes | {"location": CELLS[3 * row + column]}


def grounds_for(attribute: str, measures: LesionMeasures) -> str:
    """The measurement behind an attribute's class, as a clause."""
    across, down = measures.centroid
    count = len(measures.parts)
    stretch = f" and an elongation of {measures.elongation:.2f}" if np.isfinite(measures.elongation) else ""
    outline = "its outline" if count == 1 else "the outline of its largest part"
    parts = f"it has {count} separate parts, and the largest holds {measures.dominance:.1%} of its area"
    return {
        "size": f"it covers {measures.share:.2%} of the image",
        "shape": f"{outline} has a circularity of {measures.circularity:.2f}{stretch}",
        "spread": "it is one connected region" if count == 1 else parts,
        "location": f"its centroid lies {across:.0%} of the way across and {down:.0%} of the way down",
    }[attribute]
