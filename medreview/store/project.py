from copy import copy
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from medreview.domain.progress import Progress, no_progress
from medreview.domain.round import Packet
from medreview.store import settings
from medreview.store.backups import back_up
from medreview.store.database import Database
from medreview.store.decisions import DecisionStore
from medreview.store.evidence import EvidenceStore
from medreview.store.flags import FlagStore
from medreview.store.measurements import MeasurementStore
from medreview.store.project_file import ProjectFile
from medreview.store.rounds import RoundStore
from medreview.store.samples import SampleStore
from medreview.store.slice_labels import SliceLabelStore

if TYPE_CHECKING:
    from medreview.store.fixes import FixStore
    from medreview.store.kept_results import KeptResults
    from medreview.store.pictures import PictureStore
    from medreview.store.releases import ReleaseStore
    from medreview.store.runs import RunStore
    from medreview.store.versions import VersionStore


class Project:
    """An open project file. Any thread may use it.

    The stores that a review can start without are made when first used, since they load SQLModel.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self.samples = self._present_samples = SampleStore(database)
        self.decisions = DecisionStore(database)
        self.evidence = EvidenceStore(database)
        self.measurements = MeasurementStore(database)
        self.rounds = RoundStore(database)
        self.flags = FlagStore(database)
        self.slice_labels = SliceLabelStore(database)

    @classmethod
    def open(cls, path: Path, leave_as_it_is: bool = False) -> Self:
        return cls(Database.open(path, leave_as_it_is))

    @classmethod
    def create(cls, path: Path) -> Self:
        return cls(Database.create(path))

    @cached_property
    def releases(self) -> "ReleaseStore":
        from medreview.store.releases import ReleaseStore

        return ReleaseStore(self._database)

    @cached_property
    def fixes(self) -> "FixStore":
        from medreview.store.fixes import FixStore

        return FixStore(self._database, self._present_samples, self.flags)

    @cached_property
    def versions(self) -> "VersionStore":
        from medreview.store.versions import VersionStore

        return VersionStore(self._database)

    @cached_property
    def runs(self) -> "RunStore":
        from medreview.store.runs import RunStore

        return RunStore(self._database)

    @cached_property
    def pictures(self) -> "PictureStore":
        from medreview.store.pictures import PictureStore

        return PictureStore(self._database, self._present_samples)

    @cached_property
    def kept(self) -> "KeptResults":
        from medreview.store.kept_results import KeptResults

        return KeptResults(self._database)

    @property
    def path(self) -> Path:
        """It follows the file when that is renamed or moved."""
        return self._database.path

    @property
    def file(self) -> ProjectFile:
        return self._database.file

    @property
    def id(self) -> str:
        """The same in every copy of the file."""
        return self.setting(settings.PROJECT_ID)

    @property
    def packet(self) -> Packet | None:
        return self.decisions.packet

    def as_frozen(self, release: str) -> Self:
        """For reading: its datasets are in the versions that the release was made from."""
        version = self.versions.at_freezing(release)
        if version is None:
            return self
        earlier = copy(self)
        earlier.samples = SampleStore(self._database, version)
        return earlier

    def become_packet(self, packet: Packet) -> None:
        self.save_setting(settings.PACKET, asdict(packet))
        self.decisions.packet = packet

    def setting(self, key: str) -> Any:
        return settings.read_setting(self._database, key)

    def save_setting(self, key: str, value: Any) -> None:
        settings.save_setting(self._database, key, value)

    def back_up(self, progress: Progress = no_progress) -> bool:
        return back_up(self._database, progress)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
