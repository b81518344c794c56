"""Which stored samples stand, once fixes have replaced some and dropped others.

A fix never changes a sample. It stores the fixed one as a new sample, with a uid of its own, and retires the
old one. So a verdict, a packet or a frozen release always means the very text that it was made on.
"""

import json
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

_UNDONE = "(SELECT undoes FROM fix WHERE undoes NOT NULL)"
RETIRED = f"""(SELECT old FROM fix_change WHERE fix NOT IN {_UNDONE}
    UNION ALL SELECT new FROM fix_change WHERE new NOT NULL AND fix IN {_UNDONE})"""
RETIRED_UIDS = f"(SELECT uid FROM sample WHERE number IN {RETIRED})"


@dataclass
class Lineage:
    """Samples go by their number."""

    last_fix: int = 0
    retired: set[int] = field(default_factory=set)  # Replaced or dropped, or made by a fix that was undone.
    dropped: set[int] = field(default_factory=set)
    origins: dict[int, int] = field(default_factory=dict)  # For each that a fix made: the one that came.
    _latest: dict[int, int] = field(default_factory=dict)  # By origin.

    def origin(self, number: int) -> int:
        return self.origins.get(number, number)

    def latest(self, number: int) -> int:
        """The version of that sample that stands, or that was dropped."""
        origin = self.origin(number)
        return self._latest.get(origin, origin)

    def origins_of(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        if not self.origins:
            return numbers
        table = np.arange(max(max(self.origins), numbers.max(initial=0)) + 1)
        table[list(self.origins)] = list(self.origins.values())
        return table[numbers]


def last_fix(connection: Connection) -> int:
    return connection.exec_driver_sql("SELECT coalesce(max(number), 0) FROM fix").scalar_one()


def read_lineage(connection: Connection) -> Lineage:
    lineage = Lineage(last_fix(connection))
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
    return lineage
