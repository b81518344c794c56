"""Datasets and their samples: added once, then only read."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from sqlalchemy import select, update

from medreview.domain.progress import Progress, no_progress
from medreview.domain.sample import Sample
from medreview.store.cases import case_keys
from medreview.store.catalogue import Catalogue, Facet, Numbers, matches
from medreview.store.database import Database, StoreError
from medreview.store.dataset import Dataset, root_columns
from medreview.store.errors import damaged
from medreview.store.lineage import RETIRED, Lineage, last_changes, read_lineage
from medreview.store.sample_json import sample_of
from medreview.store.search import whole_words_query, word_queries
from medreview.store.settings import QUEUE_ORDER, read_packet, read_setting, save_setting

if TYPE_CHECKING:
    from medreview.store.staging import Batch

__all__ = ["Dataset", "SampleStore", "StoredSample"]

_BATCH = 500
_MOST_IDS_COMPARED = 20_000  # A word such as "yes" is in half of all samples, and is nobody's id.
_CHOSEN = "IN (SELECT value FROM json_each(?))"
_DATASET = """SELECT id, name, format, origin, header, image_root, image_root_from_project, moved
    FROM dataset WHERE id = ?"""
# The samples with the ids, labels and paths that they had after version {0}.
_SAMPLES_AS_OF = """(SELECT sample.number, dataset_id, position, uid,
    coalesce(form.scan, sample.scan) AS scan, coalesce(form.id, sample.id) AS id,
    coalesce(form.content, sample.content) AS content, coalesce(form.source, sample.source) AS source
    FROM sample LEFT JOIN earlier_form AS form ON form.number = sample.number AND form.version =
    (SELECT min(version) FROM earlier_form WHERE number = sample.number AND version > {0}))"""


@dataclass(frozen=True)
class StoredSample:
    number: int  # Its place in this project. Only the uid is the same elsewhere.
    uid: str
    dataset: Dataset
    sample: Sample
    case: str = ""  # Equal for the samples on one scan, or on one patient's visits. It never changes.


class SampleName(NamedTuple):
    number: int
    dataset: Dataset
    id: str
    position: int  # Of its record in its file. Nested questions share one.


class SamplePlace(NamedTuple):
    number: int
    uid: str
    id: str
    dataset_id: int
    scan: int
    patient: str | None
    first_path: str | None


class SampleStore:
    def __init__(self, database: Database, as_of: int | None = None) -> None:
        """With `as_of`, it gives the datasets as they were after that version. 0 is before the first."""
        self._database, self._as_of = database, as_of
        self._table = "sample" if as_of is None else _SAMPLES_AS_OF.format(as_of)
        self._earlier: dict[tuple[int, int], Dataset] = {}
        self._datasets: dict[int, Dataset] = {}
        self._catalogues: dict[int, tuple[Lineage, Catalogue]] = {}
        self._case_keys: dict[int, list[str | None]] = {}
        self._lineage = Lineage()

    def lineage(self) -> Lineage:
        """What fixes and versions have retired. Lists leave those out, but each can be read by its number."""
        known = self._lineage
        with self._database.reading() as connection:
            fix, version = last_changes(connection)
            if version != known.last_version:
                self._datasets, self._earlier, self._case_keys = {}, {}, {}
            if (fix, version) != (known.last_fix, known.last_version):
                self._lineage = read_lineage(connection, self._as_of)
        return self._lineage

    def add(self, batches: Iterable["Batch"], progress: Progress = no_progress) -> list[int]:
        """Adds every dataset or none, and returns how many samples of each were new."""
        from medreview.store.staging import add_datasets

        if read_packet(self._database):
            raise StoreError(f"{self._database.path.name} is a reader's packet. Import into another project.")
        return add_datasets(self._database, batches, progress)

    def datasets(self) -> list[Dataset]:
        query = "SELECT id FROM dataset WHERE complete ORDER BY id"
        self.lineage()
        with self._database.reading() as connection:
            ids = connection.exec_driver_sql(query).scalars().all()
        return [self.dataset_as_of(each, self._as_of) for each in ids]

    def datasets_named(self, name: str | None) -> list[Dataset]:
        """Each import under that name. With no name, all."""
        if not (chosen := [each for each in self.datasets() if not name or name == each.name]) and name:
            known = ", ".join(self.values_of("dataset")) or "none"
            raise StoreError(f"There is no dataset {name!r}. This project has: {known}.")
        return chosen

    def numbers(self, text: str = "", **equal: str) -> list[int]:
        """The samples with every word of the text and the given facets.

        Those of one case come together, unless the project has an order of its own.
        """
        numbers: list[int] = self.number_array(text, **equal).tolist()
        return numbers

    def number_array(self, text: str = "", **equal: str) -> Numbers:
        """As `numbers`, for those who go on to filter them."""
        return self._listed(text, equal, with_dropped=False)

    def numbers_with_dropped(self, text: str = "", **equal: str) -> list[int]:
        """As `numbers`, with the samples that a fix dropped."""
        numbers: list[int] = self._listed(text, equal, with_dropped=True).tolist()
        return numbers

    def numbers_as_they_came(self, dataset: str | None = None) -> list[int]:
        """In the order of the source files, as if no fix had been made."""
        lineage = self.lineage()
        left_out = lineage.origins.keys() | lineage.outdated.keys()
        every = (self._catalogue(each).every for each in self.datasets_named(dataset))
        ordered = (numbers[lineage.file_order(numbers).argsort()].tolist() for numbers in every)
        return [number for numbers in ordered for number in numbers if number not in left_out]

    def numbers_ever(self, dataset: str | None = None) -> list[int]:
        """In the order in which they were stored, with all that fixes and versions have retired."""
        every = (np.sort(self._catalogue(each).every).tolist() for each in self.datasets_named(dataset))
        return [number for numbers in every for number in numbers]

    def _listed(self, text: str, equal: dict[str, str], with_dropped: bool) -> Numbers:
        equal = {facet: value for facet, value in equal.items() if value}
        name = equal.pop("dataset", None)
        with self._database.reading() as connection:
            words = [matches(connection, query) for query in word_queries(text)]
        if text.strip() and not words:
            return np.empty(0, np.int64)
        chosen = (self._catalogue(each) for each in self.datasets() if name in (None, each.name))
        parts = [catalogue.numbers(equal, words, with_dropped) for catalogue in chosen]
        numbers = np.concatenate(parts) if parts else np.empty(0, np.int64)
        if order := read_setting(self._database, QUEUE_ORDER):
            rank = {number: place for place, number in enumerate(order)}
            places = [rank.get(number, len(rank)) for number in self.lineage().origins_of(numbers).tolist()]
            return numbers[np.argsort(places, kind="stable")]
        return numbers

    def cases(self) -> Numbers:
        """At each sample's number, the number of the first sample of its case."""
        catalogues = [(each.every, each.cases) for each in map(self._catalogue, self.datasets())]
        firsts = np.zeros(max((numbers.max() for numbers, _ in catalogues), default=0) + 1, np.int64)
        for numbers, cases in catalogues:
            firsts[numbers] = cases
        return firsts

    def numbers_with_id(self, sample_id: str) -> list[int]:
        """In any letter case. Ids have no index of their own, so the index of words narrows them down."""
        words = whole_words_query(sample_id)
        if not words:
            return []
        query = (
            "SELECT number FROM sample WHERE id = ?1 COLLATE NOCASE AND number IN "
            "(SELECT rowid FROM sample_search WHERE sample_search MATCH ?2 LIMIT ?3) "
            f"AND number NOT IN {RETIRED} ORDER BY id != ?1, number"
        )
        with self._database.reading() as connection:
            return list(connection.exec_driver_sql(query, (sample_id, words, _MOST_IDS_COMPARED)).scalars())

    @property
    def has_own_order(self) -> bool:
        return bool(read_setting(self._database, QUEUE_ORDER))

    def fix_order(self, numbers: Sequence[int]) -> None:
        save_setting(self._database, QUEUE_ORDER, list(numbers))

    def numbers_as_imported(self, dataset: str | None = None) -> list[int]:
        """In the order of the source files."""
        ordered: list[int] = []
        for each in self.datasets_named(dataset):
            numbers = self._catalogue(each).numbers({})
            ordered += numbers[self.lineage().file_order(numbers).argsort()].tolist()
        return ordered

    def values_of(self, facet: Facet) -> list[str]:
        values: set[str] = set()
        for dataset in self.datasets():
            values |= {dataset.name} if facet == "dataset" else self._catalogue(dataset).values_of(facet)
        return sorted(values, key=str.casefold)

    def numbers_by_id(self, dataset: str | None) -> dict[str, list[int]]:
        """Ids repeat between datasets, so one may stand for several samples."""
        numbers: dict[str, list[int]] = {}
        for name in self.names(self.numbers_as_imported(dataset)):
            numbers.setdefault(name.id, []).append(name.number)
        return numbers

    def numbers_by_uid(self, uids: Iterable[str]) -> dict[str, int]:
        query = f"SELECT json_group_object(uid, number) FROM identity WHERE uid {_CHOSEN}"
        found: dict[str, int] = {}
        remaining = iter(uids)
        with self._database.reading() as connection:
            while batch := list(islice(remaining, 10 * _BATCH)):
                found |= json.loads(connection.exec_driver_sql(query, (json.dumps(batch),)).scalar_one())
        return found

    def get(self, number: int) -> StoredSample:
        return next(self.each([number]))

    def each(self, numbers: Sequence[int]) -> Iterator[StoredSample]:
        """In the order given."""
        lineage, rows = self.lineage(), self._rows("uid, dataset_id, scan, content, images", numbers)
        for number, uid, dataset_id, scan, content, images in rows:
            case = f"{dataset_id} {self.cases_of_scans(dataset_id)[scan] or uid}"
            dataset = self._dataset_of(number, dataset_id, lineage)
            yield StoredSample(number, uid, dataset, sample_of(content, images), case)

    def names(self, numbers: Sequence[int]) -> Iterator[SampleName]:
        """At a fraction of the cost of `each`."""
        lineage = self.lineage()
        for number, dataset_id, sample_id, position in self._rows("dataset_id, id, position", numbers):
            dataset = self._dataset_of(number, dataset_id, lineage)
            yield SampleName(number, dataset, sample_id, lineage.position(number, position))

    def places(self, numbers: Sequence[int]) -> Iterator[SamplePlace]:
        return map(SamplePlace._make, self._rows("uid, id, dataset_id, scan, patient, first_path", numbers))

    def contents(self, numbers: Sequence[int]) -> Iterator[tuple[int, str, int, int, str]]:
        """Each sample's number, id, dataset id and scan, and its JSON without the scan's images."""
        return self._rows("id, dataset_id, scan, content", numbers)

    def questions(self, numbers: Sequence[int]) -> Iterator[str]:
        return (question for _, question in self._rows("json_extract(content, '$.question')", numbers))

    def has_several_keys(self, numbers: Sequence[int]) -> bool:
        """Whether any of them has several right options."""
        counts = self._rows("json_array_length(content, '$.keys')", numbers)
        return any((count or 0) > 1 for _, count in counts)

    def questions_and_answers(self, numbers: Sequence[int]) -> Iterator[tuple[int, str, str]]:
        return self._rows(
            "json_extract(content, '$.question'), coalesce(json_extract(content, '$.answer'), '')", numbers
        )

    def anatomy_and_modality(self, numbers: Sequence[int]) -> list[tuple[str | None, str | None]]:
        topics = "sample JOIN topic USING (dataset_id, topic)"
        query = f"SELECT anatomy, modality FROM {topics} WHERE number {_CHOSEN}"
        with self._database.reading() as connection:
            return [tuple(row) for row in connection.exec_driver_sql(query, (json.dumps(numbers),))]

    def scan_keys(
        self, dataset: Dataset, with_retired: bool = False
    ) -> tuple[list[int], list[int], dict[int, str | None]]:
        """The dataset's numbers, the scan of each, and each scan's patient."""
        columns = "json_group_array(number), json_group_array(scan)"
        with self._database.reading() as connection:
            query = f"SELECT {columns} FROM sample WHERE dataset_id = ?"
            if not with_retired:
                query += f" AND number NOT IN {RETIRED}"
            numbers, scans = map(json.loads, connection.exec_driver_sql(query, (dataset.id,)).one())
        return numbers, scans, self.scan_patients(dataset)

    def fingerprint(self) -> str:
        """Of every sample's uid and text. Where the images are does not count."""
        digest = hashlib.sha256()
        query = "SELECT json_array(uid, id, content) FROM sample ORDER BY number"
        with self._database.reading() as connection:
            for texts in connection.exec_driver_sql(query).scalars().partitions(_BATCH):
                digest.update("".join(texts).encode())
        return digest.hexdigest()

    def sources(self, numbers: Sequence[int]) -> Iterator[dict[str, Any]]:
        """Each sample's record as it came."""
        return (json.loads(source) for _, source in self._rows("source", numbers))

    def scans(self, dataset: Dataset, with_outdated: bool = False) -> dict[int, str]:
        """The dataset's distinct lists of images, for `images_of`."""
        query = "SELECT scan, images FROM scan WHERE dataset_id = ?"
        if not with_outdated and self._as_of is None:
            query += " AND NOT outdated"
        with self._database.reading() as connection:
            return {row.scan: row.images for row in connection.exec_driver_sql(query, (dataset.id,))}

    def relocate(self, dataset: Dataset, scans: Mapping[int, str]) -> None:
        """Stores the dataset's image root and moved paths, and the scans that gained masks."""
        from medreview.store.tables import DatasetRow

        remaining = iter(scans.items())
        while batch := list(islice(remaining, _BATCH)):
            with self._database.writing() as connection:
                connection.exec_driver_sql(
                    "UPDATE scan SET images = ? WHERE dataset_id = ? AND scan = ?",
                    [(images, dataset.id, scan) for scan, images in batch],
                )
        place = root_columns(dataset.image_root, self._database.path) | {"moved": dataset.moved}
        with self._database.writing() as connection:
            connection.execute(update(DatasetRow).filter_by(id=dataset.id), place)
        self._datasets.pop(dataset.id, None)

    def scan_patients(self, dataset: Dataset) -> dict[int, str | None]:
        query = "SELECT scan, patient FROM scan WHERE dataset_id = ?"
        with self._database.reading() as connection:
            return {row.scan: row.patient for row in connection.exec_driver_sql(query, (dataset.id,))}

    def forget_lost_image_roots(self) -> None:
        """They are then looked for from the project's present place."""
        self._datasets = {key: each for key, each in self._datasets.items() if each.image_root.is_dir()}
        self._earlier = {}

    def _rows(self, columns: str, numbers: Sequence[int]) -> Iterator[Any]:
        tables = f"{self._table} JOIN scan USING (dataset_id, scan)"
        query = f"SELECT number, {columns} FROM {tables} WHERE number {_CHOSEN}"
        for start in range(0, len(numbers), _BATCH):
            batch = list(numbers[start : start + _BATCH])
            with self._database.reading() as connection:
                rows = {row[0]: row for row in connection.exec_driver_sql(query, (json.dumps(batch),)).all()}
            yield from (rows[number] for number in batch)

    def _catalogue(self, dataset: Dataset) -> Catalogue:
        lineage, known = self.lineage(), self._catalogues.get(dataset.id)
        if known is None or known[0] is not lineage:
            keys = self.cases_of_scans(dataset.id)
            with self._database.reading() as connection:
                known = lineage, Catalogue(connection, dataset.id, keys, lineage)
            self._catalogues[dataset.id] = known
        return known[1]

    def cases_of_scans(self, dataset_id: int) -> list[str | None]:
        if dataset_id not in self._case_keys:
            # A scan that a version took out must not count towards its patient's.
            patient = "CASE WHEN NOT outdated THEN patient END"
            path = "CASE WHEN NOT outdated THEN first_path END"
            query = f"SELECT {patient}, {path} FROM scan WHERE dataset_id = ? ORDER BY scan"
            with self._database.reading() as connection:
                scans = [
                    (patient, path) for patient, path in connection.exec_driver_sql(query, (dataset_id,))
                ]
            self._case_keys[dataset_id] = case_keys(scans)
        return self._case_keys[dataset_id]

    def _dataset(self, dataset_id: int) -> Dataset:
        if (dataset := self._datasets.get(dataset_id)) is None:
            with self._database.reading() as connection:
                row = connection.exec_driver_sql(_DATASET, (dataset_id,)).one()
            try:
                header, moved = _object_in(row.header), _object_in(row.moved)
                root = self._root(row.image_root, row.image_root_from_project)
            except (TypeError, ValueError) as error:
                raise damaged(self._database.path) from error
            embedded = partial(self._embedded, dataset_id)
            dataset = Dataset(row.name, row.format, row.origin, root, header, moved, row.id, embedded)
            self._datasets[dataset_id] = dataset
        return dataset

    def _root(self, whole: str, from_project: str) -> Path:
        root = Path(whole)
        if root.is_absolute() and root.is_dir():
            return root
        return self._database.path.resolve().parent / from_project  # It may have moved with the project.

    def _dataset_of(self, number: int, dataset_id: int, lineage: Lineage) -> Dataset:
        """An outdated sample's paths mean the files of the last version that had it."""
        gone_with = lineage.outdated.get(number)
        return self.dataset_as_of(dataset_id, gone_with - 1 if gone_with else self._as_of)

    def dataset_as_of(self, dataset_id: int, version: int | None) -> Dataset:
        """As it was after that version, or with None as it is."""
        if version is None:
            return self._dataset(dataset_id)
        if (dataset_id, version) not in self._earlier:
            self._earlier[dataset_id, version] = self._read_as_of(dataset_id, version)
        return self._earlier[dataset_id, version]

    def _read_as_of(self, dataset_id: int, version: int) -> Dataset:
        from sqlmodel import col

        from medreview.store.tables import VersionRow

        present, key = self._dataset(dataset_id), str(dataset_id)
        query = select(col(VersionRow.number), col(VersionRow.earlier), col(VersionRow.paths))
        with self._database.reading() as connection:
            rows = connection.execute(query.where(col(VersionRow.number) > version)).all()
        following = next((row for row in rows if key in row.earlier), None)
        if following is None:
            return present
        was, paths = following.earlier[key], following.paths.get(key, {})

        def later(path: str) -> str | None:
            path = paths.get(path, path)
            return self.dataset_as_of(dataset_id, following.number).locate(path) if path else None

        root = self._root(was["image_root"], was["image_root_from_project"])
        described = {name: was[name] for name in ("format", "origin", "header", "moved")}
        return replace(present, image_root=root, later=later, **described)

    def _embedded(self, dataset_id: int, name: str) -> bytes | None:
        query = "SELECT data FROM embedded WHERE dataset_id = ? AND name = ?"
        with self._database.reading() as connection:
            return connection.exec_driver_sql(query, (dataset_id, name)).scalar()


def _object_in(text: str) -> Any:
    if not isinstance(value := json.loads(text), dict):
        raise ValueError("It is no JSON object.")
    return value
