"""Moves many small dataclasses to and from their table. SQLite and pydantic do the work, not a loop."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json
from sqlalchemy import Connection, Engine, Executable

from medreview.store.database import Database, StoreError
from medreview.store.errors import refuse_newer_values
from medreview.store.project_file import driver_of

T = TypeVar("T")
Row = Mapping[str, Any]
_AT_ONCE = 4000
_JSON_COLUMNS: WeakKeyDictionary[Engine, dict[str, set[str]]] = WeakKeyDictionary()  # By table.


class Store:
    """The base of each group of tables. Every method here is one transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def _read(self, table: str, kind: type[T], /, **equal: str | int) -> list[T]:
        with self._database.reading() as connection:
            return read_records(connection, table, kind, **equal)

    def _write(self, statement: Executable, values: Row | Sequence[Row] | None = None) -> None:
        with self._database.writing() as connection:
            connection.execute(statement, values)

    def _put(self, table: str, *rows: Row) -> None:
        """Each takes the place of the row with its key."""
        with self._database.writing() as connection:
            for row in rows:
                add_row(connection, table, row, replacing=True)


def read_records(connection: Connection, table: str, kind: type[T], /, **equal: str | int) -> list[T]:
    """In the order in which they were stored."""
    wanted = " AND ".join([*(f"{name} = ?" for name in equal), "true"])
    holds_json = _json_columns(connection, table)
    values = ", ".join(
        f"'{name}', " + (f"json({name})" if name in holds_json else name) for name in _fields_of(kind)
    )
    query = f"SELECT json_object({values}) FROM {table} WHERE {wanted} ORDER BY rowid"
    return parse_records(connection, table.replace("_", " "), kind, query, tuple(equal.values()))


def parse_records(
    connection: Connection, name: str, kind: type[T], query: str, values: tuple[object, ...]
) -> list[T]:
    """From a query that gives one JSON object a row."""
    records: list[T] = []
    try:
        with closing(driver_of(connection).execute(query, values)) as found:
            while rows := found.fetchmany(_AT_ONCE):
                texts = ",".join(text for (text,) in rows)
                records += _list_of(kind).validate_json(f"[{texts}]")  # type: ignore[arg-type]
    except ValidationError as error:
        refuse_newer_values(error, f"A stored {name}")
        raise StoreError(f"A stored {name} is damaged.") from error
    return records


def add_row(connection: Connection, table: str, row: Row, replacing: bool = False) -> None:
    """Unless `replacing`, it fails if the key is taken."""
    verb = "REPLACE" if replacing else "INSERT"
    holds_json = _json_columns(connection, table)
    # SQLite would store one of NumPy's truths or numbers as bytes.
    row = {name: value.item() if isinstance(value, np.generic) else value for name, value in row.items()}
    driver_of(connection).execute(
        f"{verb} INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
        [json.dumps(value) if name in holds_json else value for name, value in row.items()],
    )


def add_records(connection: Connection, table: str, records: Sequence[Any]) -> int:
    """Returns how many were new. One whose key is taken is passed over."""
    if not records:
        return 0
    names = list(records[0]) if isinstance(records[0], dict) else _fields_of(type(records[0]))
    values = ", ".join(f"json_extract(value, '$.{name}')" for name in names)
    statement = (
        f"INSERT INTO {table} ({', '.join(names)}) SELECT {values} FROM json_each(?) "
        "WHERE true ON CONFLICT DO NOTHING"
    )
    batches = (to_json(records[at : at + _AT_ONCE]).decode() for at in range(0, len(records), _AT_ONCE))
    return sum(connection.exec_driver_sql(statement, (batch,)).rowcount for batch in batches)


def _json_columns(connection: Connection, table: str) -> set[str]:
    """The file is asked, so that a project opens without SQLModel, which takes a seventh of the start."""
    known = _JSON_COLUMNS.setdefault(connection.engine, {})
    if table not in known:
        query = "SELECT name FROM pragma_table_info(?) WHERE type = 'JSON'"
        known[table] = {name for (name,) in driver_of(connection).execute(query, (table,))}
    return known[table]


def _fields_of(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]


@cache
def _list_of(kind: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind])
