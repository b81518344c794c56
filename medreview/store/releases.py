"""Frozen releases, by name."""

from typing import Any

from sqlalchemy import insert, select, text
from sqlmodel import col

from medreview.store.records import Store
from medreview.store.tables import ReleaseRow


class ReleaseStore(Store):
    def names(self) -> list[str]:
        """The oldest first."""
        with self._database.reading() as connection:
            return list(connection.scalars(select(col(ReleaseRow.name)).order_by(text("rowid"))))

    def manifest(self, name: str) -> Any:
        with self._database.reading() as connection:
            return connection.scalar(select(col(ReleaseRow.manifest)).filter_by(name=name))

    def add(self, name: str, manifest: dict[str, Any]) -> None:
        self._write(insert(ReleaseRow), {"name": name, "manifest": manifest})
