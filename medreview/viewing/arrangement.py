"""Which panes a question's images have, and which of them is large, enlarged or active."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from medreview.domain.visits import Visit
from medreview.imaging.image import Image
from medreview.imaging.plane import PlaneName
from medreview.viewing.image_view import ImageView
from medreview.viewing.layouts import Rect


@dataclass(frozen=True)
class PaneSpec:
    image: int
    plane: PlaneName | None  # None is the 3D pane.


class Arrangement:
    def __init__(self, views: list[ImageView], visits: list[Visit], boxed: Collection[int]) -> None:
        """It opens on the latest visit, unless the images with a box are all of others."""
        self.views, self.visits = views, visits
        self.hidden_visits: set[int] = set()
        self.swapped = False
        self.plane = PlaneName.AXIAL  # Of the large pane, or of volumes that are side by side.
        self._is_plane_set = False
        self.alone: int | None = 0 if len(views) == 1 else None  # The one image that fills the viewer.
        self.enlarged: PaneSpec | None = None  # The one of its panes that does.
        latest_first = (index for visit in reversed(visits) for index in visit.images)
        self._first_in_front = next((index for index in latest_first if index in boxed or not boxed), 0)
        self._front_image = self._first_in_front
        self.active = self.front
        self._rects: Mapping[PaneSpec, Rect] = {}  # Of the panes on screen.
        self._large: list[PaneSpec] = []

    @property
    def active_image(self) -> Image | None:
        return self.views[self.active.image].image if self.views else None

    @property
    def is_serial(self) -> bool:
        return len(self.visits) > 1

    @property
    def front(self) -> PaneSpec:
        """The pane that is large where not all are."""
        return PaneSpec(self._front_image if self.alone is None else self.alone, self.plane)

    def visit_of(self, index: int) -> Visit:
        return next(visit for visit in self.visits if index in visit.images)

    def panes(self) -> list[list[PaneSpec]]:
        """All that a layout may show, in groups that stay together: one for each visit."""
        if self.alone is not None:
            image = self.views[self.alone].image
            planes = (PlaneName.AXIAL, PlaneName.CORONAL, PlaneName.SAGITTAL, None)
            if image and image.is_volume:
                return [[PaneSpec(self.alone, plane) for plane in planes]]
            return [[self.front]]
        shown = [visit for number, visit in enumerate(self.visits) if number not in self.hidden_visits]
        return [
            [PaneSpec(index, self.plane) for index in visit.images]
            for visit in shown[:: -1 if self.swapped else 1]
        ]

    def hang_at(self, rects: Mapping[PaneSpec, Rect], small: Collection[PaneSpec]) -> None:
        """Told by whoever lays the panes out."""
        self._rects, self._large = rects, [pane for pane in rects if pane not in small]
        if rects and self.active not in rects:
            own = (pane for pane in (*self._large, *rects) if pane.image == self.active.image)
            self.active = next(own, self._large[0])

    def bring_to_front(self, pane: PaneSpec) -> None:
        self._front_image, self.plane, self.active = pane.image, pane.plane or self.plane, pane
        if self.enlarged:
            self.enlarged = pane

    def page(self) -> None:
        """Each pane in turn fills the viewer. After the last, they all show again."""
        panes = [pane for group in self.panes() for pane in group]
        unseen = [pane for pane in panes if pane.plane and pane not in self._rects]
        if self.enlarged in panes:
            following = panes[panes.index(self.enlarged) + 1 :]
            self.enlarged = following[0] if following else None
        elif unseen:  # This layout has no room for all.
            start = panes.index(self.front) if self.front in panes else 0
            self.bring_to_front(next(pane for pane in (*panes[start:], *panes) if pane in unseen))
        elif len(panes) > 1:
            self.enlarged = panes[0]
        if self.enlarged:
            self.active = self.enlarged

    def step_image(self, steps: int) -> None:
        panes = [pane for group in self.panes() for pane in group]
        place = panes.index(self.active) + steps if self.active in panes else 0
        if 0 <= place < len(panes):
            self.bring_to_front(panes[place])

    def toggle_enlarged(self, pane: PaneSpec) -> None:
        """Enlarges a pane, or goes back to all of them."""
        if self.enlarged:
            self.enlarged = None
        elif sum(map(len, self.panes())) > 1:
            self.enlarged = pane
        elif len(self.views) > 1:
            self.alone = None

    def toggle_alone(self) -> None:
        """Between all the images, and the active one in three planes and 3D."""
        if len(self.views) > 1:
            self.alone, self.enlarged = self.active.image if self.alone is None else None, None

    def reveal(self, index: int) -> None:
        self.hidden_visits.discard(self.visits.index(self.visit_of(index)))
        if self.alone is not None:
            self.alone = index
        if self.enlarged and self.enlarged.image != index:
            self.enlarged = PaneSpec(index, self.enlarged.plane)
        if all(pane.image != index for pane in self._large):
            self._front_image = index
        self.active = PaneSpec(index, self.active.plane)

    def _take_plane_from(self, view: ImageView) -> None:
        """A case opens in the plane in which its first volume was scanned."""
        if not self._is_plane_set and view.image and view.image.is_volume:
            self._is_plane_set, self.plane = True, view.own_plane
            self.active = PaneSpec(self.active.image, self.plane)

    def _keep_panes_of(self, before: "Arrangement") -> None:
        """It had these very images."""
        self.alone, self.enlarged, self.active = before.alone, before.enlarged, before.active
        self.hidden_visits, self._front_image = set(before.hidden_visits), before._front_image

    def _keep_choices_of(self, before: "Arrangement", places: Mapping[int, int]) -> None:
        """`places` gives the index here of each of its images that is here too."""
        front = before.front.image
        if front in places and front != before._first_in_front:  # The reader had put it there.
            self._front_image = places[front]
        if before.enlarged and before.enlarged.image in places and len(self.views) > 1:
            self.enlarged = PaneSpec(places[before.enlarged.image], self.plane)
        self.active = self.enlarged or self.front
