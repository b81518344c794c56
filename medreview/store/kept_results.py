"""Finished pieces of long jobs, so that a stopped job resumes without doing them again."""

from typing import Any

from sqlalchemy import delete, insert, select
from sqlmodel import col

from medreview.store.database import Database
from medreview.store.tables import KeptResultRow


class KeptResults:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, job: str, key: str) -> Any:
        """None if nothing is kept."""
        with self._database.reading() as connection:
            return connection.scalar(select(col(KeptResultRow.result)).filter_by(job=job, key=key))

    def keep(self, job: str, key: str, result: Any) -> None:
        with self._database.writing() as connection:
            row = {"job": job, "key": key, "result": result}
            connection.execute(insert(KeptResultRow).prefix_with("OR REPLACE"), row)

    def forget(self, job: str, key: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(KeptResultRow).filter_by(job=job, key=key))
