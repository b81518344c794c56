"""Pairs the pictures of each split with those of the splits before it."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from medreview.audit.pictures.shown import ShownPicture, split_order
from medreview.domain.pictures import SimilarPair
from medreview.domain.progress import Progress
from medreview.evidence.rules import load_rules
from medreview.imaging.grid import Array
from medreview.imaging.likeness import TRIMMED, WHOLE, Match, matches


def similar_pairs(
    pictures: Sequence[ShownPicture], signatures: Array, progress: Progress
) -> list[SimilarPair]:
    """A picture's signature is at its own place, and all zeros if it has none. The most alike come first."""
    limits = load_rules("audit")["similar_images"]
    least = {WHOLE: limits["whole"], TRIMMED: limits["trimmed"]}
    splits = [each.splits for each in pictures]
    names = sorted({name for own in splits for name in own}, key=split_order)
    first, last = (np.array([names.index(own[end]) if own else -1 for own in splits]) for end in (0, -1))
    is_compared = (first >= 0) & signatures.any(axis=(1, 2, 3))
    best: dict[frozenset[int], Match] = {}
    for rank in range(1, len(names)):
        later, earlier = (np.flatnonzero(is_compared & chosen) for chosen in (last == rank, first < rank))
        for view in least if len(earlier) else ():
            for found in matches(signatures, later, earlier, view, least[view]):
                progress(f"Comparing the pictures of the {names[rank]} split", 0, 0)
                for match in found:
                    both = frozenset((match.first, match.second))
                    best[both] = max(match, best.get(both, match), key=lambda each: each.likeness)
    identified = cache(lambda place: pictures[place].identified())
    return [
        SimilarPair(identified(one), identified(other), round(likeness, 3), likeness >= limits["copy"])
        for one, other, _, likeness in sorted(best.values(), key=lambda each: -each.likeness)
        if identified(one).digest != identified(other).digest  # Those are `shared images`, beyond doubt.
    ]
