"""What stays put from one question of a case to the next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from medreview.domain.sample import ImageRef
from medreview.imaging.alignment import Alignment
from medreview.viewing.image_cache import ImageRequest
from medreview.viewing.image_view import ImageView

# Path, series, frame, and which of a question's mentions of them it is.
ImageKey = tuple[str, str | None, int | None, int]


class Link(StrEnum):
    SCROLL = "scroll"
    ZOOM = "zoom"
    PAN = "pan"
    WINDOW = "window"


@dataclass(eq=False)
class CaseView:
    """Questions list a case's images in any order and number, so here they go by key and not by index."""

    key: str
    has_shown_answers: bool = False  # Then where it looks may tell one.
    views: dict[ImageKey, ImageView] = field(default_factory=dict)
    links: set[Link] = field(default_factory=set)
    has_first_links: bool = False  # They are set once, when several images first show.
    alignments: dict[tuple[ImageKey, ImageKey], Alignment] = field(default_factory=dict)  # Earlier, later.

    def may_show(self, key: str, is_blind: bool) -> bool:
        return key == self.key and not (is_blind and self.has_shown_answers)

    def views_for(
        self, refs: Sequence[ImageRef], requests: Sequence[ImageRequest]
    ) -> dict[ImageKey, ImageView]:
        """One question's images, each as the reader left it."""
        mentions: Counter[object] = Counter()
        views = {}
        for index, (ref, request) in enumerate(zip(refs, requests, strict=True)):
            named = request.path, ref.series, ref.frame
            key = (*named, mentions[named])
            mentions[named] += 1
            known = self.views.get(key)
            if known and known.image:
                views[key] = known.listed_as(index, ref, request)
            else:
                views[key] = ImageView(index, ref, request)
        self.views |= views
        return views
