"""What deserves a look on a mask. It is worked out from what the viewer holds, and reads no file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from medreview.domain.wording import counted
from medreview.evidence.ct.answer import shown
from medreview.evidence.ct.contact import gaps_mm
from medreview.evidence.ct.names import Target, masks_for, missing_from, target_of
from medreview.evidence.ct.part import Part, union
from medreview.evidence.measure import is_cut
from medreview.evidence.rules import Rules, load_rules
from medreview.imaging.colours import is_lesion
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.structure import Structure

Masks = Mapping[str, Sequence[Structure]]


@dataclass(frozen=True)
class Mark:
    text: str
    voxel: tuple[float, ...]  # Voxel coordinates of a point in the mask, to jump to.


def marks_on(name: str, image: Image, masks: Masks) -> list[Mark]:
    """`masks` are the image's by name, as edited. A large organ takes a moment, so call it from a job."""
    whole = _whole([name], image, masks)
    if whole is None:
        return []
    target, rules = target_of(name), load_rules("masks")
    marks = list(_cut(whole, target, rules))
    if image.is_volume and image.calibrated:
        if target.is_lesion or is_lesion(name):
            marks += _on_lesions(whole, target, masks, rules, masks[name])
        else:
            marks += _on_organ(whole, target, rules)
    return marks


def _whole(names: Sequence[str], image: Image, masks: Masks) -> Part | None:
    return union(Part(each, image) for name in names for each in masks[name])


def _mark(text: str, voxel: Array) -> Mark:
    return Mark(text, tuple(voxel.tolist()))


def _cut(whole: Part, target: Target, rules: Rules) -> Iterator[Mark]:
    image = whole.image
    runs_on = not target.is_lesion and not set(target.site.split()).isdisjoint(rules["edge"]["runs_on"])
    if runs_on or not is_cut(whole.structure, image.grid):
        return
    size = np.array(image.grid.size)
    faces = [(axis, index) for axis in range(3 if image.is_volume else 2) for index in (0, size[axis] - 1)]
    sections = [(whole.structure.section(axis, index), axis, index) for axis, index in faces]
    cuts = [(section, axis, index) for section, axis, index in sections if section is not None]
    section, axis, index = max(cuts, key=lambda cut: np.count_nonzero(cut[0]))
    low = whole.low.copy()
    low[axis] = index
    face = Structure.cropped("", 1, np.expand_dims(section, 2 - axis), low)
    assert face is not None
    kind = "scan" if image.is_volume else "picture"
    yield _mark(f"The {kind}’s edge cuts this mask, so its whole size cannot be known.", face.anchor)


def _on_lesions(
    whole: Part, target: Target, masks: Masks, rules: Rules, own: Sequence[Structure]
) -> Iterator[Mark]:
    least = load_rules("ct")["counting"]["speck_cm3"]
    pieces = whole.pieces()
    lesions = [piece for piece in pieces if piece.volume_cm3 >= least]
    if specks := pieces[len(lesions) :]:
        text = f"It has {counted(len(specks), 'speck')} under {least:g} cm³, too small to count as a lesion."
        yield _mark(text, specks[0].structure.anchor)
    organ_masks = masks_for(target.organ, masks)
    organ = None
    if organ_masks and not missing_from(target.organ, organ_masks):
        organ = _whole(organ_masks, whole.image, masks)
    limits = rules["lesions"]
    numbered = own[0].lesions if len(own) == 1 else ()
    hu = limits["cyst_hu" if target.kind == "cyst" else "hu"] if target.site in limits["in"] else None
    for place, lesion in enumerate(lesions[: limits["most"]], 1):
        # After an edit, the window's numbers do not go by size.
        number = next((each.number for each in numbered if each.voxels_shared_with(lesion.structure)), place)
        # Some datasets cut a lesion out of its organ's mask, so one that lies against it is in it.
        if organ and not lesion.overlap(organ) and gaps_mm(lesion, [organ], limits["gap_mm"])[0] == inf:
            yield _mark(f"Lesion {number} lies outside the {target.organ} mask.", lesion.structure.anchor)
        yield from _odd_attenuation(lesion, f"Lesion {number}", hu, f"a {target}")


def _on_organ(whole: Part, target: Target, rules: Rules) -> Iterator[Mark]:
    limits = rules["organs"].get(target.site)
    if limits is None:
        return
    pieces = whole.pieces()
    least = pieces[0].volume_cm3 * rules["strays"]["below_percent"] / 100
    # A piece at the scan's edge may join the rest beyond it.
    strays = [piece for piece in pieces if piece.volume_cm3 < least and not piece.is_cut]
    if strays:
        text = f"It has {counted(len(strays), 'stray speck')} apart from the {target}."
        yield _mark(text, strays[0].structure.anchor)
    low, high = limits.get("cm3", (0, inf))
    if target == Target("kidney"):  # The mask may hold both.
        high *= 2
    volume = whole.volume_cm3
    if volume > high or (volume < low and not whole.is_cut):
        text = f"It measures {shown(volume, 'cm³')}; {low:,g} to {high:,g} cm³ is plausible for the {target}."
        yield _mark(text, whole.structure.anchor)
    yield from _odd_attenuation(whole, "It", limits.get("hu"), f"the {target}")


def _odd_attenuation(part: Part, subject: str, limits: Sequence[float] | None, kind: str) -> Iterator[Mark]:
    if limits is None or not part.image.in_hounsfield_units:
        return
    mean, (low, high) = part.measures.mean, limits
    if mean is not None and not low <= mean <= high:
        plausible = f"{low:g} to {high:g} HU".replace("-", "−")
        text = f"{subject} averages {shown(mean, 'HU')}; {plausible} is plausible for {kind}."
        yield _mark(text, part.structure.anchor)
