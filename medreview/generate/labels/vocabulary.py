"""The terms that labels are read as, and that distractors come from: ours, the user's, or an ontology's.

All have the layout of BioPortal's CSV export, in which several values in a cell are parted by "|".
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.evidence.synonyms import words_of
from medreview.formats.files import open_source
from medreview.formats.files.source import plain_name
from medreview.runtime.resource_files import RESOURCES


class Kind(StrEnum):
    MODALITY = "modality"
    VIEW = "view"
    PROTOCOL = "protocol"
    ANATOMY = "anatomy"
    ORGAN = "organ"
    ABNORMALITY = "abnormality"
    DISEASE = "disease"
    SEVERITY = "severity"


FINDINGS = (Kind.ABNORMALITY, Kind.DISEASE)
NORMAL = "No abnormality"

# The terms that the others hang under. Those that RadLex has too are named as it names them.
_ROOTS = {
    "imaging modality": Kind.MODALITY,
    "view": Kind.VIEW,
    "protocol": Kind.PROTOCOL,
    "body region": Kind.ANATOMY,
    "anatomical entity": Kind.ORGAN,
    "imaging observation": Kind.ABNORMALITY,
    "clinical finding": Kind.DISEASE,
    "disease": Kind.DISEASE,
    "severity": Kind.SEVERITY,
}
_COLUMNS = {
    "id": ("classid", "id"),
    "name": ("preferredlabel", "term", "label", "name"),
    "synonyms": ("synonyms", "synonym"),
    "parents": ("parents", "parent"),
    **{name: (name,) for name in ("obsolete", "heading", "paired", "regions", "modalities", "overlaps")},
}
_KEY_OF = {name: key for key, names in _COLUMNS.items() for name in names}
_YES = ("true", "yes", "y", "1", "x")
_NORMAL_NAMES = ("normal", "no finding", "no abnormality", "healthy")
_FILLERS = {"of", "the"}
_IDLE = {
    "mri",
    "ct",
    "xray",
    "scan",
    "image",
    "imaging",
    "view",
    "plane",
    "projection",
    "sequence",
    "weighted",
}


@lru_cache(1 << 16)
def name_key(text: str) -> frozenset[str]:
    """Equal for "Lung_Tumors" and "tumour of the lung"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[^\w+]|_", " ", text)
    words = words_of(spaced) if spaced.strip() else ()
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in words) - _FILLERS


@dataclass(eq=False)
class Term:
    name: str
    synonyms: list[str] = field(default_factory=list)
    parents: list["Term"] = field(default_factory=list, repr=False)
    children: list["Term"] = field(default_factory=list, repr=False)
    is_heading: bool = False  # It groups others, and is never an option.
    is_paired: bool = False
    own_regions: list[str] = field(default_factory=list)
    own_modalities: list[str] = field(default_factory=list)
    overlaps: list[str] = field(default_factory=list)  # Names of terms that may be true of the same image.

    @cached_property
    def lineage(self) -> list["Term"]:
        """Itself and all above it, the nearest first."""
        found = [self]
        for term in found:
            found += [parent for parent in term.parents if parent not in found]
        return found

    @cached_property
    def keys(self) -> set[frozenset[str]]:
        return {name_key(name) for name in (self.name, *self.synonyms)}

    @property
    def text(self) -> str:
        return self.name[0].upper() + self.name[1:]

    @property
    def is_root(self) -> bool:
        return self.name.casefold() in _ROOTS

    @cached_property
    def kind(self) -> Kind | None:
        return next((_ROOTS[term.name.casefold()] for term in self.lineage if term.is_root), None)

    @property
    def regions(self) -> list[str]:
        return next((term.own_regions for term in self.lineage if term.own_regions), [])

    @property
    def modalities(self) -> list[str]:
        return next((term.own_modalities for term in self.lineage if term.own_modalities), [])

    @property
    def is_normal(self) -> bool:
        return self.name.casefold() in _NORMAL_NAMES

    def fits(self, modality: str | None, region: str | None) -> bool:
        """What is not known rules nothing out."""
        return all(
            not given or not allowed or given in allowed
            for given, allowed in ((modality, self.modalities), (region, self.regions))
        )

    def descendants(self) -> Iterator["Term"]:
        """The nearest first."""
        found, seen = [self], {self}
        for term in found:
            for child in term.children:
                if child not in seen:
                    seen.add(child)
                    found.append(child)
                    yield child


