"""What models and clinicians say of slices, on the way to silver labels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from sqlalchemy import delete, insert, update

from medreview.store.database import Database
from medreview.store.records import read_records
from medreview.store.tables import SliceLabelRow


@dataclass(frozen=True)
class SliceLabel:
    dataset_id: int
    slice: str
    step: str
    author: str
    label: dict[str, Any]
    made_by: dict[str, Any] = field(default_factory=dict)


class SliceLabelStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, dataset_id: int, **equal: str) -> list[SliceLabel]:
        """The newest last."""
        with self._database.reading() as connection:
            return read_records(connection, "slice_label", SliceLabel, dataset_id=dataset_id, **equal)

    def save(self, labels: Sequence[SliceLabel]) -> None:
        """Each takes the place of what its author said of that slice at that step."""
        for start in range(0, len(labels), 1000):
            rows = list(map(asdict, labels[start : start + 1000]))
            with self._database.writing() as connection:
                connection.execute(insert(SliceLabelRow).prefix_with("OR REPLACE"), rows)

    def remove(self, dataset_id: int, step: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(SliceLabelRow).filter_by(dataset_id=dataset_id, step=step))

    def rename(self, dataset_id: int, old: str, new: str) -> None:
        rows = update(SliceLabelRow).prefix_with("OR REPLACE").filter_by(dataset_id=dataset_id, slice=old)
        with self._database.writing() as connection:
            connection.execute(rows.values(slice=new))
