"""Many rows to a statement: `executemany` would wait for Python's lock after each one."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Connection

_MOST_PARAMETERS = 32_000  # SQLite takes 32,766 in one statement.


def insert_rows(connection: Connection, target: str, rows: Sequence[tuple[Any, ...]]) -> None:
    if rows:
        insert_values(connection, target, ", ".join("?" * len(rows[0])), list(chain.from_iterable(rows)))


def insert_values(connection: Connection, target: str, marks: str, values: Sequence[object]) -> None:
    """The marks are one row's, and the values those of all rows in turn."""
    width = marks.count("?")
    at_once = _MOST_PARAMETERS // width * width
    for start in range(0, len(values), at_once):
        some = tuple(values[start : start + at_once])
        rows = ",".join([f"({marks})"] * (len(some) // width))
        connection.exec_driver_sql(f"INSERT {target} VALUES {rows}", some)
