"""Reads an image's labels as terms of the vocabulary."""

import re
from dataclasses import dataclass, field

from medreview.generate.labels.label_table import CLASS, DOUBTFUL, Labelled
from medreview.generate.labels.vocabulary import (
    FINDINGS,
    NORMAL,
    Kind,
    Term,
    Vocabulary,
    name_key,
    short_modality,
)

_SIDE = re.compile(r"(?<![a-z])(left|right)(?:[ _-]sided)?(?![a-z])", re.IGNORECASE)
_NORMAL = {name_key(name) for name in ("normal", "no finding", "healthy", NORMAL)}
# A folder named "Lung" or "Brain" is the organ, from which the region follows.
_ANY_KIND = (Kind.MODALITY, Kind.ORGAN, Kind.ANATOMY, *FINDINGS, Kind.VIEW, Kind.PROTOCOL, Kind.SEVERITY)
_OUTLINED_KINDS = (Kind.ORGAN, *FINDINGS)


@dataclass(frozen=True)
class Label:
    term: Term  # One that stands alone, if the vocabulary lacks it.
    is_known: bool = True
    side: str | None = None

    @property
    def text(self) -> str:
        return self.term.text


@dataclass
class ImageLabels:
    by_kind: dict[Kind, list[Label]] = field(default_factory=dict)
    doubtful: list[Label] = field(default_factory=list)
    modality: str | None = None  # As the cube names it, such as "CT".
    region: str | None = None  # Likewise, such as "Chest".

    def add(self, kind: Kind, label: Label) -> None:
        labels = self.by_kind.setdefault(kind, [])
        if all(name_key(each.text) != name_key(label.text) for each in labels):
            labels.append(label)

    def of(self, *kinds: Kind) -> list[Label]:
        return [label for kind in kinds for label in self.by_kind.get(kind, ())]


def label_of(text: str, kinds: tuple[Kind, ...], vocabulary: Vocabulary, read: ImageLabels) -> Label:
    """The side is taken off, unless it is part of a term's name, as in "left ventricle"."""
    term = vocabulary.find(text, kinds, read.modality, read.region)
    if Kind.DISEASE in kinds and (name_key(text) in _NORMAL or (term and term.is_normal)):
        return Label(Term(NORMAL))
    if term:
        return Label(term)
    side = None
    if len(sides := _SIDE.findall(text)) == 1 and name_key(_SIDE.sub(" ", text)):
        side, text = sides[0].lower(), _SIDE.sub(" ", text)
    if term := vocabulary.find(text, kinds, read.modality, read.region):
        return Label(term, side=side)
    name = " ".join(text.replace("_", " ").split()).strip(" .,") or text
    if kinds == (Kind.SEVERITY,) and re.fullmatch(r"\d+(\.0)?|[IV]+", name):
        name = f"Grade {name.removesuffix('.0')}"
    return Label(Term(name), is_known=False, side=side)


def outlined_label(text: str, vocabulary: Vocabulary, read: ImageLabels) -> Label:
    return label_of(text, _OUTLINED_KINDS, vocabulary, read)


def read_labels(
    labelled: Labelled, vocabulary: Vocabulary, modality: str | None = None, region: str | None = None
) -> ImageLabels:
    """The modality and the region count only where no label gives one."""
    given = [(kind, text) for kind, texts in labelled.labels.items() if kind != DOUBTFUL for text in texts]
    if modality and Kind.MODALITY not in labelled.labels:
        given.append((Kind.MODALITY, modality))
    # What a word means may depend on the modality and the region, so they are settled first.
    context = _read(given, labelled, vocabulary, ImageLabels())
    context.region = context.region or region
    read = _read(given, labelled, vocabulary, context)
    read.region = read.region or region
    read.doubtful = [label_of(text, FINDINGS, vocabulary, read) for text in labelled.labels.get(DOUBTFUL, ())]
    return read


def _read(
    given: list[tuple[str, str]], labelled: Labelled, vocabulary: Vocabulary, context: ImageLabels
) -> ImageLabels:
    read = ImageLabels()
    for column, text in given:
        kinds = _kinds_in(column)
        label = label_of(text, kinds, vocabulary, context)
        if column == Kind.MODALITY and not label.is_known:  # Many a table has "T2" there.
            protocol = label_of(text, (Kind.PROTOCOL,), vocabulary, context)
            label = protocol if protocol.is_known else label
        read.add(label.term.kind or (Kind.DISEASE if column == CLASS else kinds[0]), label)
    outlined = [outlined_label(text, vocabulary, context) for text, _ in labelled.boxes if text]
    outlined += [outlined_label(text, vocabulary, context) for text, _ in labelled.masks if text]
    for label in outlined:
        if label.term.kind in FINDINGS:
            read.add(label.term.kind, label)

    if not read.of(Kind.MODALITY):
        implied = (label.term.modalities for label in read.of(Kind.PROTOCOL, Kind.VIEW))
        # "Without contrast" is listed under CT, but may be said of an MRI.
        if sure := next((each for each in implied if len(each) == 1 and each != ["CT"]), None):
            read.add(Kind.MODALITY, label_of(sure[0], (Kind.MODALITY,), vocabulary, context))
    for label in read.of(Kind.MODALITY)[:1]:
        read.modality = next(iter(label.term.modalities), None) or short_modality(label.text)
    for label in read.of(Kind.ANATOMY)[:1]:
        read.region = next(iter(label.term.regions), label.text)
    for labels in (read.of(Kind.ORGAN), outlined, read.of(*FINDINGS)):
        if not read.region and (regions := [each.term.regions for each in labels if each.term.regions]):
            common = [name for name in regions[0] if all(name in each for each in regions)]
            read.region = common[0] if len(common) == 1 else None
    return read


def _kinds_in(column: str) -> tuple[Kind, ...]:
    """Tables mix findings and diseases in one column, and organs and regions in another."""
    if column == CLASS:
        return _ANY_KIND
    kind = Kind(column)
    for pair in (FINDINGS, (Kind.ORGAN, Kind.ANATOMY)):
        if kind in pair:
            return kind, *(other for other in pair if other != kind)
    return (kind,)
