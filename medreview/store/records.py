"""Moves many small dataclasses to and from their table. SQLite and pydantic do the work, not a loop."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json
from sqlalchemy import JSON, Connection, Executable, insert
from sqlmodel import SQLModel

from medreview.store.database import Database, StoreError
from medreview.store.errors import refuse_newer_values
from medreview.store.project_file import driver_of

T = TypeVar("T")
Row = Mapping[str, Any]
_AT_ONCE = 4000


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

    def _put(self, table: type[SQLModel], rows: Row | Sequence[Row]) -> None:
        """Each takes the place of the row with its key."""
        self._write(insert(table).prefix_with("OR REPLACE"), rows)


def read_records(connection: Connection, table: str, kind: type[T], /, **equal: str | int) -> list[T]:
    """In the order in which they were stored."""
    wanted = " AND ".join([*(f"{name} = ?" for name in equal), "true"])
    query = f"SELECT {_row_as_json(table)} FROM {table} WHERE {wanted} ORDER BY rowid"
    return parse_records(connection, table.replace("_", " "), kind, query, tuple(equal.values()))


@cache
def _row_as_json(table: str) -> str:
    values = ", ".join(
        f"'{column.name}', " + (f"json({column.name})" if isinstance(column.type, JSON) else column.name)
        for column in SQLModel.metadata.tables[table].columns
    )
    return f"json_object({values})"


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


def add_record(connection: Connection, table: str, record: Any) -> None:
    """It fails if the key is taken."""
    statement, columns = _insertion(table)
    fields = vars(record)
    driver_of(connection).execute(
        statement, [json.dumps(fields[name]) if is_json else fields[name] for name, is_json in columns]
    )


@cache
def _insertion(table: str) -> tuple[str, list[tuple[str, bool]]]:
    columns = [(each.name, isinstance(each.type, JSON)) for each in SQLModel.metadata.tables[table].columns]
    names, places = ", ".join(name for name, _ in columns), ", ".join("?" * len(columns))
    return f"INSERT INTO {table} ({names}) VALUES ({places})", columns


def add_records(connection: Connection, table: str, records: Sequence[Any]) -> int:
    """Returns how many were new. One whose key is taken is passed over."""
    names = [column.name for column in SQLModel.metadata.tables[table].columns]
    values = ", ".join(f"json_extract(value, '$.{name}')" for name in names)
    statement = (
        f"INSERT INTO {table} ({', '.join(names)}) SELECT {values} FROM json_each(?) "
        "WHERE true ON CONFLICT DO NOTHING"
    )
    batches = (to_json(records[at : at + _AT_ONCE]).decode() for at in range(0, len(records), _AT_ONCE))
    return sum(connection.exec_driver_sql(statement, (batch,)).rowcount for batch in batches)


@cache
def _list_of(kind: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind])
