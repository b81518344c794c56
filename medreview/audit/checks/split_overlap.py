"""Patients and identical images that two splits share, within a dataset or between datasets."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from medreview.domain.flag import Finding, Severity
from medreview.domain.progress import Progress
from medreview.release.leakage import OverlapIndex, PatientImages
from medreview.release.same_images import ImageFiles
from medreview.release.source_splits import USUAL, SourceSplits
from medreview.stats.sampling import grouped
from medreview.store.samples import Dataset, StoredSample

MOST_SPLITS = 12  # A field with more values than this holds something else.
_BETWEEN_REPORTS = 20


class _Scan(NamedTuple):
    dataset: Dataset
    shown: PatientImages
    uids: list[str]


class Splits:
    def __init__(self) -> None:
        self._splits = SourceSplits()
        self._scans: dict[str, dict[tuple[int, int], _Scan]] = defaultdict(dict)  # By split.

    def __bool__(self) -> bool:
        return bool(self._scans)

    def add(self, stored: StoredSample, scan: int) -> None:
        dataset, sample = stored.dataset, stored.sample
        if split := self._splits.of(sample.split, sample.model_extra or {}, dataset.name):
            scans = self._scans[split]
            if (dataset.id, scan) not in scans:
                files = tuple(dataset.locate(image.path) for image in sample.images)
                scans[dataset.id, scan] = _Scan(dataset, PatientImages(sample.patient, files), [])
            scans[dataset.id, scan].uids.append(stored.uid)

    def findings(self, about: Collection[int], progress: Progress) -> Iterator[tuple[int, Finding]]:
        """Each with the id of the dataset, among those asked about, that holds its later split."""
        ranks = {name: rank for rank, name in enumerate(USUAL)}
        names = sorted(self._scans, key=lambda name: (ranks.get(name, len(ranks)), name))
        files = ImageFiles()
        for seen, held_out in combinations(names if len(names) <= MOST_SPLITS else (), 2):
            for theirs in self._by_dataset(seen):
                earlier = OverlapIndex((scan.shown for scan in theirs), files)
                for own in self._by_dataset(held_out):
                    dataset = own[0].dataset
                    if dataset.id in about:
                        other = None if theirs[0].dataset.name == dataset.name else theirs[0].dataset.name
                        for finding in _shared(own, earlier, (held_out, seen), other, progress):
                            yield dataset.id, finding

    def _by_dataset(self, split: str) -> list[list[_Scan]]:
        return grouped(self._scans[split].values(), lambda scan: scan.dataset.id)


def _shared(
    scans: Sequence[_Scan],
    earlier: OverlapIndex,
    splits: tuple[str, str],
    other: str | None,
    progress: Progress,
) -> Iterator[Finding]:
    """`other` names the earlier split's dataset, if that is another."""
    where = f" in {other}" if other else ""
    for what, parts in (("images", _images), ("patients", _patients)):
        every, shared = {part for scan in scans for part in parts(scan.shown)}, set()
        for done, part in enumerate(every):
            if done % _BETWEEN_REPORTS == 0:
                progress(f"Comparing the splits’ {what}", done, len(every))
            if earlier.overlaps(part):
                shared.add(part)
        if shared or (every and other is None):
            # Two unrelated datasets may each have a patient "1".
            severity = Severity.WARNING if other and what == "patients" else Severity.ERROR
            message = (
                f"The {splits[0]} split shares {len(shared):,} of its {len(every):,} {what} "
                f"with the {splits[1]} split{where}."
            )
            figures = {"splits": list(splits), "shared": len(shared), "total": len(every)}
            uids = tuple(
                uid for scan in scans if not shared.isdisjoint(parts(scan.shown)) for uid in scan.uids
            )
            yield Finding(f"shared {what}", severity if shared else Severity.NOTE, message, figures, uids)


def _images(shown: PatientImages) -> list[PatientImages]:
    return [PatientImages(None, (file,)) for file in shown.files]


def _patients(shown: PatientImages) -> list[PatientImages]:
    return [PatientImages(shown.patient, ())] if shown.patient else []
