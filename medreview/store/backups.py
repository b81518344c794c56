"""Copies of a project, in the user's own folder: many recent ones, and few old ones."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from medreview.domain.progress import Progress, no_progress
from medreview.runtime.unfinished_folder import unfinished_folder
from medreview.store.database import Database, StoreError
from medreview.store.places import backup_folder, backups_root, give_name

_RECENT, _DAYS, _WEEKS = 6, 7, 8
_MOST_BYTES, _FEWEST = 2 * 1024**3, 2
_NAME = "%Y-%m-%dT%H%M%S.%fZ.medreview"
_ORIGIN = "copied from.txt"


@dataclass(frozen=True)
class Backup:
    path: Path
    made_at: datetime
    size: int

    @property
    def project(self) -> Path:
        """Where it was copied from. A packet's images lie beside that."""
        try:
            return Path(os.fsdecode(self.path.with_name(_ORIGIN).read_bytes()))
        except OSError:
            return Path(self.path.parent.name.rpartition(" ")[0] + ".medreview")


def backups_of(project: Path | None = None) -> list[Backup]:
    """The newest first. With no project, those of all."""
    files = backup_folder(project).glob("*Z.medreview") if project else backups_root().glob("*/*Z.medreview")
    found = (
        Backup(file, datetime.strptime(file.name, _NAME).replace(tzinfo=UTC), file.stat().st_size)
        for file in files
        if file.match("????-??-??T??????.??????Z.medreview")
    )
    return sorted(found, key=lambda backup: backup.made_at, reverse=True)


def back_up(database: Database, progress: Progress = no_progress) -> bool:
    """Returns whether there was anything new. A damaged project is refused, and pushes out no sound copy."""
    started, earlier = datetime.now(UTC), backups_of(database.path)
    if earlier and database.file.changed_at < earlier[0].made_at.timestamp():
        return False
    folder = backup_folder(database.path)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with unfinished_folder(folder) as unfinished:
        copy = unfinished / "copy"
        database.copy_to(copy, progress)
        (folder / _ORIGIN).write_bytes(bytes(database.path.resolve()))
        copy.replace(folder / started.strftime(_NAME))
    backups = backups_of(database.path)
    for backup in set(backups).difference(worth_keeping(backups)):
        backup.path.unlink(missing_ok=True)
    return True


def worth_keeping(newest_first: Sequence[Backup]) -> list[Backup]:
    """Days and weeks count only if they have a backup, so a long break costs none."""
    kept = set(newest_first[:_RECENT])
    for period, count in (("%Y %j", _DAYS), ("%G %V", _WEEKS)):
        last_of: dict[str, Backup] = {}
        for backup in newest_first:
            last_of.setdefault(backup.made_at.strftime(period), backup)
        kept.update(list(last_of.values())[:count])
    chosen = [backup for backup in newest_first if backup in kept]
    while len(chosen) > _FEWEST and sum(backup.size for backup in chosen) > _MOST_BYTES:
        chosen.pop()
    return chosen


def restore(backup: Backup, target: Path) -> None:
    """As a new file: what is damaged may still hold newer work."""
    if target.exists():
        raise StoreError(f"{target.name} is already there. Choose another name, so that nothing is lost.")
    with unfinished_folder(target.parent) as unfinished:
        copy = unfinished / "copy"
        shutil.copyfile(backup.path, copy)
        give_name(copy, target)
