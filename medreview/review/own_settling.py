"""Works out, in the background, what the reader's own decisions and drafts make of a case's answers."""

import threading
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from medreview.domain.evidence import Edit, Item, ItemDecision, ItemKind, ItemVerdict, MaskEdit
from medreview.domain.followed import Followed, Follows
from medreview.domain.progress import Progress
from medreview.domain.sample import Sample
from medreview.domain.verdict import Reason
from medreview.imaging.stored_masks import structure_of
from medreview.review.answer_preview import AnswerPreview
from medreview.review.case_items import CaseItems
from medreview.review.item_loop import ItemReview
from medreview.review.kept_effects import Effect
from medreview.review.visible import ByEvidence

if TYPE_CHECKING:  # The window starts without the rules.
    from medreview.evidence.following.follower import Overrides

Edits = Mapping[str, Edit]  # By item id.


class OwnSettler:
    def __init__(self) -> None:
        self._preview = AnswerPreview()
        self._turn = threading.Lock()
        self._items: ItemReview | None = None
        self.is_settling = False

    def set_review(self, items: ItemReview | None) -> None:
        self._items = items

    def settle(self) -> None:
        """One case at a time, and also one that the reader has just left."""
        items = self._items
        if self.is_settling or items is None or not items.unsettled:
            return
        case = items.unsettled.pop(next(iter(items.unsettled)))
        standing = _standing(items, case)
        edits = {item_id: each.edit for item_id, each in standing.items() if each.edit}
        self.is_settling = True
        items.review.work.jobs.start(
            lambda _: self._followed(case, edits),
            partial(self._ended, items, case, standing),
            partial(self._failed, items),
        )

    def changes(self, case: CaseItems, item: Item, edits: Edits, progress: Progress) -> list[Followed]:
        """The answers that this item changes or leaves to a reader, and not the other edits. It blocks."""
        samples = _located(case)
        numbers = {stored.uid: number for number, stored in case.samples.items()}
        others = {item_id: edit for item_id, edit in edits.items() if item_id != item.id}
        with self._turn:
            progress("Working out the answers", 0, 1)  # After a later stroke, it ends here.
            changes = self._affected(case, item, samples, edits)
            changes = {uid: each for uid, each in changes.items() if item in _under(case, numbers[uid], each)}
            without_it = changes if others else {}
            if changes and others and item.id in edits:
                without_it = self._affected(case, item, {uid: samples[uid] for uid in changes}, others)
        own = (each for uid, each in changes.items() if not _is_moved_alike(each, without_it.get(uid)))
        return list({(each.title, each.old, each.new): each for each in own}.values())

    def _affected(
        self, case: CaseItems, item: Item, samples: Mapping[str, Sample], edits: Edits
    ) -> dict[str, Followed]:
        if item.id in case.charts:
            return {
                uid: each for uid, each in _by_findings(case, samples, edits).items() if _is_affected(each)
            }
        return self._preview.changes(samples, _overrides(case, _located(case), edits))

    def close(self) -> None:
        self._items = None
        self._preview.close()

    def _followed(self, case: CaseItems, edits: Edits) -> dict[int, Followed]:
        samples = _located(case)
        followed = _by_findings(case, samples, edits)
        if others := {uid: each for uid, each in samples.items() if uid not in followed}:
            followed |= self._preview.follow(others, _overrides(case, samples, edits))
        return {number: followed[stored.uid] for number, stored in case.samples.items()}

    def _ended(
        self,
        items: ItemReview,
        case: CaseItems,
        standing: dict[str, ItemDecision],
        followed: dict[int, Followed],
    ) -> None:
        self.is_settling = False
        if items is not self._items or standing != _standing(items, case):
            items.unsettled[tuple(case.members)] = case
        else:
            _take_in(items, case, standing, followed)
        self.settle()

    def _failed(self, items: ItemReview, error: Exception) -> None:
        self.is_settling = False
        if items is self._items and not items.review.save_failed:
            items.review.say(f"The answers could not be worked out from the evidence. {error}", warning=True)


def latest_edits(items: ItemReview) -> dict[str, Edit]:
    """Of the open case's items, drafts included."""
    edits = {item_id: items.work.edit(item_id) for item_id in (items.case.items if items.case else ())}
    return {item_id: edit for item_id, edit in edits.items() if edit}


