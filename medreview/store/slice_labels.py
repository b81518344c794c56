"""What models and clinicians say of slices, on the way to silver labels."""

from medreview.store.database import Database


class SliceLabelStore:
    def __init__(self, database: Database) -> None:
        self._database = database
