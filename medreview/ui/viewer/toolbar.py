"""The buttons above the images. Those that do not apply to this case are left out."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QToolButton, QWidget

from medreview.imaging.windowing import PRESETS
from medreview.ui.viewer.gestures import TOOLS, WINDOW_TOOL
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.view_commands import SLABS_MM
from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import GROUPS
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import STRETCH, divider, plain_caption, row, tool_button
from medreview.ui.widgets.icons import icon
from medreview.viewing.layouts import LAYOUTS

_HEIGHT, _ICON, _MARGIN, _SPACING = 44, 20, 6, 2
_WINDOW_MENU = (*(f"preset.{number + 1}" for number in range(len(PRESETS))), None, "window.type", "invert")
_LAYOUT_MENU = (*(f"layout.{each}" for each in LAYOUTS), None, "enlarge", "page", "plane", "alone")


class Toolbar(QFrame):
    slab_chosen = Signal(int)  # Millimetres.
    series_chosen = Signal(int, str)  # An image, and the key of a series in its folder.

    def __init__(self, state: ViewerState, actions: Actions) -> None:
        super().__init__()
        self._state, self._actions = state, actions
        self.setProperty("role", "toolbar")
        self._slab_menu = QMenu("Slab MIP", self)
        self._slab_menu.aboutToShow.connect(self._offer_slabs)
        self.window_menu, self.layout_menu = self._menu(_WINDOW_MENU), self._menu(_LAYOUT_MENU)
        self.window_menu.aboutToShow.connect(self._add_slabs)
        self.compare_menu = self._menu([spec.id for spec in GROUPS["Compare"]])
        self.series_menu, self.more_menu = QMenu(self), QMenu(self)
        self.series_menu.aboutToShow.connect(self._offer_series)
        self.more_menu.aboutToShow.connect(self._offer_more)

        self.window_button = self._action_button(WINDOW_TOOL, TOOLS[WINDOW_TOOL].icon, "Window")
        self.window_button.setMenu(self.window_menu)
        self.window_button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self.window_button.setProperty("role", "split")
        self.tool_buttons = {
            each: self._action_button(each, tool.icon) for each, tool in TOOLS.items() if each != WINDOW_TOOL
        }
        self.more_button = self._menu_button("More tools", "dots-three", self.more_menu, "More tools")
        self.edit_button = self._action_button("mask.edit", "paint-brush", "Edit mask")
        self.cine_button = self._action_button("cine", "play")
        self.series_button = self._menu_button("Series", "files", self.series_menu, "Show another series")
        self.compare_button = self._menu_button("Compare", "intersect", self.compare_menu, "Compare and link")
        self.outlines_button = self._action_button("overlays", "eye", "Outlines")
        self.layout_button = self._menu_button("Layout", "layout", self.layout_menu, "Choose a layout")
        self.reset_button = self._action_button("reset", "arrow-counter-clockwise", "Reset view")
        self._dividers = divider(upright=True), divider(upright=True)
        buttons = row(
            self.window_button,
            *(button for each, button in self.tool_buttons.items() if not TOOLS[each].draws),
            self._dividers[0],
            *(button for each, button in self.tool_buttons.items() if TOOLS[each].draws),
            self.more_button,
            self.edit_button,
            STRETCH,
            self.cine_button,
            self.series_button,
            self.compare_button,
            self.outlines_button,
            self.layout_button,
            self._dividers[1],
            self.reset_button,
            spacing=_SPACING,
        )
        buttons.setContentsMargins(_MARGIN, 0, _MARGIN, 0)
        self.setLayout(buttons)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._applying: dict[QToolButton, bool] = {}
        self._fitted_for: object = None
        self._are_outlines_shown = True

    def sizeHint(self) -> QSize:
        return QSize(0, theme.scaled(_HEIGHT))

    def update_controls(self) -> None:
        viewing = self._state.viewing
        image = viewing.active_image if viewing else None
        self._applying = {
            self.edit_button: bool(viewing and any(view.request.masks for view in viewing.views)),
            self.cine_button: bool(image and image.frames > 1),
            self.series_button: bool(image and image.series_choices),
            self.compare_button: bool(viewing and len(viewing.views) > 1),
        }
        self.layout_button.setEnabled(any(self._actions[each].isEnabled() for each in _LAYOUT_MENU if each))
        if self._are_outlines_shown != self._state.display.overlays:
            self._are_outlines_shown = self._state.display.overlays
            self._actions["overlays"].setIcon(icon("eye" if self._are_outlines_shown else "eye-slash"))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fitted_for = None
        super().changeEvent(event)

    def _fit(self) -> None:
        """As room runs out the captions go, one by one, and then the last tools go into a menu."""
        wanted = self.width(), tuple(self._applying.values()), theme.scaled(_HEIGHT)
        if wanted == self._fitted_for:
            return
        self._fitted_for = wanted
        captioned = [self.reset_button, self.outlines_button, self.layout_button]
        captioned += [self.compare_button, self.series_button, self.window_button, self.edit_button]
        for button in self.findChildren(QToolButton):
            gap = _SPACING * 2 if button in captioned else 0  # Qt sets a caption tight against its icon.
            button.setIconSize(QSize(theme.scaled(_ICON) + gap, theme.scaled(_ICON)))
            button.setHidden(not self._applying.get(button, button is not self.more_button))
        for button in captioned:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for button in captioned:
            if self._is_too_wide():
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        for button in reversed(self.tool_buttons.values()):
            if self._is_too_wide():
                button.hide()
                self.more_button.show()

    def _is_too_wide(self) -> bool:
        parts: list[QWidget] = [each for each in self.findChildren(QToolButton) if not each.isHidden()]
        needed = sum(each.sizeHint().width() + _SPACING for each in parts)
        return needed + sum(each.width() + _SPACING for each in self._dividers) + 2 * _MARGIN > self.width()

    def _action_button(self, action_id: str, icon_name: str, text: str = "") -> QToolButton:
        action = self._actions[action_id]
        action.setIcon(icon(icon_name))
        action.setIconVisibleInMenu(False)
        button = self._actions.button(action_id, text or action.text())
        button.setAccessibleName(action.text())
        return button

    def _menu_button(self, text: str, icon_name: str, menu: QMenu, tip: str) -> QToolButton:
        button = tool_button(text, tip=tip, role="opens")
        button.setIcon(icon(icon_name))
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return button

    def _menu(self, action_ids: Iterable[str | None]) -> QMenu:
        """It holds only what can be done when it opens. None is a line."""
        menu = QMenu(self)
        menu.aboutToShow.connect(lambda: self._fill(menu, action_ids))
        return menu

    def _fill(self, menu: QMenu, action_ids: Iterable[str | None]) -> None:
        menu.clear()
        for action_id in action_ids:
            if action_id is None:
                menu.addSeparator()
            elif self._actions[action_id].isEnabled():
                menu.addAction(self._actions[action_id])

    def _offer_more(self) -> None:
        self._fill(self.more_menu, [each for each, button in self.tool_buttons.items() if button.isHidden()])

    def _add_slabs(self) -> None:
        if self._actions["slab"].isEnabled():
            self.window_menu.addMenu(self._slab_menu)

    def _offer_slabs(self) -> None:
        self._slab_menu.clear()
        for millimetres in (0, *SLABS_MM):
            choice = self._slab_menu.addAction(f"{millimetres} mm" if millimetres else "Off")
            choice.setCheckable(True)
            choice.setChecked(millimetres == self._state.display.slab_mm)
            choice.triggered.connect(lambda _=False, chosen=millimetres: self.slab_chosen.emit(chosen))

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
