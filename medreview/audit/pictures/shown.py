"""A project's pictures, each with the samples that show it."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from medreview.domain.pictures import Picture
from medreview.imaging.outgoing.blackouts import digest_of, size_of
from medreview.imaging.readers import reader_name
from medreview.release.source_splits import USUAL, SourceSplits
from medreview.store.project import Project
from medreview.store.sample_json import images_of


class Use(NamedTuple):
    number: int  # Of the sample.
    dataset_id: int
    image: int
    split: str | None


@dataclass
class ShownPicture:
    file: str
    dataset_id: int
    path: str
    series: str | None
    uses: list[Use] = field(default_factory=list)

    @property
    def splits(self) -> list[str]:
        """The earliest first."""
        return sorted({use.split for use in self.uses if use.split}, key=split_order)

    def identified(self) -> Picture:
        """This reads the whole file."""
        return Picture(self.dataset_id, self.path, size_of(Path(self.file)), digest_of(Path(self.file)))


def split_order(split: str) -> tuple[int, str]:
    usual = list(USUAL)
    return (usual.index(split) if split in usual else len(usual)), split


def is_picture_or_dicom(file: str) -> bool:
    return reader_name(Path(file)) in ("picture", "dicom")


def shown_pictures(project: Project, is_wanted: Callable[[str], bool]) -> dict[str, ShownPicture]:
    """By file. Only the samples of wanted files are read."""
    pictures: dict[str, ShownPicture] = {}
    splits = SourceSplits()
    for dataset in project.samples.datasets():
        numbers, scans, _ = project.samples.scan_keys(dataset)
        on_scan: dict[int, list[tuple[int, ShownPicture]]] = defaultdict(list)
        for scan, text in project.samples.scans(dataset).items():
            for index, image in enumerate(images_of(text)):
                file = dataset.locate(image.path)
                if is_wanted(file):
                    pictures.setdefault(file, ShownPicture(file, dataset.id, image.path, image.series))
                    on_scan[scan].append((index, pictures[file]))
        showing = sorted(number for number, scan in zip(numbers, scans, strict=True) if scan in on_scan)
        for number, _, _, scan, content in project.samples.contents(showing):
            record = json.loads(content)
            split = splits.of(record.get("split"), record, dataset.name)
            for index, picture in on_scan[scan]:
                picture.uses.append(Use(number, dataset.id, index, split))
    return {file: picture for file, picture in pictures.items() if picture.uses}
