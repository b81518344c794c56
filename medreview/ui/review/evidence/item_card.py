"""What the Evidence tab needs from each kind of item."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from medreview.domain.evidence import Item
from medreview.review.item_loop import ItemReview
from medreview.ui.widgets.actions import Handler


class ItemCard(QWidget):
    """The open item's details, under its line. It shows while an item of its kind is open."""

    changed = Signal()  # What `size_of` gives.
    noun = ""  # As in "Is the liver mask right?"

    @property
    def is_settled(self) -> bool:
        return True

    def follow(self, items: ItemReview | None) -> None:
        """After every change, whichever tab is in view, so it must be quick when there is nothing to do.

        No decision counts until it has put the open item in the viewer and has called `items.shown`.
        """
        raise NotImplementedError

    def colour_of(self, item: Item) -> str:
        raise NotImplementedError

    def name_of(self, item: Item) -> str:
        """As the reader now has it."""
        return item.name

    def step(self, by: int) -> None:
        """To the open item's next or previous part, such as a lesion or a visit."""

    def size_of(self, item: Item) -> str:
        return ""

    def handlers(self) -> dict[str, Handler]:
        """By action id, while the Evidence tab is in view."""
        return {}

    def stop(self) -> None:
        """The window is closing."""
