"""What has been worked out from the evidence's files, and what has yet to be. Nothing stale is given."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from stat import S_ISDIR
from typing import NamedTuple

from pydantic import TypeAdapter

from medreview.domain.decision import MaskName
from medreview.domain.evidence import Edit, Item, MaskPlace, digest_of
from medreview.domain.followed import Followed
from medreview.evidence.rules import rules_folder
from medreview.settling.items import ItemIndex, ScanKey
from medreview.store.errors import StoreError

_MASKS = TypeAdapter(list[tuple[MaskName, ...]])
_FOLLOWED = TypeAdapter(list[Followed])


class Slot(NamedTuple):
    key: str
    stamp: str  # It changes with all that the result depends on.


class Following(NamedTuple):
    scan: ScanKey
    edits: Mapping[str, Edit]  # By item id.


class Results:
    """Asking for a result that is missing or stale gives None, and notes it as wanted."""

    def __init__(self, index: ItemIndex) -> None:
        self.index, self._store = index, index.project.evidence
        self._state, self._scan_stamp = cache(_state_of), cache(self._find_scan_stamp)
        rules = [file.read_bytes().hex() for file in sorted(rules_folder().glob("*.toml"))]
        self._program = digest_of(version("medreview"), rules)
        self._unsaved: dict[Slot, str] = {}
        self.failed: dict[Slot, str] = {}  # Each with the cause.
        self.wanted_contents: dict[Slot, Item] = {}
        self.wanted_following: dict[Slot, Following] = {}

    def contents(self, items: list[Item]) -> dict[str, str | None]:
        """Each item's digest today, by its id."""
        slots = {item: self._content_slot(item) for item in items}
        found = self._read([slot for slot in slots.values() if slot])
        for item, slot in slots.items():
            if slot and slot not in found and slot not in self.failed:
                self.wanted_contents[slot] = item
        return {item.id: found.get(slot) if slot else None for item, slot in slots.items()}

    def masks_under(self, scan: ScanKey) -> list[tuple[MaskName, ...]]:
        """For each of the scan's samples. It needs no file, so it is never missing."""
        names = [list(image.masks) for image in self.index.images_on(scan)]
        ids = [item.id for item in self.index.items_on(scan).values()]
        slot = Slot(
            f"masks {scan.dataset_id} {scan.scan}",
            digest_of(self._program, names, ids, self.index.numbers_on(scan)),
        )
        if text := self._read([slot]).get(slot):
            return _MASKS.validate_json(text)
        samples = self.index.project.samples.each(self.index.numbers_on(scan))
        masks = [tuple(self.index.needed(scan, each)) for each in samples]
        self._unsaved[slot] = _MASKS.dump_json(masks).decode()
        return masks

    def followed(self, scan: ScanKey, edits: Mapping[str, Edit]) -> list[Followed] | None:
        """For each of the scan's samples, with those edits in place."""
        versions = digest_of({item_id: edit.digest for item_id, edit in edits.items()})
        slot = Slot(f"followed {scan.dataset_id} {scan.scan} {versions}", self._scan_stamp(scan))
        if text := self._read([slot]).get(slot):
            return _FOLLOWED.validate_json(text)
        if slot not in self.failed:
            self.wanted_following[slot] = Following(scan, edits)
        return None

    def keep_content(self, slot: Slot, digest: str) -> None:
        self._unsaved[slot] = digest

    def keep_followed(self, slot: Slot, followed: list[Followed]) -> None:
        self._unsaved[slot] = _FOLLOWED.dump_json(followed, exclude_defaults=True).decode()

    def give_up(self, slot: Slot, cause: str) -> None:
        """Until the next job, since the cause may pass."""
        self.failed[slot] = cause

    def problem_of(self, item: Item) -> str:
        """Why its content is not known."""
        slot = self._content_slot(item)
        return self.failed.get(slot, "") if slot else "Its file or its image was not found."

    def take_wanted(self) -> tuple[dict[Slot, Item], dict[Slot, Following]]:
        wanted = self.wanted_contents, self.wanted_following
        self.wanted_contents, self.wanted_following = {}, {}
        return wanted

    def save(self) -> None:
        """In a project that cannot be written to, they last as long as this object."""
        saving = dict(self._unsaved)
        with suppress(StoreError):
            self._store.keep_worked_out({slot.key: (slot.stamp, text) for slot, text in saving.items()})
            for slot in saving:
                del self._unsaved[slot]

    def _read(self, slots: list[Slot]) -> dict[Slot, str]:
        stored = self._store.worked_out([slot.key for slot in slots]) if slots else {}
        found = {Slot(key, stamp): text for key, (stamp, text) in stored.items()}
        return found | {slot: self._unsaved[slot] for slot in slots if slot in self._unsaved}

    def _content_slot(self, item: Item) -> Slot | None:
        """None while a file is missing, so that an unplugged disk costs nothing that was worked out."""
        if isinstance(item.place, MaskPlace):
            states = [self._state(item.place.image), self._state(item.place.path)]
        else:
            chart = self.index.chart_of(item)
            assert chart is not None
            states = [*(self._state(film.path) for film in chart.films), chart.content(item.place.key, ())]
        return Slot(f"content {item.id}", digest_of(states)) if all(states) else None

    def _find_scan_stamp(self, scan: ScanKey) -> str:
        items = self.index.items_on(scan)
        places = [item.place for item in items.values() if isinstance(item.place, MaskPlace)]
        states = [(self._state(place.image), self._state(place.path)) for place in places]
        chart = self.index.chart_on(scan)
        findings = [chart.content(key, ()) for key in chart.courses] if chart else []
        return digest_of(self._program, list(items), states, findings, self.index.numbers_on(scan))


def _state_of(path: str) -> str:
    """Empty for a missing file. It holds no path, so a folder may be moved."""
    try:
        statuses = [os.stat(path)]  # noqa: PTH116
        if S_ISDIR(statuses[0].st_mode):
            statuses = [file.stat() for file in sorted(Path(path).rglob("*"))]
    except (OSError, ValueError):
        return ""
    # A copy can be given the old time of modification, but not that of the last change.
    return " ".join(f"{each.st_size} {each.st_mtime_ns} {each.st_ctime_ns}" for each in statuses)
