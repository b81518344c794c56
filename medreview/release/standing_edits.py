"""Which edited masks go with an export. A release names their decisions, which never change."""

from collections.abc import Mapping
from dataclasses import replace

from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import MaskEdit
from medreview.formats.writers.edited_masks import Edits, mask_key
from medreview.settling.items import ItemIndex
from medreview.settling.settlement import Settlement
from medreview.store.project import Project


def standing_edits(settlement: Settlement) -> dict[str, str]:
    """By item id, the id of a decision that holds its mask."""
    found = {}
    for item in settlement.checked.decided.values():
        outcome = settlement.checked.outcome(item)
        if outcome.is_sound and isinstance(outcome.edit, MaskEdit):
            found[item.id] = min(each.id for each in outcome.deciding if each.edit == outcome.edit)
    return found


def edits_named(project: Project, decision_ids: Mapping[str, str]) -> Edits:
    if not decision_ids:
        return {}
    index, logged = ItemIndex(project), {each.id: each.edit for each in project.evidence.log()}
    items, edits = index.find(decision_ids), {}
    for item_id, decision_id in decision_ids.items():
        item, edit = items.get(item_id), logged.get(decision_id)
        if item is None or not isinstance(edit, MaskEdit):
            raise MedReviewError("An edited mask of this release is missing from the project.")
        named = replace(item, id=item_id)  # Its file keeps the name that it had.
        for scan in index.scans_with([item]):
            images = index.images_on(scan)
            for (place, name), on_scan in index.items_on(scan).items():
                if on_scan.id == item.id:
                    edits[mask_key(scan.dataset_id, images[place], name)] = named, edit
    return edits
