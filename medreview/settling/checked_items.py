"""Where each item stands, by the decisions on it and by its files as they are today."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cache, partial

from medreview.domain.evidence import Edit, Item, ItemDecision, ItemVerdict
from medreview.domain.followed import Followed, Follows
from medreview.domain.item_outcome import (
    UNDECIDED,
    ItemOutcome,
    ItemStatus,
    edit_itself,
    item_outcome,
    standing_decisions,
)
from medreview.domain.outcome import Rule
from medreview.settling.items import ItemIndex, ScanKey
from medreview.settling.results import Results

Plans = Mapping[str, tuple[int, Collection[str] | None]]  # By item id: how many reads, and whose.
UNCONFIRMED = "its file has not been compared with what was checked"


class CheckedItems:
    def __init__(self, index: ItemIndex, rule: Rule, plans: Plans, scans: list[ScanKey] | None) -> None:
        """With `scans`, only the log of their items is read."""
        self.index, self.results, self._rule, self._plans = index, Results(index), rule, plans
        store = index.project.evidence
        if scans is None:
            log = store.log()
        else:
            items = {item for scan in scans for item in index.items_on(scan).values()}
            log = [each for item in items for its_id in index.ids_of(item) for each in store.about(its_id)]
        log = index.project.rounds.panel().voting_on_items(log) if log else []
        named = index.find(each.item_id for each in log) if log else {}
        self.decided = {item.id: item for item in named.values()}
        self._log: dict[str, list[ItemDecision]] = defaultdict(list)
        for each in log:
            if each.item_id in named:
                self._log[named[each.item_id].id].append(each)
        self._contents: dict[str, str | None] = {}
        self._outcomes: dict[str, ItemOutcome] = {}

    def forget(self) -> None:
        """Once more has been worked out."""
        self._contents.clear()
        self._outcomes.clear()

    def decisions(self, item: Item) -> list[ItemDecision]:
        return self._log.get(item.id, [])

    def content(self, item: Item) -> str | None:
        if item.id not in self._contents:
            on_scan = self.index.items_on(self.index.scans_with([item])[0]).values()
            others = [each for each in on_scan if each.id in self.decided]
            self._contents |= self.results.contents([item, *others])
        return self._contents[item.id]

    def outcome(self, item: Item) -> ItemOutcome:
        """While its file cannot be compared, a rejection or an edit still counts against its samples."""
        if item.id not in self.decided:
            return UNDECIDED
        if item.id not in self._outcomes:
            content, plan = self.content(item), self._plans.get(item.id, (1, None))
            agreeing = cache(partial(self._agreeing, item))  # Asked only where there are several versions.
            answers = (lambda edit: agreeing()[edit_itself(edit)]) if content else edit_itself
            outcome = item_outcome(self.decisions(item), content, self._rule, *plan, answers)
            if outcome.is_sound and content is None:
                outcome = replace(outcome, status=ItemStatus.UNRESOLVED, why=UNCONFIRMED)
            self._outcomes[item.id] = outcome
        return self._outcomes[item.id]

    def is_in_doubt(self, item: Item) -> bool:
        """A reader edited or rejected it, and it still waits for another reader or for a ruling."""
        outcome = self.outcome(item)
        if outcome.status is not ItemStatus.UNRESOLVED or outcome.why == UNCONFIRMED:
            return False
        standing = standing_decisions(self.decisions(item), self.content(item))
        return any(each.verdict in (ItemVerdict.EDITED, ItemVerdict.REJECTED) for each in standing)

    def edits_on(self, scan: ScanKey) -> dict[str, Edit]:
        """Those that stand, by item id."""
        edits = {item.id: self.outcome(item).edit for item in self.index.items_on(scan).values()}
        return {item_id: edit for item_id, edit in edits.items() if edit}

    def _agreeing(self, item: Item) -> dict[Hashable, int]:
        """A number for each version of the item, equal for those that all give the same answers."""
        standing = standing_decisions(self.decisions(item), self.content(item))
        sound = (each for each in standing if each.verdict in (ItemVerdict.APPROVED, ItemVerdict.EDITED))
        versions = {edit_itself(each.edit): each.edit for each in sound}
        groups: list[list[list[Followed | None]]] = []
        numbers = {}
        for version in sorted(versions, key=str):
            answers = self.answers(item, versions[version])
            fitting = (n for n, group in enumerate(groups) if all(_are_same(answers, each) for each in group))
            numbers[version] = next(fitting, len(groups))
            if numbers[version] == len(groups):
                groups.append([])
            groups[numbers[version]].append(answers)
        return numbers

    def answers(self, item: Item, edit: Edit | None) -> list[Followed | None]:
        """For each sample on its scans, the answer that this version gives. Empty if that is not known."""
        answers: list[Followed | None] = []
        for scan in self.index.scans_with([item]):
            items = self.index.items_on(scan)
            edits = self._offered_edits(each for each in items.values() if each != item)
            followed = self.results.followed(scan, edits | ({item.id: edit} if edit else {}))
            if followed is None:
                return []
            for each in followed:
                rests_on_it = any(items[mask] == item for mask in each.masks)
                answers.append(each if rests_on_it and each.state is not Follows.NEEDS_A_READ else None)
        return answers

    def _offered_edits(self, items: Iterable[Item]) -> dict[str, Edit]:
        """One for each item that has any, so that another item's versions are compared alike."""
        offered = {}
        for item in items:
            if item.id in self.decided:
                standing = standing_decisions(self.decisions(item), self.content(item))
                if edits := [each.edit for each in standing if each.edit]:
                    offered[item.id] = min(edits, key=lambda edit: edit.digest)
        return offered


def _are_same(these: list[Followed | None], those: list[Followed | None]) -> bool:
    """With no answer to go by, two versions do not agree."""
    if not any(these) or not any(those):
        return False
    pairs = zip(these, those, strict=True)
    return all(this.gives_same_answer(that) if this and that else this is that for this, that in pairs)
