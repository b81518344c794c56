"""The buttons above the images. Those that do not apply to this sample are left out."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QWidget

from medreview.imaging.windowing import PRESETS
from medreview.ui.viewer.gestures import TOOLS
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.view_commands import SLABS_MM
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import STRETCH, column, menu_button, plain_caption, row
from medreview.viewing.case_view import Link

_WHEN_USABLE = {"cine": "Cine", "alone": "3 planes", "plane": "Plane"}


class Toolbar(QFrame):
    slab_chosen = Signal(int)  # Millimetres.
    series_chosen = Signal(int, str)  # An image, and the key of a series in its folder.

    def __init__(self, state: ViewerState, actions: Actions) -> None:
        super().__init__()
        self._state, self._actions = state, actions
        window, slabs, links = QMenu(self), QMenu(self), QMenu(self)
        window.addActions([actions[f"preset.{number + 1}"] for number in range(len(PRESETS))])
        window.addSeparator()
        window.addActions([actions["invert"], actions["reset"]])
        for millimetres in (0, *SLABS_MM):
            choice = slabs.addAction(f"{millimetres} mm" if millimetres else "Off")
            choice.triggered.connect(lambda _=False, chosen=millimetres: self.slab_chosen.emit(chosen))
        links.addActions([actions[f"link.{link}"] for link in Link])
        self.series_menu = QMenu(self)
        self.series_menu.aboutToShow.connect(self._offer_series)
        self.series_button = menu_button("Series", self.series_menu)
        self._optional: dict[str, QWidget] = {
            each: actions.button(each, text) for each, text in _WHEN_USABLE.items()
        }
        self._optional |= {"slab": menu_button("MIP", slabs), "link.zoom": menu_button("Link", links)}
        tools = [actions.button(each, actions[each].text()) for each, tool in TOOLS.items() if tool.draws]
        buttons = row(
            menu_button("Window", window),
            *tools,
            actions.button("overlays", "Hide overlays"),
            *self._optional.values(),
            self.series_button,
            STRETCH,
            spacing=1,
        )
        self.setLayout(column(buttons, margin=2))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def update_controls(self) -> None:
        viewing = self._state.viewing
        for action_id, button in self._optional.items():
            button.setVisible(self._actions[action_id].isEnabled())
        image = viewing.active_image if viewing else None
        self.series_button.setVisible(bool(image and image.series_choices))

    def _offer_series(self) -> None:
        self.series_menu.clear()
        viewing = self._state.viewing
        if viewing and (image := viewing.active_image):
            for choice in image.series_choices:
                action = self.series_menu.addAction(plain_caption(choice.label))
                action.setCheckable(True)
                action.setChecked(choice.key == image.series)
                action.triggered.connect(
                    lambda _=False, key=choice.key: self.series_chosen.emit(viewing.active.image, key)
                )
