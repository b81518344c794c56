"""One CT with its masks. A file is read when first needed, and a target is put together once."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef
from medreview.evidence.ct.contact import gaps_mm
from medreview.evidence.ct.names import PAIRED, PARENCHYMA, SIDES, Target, masks_for, missing_from, target_of
from medreview.evidence.ct.part import Part, union
from medreview.evidence.rules import load_rules
from medreview.evidence.sides import Midline, midline_of, side_of_structure
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.masks import Mask, read_mask
from medreview.imaging.plane import PlaneName, slice_axes
from medreview.imaging.readers import read_image
from medreview.imaging.structure import Structure

_OWN_LESION_MM = 10  # With one organ of a pair outlined, a lesion farther from it is the other's.


class NotCt(MedReviewError):
    pass


class NoEvidence(MedReviewError):
    """The scan and its masks cannot answer this. The message is a clause that says why."""


class Empty(NoEvidence):
    """The mask is there, and holds nothing."""


class CutByScanEdge(NoEvidence):
    """The scan's edge cuts a structure whose size is wanted."""

    def __init__(self, what: object, size: str = "volume", imaged: str = "") -> None:
        super().__init__(f"the scan's edge cuts the {what}, so its {size} cannot be known")
        self.imaged = imaged


@dataclass(frozen=True)
class Convention:
    """Choices that a question may leave unsaid. The defaults are ours."""

    told: str = ""  # How it differs from ours, as a clause.
    axial: bool = False
    organ: str | None = None  # PARENCHYMA or "outline", in place of the organ with its lesions.
    keep_specks: bool = False
    by_corners: bool = True
    slack: float = 1.0  # Scales our own margins for "the same".
    basis: str | None = None  # Lesions are compared by "count" or "volume", or count wherever they "reach".


