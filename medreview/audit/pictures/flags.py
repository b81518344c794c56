"""The flags that follow from what was found in the pixels. None quotes a picture's text, or names a file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from medreview.audit.pictures.shown import ShownPicture, Use, shown_pictures, split_order
from medreview.audit.pictures.telling_text import clues_to
from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.pictures import (
    BLANK_IMAGE,
    SIMILAR_IMAGES,
    TEXT_IN_IMAGE,
    Ruling,
    SimilarPair,
    TextKind,
    TextMark,
    uncovered,
)
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.store.project import Project

_Flags = Iterator[tuple[int, Flag]]  # Each with the id of its sample's dataset.
_LOOKS_LIKE = {TextKind.NAME: "a name", TextKind.ID: "an id", TextKind.DATE: "a date"}


def blank_flags(project: Project, pictures: Iterable[ShownPicture]) -> _Flags:
    for picture in pictures:
        for use in picture.uses:
            yield _flag(project, use, BLANK_IMAGE, "Its image is blank: it has one shade all over.")


def standing_flags(project: Project, shown: Mapping[str, ShownPicture]) -> _Flags:
    """Less those that the lead has dismissed or blacked out."""
    yield from _similar(project, shown)
    yield from _text(project, shown)


def update_flags(project: Project) -> None:
    """After the lead's rulings and blackouts. No picture is looked at again."""
    files = {file for both, _ in project.pictures.located_pairs() for file in both}
    files.update(file for file, _ in project.pictures.marked_texts())
    flags = standing_flags(project, shown_pictures(project, files.__contains__))
    project.flags.replace_checks((SIMILAR_IMAGES, TEXT_IN_IMAGE), [flag for _, flag in flags])


def what_it_tells(marks: Iterable[TextMark]) -> str:
    """Such as "looks like a name and an id"."""
    kinds = {mark.kind for mark in marks}
    looks = [words for kind, words in _LOOKS_LIKE.items() if kind in kinds]
    parts = [f"looks like {' and '.join(looks)}"] if looks else []
    if TextKind.ANSWER in kinds:
        parts.append("may give the answer away")
    return ", and ".join(parts)


def _similar(project: Project, shown: Mapping[str, ShownPicture]) -> _Flags:
    """A sample's image gets one flag, for the pair that is most alike."""
    rulings, flagged = project.pictures.rulings(), set()
    for files, pair in project.pictures.located_pairs():
        ruling = rulings.get(pair.subject)
        if ruling is Ruling.DISMISSED or not all(file in shown for file in files):
            continue
        for own, other in (files, files[::-1]):  # One picture may be in several splits.
            earliest = min(_with_splits(shown[other].uses), key=_order, default=None)
            for use in _with_splits(shown[own].uses):
                if earliest and _order(earliest) < _order(use) and use not in flagged:
                    flagged.add(use)
                    message = _similar_message(pair, earliest, ruling)
                    yield _flag(project, use, SIMILAR_IMAGES, message, [earliest.number])


def _with_splits(uses: Iterable[Use]) -> list[Use]:
    return [use for use in uses if use.split]


def _order(use: Use) -> tuple[int, str]:
    return split_order(use.split or "")


def _similar_message(pair: SimilarPair, earlier: Use, ruling: Ruling | None) -> str:
    if ruling is Ruling.CONFIRMED:
        return f"The lead confirmed that its image shows the same scan as one in the {earlier.split} split."
    what = "a copy of" if pair.is_copy else "another slice or copy of the same scan as"
    return f"Its image looks like {what} one in the {earlier.split} split."


def _text(project: Project, shown: Mapping[str, ShownPicture]) -> _Flags:
    rulings, blackouts = project.pictures.rulings(), Blackouts(project.pictures.blackouts())
    for file, text in dict(project.pictures.marked_texts()).items():
        if file not in shown or rulings.get(text.picture.digest) is Ruling.DISMISSED:
            continue
        marks = uncovered(text.marks, blackouts.areas(file))
        for use in shown[file].uses:
            clues = clues_to(project.samples.get(use.number).sample)
            if own := [mark for mark in marks if mark.kind is not TextKind.ANSWER or mark.clue in clues]:
                yield _flag(project, use, TEXT_IN_IMAGE, f"Text burnt into its image {what_it_tells(own)}.")


def _flag(
    project: Project, use: Use, check: str, message: str, others: Sequence[int] = ()
) -> tuple[int, Flag]:
    uid, *other_uids = (place.uid for place in project.samples.places([use.number, *others]))
    evidence = Evidence(image=use.image, others=tuple(other_uids))
    return use.dataset_id, Flag(uid, check, Severity.WARNING, message, evidence)
