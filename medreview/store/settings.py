"""Single values that belong to the whole project."""

import json
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection

from medreview.domain.round import Packet
from medreview.store.database import Database, StoreError
from medreview.store.project_file import driver_of

PROJECT_ID, PACKET, QUEUE_ORDER = "project", "packet", "queue order"
_SHAPES: dict[str, TypeAdapter[Any]] = {
    PACKET: TypeAdapter(Packet | None),
    QUEUE_ORDER: TypeAdapter(list[int] | None),
}


def read_setting(database: Database, key: str) -> Any:
    """None if it was never saved."""
    try:
        with database.reading() as connection:
            stored = connection.exec_driver_sql("SELECT value FROM setting WHERE key = ?", (key,)).scalar()
        value = json.loads(stored) if isinstance(stored, str | bytes) else stored  # A number stays a number.
        return _SHAPES[key].validate_python(value) if key in _SHAPES else value
    except ValueError as error:  # The file may be a stranger's.
        raise StoreError(f"{database.path.name} is damaged.") from error


def save_setting(database: Database, key: str, value: Any) -> None:
    with database.writing() as connection:
        put_setting(connection, key, value)


def put_setting(connection: Connection, key: str, value: Any) -> None:
    driver_of(connection).execute(
        "INSERT OR REPLACE INTO setting (key, value) VALUES (?, ?)", (key, json.dumps(value))
    )


def identity_of(database: Database) -> object:
    """It differs for every other project, and for every other packet of this one."""
    return read_setting(database, PROJECT_ID), read_packet(database)


def check_identity(database: Database, identity: object) -> None:
    if identity_of(database) != identity:
        raise StoreError(
            f"{database.path.name} was overwritten with another file while it was open. "
            "Menu > Restore a backup brings back an earlier state of your work."
        )


def read_packet(database: Database) -> Packet | None:
    return read_setting(database, PACKET)
