"""Which stored samples stand, once fixes and new versions have replaced some and dropped others.

Neither changes what a sample says. Each stores the changed one as a new sample, with a uid of its own, and
retires the old one. So a verdict, a packet or a frozen release always means the text that it was made on.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

_UNDONE = "(SELECT undoes FROM fix WHERE undoes NOT NULL)"
OUTDATED = """(SELECT old FROM version_change AS gone WHERE old NOT NULL AND NOT EXISTS
    (SELECT 1 FROM version_change WHERE new = gone.old AND version > gone.version))"""
RETIRED = f"""(SELECT old FROM fix_change WHERE fix NOT IN {_UNDONE}
    UNION ALL SELECT new FROM fix_change WHERE new NOT NULL AND fix IN {_UNDONE}
    UNION ALL SELECT old FROM {OUTDATED})"""
RETIRED_UIDS = f"(SELECT uid FROM sample WHERE number IN {RETIRED})"
ORDER_TYPE = np.dtype("<i8")  # Of a version's `file_order`: each sample's number, then its record's position.


class Predecessor(NamedTuple):
    number: int
    same_images: bool


@dataclass(eq=False)
class Lineage:
    """Samples go by their number."""

    last_fix: int = 0
    last_version: int = 0
    # Replaced or dropped, made by a fix that was undone, or outdated.
    retired: set[int] = field(default_factory=set)
    dropped: set[int] = field(default_factory=set)
    origins: dict[int, int] = field(default_factory=dict)  # For each that a fix made: the one that came.
    # Not in their dataset's present version. Each has the version that took it out.
    outdated: dict[int, int] = field(default_factory=dict)
    previous: dict[int, Predecessor] = field(default_factory=dict)  # For each that a version changed.
    _latest: dict[int, int] = field(default_factory=dict)  # By origin.
    # At each number: its place in its version's file, and its record's position. -1 where it has none.
    _places: NDArray[np.int64] = field(default_factory=lambda: np.empty((0, 2), np.int64))

    @property
    def causes(self) -> str:
        """Of a sample's being retired, for a sentence."""
        return "a fix or a new version" if self.outdated else "a fix"

    def origin(self, number: int) -> int:
        return self.origins.get(number, number)

    def latest(self, number: int) -> int:
        """What fixes made of that sample in the end. It may be dropped or outdated."""
        origin = self.origin(number)
        return self._latest.get(origin, origin)

    def origins_of(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        if not self.origins:
            return numbers
        table = np.arange(max(max(self.origins), numbers.max(initial=0)) + 1)
        table[list(self.origins)] = list(self.origins.values())
        return table[numbers]

    def predecessors(self, number: int) -> Iterator[Predecessor]:
        """What stood in its place in earlier versions, the newest first, with and without their fixes."""
        seen, same_images = {number}, True
        while (earlier := self.previous.get(number)) and earlier.number not in seen:
            number, same_images = earlier.number, same_images and earlier.same_images
            seen.add(number)
            for each in dict.fromkeys((self.latest(number), number)):
                yield Predecessor(each, same_images)

    def first(self, number: int) -> int:
        """The earliest stored in its place, whatever fixes and versions have made of it."""
        origin = self.origin(number)
        return min([origin, *(each.number for each in self.predecessors(origin))])

    def file_order(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        """Keys that sort one dataset's samples as its file has them. A fixed sample keeps its place."""
        keys = self.origins_of(numbers).copy()
        listed = keys < len(self._places)
        places = self._places[keys[listed], 0]
        keys[listed] = np.where(places < 0, keys[listed], places)
        return keys

    def position(self, number: int, stored: int) -> int:
        """Of its record in its file, which a version may have moved."""
        origin = self.origin(number)
        moved = int(self._places[origin, 1]) if origin < len(self._places) else -1
        return stored if moved < 0 else moved


def last_fix(connection: Connection) -> int:
    return connection.exec_driver_sql("SELECT coalesce(max(number), 0) FROM fix").scalar_one()


def last_changes(connection: Connection) -> tuple[int, int]:
    """The numbers of the last fix and the last version."""
    fix, version = (f"(SELECT coalesce(max(number), 0) FROM {table})" for table in ("fix", "version"))
    row = connection.exec_driver_sql(f"SELECT {fix}, {version}").one()
    return row[0], row[1]


def read_lineage(connection: Connection, as_of: int | None = None) -> Lineage:
    """With `as_of`, as if no version had come after that one."""
    lineage = Lineage(*last_changes(connection))
    _add_fixes(connection, lineage)
    _add_versions(connection, lineage, lineage.last_version if as_of is None else as_of)
    lineage.retired.update(lineage.outdated)
    lineage.dropped.difference_update(lineage.outdated)
    return lineage


def _add_fixes(connection: Connection, lineage: Lineage) -> None:
    changes = f"SELECT old, new, fix IN {_UNDONE} AS undone FROM fix_change ORDER BY fix"
    query = f"SELECT json_group_array(json_array(old, new, undone)) FROM ({changes})"
    for old, new, is_undone in json.loads(connection.exec_driver_sql(query).scalar_one()):
        if new is not None:
            lineage.origins[new] = lineage.origin(old)
        if is_undone:
            if new is not None:
                lineage.retired.add(new)
            continue
        lineage.retired.add(old)
        if new is None:
            lineage.dropped.add(old)
        else:
            lineage._latest[lineage.origin(old)] = new


def _add_versions(connection: Connection, lineage: Lineage, last: int) -> None:
    changes = "SELECT * FROM version_change ORDER BY id"
    query = f"SELECT json_group_array(json_array(version, old, new, same_images)) FROM ({changes})"
    gone_later: set[int] = set()
    yet_to_come: set[int] = set()
    for version, old, new, same_images in json.loads(connection.exec_driver_sql(query).scalar_one()):
        if version > last:
            gone_later.add(old)
            if new is not None and new not in gone_later:
                yet_to_come.add(new)
            continue
        if old is not None:
            lineage.outdated[old] = version
        if new is not None:
            lineage.outdated.pop(new, None)
            if old is not None:
                lineage.previous[new] = Predecessor(old, bool(same_images))
    yet_to_come.update([number for number, origin in lineage.origins.items() if origin in yet_to_come])
    lineage.outdated = dict.fromkeys(yet_to_come, 0) | lineage.outdated

    newest = "SELECT max(number) FROM version WHERE number <= ? GROUP BY dataset"
    query = f"SELECT file_order FROM version WHERE number IN ({newest})"
    files = connection.exec_driver_sql(query, (last,)).scalars()
    if orders := [np.frombuffer(each, ORDER_TYPE).reshape(-1, 2) for each in files]:
        rows = np.concatenate(orders)
        lineage._places = np.full((rows[:, 0].max() + 1, 2), -1)
        lineage._places[rows[:, 0]] = np.column_stack([np.arange(len(rows)), rows[:, 1]])
