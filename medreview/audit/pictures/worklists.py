"""The pairs and the pictures that wait for the lead's look, and the changes that the lead makes to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from medreview.audit.pictures.shown import ShownPicture, is_picture_or_dicom, shown_pictures
from medreview.domain.pictures import Area, Blackout, Ruling, SimilarPair, TextMark, uncovered
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.rounds.ledger import Ledger
from medreview.store.dataset import is_there
from medreview.store.project import Project

_MOST_FOUND = 50  # Samples, for one search.


@dataclass(frozen=True)
class PairToJudge:
    pair: SimilarPair
    earlier: ShownPicture
    later: ShownPicture
    ruling: Ruling | None


@dataclass(frozen=True)
class PictureToCheck:
    shown: ShownPicture
    sample_id: str  # Of one that shows it.
    marks: tuple[TextMark, ...]
    is_reported: bool  # A reader saw an identifier.
    is_harmless: bool
    black: tuple[Area, ...]

    @property
    def open_marks(self) -> list[TextMark]:
        return [] if self.is_harmless else uncovered(self.marks, self.black)


class Waiting(NamedTuple):
    pairs: int
    open_pairs: int
    open_texts: int
    blacked_out: int


def waiting(project: Project) -> Waiting:
    """Counts of pairs and of pictures."""
    store = project.pictures
    rulings, blackouts = store.rulings(), store.blackouts()
    subjects, black = {pair.subject for _, pair in store.located_pairs()}, Blackouts(blackouts)
    open_texts = sum(
        text.picture.digest not in rulings and bool(uncovered(text.marks, black.areas(file)))
        for file, text in dict(store.marked_texts()).items()
    )
    blacked_out = len({each.picture.digest for _, each in blackouts})
    return Waiting(len(subjects), len(subjects - rulings.keys()), open_texts, blacked_out)


def pairs_to_judge(project: Project) -> list[PairToJudge]:
    """Files with the same bytes make one pair."""
    pairs, rulings = project.pictures.located_pairs(), project.pictures.rulings()
    shown = shown_pictures(project, {file for files, _ in pairs for file in files}.__contains__)
    by_subject = {
        pair.subject: PairToJudge(pair, shown[earlier], shown[later], rulings.get(pair.subject))
        for (later, earlier), pair in pairs
        if later in shown and earlier in shown
    }
    return list(by_subject.values())


def pictures_to_check(project: Project, search: str = "") -> list[PictureToCheck]:
    """Those that are flagged, reported or blacked out. With a search, those of the samples that it finds."""
    store = project.pictures
    texts, blackouts = dict(store.marked_texts()), store.blackouts()
    reported = _files_of(project, Ledger(project).identified)
    if search.strip():
        found = project.samples.numbers_with_id(search.strip()) or project.samples.numbers(search)
        files = _files_of(project, found[:_MOST_FOUND])
    else:
        files = {*texts, *reported, *(file for file, _ in blackouts if file)}
    rulings, black = store.rulings(), Blackouts(blackouts)
    pictures = [
        PictureToCheck(
            shown,
            project.samples.get(shown.uses[0].number).sample.id,
            texts[file].marks if file in texts else (),
            file in reported,
            file in texts and rulings.get(texts[file].picture.digest) is Ruling.DISMISSED,
            black.areas(file),
        )
        for file, shown in shown_pictures(project, files.__contains__).items()
    ]
    return sorted(pictures, key=lambda each: not each.open_marks)


def _files_of(project: Project, numbers: Sequence[int]) -> set[str]:
    samples = project.samples.each(numbers)
    files = (each.dataset.locate(image.path) for each in samples for image in each.sample.images)
    return {file for file in files if is_picture_or_dicom(file) and is_there(file)}


def save_pair(project: Project, judged: PairToJudge) -> None:
    project.pictures.rule(judged.pair.subject, judged.ruling)


def save_picture(project: Project, checked: PictureToCheck) -> None:
    """Its areas take the place of all that were blacked out in it."""
    picture = checked.shown.identified()
    old = Blackouts(project.pictures.blackouts()).on(Path(checked.shown.file))
    project.pictures.replace_blackouts(old, [Blackout(picture, area) for area in checked.black])
    project.pictures.rule(picture.digest, Ruling.DISMISSED if checked.is_harmless else None)


def with_black(picture: PictureToCheck, areas: Iterable[Area]) -> PictureToCheck:
    return replace(picture, black=tuple(dict.fromkeys([*picture.black, *areas])))
