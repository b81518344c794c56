"""An image's boxes and masks, each as a box with a label whose side has been checked."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from medreview.domain.boxes import corners
from medreview.domain.sample import Box, MaskRef
from medreview.evidence.lesions import pieces_of
from medreview.evidence.sides import midline_of, side_of_box
from medreview.generate.labels.label_table import Labelled
from medreview.generate.labels.reading import ImageLabels, Label, outlined_label
from medreview.generate.labels.vocabulary import Kind, Vocabulary, name_key
from medreview.generate.legends import read_legend
from medreview.imaging.image import Image, ImageError
from medreview.imaging.masks import read_mask
from medreview.imaging.readers import file_stem

_SIDEWAYS = {"lateral", "sagittal", "oblique", "longitudinal"}
_WITHOUT_MIDLINE = ("Upper limb", "Lower limb", "Breast", "Ultrasound")
_SHORTEST_SIDE = 3  # Pixels. A smaller box cannot be seen.
_UNNAMED = (
    "nothing says what a box or mask outlines. Name that in a column box_label or mask_label, or in the "
    "mask’s file name, as in scan_mask_tumour.png"
)


class _Mark(NamedTuple):
    name: str
    box: Box
    mask: MaskRef | None = None


@dataclass(frozen=True)
class Outline:
    label: Label
    box: Box
    is_within: bool = False  # It outlines the organ, or something in it: nothing says which.


@dataclass
class Outlines:
    found: list[Outline] = field(default_factory=list)
    masks: dict[str, str | MaskRef] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def add_mask(self, name: str, mask: MaskRef | None) -> None:
        if mask:
            self.masks[f"{name} {len(self.masks) + 1}" if name in self.masks else name] = mask


def outlines_on(
    image: Image, labelled: Labelled, legends: dict[str, str], read: ImageLabels, vocabulary: Vocabulary
) -> Outlines:
    result = Outlines()
    marks = [_Mark(name, _whole_pixels(box, image)) for name, box in labelled.boxes]
    for name, path in labelled.masks:
        try:
            marks += _marks_of_mask(image, name, path, legends.get(path), vocabulary)
        except ImageError as error:
            result.problems.append(str(error))
    organs = read.of(Kind.ORGAN)
    midline = midline_of(image) if marks and _shows_sides(image, read) else None
    for name, box, mask in marks:
        if not name and len(organs) != 1:
            result.problems.append(_UNNAMED)
            result.add_mask("outline", mask)
            continue
        label = outlined_label(name, vocabulary, read) if name else organs[0]
        problem = _misfit(box, image)
        side = side_of_box(box, image, midline) if label.side and not problem else None
        if side and side != label.side:
            problem = (
                f"a label says {label.side}, but its outline lies on the patient’s {side}. Either the label "
                "is wrong, or the image is mirrored"
            )
        if problem:
            result.problems.append(problem)
        elif not label.term.is_normal:
            # A side that the image does not bear out is left unsaid.
            label = replace(label, side=side if label.term.is_paired else None)
            result.found.append(Outline(label, box, is_within=not name))
            result.add_mask(f"{side or ''} {label.text.lower()}".strip() if name else "outline", mask)
    return result


def _whole_pixels(box: list[float], image: Image) -> Box:
    """A box that was rounded up to a pixel beyond the edge is brought back."""
    sizes = [int(size) for size in image.grid.size[: len(box) // 2]] * 2
    return tuple(
        min(max(round(edge), 0), size) if -1 <= edge <= size + 1 else round(edge)
        for edge, size in zip(box, sizes, strict=True)
    )


def _shows_sides(image: Image, read: ImageLabels) -> bool:
    if read.region in _WITHOUT_MIDLINE or read.modality in _WITHOUT_MIDLINE:
        return False
    return image.is_volume or all(_SIDEWAYS.isdisjoint(name_key(view.text)) for view in read.of(Kind.VIEW))


def _misfit(box: Box, image: Image) -> str | None:
    low, high = corners(box)
    if (len(low) == 3) != image.is_volume:
        return "a box needs 4 numbers on a picture, and 6 on a volume"
    if min(low) < 0 or any(last > size for last, size in zip(high, image.grid.size, strict=False)):
        return "a box reaches beyond its image"
    if min(high[0] - low[0], high[1] - low[1]) < _SHORTEST_SIDE:
        return "a box is too small to see. Its numbers must be pixels"
    return None


def _marks_of_mask(
    image: Image, given: str, path: str, legend_file: str | None, vocabulary: Vocabulary
) -> list[_Mark]:
    """Round the largest piece of each structure, since one box round both kidneys would outline neither."""
    mask = read_mask(Path(path), image.grid, image.located, image.sources)
    if mask.lies_outside:
        raise ImageError("a mask does not fit its image")
    legend, is_alone = read_legend(legend_file), len(mask.structures) == 1
    stem = file_stem(Path(path))
    is_stem_a_name = any(vocabulary.named(each) for each in (stem, _without_side(stem)))
    marks = []
    for structure in mask.structures:
        name = legend.get(str(structure.label)) or structure.name
        if is_alone:
            name = given or (stem if is_stem_a_name else name)
        piece = pieces_of(structure, image.grid)[0]
        edges = np.array([piece.low, piece.high])[:, : 3 if image.is_volume else 2]
        # An unnamed label among several may be anything.
        if name or is_alone:
            marks.append(
                _Mark(name, tuple(edges.ravel().tolist()), MaskRef(path=path, label=structure.label))
            )
    if mask.structures and not marks:
        raise ImageError("a mask has several labels, and no labels.json beside it names them")
    return marks


def _without_side(name: str) -> str:
    return name.casefold().replace("left", "").replace("right", "")
