"""Looks at every picture once: is it blank, is it like one in another split, and what does its text tell?"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from medreview.audit.checks.split_overlap import MOST_SPLITS
from medreview.audit.pictures import worker_functions
from medreview.audit.pictures.flags import blank_flags, standing_flags
from medreview.audit.pictures.pairing import similar_pairs
from medreview.audit.pictures.shown import ShownPicture, is_picture_or_dicom, shown_pictures
from medreview.audit.pictures.telling_text import clues_to
from medreview.audit.registry import UNCHECKED
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import Finding, Flag, Severity
from medreview.domain.pictures import TEXT_IN_IMAGE, PictureText, Ruling
from medreview.domain.progress import Progress
from medreview.evidence.rules import rules_folder
from medreview.imaging import burnt_in_text
from medreview.imaging.likeness import SIGNATURE_SHAPE
from medreview.runtime.scan_workers import ScanWorkers, Stamps
from medreview.store.project import Project

HOW_TO_INSTALL = (
    "Reading it needs an extra that is not part of the desktop app. In a copy of MedReview's source, "
    'install it with: pip install ".[ocr]"'
)
_AT_ONCE = 200


class PictureAudit:
    """It stores pairs and text as it finds them. Flags follow from those, and from the lead's rulings."""

    def __init__(self, project: Project, datasets: Collection[int], progress: Progress) -> None:
        self._project, self._datasets, self._progress = project, datasets, progress
        self._stage = ("Listing the pictures", 0, 0)
        self._workers = ScanWorkers(lambda: progress(*self._stage))
        progress(*self._stage)
        self._shown = shown_pictures(project, lambda file: is_picture_or_dicom(file) and os.path.isfile(file))  # noqa: PTH113
        splits = {use.split for each in self._shown.values() for use in each.uses} - {None}
        self._compares = 1 < len(splits) <= MOST_SPLITS
        self._pictures = [
            each
            for each in self._shown.values()
            if self._is_audited(each) or (self._compares and each.splits)
        ]
        self._signatures = np.zeros((len(self._pictures) if self._compares else 0, *SIGNATURE_SHAPE), np.int8)
        self._blank: set[str] = set()
        self._unreadable: set[str] = set()
        self._unread_text: dict[str, str] = {}  # By file, the reason why.

    def run(self, read_text: bool) -> None:
        with self._workers:
            self._glance_at_all()
            self._store_pairs()
            self._read_text(read_text)

    def flags(self) -> dict[int, list[Flag]]:
        """By dataset."""
        flags = defaultdict(list)
        blank = [self._shown[file] for file in sorted(self._blank)]
        for dataset_id, flag in (
            *blank_flags(self._project, blank),
            *standing_flags(self._project, self._shown),
        ):
            flags[dataset_id].append(flag)
        return flags

    def findings(self, dataset_id: int) -> Iterator[Finding]:
        """They say what was not checked, which no flag can."""
        own = [each for each in self._pictures if any(use.dataset_id == dataset_id for use in each.uses)]
        if unreadable := [each for each in own if each.file in self._unreadable]:
            message = f"Pictures that could not be read, and so were not checked: {len(unreadable):,}."
            numbers = [use.number for each in unreadable for use in each.uses if use.dataset_id == dataset_id]
            uids = tuple(place.uid for place in self._project.samples.places(numbers))
            yield Finding(UNCHECKED, Severity.WARNING, message, {"pictures": len(unreadable)}, uids)
        if reasons := [self._unread_text[each.file] for each in own if each.file in self._unread_text]:
            message = (
                f"Burnt-in text was not checked in {len(reasons):,} of {len(own):,} pictures. {reasons[0]}"
            )
            yield Finding(TEXT_IN_IMAGE, Severity.NOTE, message, {"not_checked": len(reasons)})

    def _report(self, doing: str, done: int, total: int) -> None:
        self._stage = doing, done, total
        self._progress(*self._stage)

    def _glance_at_all(self) -> None:
        for start in range(0, len(self._pictures), _AT_ONCE):
            self._report("Looking at the pictures", start, len(self._pictures))
            self._workers.start(
                partial(self._glance, range(start, min(start + _AT_ONCE, len(self._pictures))))
            )
        self._workers.wait()

    def _is_audited(self, picture: ShownPicture) -> bool:
        return any(use.dataset_id in self._datasets for use in picture.uses)

    def _glance(self, places: Sequence[int]) -> None:
        files = [(self._pictures[place].file, self._pictures[place].series) for place in places]
        try:
            found = self._workers.call(worker_functions.glances, files, self._compares)
        except MedReviewError:  # One file crashed the worker.
            if len(places) == 1:
                self._unreadable.add(files[0][0])
            else:
                for place in places:
                    self._glance([place])
            return
        for place, (file, _), glance in zip(places, files, found, strict=True):
            if glance is None:
                self._unreadable.add(file)
            elif glance.is_blank:
                self._blank.add(file)
            elif glance.signature is not None:
                self._signatures[place] = glance.signature

    def _store_pairs(self) -> None:
        """An earlier pair stays if the lead confirmed it, or if it could not be compared again."""
        store = self._project.pictures
        pairs = similar_pairs(self._pictures, self._signatures, self._progress) if self._compares else []
        compared = {each.file for each in self._pictures if self._compares} - self._unreadable
        found, rulings = {each.subject for each in pairs}, store.rulings()
        for files, old in store.located_pairs():
            is_confirmed = rulings.get(old.subject) is Ruling.CONFIRMED
            if old.subject not in found and (is_confirmed or not compared.issuperset(files)):
                pairs.append(old)
        store.replace_pairs(pairs)

    def _read_text(self, is_wanted: bool) -> None:
        """A picture is read again only if it has changed, or its samples' answers have."""
        texts = self._project.pictures.texts()
        read = {(each.picture.dataset_id, each.picture.path): each.stamp for each in texts}
        why_not = "" if is_wanted else "This audit was told to skip it."
        if not burnt_in_text.is_installed():
            why_not = HOW_TO_INSTALL
        stamps, with_no_text = Stamps(rules_folder()), self._blank | self._unreadable
        pictures = [
            each for each in self._pictures if self._is_audited(each) and each.file not in with_no_text
        ]
        for done, picture in enumerate(pictures):
            earlier = read.get((picture.dataset_id, picture.path))
            if why_not and earlier is None:
                self._unread_text[picture.file] = why_not
                continue
            self._report("Reading the text in the pictures", done, len(pictures))
            samples = self._project.samples.each([use.number for use in picture.uses])
            clues = sorted({clue for each in samples for clue in clues_to(each.sample)})
            stamp = stamps.of(clues, [Path(picture.file)])
            if stamp != earlier and why_not:
                self._unread_text[picture.file] = why_not
            elif stamp != earlier:
                self._workers.start(partial(self._read, picture, clues, stamp))
        self._workers.wait()

    def _read(self, picture: ShownPicture, clues: list[str], stamp: str) -> None:
        try:
            marks = self._workers.call(worker_functions.text_marks, picture.file, picture.series, clues)
        except MedReviewError as error:
            self._unread_text[picture.file] = str(error)
        else:
            self._project.pictures.save_text(PictureText(picture.identified(), stamp, tuple(marks)))
