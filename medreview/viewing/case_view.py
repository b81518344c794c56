"""What stays put from one question of a case to the next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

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
    _has_first_links: bool = False
    _compared: set[ImageKey] = field(default_factory=set)  # Those that a question has shown beside another.
    alignments: dict[tuple[ImageKey, ImageKey], Alignment] = field(default_factory=dict)  # Earlier, later.

    def may_show(self, key: str, is_blind: bool) -> bool:
        return key == self.key and not (is_blind and self.has_shown_answers)

    def copy(self) -> "CaseView":
        """Whatever is done to it or to its views leaves these as they are. The pixels are shared."""
        case = replace(self, **_containers_copied(self))
        case.views = {key: replace(view, **_containers_copied(view)) for key, view in self.views.items()}
        return case

    def link_at_first(self, *links: Link) -> None:
        """Once, so that no later question brings back a link that the reader has undone."""
        if not self._has_first_links:
            self._has_first_links = True
            self.links.update(links)

    def companions_of(self, view: ImageView) -> list[ImageView]:
        """Also those that the open question leaves out, so that they come back in step."""
        compared = [each for key, each in self.views.items() if key in self._compared]
        return [each for each in compared if each is not view and each.image] if view in compared else []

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
        if len(views) > 1:
            self._compared.update(views)
        return views


def _containers_copied(owner: object) -> dict[str, Any]:
    return {name: value.copy() for name, value in vars(owner).items() if isinstance(value, list | dict | set)}