class Vocabulary:
    def __init__(self, files: Iterable[Path]) -> None:
        """A later file adds to the terms of an earlier one, or with ids of its own is preferred to them."""
        self._by_id: dict[str, Term] = {}
        for file in files:
            self._read(file)
        self._by_name = defaultdict[frozenset[str], list[Term]](list)
        for term in self._by_id.values():
            for key in term.keys if not term.is_heading else ():
                self._by_name[key].append(term)
        self._order = {term: at for at, term in enumerate(self._by_id.values())}

    def named(self, text: str) -> list[Term]:
        """Every term that a label may mean. Those from an ontology come first."""
        whole = name_key(text)
        parts = [name_key(part) for part in re.split(r"[()]", text)] if "(" in text else []
        for key in (whole, whole - _IDLE, *parts):
            if found := self._by_name.get(key):
                return sorted(found, key=lambda term: (term not in self._with_ids, self._order[term]))
        return []

    def find(
        self, text: str, kinds: Iterable[Kind], modality: str | None = None, region: str | None = None
    ) -> Term | None:
        """A word such as oedema is one term in the head, and another in the chest."""
        order = [*kinds, None]
        found = [term for term in self.named(text) if term.kind in order]
        if not region and len({tuple(term.regions) for term in found if term.kind in FINDINGS}) > 1:
            found = [term for term in found if name_key(term.name) == name_key(text) or not term.regions]
        if region:
            near = self.regions_near([region])

            def is_in_reach(term: Term) -> bool:
                """An abdominal slice may show a lung cancer. But oedema in a knee is not the brain's."""
                is_its_name = name_key(term.name) == name_key(text)
                return term.fits(None, region) or (is_its_name and not near.isdisjoint(term.regions))

            found = [term for term in found if term.kind not in FINDINGS or is_in_reach(term)]

        def rank(term: Term) -> tuple[bool, bool, bool, int]:
            is_ours = term not in self._with_ids
            return not term.fits(modality, region), term.kind is None, is_ours, order.index(term.kind)

        return min(found, key=rank, default=None)

    def names_a_class(self, folder: str, kinds: Sequence[Kind] = tuple(Kind)) -> bool:
        """In a large ontology almost any word is a term, so the kind must be known, if any term's is."""
        return any(term.kind in kinds or not self._has_roots for term in self.named(folder))

    def are_akin(self, one: Term, other: Term) -> bool:
        """Synonyms; a term and one above it; or one name within the other."""
        first, second = name_key(one.name), name_key(other.name)
        return first <= second or second <= first or self._either_way(_is_at_or_above, one, other)

    def may_both_hold(self, one: Term, other: Term) -> bool:
        return self.are_akin(one, other) or self._either_way(_overlaps, one, other)

    def regions_near(self, regions: Iterable[str]) -> set[str]:
        """Those regions, and the ones that an image of them may also show."""
        own = set(regions)
        near = set(own)
        for term in self._region_terms:
            if term.name in own:
                near.update(term.overlaps)
            elif not own.isdisjoint(term.overlaps):
                near.add(term.name)
        return near

    @cached_property
    def _region_terms(self) -> list[Term]:
        return [term for term in self._by_id.values() if term.name in term.own_regions]

    @cached_property
    def _with_ids(self) -> set[Term]:
        return {term for name, term in self._by_id.items() if name != term.name.casefold()}

    @cached_property
    def _has_roots(self) -> bool:
        return any(term.is_root for term in self._by_id.values())

    def _either_way(self, tie: Callable[[Term, Term], bool], one: Term, other: Term) -> bool:
        """With an ontology beside our terms, either may know of the tie."""
        return any(tie(a, b) or tie(b, a) for a in self._twins(one) for b in self._twins(other))

    def _twins(self, term: Term) -> list[Term]:
        same = (each for key in term.keys for each in self._by_name.get(key, ()))
        is_foreign = term in self._with_ids
        return [term, *(each for each in same if (each in self._with_ids) != is_foreign)]

    def _read(self, file: Path) -> None:
        source, links = open_source(file, _KEY_OF), []
        for place, record in source.valid_records():
            row: dict[str, str] = {}
            for column, cell in record.items():
                if (key := _KEY_OF.get(plain_name(column))) and cell is not None:
                    row.setdefault(key, " ".join(str(cell).split()))
            if "name" not in row:
                raise source.fault(place, "there is no term in a column named Preferred Label")
            if not row["name"] or row.get("obsolete", "").casefold() in _YES:
                continue
            term = self._by_id.setdefault((row.get("id") or row["name"]).casefold(), Term(row["name"]))
            term.synonyms += _values(row, "synonyms")
            term.overlaps += _values(row, "overlaps")
            term.own_regions += [name.capitalize() for name in _values(row, "regions")]
            term.own_modalities += map(short_modality, _values(row, "modalities"))
            term.is_heading |= row.get("heading", "").casefold() in _YES
            term.is_paired |= row.get("paired", "").casefold() in _YES
            links += [(place, term, name, bool(row.get("id"))) for name in _values(row, "parents")]
        if not links and not any(term.parents for term in self._by_id.values()):
            raise MedReviewError(f"No term in {file} has a parent, so none has siblings. Fill in Parents.")
        for place, term, name, has_id in links:
            parent = self._by_id.get(name.casefold())
            if parent is None and not has_id:  # An export's topmost terms hang under owl#Thing.
                raise source.fault(place, f"the parent {name!r} is no term. Add a row for it")
            if parent and parent not in term.parents:
                term.parents.append(parent)
                parent.children.append(term)


def vocabulary_files(own: Path | None, replaces: bool) -> list[Path]:
    if replaces and own is None:
        raise MedReviewError("Name the vocabulary that is to replace the built-in one.")
    files = [] if replaces else [RESOURCES / "vocabulary.csv"]
    return [*files, own.absolute()] if own else files


def load_vocabulary(own: Path | None = None, replaces: bool = False) -> Vocabulary:
    files = vocabulary_files(own, replaces)
    return _loaded(tuple((file, file.is_file() and file.stat().st_mtime_ns) for file in files))


@lru_cache(2)
def _loaded(files: tuple[tuple[Path, int], ...]) -> Vocabulary:
    return Vocabulary(file for file, _ in files)


def _is_at_or_above(one: Term, other: Term) -> bool:
    return any(one.keys & above.keys for above in other.lineage if not above.is_heading)


def _overlaps(one: Term, other: Term) -> bool:
    overlapping = {name_key(name) for above in one.lineage for name in above.overlaps}
    return any(name_key(above.name) in overlapping for above in other.lineage)


def _values(row: dict[str, str], key: str) -> list[str]:
    return [value.strip() for value in row.get(key, "").split("|") if value.strip()]


def short_modality(text: str) -> str:
    names = (name for name in ("X-ray", "CT", "MRI", "Ultrasound", "PET") if name_key(name) == name_key(text))
    return next(names, text)
