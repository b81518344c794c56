"""A dataset's queue and filters as arrays, since fetching half a million rows takes too long for a key."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from medreview.store.lineage import Lineage

Facet = Literal["dataset", "task", "stage", "modality", "anatomy", "patient"]
Numbers = NDArray[np.int64]

_TOPIC_FACETS = ("task", "stage", "modality", "anatomy")


class Matches(NamedTuple):
    """Where one word occurs."""

    samples: Numbers
    phrases: Numbers


def matches(connection: Connection, query: str) -> Matches:
    def rows_of(index: str) -> Numbers:
        statement = f"SELECT group_concat(rowid) FROM {index} WHERE {index} MATCH ?"
        return _unpacked(connection.exec_driver_sql(statement, (query,)).scalar())

    return Matches(rows_of("sample_search"), rows_of("phrase_search"))


def _unpacked(text: str | None) -> Numbers:
    """Reads what `group_concat` wrote: one value from SQLite, in place of a Python object per row."""
    return np.fromstring(text or "", dtype=np.int64, sep=",")


class Catalogue:
    def __init__(
        self, connection: Connection, dataset_id: int, case_keys: Sequence[str | None], lineage: Lineage
    ) -> None:
        """`case_keys` has one for each scan."""

        def rows(columns: str, table: str, rest: str = "") -> list[tuple[str | None, ...]]:
            query = f"SELECT {columns} FROM {table} WHERE dataset_id = ? {rest}"
            return [tuple(row) for row in connection.exec_driver_sql(query, (dataset_id,))]

        columns = ", ".join(f"group_concat({name})" for name in ("number", "scan", "topic", "phrase"))
        numbers, scans, topics, phrases = map(_unpacked, rows(columns, "sample")[0])
        scan_rows = rows("patient, phrase", "scan", "ORDER BY scan")
        patients, patient_phrases = zip(*scan_rows, strict=True)
        labels = zip(*rows(", ".join(_TOPIC_FACETS), "topic", "ORDER BY topic"), strict=True)

        origins = lineage.origins_of(numbers)  # A fixed sample keeps its place.
        firsts = _first_number_in_case(origins, scans, case_keys)
        order = np.lexsort((lineage.file_order(numbers), firsts))
        self.cases: Numbers = firsts[order]  # Of all its samples, in order. A case goes by its first sample.
        self.every: Numbers = numbers[order]  # The retired ones too.
        self._stands = ~np.isin(self.every, list(lineage.retired))
        self._is_dropped = np.isin(self.every, list(lineage.dropped))
        self._is_outdated = np.isin(self.every, list(lineage.outdated))
        scans, topics = scans[order], topics[order]
        self._phrases = (phrases[order], np.array(patient_phrases)[scans])
        # By facet: its distinct values' codes, the code of each scan or topic, and each sample's of those.
        self._facets = {
            facet: (*_coded(values), topics) for facet, values in zip(_TOPIC_FACETS, labels, strict=True)
        }
        self._facets["patient"] = (*_coded(patients), scans)
        self._values: dict[str, set[str]] = {}

    def numbers(
        self, equal: Mapping[str, str], words: Sequence[Matches] = (), with_dropped: bool = False
    ) -> Numbers:
        kept = self._stands | self._is_dropped if with_dropped else self._stands.copy()
        for facet, value in equal.items():
            code_of, codes, rows = self._facets[facet]
            kept &= (codes == code_of.get(value, -1))[rows]
        for word in words:
            holds = np.isin(self.every, word.samples, kind="table")
            for phrases in self._phrases:
                holds |= np.isin(phrases, word.phrases, kind="table")
            kept &= holds
        return self.every[kept]

    def values_of(self, facet: str) -> set[str]:
        if facet not in self._values:
            code_of, codes, rows = self._facets[facet]
            used = np.bincount(codes[rows[~self._is_outdated]], minlength=len(code_of))
            self._values[facet] = {value for value, code in code_of.items() if value and used[code]}
        return self._values[facet]


def _coded(values: Sequence[str | None]) -> tuple[dict[str | None, int], Numbers]:
    code_of: dict[str | None, int] = {}
    return code_of, np.array([code_of.setdefault(value, len(code_of)) for value in values], np.int64)


def _first_number_in_case(numbers: Numbers, scans: Numbers, case_keys: Sequence[str | None]) -> Numbers:
    """A sample with no case keeps its own place."""
    code_of, codes = _coded(case_keys)
    groups = codes[scans]
    first = np.full(len(code_of), np.iinfo(np.int64).max)
    np.minimum.at(first, groups, numbers)
    return np.where(groups == code_of.get(None, -1), numbers, first[groups])
