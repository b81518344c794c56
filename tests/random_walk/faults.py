"""Faults to plant in the app, to show that the walk's checks can fail."""

import faulthandler
from dataclasses import replace

from medreview.review.item_loop import ItemReview
from medreview.review.loop import Review
from medreview.review.reader_work import ReaderWork
from medreview.store.decisions import Appended, DecisionStore
from medreview.store.evidence import EvidenceStore
from medreview.viewing.image_cache import ImageCache
from medreview.viewing.image_view import ImageView


def segfault():
    Review.accept = Review.begin = lambda *_: faulthandler._sigsegv()


def error():
    Review.accept = Review.begin = lambda *_: 1 / 0


def wrong_sample():
    """The verdict goes to the project's first or second sample."""
    signed = ReaderWork.signed

    def misplaced(work, number, decision):
        other = next(each for each in work.project.samples.numbers() if each != number)
        return replace(signed(work, number, decision), sample_uid=work.sample(other).uid)

    ReaderWork.signed = misplaced


def wrong_pixels():
    """Every image is mirrored, so that its size and its greys give nothing away."""
    keep = ImageCache._keep

    def mirrored(cache, piece, result):
        if hasattr(result, "halvings"):
            result = replace(result, pixels=result.pixels[:, :, :, ::-1].copy(), voi_pixels=None, halvings=[])
        keep(cache, piece, result)

    ImageCache._keep = mirrored


def lost_verdict():
    DecisionStore.append_over_own = lambda store, entries, *_: [
        Appended(each.decision, None) for each in entries
    ]


def wrong_item():
    """The decision goes to another of the case's masks."""
    decision = ItemReview._decision

    def misplaced(items, item, *more):
        other = next(each for each in items.case.items if each != item.id)
        return replace(decision(items, item, *more), item_id=other)

    ItemReview._decision = misplaced


def wrong_outline():
    """The open mask is drawn a voxel to one side."""
    around = ImageView._around_checked

    def shifted(view, mask):
        overlays = around(view, mask)
        return [
            replace(each, structure=replace(each.structure, low=each.structure.low + 1)) for each in overlays
        ]

    ImageView._around_checked = shifted


def lost_decision():
    EvidenceStore.append = lambda store, decisions, *_, **__: decisions
