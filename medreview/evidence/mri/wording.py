"""A brain lesion in words: as options, as open answers and as steps of a trace."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from medreview.domain.sample import Region, Step
from medreview.evidence.mri.attributes import (
    CELLS,
    LesionMeasures,
    LesionSlice,
    attributes_of,
    fullest_slice,
    grounds_for,
    measure_lesion,
)
from medreview.evidence.rules import Rules
from medreview.evidence.sides import Side, midline_of, side_of_box
from medreview.imaging.image import Image
from medreview.imaging.structure import Structure

_OPTIONS = {
    "location": {cell: f"{cell.capitalize()} of the image" for cell in CELLS},
    "size": {
        "small": "Small: under {small}%",
        "medium": "Medium: {small}% to {medium}%",
        "large": "Large: {medium}% or more",
    },
    "shape": {"round": "Round or oval", "lobulated": "Lobulated", "irregular": "Irregular"},
    "spread": {
        "solitary": "Solitary lesion",
        "satellites": "Dominant core with satellites",
        "scattered": "Scattered or multifocal",
    },
}
_ADJECTIVES = {"medium": "medium-sized", "satellites": "a dominant core with satellites"}


@dataclass(frozen=True)
class BrainLesion:
    section: LesionSlice
    measures: LesionMeasures
    classes: dict[str, str]
    side: Side | None  # The patient's. A picture does not say which way round it is.
    is_in_volume: bool

    @property
    def looks(self) -> list[str]:
        return [self.classes[each] for each in ("size", "shape", "spread") if each in self.classes]

    @property
    def region(self) -> Region:
        label = "largest slice" if self.is_in_volume else "lesion"
        return Region(id="lesion", image=0, box=self.section.box, label=label)

    @property
    def open_answers(self) -> dict[str, str]:
        """By task."""
        *first, last = (_ADJECTIVES.get(each, each) for each in self.looks)
        form = f"{', '.join(first)} and {last}"
        if self.looks[-1] == "satellites":
            form = f"{' and '.join(first)}, and has {last}"
        return {
            "open location": f"Its centroid lies in the {self.classes['location']} of the image.",
            "open description": f"The lesion is {form}.",
        }

    @property
    def steps(self) -> list[Step]:
        grounds = partial(grounds_for, measures=self.measures)
        start = "On the axial slice where it is largest, the" if self.is_in_volume else "The"
        place = f"{start} lesion falls in the {self.classes['location']} of the image, on a 3 × 3 grid"
        texts = [("location", f"{place}: {grounds('location')}.")]
        if self.side:
            texts.append(("location", f"It lies on the patient’s {self.side}."))
        for attribute in ("size", "shape", "spread"):
            if name := self.classes.get(attribute):
                texts.append(("morphology", f"It is {_ADJECTIVES.get(name, name)}: {grounds(attribute)}."))
        return [Step(stage=stage, text=text, image=0, region="lesion") for stage, text in texts]


def brain_lesion(structures: Sequence[Structure], image: Image, rules: Rules) -> BrainLesion | None:
    section = fullest_slice(structures, image)
    if section is None:
        return None
    measures = measure_lesion(section)
    side = side_of_box(section.box, image, midline_of(image)) if image.is_volume else None
    return BrainLesion(section, measures, attributes_of(measures, rules), side, image.is_volume)


def options_on(attribute: str, rules: Rules) -> dict[str, str]:
    """By class."""
    limits = {name: f"{100 * rules['size'][f'{name}_below']:g}" for name in ("small", "medium")}
    return {name: text.format(**limits) for name, text in _OPTIONS[attribute].items()}
