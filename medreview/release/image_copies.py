"""The images that go with a release that stands alone."""

from pathlib import Path

from medreview.domain.progress import Progress
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.rounds.assigning import IMAGE_WARNING
from medreview.rounds.packets.images import ImageCopies


class ReleaseImages(ImageCopies):
    """Named by the release and their order in it, so that the files are the same after the project moves."""

    def __init__(
        self, folder: Path, salt: str, release: str, blackouts: Blackouts, progress: Progress
    ) -> None:
        super().__init__(folder, salt, blackouts, progress)
        self._release = release

    def _identity(self, file: str, series: str | None) -> str:
        return f"{self._release}\0{len(self._copies)}"

    @property
    def missing(self) -> int:
        return len(self._failures)

    @property
    def copied(self) -> int:
        return len(self._copies) - self.missing

    def warnings(self) -> list[str]:
        warnings = [IMAGE_WARNING] if self.copied else []
        if self._failures:
            warnings.append(
                f"The release is incomplete. Images and masks that could not be copied: {self.missing:,}. "
                f"The first: {self._failures[0]} Put them back, and write the release again."
            )
        if self._unnamed_series:
            warnings.append(
                "Only the series that a sample opens on was copied. Folders whose other series or views "
                f"were left out: {len(self._unnamed_series):,}. The first: {self._unnamed_series[0]}"
            )
        return warnings
