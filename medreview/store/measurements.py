"""What readers measured by hand. Each reader sees only their own, and none of it leaves the file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from medreview.store.records import Store, add_row, read_records


@dataclass(frozen=True)
class StoredMeasurement:
    id: str
    reader_id: str
    only_on: str
    path: str
    series: str
    fingerprint: str
    shape: str
    axis: int
    frame: int
    points: list[tuple[float, float, float]]
    saw_answer: bool


class MeasurementStore(Store):
    def of(self, reader_id: str) -> list[StoredMeasurement]:
        """The one that was last made or changed comes last."""
        with self._database.reading() as connection:
            return read_records(connection, "measurement", StoredMeasurement, reader_id=reader_id)

    def replace(self, ids: Collection[str], measurements: Sequence[StoredMeasurement]) -> None:
        with self._database.writing() as connection:
            for each in ids:
                connection.exec_driver_sql("DELETE FROM measurement WHERE id = ?", (each,))
            for measurement in measurements:
                add_row(connection, "measurement", vars(measurement))
