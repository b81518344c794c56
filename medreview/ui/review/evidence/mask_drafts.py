"""Joins the viewer's mask editing to the loop: each step becomes the reader's draft of that item."""

from PySide6.QtCore import QObject

from medreview.domain.evidence import Item
from medreview.imaging.stored_masks import edit_of
from medreview.review.item_loop import ItemReview
from medreview.ui.review.evidence.mask_showing import MaskShowing
from medreview.ui.viewer.viewer import Viewer
from medreview.viewing.mask_session import MaskSession


class MaskDrafts(QObject):
    def __init__(self, viewer: Viewer, showing: MaskShowing) -> None:
        super().__init__(viewer)
        self._viewer, self._showing = viewer, showing
        self._wanted: tuple[int, int, str] | None = None  # A sample, its image, and that one's mask.
        viewer.mask_edited.connect(self._keep)
        viewer.edit_wanted.connect(self._want)
        showing.changed.connect(self._open_wanted)

    def _item_at(self, index: int, name: str) -> Item | None:
        for item, places in self._showing.places.items():
            if any((view.index, mask) == (index, name) for view, mask in places):
                return item
        return None

    def _keep(self, session: MaskSession, names: list[str]) -> None:
        """Both masks of a reclassified lesion, or neither."""
        items = self._showing.items
        if items is None:
            return
        found = [self._item_at(session.view.index, name) for name in names]
        known = [item for item in found if item and self._showing.note_content(item)]
        if items.review.saving or len(known) < len(names):
            items.review.say("That change to the mask was not kept. Please make it again.", warning=True)
            return
        for home in map(self._showing.home_of, known):
            if not (home.image and home.image.grid.same_as(session.image.grid)):
                advice = f"This mask is kept on the voxels of image {home.index + 1}, so edit it there."
                items.review.say(f"That change was not kept. {advice}", warning=True)
                return
        for item, name in zip(known, names, strict=True):
            # With no edit in it, a draft would show the one that was saved.
            is_unedited = session.is_as_filed(name) and items.work.saved_edit(item.id) is None
            edit = None if is_unedited else edit_of(session.latest[name])
            self._showing.just_packed = {edit: session.latest[name]} if edit else {}
            items.edit(item, edit)
        self._showing.just_packed = {}

    def _want(self, index: int, name: str) -> None:
        """The page has just turned to the evidence, if it may."""
        items, viewing = self._showing.items, self._viewer.viewing
        if items is None or viewing is None or items.review.saving:
            return
        if not items.is_offered:
            items.review.say(
                "Masks are edited in the Evidence tab, which is not open to you here.", warning=True
            )
            return
        self._wanted = viewing.number, index, name
        self._open_wanted()

    def _open_wanted(self) -> None:
        """Once the case's items have been listed."""
        items, wanted = self._showing.items, self._wanted
        if wanted is None or (items and items.is_active and items.current is None):
            return
        self._wanted = None
        if items and items.is_active and items.case:
            number, index, name = wanted
            self._edit(items, items.case.masks.get(number, {}).get((index, name)))

    def _edit(self, items: ItemReview, item: Item | None) -> None:
        if item is None:
            return
        items.choose(item)
        if self._showing.open and items.current == item:
            view, name = self._showing.open
            self._viewer.edit_mask(view.index, name)
