"""The buttons above the images. Those that do not apply to this sample are left out."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QWidget

from medreview.imaging.windowing import PRESETS
from medreview.ui.viewer.view_commands import SLABS_MM
from medreview.ui.widgets.basic import STRETCH, column, menu_button, plain_caption, row
from medreview.viewing.panes import Link

if TYPE_CHECKING:
    from medreview.ui.viewer.viewer import Viewer

_ALWAYS = {"tool.ruler": "Ruler", "tool.axes": "Axes", "tool.ellipse": "Ellipse", "overlays": "Hide overlays"}
_WHEN_USABLE = {"cine": "Cine", "alone": "3 planes", "plane": "Plane"}


class Toolbar(QFrame):
    def __init__(self, viewer: "Viewer") -> None:
        super().__init__()
        self._viewer = viewer
        actions = viewer.services.actions
        window, slabs, links = QMenu(self), QMenu(self), QMenu(self)
        window.addActions([actions[f"preset.{number + 1}"] for number in range(len(PRESETS))])
        window.addSeparator()
        window.addActions([actions["invert"], actions["reset"]])
        for millimetres in (0, *SLABS_MM):
            choice = slabs.addAction(f"{millimetres} mm" if millimetres else "Off")
            choice.triggered.connect(partial(viewer.view_commands.set_slab, millimetres))
        links.addActions([actions[f"link.{link}"] for link in Link])
        self.series_menu = QMenu(self)
        self.series_menu.aboutToShow.connect(self._offer_series)
        self.series_button = menu_button("Series", self.series_menu)
        self._optional: dict[str, QWidget] = {
            each: actions.button(each, text) for each, text in _WHEN_USABLE.items()
        }
        self._optional |= {"slab": menu_button("MIP", slabs), "link.zoom": menu_button("Link", links)}
        always = [actions.button(action_id, text) for action_id, text in _ALWAYS.items()]
        buttons = row(
            menu_button("Window", window),
            *always,
            *self._optional.values(),
            self.series_button,
            STRETCH,
            spacing=1,
        )
        self.setLayout(column(buttons, margin=2))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def update_controls(self) -> None:
        viewer, viewing = self._viewer, self._viewer.viewing
        for action_id, button in self._optional.items():
            button.setVisible(viewer.services.actions[action_id].isEnabled())
        image = viewing.views[viewing.active.image].image if viewing and viewing.views else None
        self.series_button.setVisible(bool(image and image.series_choices))

    def _offer_series(self) -> None:
        self.series_menu.clear()
        if (viewing := self._viewer.viewing) and (image := viewing.views[viewing.active.image].image):
            for choice in image.series_choices:
                action = self.series_menu.addAction(plain_caption(choice.label))
                action.setCheckable(True)
                action.setChecked(choice.key == image.series)
                action.triggered.connect(
                    lambda _=False, key=choice.key: self._viewer.choose_series(viewing.active.image, key)
                )