def effect_on(
    uid: str, under: Iterable[Item], standing: Mapping[str, ItemDecision], followed: Followed
) -> Effect | None:
    """None where the reader's decisions say nothing about that sample yet."""
    decisions = {item: standing.get(item.id) for item in under}
    decided = {item: each for item, each in decisions.items() if each}
    rejected = [item for item, each in decided.items() if each.verdict is ItemVerdict.REJECTED]
    edited = [item for item, each in decided.items() if each.edit]
    sound = [each for each in decided.values() if each.verdict in (ItemVerdict.APPROVED, ItemVerdict.EDITED)]
    is_checked = 0 < len(sound) == len(decisions)
    if not (is_checked or rejected or edited):
        return None
    shown = ByEvidence(
        is_settled=is_checked and followed.state is not Follows.NEEDS_A_READ,
        new_answer=followed.new if followed.state is Follows.CHANGES and not rejected else "",
        why_not=followed.why if is_checked else "",
        edited=tuple(item.name for item in edited),
        rejected=tuple(item.name for item in rejected),
        holds_regardless=bool(rejected) and all(uid in decided[item].regardless for item in rejected),
        on_findings=any(item.kind is ItemKind.FINDING for item in decided),
    )
    versions = tuple(decided[item].version for item in edited)
    return Effect(uid, {item.id: each.id for item, each in decided.items()}, shown, followed, versions)


def _take_in(
    items: ItemReview, case: CaseItems, standing: dict[str, ItemDecision], followed: dict[int, Followed]
) -> None:
    from medreview.evidence.following.needed_masks import has_rule

    effects = {}
    trusted = {item_id: each for item_id, each in standing.items() if not _is_marked(items, case, each)}
    resting: dict[str, set[int]] = {}
    for number, result in followed.items():
        stored, under = case.samples[number], _under(case, number, result)
        for item in under:
            resting.setdefault(item.id, set()).add(number)
        can_settle = has_rule(stored.sample) or any(item.id in case.charts for item in under)
        effect = effect_on(stored.uid, under, trusted, result)
        if effect and (can_settle or effect.shown.rejected or effect.shown.edited):
            effects[number] = effect
    if case is items.case:
        items.also_resting = resting
    items.work.keep_effects(list(case.items), list(followed), effects)
    items.review.queue.follow_decisions(followed)
    items.review.work.on_change()


def _is_marked(items: ItemReview, case: CaseItems, decision: ItemDecision) -> bool:
    """The reason "wrong mask" on a question outweighs an approval, and an edit that was in view."""
    if decision.verdict is ItemVerdict.REJECTED or decision.item_id in case.charts:
        return False
    for number, masks in case.masks.items():
        read = items.review.work.standing(number)
        if read and Reason.WRONG_MASK in read.reasons:
            meant = [masks[mask] for mask in read.masks if mask in masks] or masks.values()
            is_mended = decision.edit is not None and decision.version not in read.edits_seen
            if not is_mended and any(item.id == decision.item_id for item in meant):
                return True
    return False


def _by_findings(case: CaseItems, samples: Mapping[str, Sample], edits: Edits) -> dict[str, Followed]:
    """By uid, with the answers that change first."""
    followed: dict[str, Followed] = {}
    for chart in dict.fromkeys(case.charts.values()):
        from medreview.generate.longitudinal.following import follow_findings

        own = {item_id: case.items[item_id] for item_id, each in case.charts.items() if each is chart}
        on_chart = {
            stored.uid: samples[stored.uid]
            for number, stored in case.samples.items()
            if stored.uid in samples and any(item.id in own for item in case.masks[number].values())
        }
        followed |= follow_findings(
            chart, on_chart, [(own[each], edits[each]) for each in own if each in edits]
        )
    return dict(sorted(followed.items(), key=lambda each: each[1].state is not Follows.CHANGES))


def _is_affected(followed: Followed) -> bool:
    return followed.state is Follows.CHANGES or (followed.is_moved and followed.state is not Follows.HOLDS)


def _is_moved_alike(this: Followed, that: Followed | None) -> bool:
    if that is None or not that.is_moved:
        return False
    return (this.state, this.new, this.boxes) == (that.state, that.new, that.boxes)


def _standing(items: ItemReview, case: CaseItems) -> dict[str, ItemDecision]:
    return {each.item_id: each for each in filter(None, map(items.work.standing, case.items))}


def _under(case: CaseItems, number: int, followed: Followed) -> list[Item]:
    by_shape = [case.masks[number][mask] for mask in followed.masks]
    return list(dict.fromkeys([*(each.item for each in case.listed if number in each.samples), *by_shape]))


def _located(case: CaseItems) -> dict[str, Sample]:
    return {each.uid: each.sample.with_paths(each.dataset.locate) for each in case.samples.values()}


def _overrides(case: CaseItems, samples: Mapping[str, Sample], edits: Edits) -> "Overrides":
    wanted = {
        (samples[stored.uid].images[index].path, name): edits.get(item.id)
        for number, stored in case.samples.items()
        for (index, name), item in case.masks[number].items()
        if item.id not in case.charts
    }
    return {key: structure_of(edit, key[1]) for key, edit in wanted.items() if isinstance(edit, MaskEdit)}
