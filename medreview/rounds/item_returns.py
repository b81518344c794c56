"""Checks the decisions on evidence that come back in a reader's file."""

import math
from collections.abc import Sequence
from dataclasses import replace

from medreview.domain.decision import Kind
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Item, ItemDecision, ItemKind, MaskEdit
from medreview.domain.round import Assignment, Purpose
from medreview.rounds.asked_items import scans_of
from medreview.settling.items import ItemIndex
from medreview.store.project import Project

_MOST_VOXELS = 2**32  # No scan has as many, and a larger mask would be unpacked at the cost of all memory.


class ItemReturns:
    def __init__(self, project: Project) -> None:
        self._project, self._index = project, ItemIndex(project)
        self._known = {each.id: each for each in project.evidence.log()}

    def new_among(self, decisions: Sequence[ItemDecision], given: Assignment) -> list[ItemDecision]:
        """Raises ValueError for one that this packet's reader could not have made."""
        if not decisions:
            return []
        carried = set(given.uids(Purpose.CARRIED))
        items, item_of = self._items_under(carried), {each.id: each.item_id for each in decisions}
        new = []
        for each in decisions:
            is_in_packet = each.item_id in items and carried.issuperset(each.regardless)
            if each.reader_id != given.reader_id or not is_in_packet:
                raise ValueError("a decision on evidence is not this reader's to make")
            if each.kind is not Kind.INDEPENDENT or each.settles or each.round_id != given.round_id:
                raise ValueError("a decision on evidence is not of this round")
            if each.replaces is not None and item_of.get(each.replaces) != each.item_id:
                raise ValueError("a decision replaces one that is not in the packet")
            known = self._known.setdefault(each.id, each)
            if known is each:
                _check_edit(each, items[each.item_id])
                new.append(each)
            elif replace(known, round_id=each.round_id, regardless=each.regardless) != each:
                raise ValueError("a decision differs from the one that was merged before")
        return new

    def _items_under(self, uids: set[str]) -> dict[str, Item]:
        """By every id that each has had."""
        index, numbers = self._index, self._project.samples.numbers_by_uid(uids).values()
        items = [item for scan in scans_of(index, numbers) for item in index.items_on(scan).values()]
        return {its_id: item for item in items for its_id in index.ids_of(item)}


def _check_edit(decision: ItemDecision, item: Item) -> None:
    edit = decision.edit
    if edit and isinstance(edit, MaskEdit) != (item.kind is ItemKind.MASK):
        raise ValueError("an edit is not of its item's kind")
    if isinstance(edit, MaskEdit):
        if math.prod(edit.shape) > _MOST_VOXELS:
            raise ValueError("an edited mask is larger than any scan")
        try:
            edit.packed()
        except MedReviewError as error:
            raise ValueError("an edited mask is damaged") from error
