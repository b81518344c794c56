"""Photographs the screen as each decision on evidence is given, and later compares that with the files."""

from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np

from medreview.domain.evidence import ItemKind
from medreview.domain.wording import in_words
from medreview.imaging.masks import read_mask
from medreview.imaging.stored_masks import content_digest, edit_of
from medreview.review.item_loop import ItemReview
from medreview.review.item_work import ItemWork
from medreview.settling.items import ItemIndex
from medreview.store.project import Project
from random_walk import note
from random_walk.scene import TABLE_READER
from random_walk.witness import panes_of, read_afresh, share_alike


@dataclass
class Sight:
    sentence: str
    panes: list


class ItemWitness:
    def __init__(self, window):
        self._sights = {}  # By decision id. None for an undo or the like, which repeats an earlier decision.
        self._confirmed = {}  # The ids that the window was told are saved, by project.
        self._checked = set()
        self._sight = None
        append, decide = ItemWork.append, ItemReview._decide

        def watched_decide(*arguments):
            sentence = window.commands.page.evidence.bar.sentence
            self._sight = Sight(sentence.text() if sentence.isVisible() else "", panes_of(window))
            decide(*arguments)
            self._sight = None

        def watched_append(work, decisions, done, failed):
            saved = self._confirmed.setdefault(window.commands.project.path, set())

            def confirmed(*result):
                saved.update(each.id for each in decisions)
                done(*result)

            self._sights |= {each.id: self._sight for each in decisions}
            append(work, decisions, confirmed, failed)

        ItemWork.append, ItemReview._decide = watched_append, watched_decide

    def check(self):
        for path, confirmed in self._confirmed.items():
            with Project.open(path) as project:
                log = project.evidence.log()
                if lost := confirmed - {each.id for each in log}:
                    note("finding", f"Lost: {len(lost)} saved decisions on evidence are not in {path.name}.")
                readers = project.decisions.readers()
                elsewhere = {each.id for each in readers if each.simulated or each.name == TABLE_READER}
                items = ItemIndex(project).find(each.item_id for each in log)
                for decision in log:
                    if decision.id not in self._checked and decision.reader_id not in elsewhere:
                        self._checked.add(decision.id)
                        self._check_decision(decision, items[decision.item_id], log)

    def _check_decision(self, decision, item, log):
        sight = self._sights.get(decision.id)
        earlier = [_gist(each) for each in log if each is not decision]
        if sight:
            _compare(sight, decision, item)
        elif decision.id not in self._sights or (decision.verdict and _gist(decision) not in earlier):
            note("finding", f"Unseen: nobody gave the decision on {item.name}.")
        else:
            note("checked", "undo")


def _compare(sight, decision, item):
    stored = f"{decision.verdict} is stored for {item.name}"
    if f"<b>{escape(in_words(item.name))}</b>" not in sight.sentence:
        note("finding", f"Wrong item: {stored}, but “{sight.sentence}” was on screen.")
        return
    if item.kind is not ItemKind.MASK:
        return
    image = read_afresh(item.place.image, item.place.series)
    filed = read_mask(Path(item.place.path), image.grid, image.located).named(item.name, item.place.label)
    if decision.content != content_digest(image, filed):
        note("finding", f"Wrong item: {stored}, with another mask's content.")
    compared = "item"
    for pixels, drawn in sight.panes:
        if drawn is None:
            note("finding", f"Wrong pixels: {stored}, but a pane was empty.")
            continue
        bold = [each.structure for each in drawn.look.overlays if not (each.receded or each.is_old)]
        own = [each for each in bold if each.mask == item.name]
        is_its_image = np.array_equal(drawn.image.pixels, image.pixels)
        if not (own and is_its_image and drawn.size == pixels.shape[::-1]):
            continue  # It is another visit's, or the reader has hidden the outlines to look beneath.
        if decision.verdict in ("approved", "edited") and edit_of(*own) != (decision.edit or edit_of(*filed)):
            note("finding", f"Wrong outline: {stored}, but another outline was drawn.")
        share = share_alike(pixels, drawn, image)
        if share is not None and share < 0.5:
            note("finding", f"Wrong pixels: {stored}, beside another image. {share}")
        elif share is not None:
            compared = "item and pixels"
    note("checked", compared)


def _gist(decision):
    return decision.item_id, decision.reader_id, decision.verdict, decision.edit
