"""Writes samples' rows, with the scans, topics and phrases that they share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Self

from sqlalchemy import Connection

from medreview.store.search import indexed

NewScan = tuple[str | None, str | None, str]  # The patient, the first image's path, and the images as JSON.
NewTopic = tuple[str | None, ...]  # Task, stage, modality, anatomy.
# The uid, id, position, scan and topic; the two texts of `search_texts`; the content and source as JSON.
# Plain, because making named tuples would add a second to a large import.
NewSample = tuple[str, str, int, NewScan, NewTopic, str, str, bytes, bytes]
_SAMPLE_MARKS = "?, " * 9 + "CAST(? AS TEXT), CAST(? AS TEXT)"  # Its JSON comes as UTF-8.
_MOST_PARAMETERS = 32_000  # SQLite takes 32,766 in one statement.


@dataclass
class SampleRows:
    """Of one dataset."""

    id: int
    scans: dict[NewScan, int] = field(default_factory=dict)
    topics: dict[NewTopic, int] = field(default_factory=dict)
    phrases: dict[str, int] = field(default_factory=dict)
    scan_count: int = 0  # Finding masks may have made two scans equal.

    @classmethod
    def of_stored(cls, connection: Connection, dataset_id: int) -> Self:
        def rows(columns: str, table: str) -> Sequence[Any]:
            query = f"SELECT {columns} FROM {table} WHERE dataset_id = ?"
            return connection.exec_driver_sql(query, (dataset_id,)).all()

        scans = rows("scan, patient, first_path, images", "scan")
        return cls(
            dataset_id,
            {(patient, path, images): scan for scan, patient, path, images in scans},
            {
                tuple(labels): topic
                for topic, *labels in rows("topic, task, stage, modality, anatomy", "topic")
            },
            {text: number for number, text in rows("number, search_text", "phrase")},
            len(scans),
        )

    def insert(self, connection: Connection, samples: Sequence[NewSample]) -> range:
        """Returns their numbers. Their uids are not yet indexed."""
        first = _next_number(connection, "sample")
        numbers = range(first, first + len(samples))
        values: list[object] = []
        for number, sample, place in zip(numbers, samples, self.places(connection, samples), strict=True):
            uid, name, position, _, _, _, words, content, source = sample
            values += (number, self.id, *place, position, uid, name, words, content, source)
        columns = "number, dataset_id, scan, topic, phrase, position, uid, id, search_text, content, source"
        insert_values(connection, f"INSERT INTO sample ({columns}) VALUES {{}}", _SAMPLE_MARKS, values)
        _index_words(connection, "sample", first)
        return numbers

    def places(self, connection: Connection, samples: Sequence[NewSample]) -> list[tuple[int, int, int]]:
        """Each one's scan, topic and phrase, which are stored if they are new."""
        first_phrase = _next_number(connection, "phrase")
        scans, topics, places = [], [], []
        phrases: list[tuple[int, int, str]] = []

        def new_phrase(text: str) -> int:
            self.phrases[text] = number = first_phrase + len(phrases)
            phrases.append((number, self.id, indexed(text)))
            return number

        for _, _, _, new_scan, new_topic, text, _, _, _ in samples:
            if (scan := self.scans.get(new_scan)) is None:
                scan = self.scans[new_scan] = self.scan_count
                self.scan_count += 1
                scans.append((self.id, scan, new_phrase(new_scan[0] or ""), *new_scan))
            if (topic := self.topics.get(new_topic)) is None:
                topic = self.topics[new_topic] = len(self.topics)
                topics.append((self.id, topic, *new_topic))
            places.append((scan, topic, self.phrases.get(text) or new_phrase(text)))
        insert_rows(connection, "INTO scan (dataset_id, scan, phrase, patient, first_path, images)", scans)
        insert_rows(connection, "INTO topic (dataset_id, topic, task, stage, modality, anatomy)", topics)
        insert_rows(connection, "INTO phrase (number, dataset_id, search_text)", phrases)
        _index_words(connection, "phrase", first_phrase)
        return places


def _next_number(connection: Connection, table: str) -> int:
    return connection.exec_driver_sql(f"SELECT coalesce(max(number), 0) + 1 FROM {table}").scalar_one()


def _index_words(connection: Connection, table: str, first: int) -> None:
    new_rows = f"SELECT number, search_text FROM {table} WHERE number >= ?"
    connection.exec_driver_sql(f"INSERT INTO {table}_search (rowid, search_text) {new_rows}", (first,))


def insert_rows(connection: Connection, target: str, rows: Sequence[tuple[Any, ...]]) -> None:
    if rows:
        marks = ", ".join("?" * len(rows[0]))
        insert_values(connection, f"INSERT {target} VALUES {{}}", marks, list(chain.from_iterable(rows)))


def insert_values(connection: Connection, statement: str, marks: str, values: Sequence[object]) -> None:
    """The rows go where the statement has {}. The marks are one row's, and the values those of all in turn.

    Many rows go in one statement: `executemany` would wait for Python's lock after each one.
    """
    width = marks.count("?")
    at_once = _MOST_PARAMETERS // width * width
    for start in range(0, len(values), at_once):
        some = tuple(values[start : start + at_once])
        connection.exec_driver_sql(statement.format(",".join([f"({marks})"] * (len(some) // width))), some)
