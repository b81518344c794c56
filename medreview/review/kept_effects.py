"""What a reader's own decisions on evidence made of each question, kept so that opening reads no scan."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from pydantic import TypeAdapter

from medreview.domain.evidence import ItemDecision
from medreview.domain.followed import Followed
from medreview.review.visible import ByEvidence
from medreview.store.project import Project

_STAMP = "2"  # Of the JSON's shape.


@dataclass(frozen=True)
class Effect:
    uid: str
    decisions: dict[str, str]  # By item id, the ids of those that it follows from.
    shown: ByEvidence
    followed: Followed
    edits: tuple[str, ...] = ()  # The versions of those decisions that have one.

    def follows_from(self, standing: Mapping[str, ItemDecision]) -> bool:
        return all(item in standing and standing[item].id == own for item, own in self.decisions.items())


_EFFECTS = TypeAdapter(list[Effect])


class KeptEffects:
    """Each is kept under the first of its items. No outcome, count or export is ever taken from them."""

    def __init__(self, project: Project, reader_id: str) -> None:
        self._project, self._reader_id = project, reader_id

    def read(self, standing: Mapping[str, ItemDecision]) -> dict[int, Effect]:
        """By sample number, those that still follow from these decisions."""
        if not standing:
            return {}
        rows = self._project.evidence.worked_out([self._key(item_id) for item_id in standing]).values()
        kept = [each for stamp, text in rows if stamp == _STAMP for each in _EFFECTS.validate_json(text)]
        effects = {each.uid: each for each in kept if each.follows_from(standing)}
        return {number: effects[uid] for uid, number in self._project.samples.numbers_by_uid(effects).items()}

    def write(self, item_ids: Collection[str], effects: Mapping[int, Effect]) -> None:
        under: dict[str, list[Effect]] = {item_id: [] for item_id in item_ids}
        for effect in effects.values():
            under[min(effect.decisions)].append(effect)
        self._project.evidence.keep_worked_out(
            {self._key(item): (_STAMP, _EFFECTS.dump_json(each).decode()) for item, each in under.items()}
        )

    def _key(self, item_id: str) -> str:
        return f"effects {self._reader_id} {item_id}"
