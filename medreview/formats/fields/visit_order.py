"""Puts the visits that an object of images is keyed by in the order of time."""

import re

from medreview.formats.files.source import plain_name

_RANKS = {
    **dict.fromkeys(("baseline", "initial", "first"), 0),
    **dict.fromkeys(
        ("prior", "previous", "prev", "before", "pre", "old", "earlier", "historical", "past"), 1
    ),
    **dict.fromkeys(("reference", "ref"), 1),
    **dict.fromkeys(("current", "cur", "curr", "after", "post", "new", "later", "now", "main", "latest"), 2),
    "followup": 3,
}
_FILLER = re.compile(r"image|img|path|study|scan|exam|visit")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def in_order_of_time(visits: list[str]) -> list[str]:
    """Names that say nothing of time, such as views, stay in the file's order."""
    if all(map(_DATE.match, visits)):
        return sorted(visits)
    if len({time.rstrip("0123456789") for time in visits}) == 1:  # As T1 to T5 are.
        return sorted(visits, key=lambda time: (len(time), time))
    words = {time: _FILLER.sub("", plain_name(time)) for time in visits}
    if all(word in _RANKS for word in words.values()):
        return sorted(visits, key=lambda time: _RANKS[words[time]])
    return visits
