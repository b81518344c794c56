"""Finished pieces of long jobs, so that a stopped job resumes without doing them again."""

from typing import Any

from sqlalchemy import delete, select
from sqlmodel import col

from medreview.store.records import Store
from medreview.store.tables import KeptResultRow


class KeptResults(Store):
    def get(self, job: str, key: str) -> Any:
        """None if nothing is kept."""
        with self._database.reading() as connection:
            return connection.scalar(select(col(KeptResultRow.result)).filter_by(job=job, key=key))

    def keep(self, job: str, key: str, result: Any) -> None:
        self._put("kept_result", {"job": job, "key": key, "result": result})

    def forget(self, job: str, key: str) -> None:
        self._write(delete(KeptResultRow).filter_by(job=job, key=key))
