"""A sample's images, grouped into visits in time order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from medreview.domain.sample import ImageRef

_RELATIVE = re.compile(r"(day|week|month|year)\s*([-−+]?\d+(?:\.\d+)?)", re.IGNORECASE)
_DAYS = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}


@dataclass(frozen=True)
class Visit:
    label: str
    day: float | None
    images: tuple[int, ...]
    interval: str = ""  # Since the visit before.


def visits_of(images: Sequence[ImageRef]) -> list[Visit]:
    """Without a day for every visit, they stay in the question's order."""
    groups: dict[object, list[int]] = {}
    for index, image in enumerate(images):
        groups.setdefault(image.exam or image.time or image.day, []).append(index)
    days = {key: _day_of(images[members[0]]) for key, members in groups.items()}
    dated = None not in days.values()
    visits: list[Visit] = []
    for key in sorted(groups, key=lambda key: days[key] or 0) if dated else groups:
        first, day = images[groups[key][0]], days[key]
        label = first.time or (f"day {first.day:g}" if first.day is not None else f"visit {len(visits) + 1}")
        earlier = visits[-1].day if visits else None
        interval = _interval(day - earlier) if dated and day is not None and earlier is not None else ""
        timed = first.time or first.day is not None or len(groups) > 1
        visits.append(Visit(label if timed else "", day, tuple(groups[key]), interval))
    return visits


def differing_views(images: Sequence[ImageRef], visits: Sequence[Visit]) -> str:
    """A notice if the visits were not taken alike, as PA against AP, which changes the heart's size."""
    views = [
        sorted({(images[index].view or "").upper() for index in visit.images} - {""}) for visit in visits
    ]
    known = [(visit, view) for visit, view in zip(visits, views, strict=True) if view]
    if all(view == known[0][1] for _, view in known):
        return ""
    listed = ", ".join(f"{' + '.join(view)} ({visit.label})" for visit, view in known)
    return f"The views differ: {listed}."


def _day_of(image: ImageRef) -> float | None:
    if image.day is not None:
        return image.day
    time = (image.time or "").strip()
    if relative := _RELATIVE.fullmatch(time):
        return float(relative[2].replace("−", "-")) * _DAYS[relative[1].lower()]
    try:
        return date.fromisoformat(time[:10]).toordinal()
    except ValueError:
        return None


def _interval(days: float) -> str:
    if days < 90:
        unit, count = "day", round(days, 1)
    elif days < 730:
        unit, count = "month", round(days / _DAYS["month"])
    else:
        unit, count = "year", round(days / _DAYS["year"], 1)
    if not count:
        return "same day"
    return f"+1 {unit}" if count == 1 else f"+{count:g} {unit}s"