class Scan:
    def __init__(self, ref: ImageRef) -> None:
        self.ref, self.rules, self.convention = ref, load_rules("ct"), Convention()
        self._files: dict[str, Mask | MedReviewError] = {}
        self._outlines: dict[tuple[str, ...], Part | None] = {}
        self._parts: dict[tuple[Target, Convention], Part | None] = {}
        self._edits: Mapping[str, Structure | None] = {}
        self.consulted: set[Target] = set()  # What has been asked for, since somebody last emptied this.

    def with_edits(self, edits: Mapping[str, Structure | None]) -> "Scan":
        """The edits stand in for the files' masks. What does not rest on one stays measured."""
        scan, changed = copy(self), set(edits)
        scan._edits, scan.consulted = edits, set()
        scan._outlines = {names: part for names, part in self._outlines.items() if changed.isdisjoint(names)}
        scan._parts = {
            key: part for key, part in self._parts.items() if changed.isdisjoint(self.masks_of_site(key[0]))
        }
        return scan

    def with_masks(self, ref: ImageRef) -> "Scan":
        """The same image as another dataset lists it. No file is read twice."""
        scan = copy(self)
        scan.ref, scan._edits, scan._outlines, scan._parts, scan.consulted = ref, {}, {}, {}, set()
        return scan

    @cached_property
    def image(self) -> Image:
        image = read_image(Path(self.ref.path), self.ref.series)
        may_be_ct = not image.is_colour and image.modality in (None, "CT")
        if not (may_be_ct and image.is_volume and image.calibrated):
            raise NotCt(f"{self.ref.path} is not a CT volume with a known voxel size.")
        frame = min(self.ref.frame or 0, image.frames - 1)
        return replace(image, pixels=image.pixels[frame : frame + 1])

    @property
    def axial_slices(self) -> int:
        return self.image.grid.size[slice_axes(self.image.grid)[PlaneName.AXIAL]]

    def masks(self, target: Target) -> list[str]:
        return masks_for(target, self.ref.masks)

    def masks_of_site(self, target: Target) -> list[str]:
        """All that its part can be put together from: both sides of the organ, and its lesions."""
        return self.masks(Target(target.site)) + self.masks(Target(target.site, kind="lesion"))

    def part(self, target: Target) -> Part | None:
        """None where its masks are there, and empty. A missing mask is no evidence, and raises."""
        key = target, self.convention
        self.consulted.add(target)
        if key not in self._parts:
            self._parts[key] = self._assemble(target)
        return self._parts[key]

    def present(self, target: Target) -> Part:
        part = self.part(target)
        if part is None:
            raise Empty(f"the {replace(target, largest=False)} mask is empty")
        return part

    def shows(self, target: Target) -> bool:
        try:
            return self.part(target) is not None
        except NoEvidence:
            return False

    def lesions(self, target: Target) -> list[Part]:
        """The separate lesions, the largest first."""
        whole = self.part(replace(target, largest=False))
        least = 0 if self.convention.keep_specks else self.rules["counting"]["speck_cm3"]
        pieces = whole.pieces(self.convention.by_corners) if whole else []
        return [piece for piece in pieces if piece.volume_cm3 >= least][: 1 if target.largest else None]

    def adds_to_its_organ(self, name: str) -> bool:
        """Whether a lesion mask reaches beyond its organ's outline."""
        lesion, organ = self._outline([name]), self._outline(self.masks(target_of(name).organ))
        return lesion is not None and (organ is None or lesion.overlap(organ) < lesion.measures.voxels)

    def diameter_mm(self, part: Part) -> float:
        return part.axial_diameter_mm if self.convention.axial else part.diameter_mm

    def _assemble(self, target: Target) -> Part | None:
        if not (names := self.masks(target)):
            raise NoEvidence(f"there is no {replace(target, largest=False)} mask")
        if target.side:
            self._check_sides(target.site, names)
        if target.largest:
            return next(iter(self.lesions(target)), None)
        if target.is_lesion:
            return self._on_its_side(target, names)
        if missing := missing_from(target, names):
            raise NoEvidence(missing)
        organ, lesion = self._outline(names), target.of_kind("lesion")
        form = target.kind or self.convention.organ
        if organ is None or form == "outline" or not self.masks(lesion):
            return organ
        own = self.part(lesion)
        if own is None:
            return organ
        return organ.without(own) if form == PARENCHYMA else union([organ, own])

    def _on_its_side(self, target: Target, names: list[str]) -> Part | None:
        unsided = [name for name in names if target.side and target_of(name).side is None]
        stated = self._outline([name for name in names if name not in unsided])
        either = self._outline(unsided)
        pieces = either.pieces() if either else []
        return union([stated, *(each for each in pieces if self._side_of(each, target.site) == target.side)])

    def _side_of(self, lesion: Part, site: str) -> str:
        organs = {side: organ for side in SIDES if (organ := self._outline(self.masks(Target(site, side))))}
        if not organs:
            raise NoEvidence(f"no {site} mask shows which side a lesion is on")
        if len(organs) == 1:
            [(side, organ)] = organs.items()
            is_own = gaps_mm(lesion, [organ], _OWN_LESION_MM)[0] <= _OWN_LESION_MM
            return side if is_own else SIDES[1 - SIDES.index(side)]
        return min(
            organs, key=lambda side: float(((self._middle(organs[side]) - self._middle(lesion)) ** 2).sum())
        )

    def _check_sides(self, site: str, names: list[str]) -> None:
        left, right = (self._outline(self.masks(Target(site, side))) for side in SIDES)
        if left and right and self.image.oriented and self._middle(left)[0] < self._middle(right)[0]:
            raise NoEvidence(f"the left {site} mask lies to the patient's right of the right one")
        for name in names if site in (*PAIRED, "lung") else ():
            mask, part = target_of(name), self._outline([name])
            if mask.side and part and (mask.is_lesion or not (left and right)):
                side = side_of_structure(part.structure, self.image, self._midline)
                if side not in (None, mask.side):
                    raise NoEvidence(f"the {mask} mask lies on the patient's {side}")

    @cached_property
    def _midline(self) -> Midline | None:
        return midline_of(self.image)

    def _middle(self, part: Part) -> Array:
        return self.image.grid.to_lps((part.low + part.high) / 2)

    def _outline(self, names: list[str]) -> Part | None:
        """Just what these masks hold."""
        key = tuple(names)
        if key not in self._outlines:
            parts = self._read(names[0]) if len(names) == 1 else (self._outline([name]) for name in names)
            self._outlines[key] = union(parts)
        return self._outlines[key]

    def _read(self, name: str) -> list[Part]:
        ref, image = self.ref.mask(name), self.image
        if name in self._edits:
            edited = self._edits[name]
            return [Part(edited, image)] if edited else []
        if ref.path not in self._files:
            try:
                self._files[ref.path] = read_mask(Path(ref.path), image.grid, image.located, image.sources)
            except MedReviewError as error:
                self._files[ref.path] = error
        mask = self._files[ref.path]
        if isinstance(mask, MedReviewError):
            raise mask
        if mask.lies_outside:
            raise NoEvidence(f"the mask {Path(ref.path).name} does not fit the scan")
        return [Part(structure, image) for structure in mask.named(name, ref.label)]
