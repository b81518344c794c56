"""What models and clinicians say of slices, on the way to silver labels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from medreview.store.records import Store


@dataclass(frozen=True)
class SliceLabel:
    dataset_id: int
    slice: str
    step: str
    author: str
    label: dict[str, Any]
    made_by: dict[str, Any] = field(default_factory=dict)


class SliceLabelStore(Store):
    def of(self, dataset_id: int, **equal: str) -> list[SliceLabel]:
        """The newest last."""
        return self._read("slice_label", SliceLabel, dataset_id=dataset_id, **equal)

    def save(self, labels: Sequence[SliceLabel]) -> None:
        """Each takes the place of what its author said of that slice at that step."""
        for start in range(0, len(labels), 1000):
            self._put("slice_label", *map(asdict, labels[start : start + 1000]))

    def remove(self, dataset_id: int, step: str) -> None:
        statement = "DELETE FROM slice_label WHERE (dataset_id, step) = (?, ?)"
        with self._database.writing() as connection:
            connection.exec_driver_sql(statement, (dataset_id, step))

    def rename(self, dataset_id: int, old: str, new: str) -> None:
        statement = "UPDATE OR REPLACE slice_label SET slice = ? WHERE (dataset_id, slice) = (?, ?)"
        with self._database.writing() as connection:
            connection.exec_driver_sql(statement, (new, dataset_id, old))
