"""Puts the reader's edits and the open mask into the viewer, and tells the loop what is on screen."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from medreview.domain.evidence import Item, ItemKind, MaskEdit, MaskPlace
from medreview.imaging.colours import is_lesion
from medreview.imaging.grid import Grid
from medreview.imaging.image import Image
from medreview.imaging.stored_masks import structure_of
from medreview.imaging.structure import Lesion, Structure, joined, placed
from medreview.review.item_loop import ItemReview
from medreview.runtime.jobs import JobRunner
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets.latest_job import LatestJob
from medreview.viewing.image_view import ImageView
from medreview.viewing.mask_facts import are_alike, numbered_as, with_lesions

Place = tuple[ImageView, str]  # An image on screen, and its name for a mask.
_ALIGNED = "An aligned image shows no outlines. Turn the alignment off to check this mask."
_Version = tuple[Image, str, MaskEdit, Grid]  # Last, the grid that the edit is on.


class MaskShowing(QObject):
    changed = Signal()

    def __init__(self, viewer: Viewer, jobs: JobRunner) -> None:
        super().__init__(viewer)
        self._viewer = viewer
        self.items: ItemReview | None = None
        self.places: dict[Item, list[Place]] = {}  # Of the masks on the open sample's images.
        self.open: Place | None = None
        self._showing: tuple[int, object] | None = None
        self._opened: Item | None = None
        self._structures: dict[_Version, Structure | None] = {}
        self.just_packed: dict[MaskEdit, Structure | None] = {}  # These need no unpacking.
        self._numbered: dict[tuple[Image, str], tuple[Lesion, ...]] = {}  # Each edit's last lesions.
        self._splitting = LatestJob(jobs)
        self._is_following = False
        viewer.changed.connect(lambda: self.follow(self.items))

    @property
    def is_settled(self) -> bool:
        return not self._splitting.is_running

    def follow(self, items: ItemReview | None) -> None:
        if self._is_following:  # Moving the viewer makes it say that it has changed.
            return
        self.items, self._is_following = items, True
        try:
            self._find_places()
            if items:
                items.is_as_it_came = self._is_as_filed
                self._show_edits(items)
            self._show_open_item()
        finally:
            self._is_following = False
        self.changed.emit()

    def note_content(self, item: Item) -> bool:
        """Says whether its mask has been read."""
        view, name = self.places[item][0]
        content = view.content_of(name)
        if content and self.items:
            self.items.note_content(item, content)
        return content is not None

    def home_of(self, item: Item) -> ImageView:
        """Of the sequences that share a mask, the one on whose grid its edits are kept."""
        views, place = [view for view, _ in self.places[item]], item.place
        own = (place.image, place.series) if isinstance(place, MaskPlace) else None
        return next((view for view in views if (view.request.path, view.ref.series) == own), views[0])

    def _is_as_filed(self, item: Item) -> bool:
        if item not in self.places:
            return False
        home = self.home_of(item)
        name = next(name for view, name in self.places[item] if view is home)
        return name in home.edits and are_alike(home.edits[name], joined(home.filed_as(name)))

    def _find_places(self) -> None:
        items, viewing, self.places = self.items, self._viewer.viewing, {}
        if items and items.is_offered and items.case and viewing:
            for (index, name), item in items.case.masks.get(viewing.number, {}).items():
                if item.kind is ItemKind.MASK and self._viewer.state.stand_in is None:
                    self.places.setdefault(item, []).append((viewing.views[index], name))

    def _show_edits(self, items: ItemReview) -> None:
        """A question is shown with what the reader has saved, and never with a draft."""
        is_any_shown = any(view.edits for places in self.places.values() for view, _ in places)
        if not (items.work.has_any or is_any_shown or self._structures):
            return
        wanted: dict[ImageView, dict[str, _Version]] = {}
        for item, places in self.places.items():
            is_read = items.work.has_work_on(item.id) and self.note_content(item)
            edit = items.work.edit(item.id) if items.is_active else items.work.saved_edit(item.id)
            home = self.home_of(item).image
            for view, name in places:
                on_view = wanted.setdefault(view, {})
                if (
                    is_read
                    and isinstance(edit, MaskEdit)
                    and home
                    and view.image
                    and not view.is_other_series
                ):
                    on_view[name] = (view.image, name, edit, home.grid)
        self._unpack([version for on_view in wanted.values() for version in on_view.values()])
        has_changed = False
        for view, on_view in wanted.items():
            has_changed |= view.show_edits({name: self._structures[each] for name, each in on_view.items()})
        if has_changed:
            self._viewer.rearrange()

    def _unpack(self, versions: list[_Version]) -> None:
        """An outline shows at once. Its lesions are told apart in a job."""
        known, self._structures = self._structures, {}
        if not versions:
            self._numbered = {}
        for version in versions:
            image, name, edit, drawn_on = version
            if version not in known:
                structure = self.just_packed.get(edit) or structure_of(edit, name)
                if structure and not drawn_on.same_as(image.grid):
                    structure = placed(structure, drawn_on, image.grid)
                self._structures[version] = replace(structure, name=name, mask=name) if structure else None
            else:
                self._structures[version] = known[version]
        whole = {key: each for key, each in self._structures.items() if each and is_lesion(each.name)}
        if not whole.keys() - known.keys():
            return
        filed = {
            (view.image, name): [lesion for each in view.filed_as(name) for lesion in each.lesions]
            for places in self.places.values()
            for view, name in places
        }
        last = self._numbered

        def split(version: _Version, structure: Structure) -> Structure:
            image, name, *_ = version
            if structure.lesions:
                return structure
            return numbered_as(
                with_lesions(structure, image), filed[image, name], last.get((image, name), ())
            )

        self._splitting.start(
            lambda _: {key: split(key, each) for key, each in whole.items()},
            self._take_split,
            self._say_not_split,
        )

    def _take_split(self, split: dict[_Version, Structure]) -> None:
        self._structures |= split
        self._numbered = {(image, name): each.lesions for (image, name, *_), each in split.items()}
        self.follow(self.items)

    def _say_not_split(self, cause: str) -> None:
        if self.items:
            self.items.review.say(f"The edited mask’s lesions are not listed. {cause}", warning=True)

    def _show_open_item(self) -> None:
        items, viewing = self.items, self._viewer.viewing
        item = items.current if items and items.is_active else None
        if not (items and viewing and item and item.kind is ItemKind.MASK and item in self.places):
            self._close()
            return
        places = self.places[item]
        view, name = next((each for each in places if each[0].index == viewing.active.image), places[0])
        self.open = view, name
        problem = _ALIGNED if viewing.comparison.alignment_of(view.index) else view.problem_with(name)
        showing = items.showing, (problem, [(each, mask in each.arrived) for each, mask in places])
        if showing == self._showing:
            return
        self._showing = showing
        for each in viewing.views:
            each.checked = next((mask for on, mask in places if on is each), None)
        if problem or not self.note_content(item):
            items.not_shown(problem)
            self._viewer.refresh()
            return
        self._show_edits(items)
        self._viewer.display.overlays, self._viewer.display.boxes = True, False
        self._viewer.select_region(None)
        if item != self._opened:
            self._opened = item
            viewing.show_checked_mask(view.index)
        self._viewer.show_afresh()
        items.shown()

    def _close(self) -> None:
        if self._showing is None:
            return
        self.open = self._showing = self._opened = None
        self._viewer.display.boxes = True
        viewing = self._viewer.viewing
        if viewing:
            for view in viewing.case.views.values():
                view.checked = None
            viewing.return_to_question()
            self._viewer.show_afresh()
