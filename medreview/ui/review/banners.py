"""The lines above the Review page: how to begin, and what a verdict means in a second look."""

from PySide6.QtWidgets import QFrame, QLabel, QToolButton

from medreview.review.reader_work import ReaderWork
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import label, row, tool_button
from medreview.ui.widgets.icons import icon
from medreview.ui.widgets.services import Services

HEIGHT_FOR_A_HINT = 440  # A lower window needs all its room for the images.


class _Banner(QFrame):
    def __init__(self, icon_name: str, button: QToolButton) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        sign = QLabel()
        sign.setPixmap(icon(icon_name, theme.BLUE.text).pixmap(16, 16))
        self.words = label(role="secondary", wrap=True)
        line = row(sign, self.words, button, grow=self.words, spacing=8)
        line.setContentsMargins(16, 6, 12, 6)
        self.setLayout(line)
        self.hide()


class Hint(_Banner):
    def __init__(self, services: Services, is_narrow: bool) -> None:
        super().__init__("info", tool_button("Got it", self._dismiss, role="link"))
        self._services, self._is_narrow = services, is_narrow
        self.gives_way = False  # To the tour, in the demo.
        services.actions.keys_changed.connect(self._name_keys)
        self._name_keys()

    def offer(self, is_apt: bool) -> None:
        is_wanted = not (self.gives_way or self._services.preferences.get("hint_seen", False))
        self.setVisible(is_apt and is_wanted)

    def _name_keys(self) -> None:
        key = self._services.actions.key
        if not key("consistent"):  # A follow-up has borrowed it for a moment.
            return
        text = (
            f"Do the images support the answer? Press {key('consistent')} for yes, "
            f"{key('contradictory')} for no, {key('uncertain')} if they cannot tell. "
            f"Click a text to correct it. {key('help')} shows the keys."
        )
        if self._is_narrow:
            text += f" {key('queue')} shows the cases."
        self.words.setText(text)

    def _dismiss(self) -> None:
        self.hide()
        self._services.preferences.set("hint_seen", True)


class PurposeBanner(_Banner):
    def __init__(self, back: QToolButton) -> None:
        super().__init__("eye", back)

    def show_work(self, work: ReaderWork) -> None:
        self.words.setText(f"{work.title}. {work.purpose}")
        self.setVisible(bool(work.purpose))
