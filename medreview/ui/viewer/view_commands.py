"""The commands that change the view. Each acts on the active pane."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer

from medreview.imaging.plane import PlaneName
from medreview.imaging.windowing import PRESETS, Window
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.window_dialog import WindowDialog
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.services import Services
from medreview.viewing.arrangement import PaneSpec
from medreview.viewing.hanging import kind_of, layout_of
from medreview.viewing.image_view import ImageView
from medreview.viewing.layouts import LAYOUTS, OFFERED, Layout
from medreview.viewing.panes import Viewing

SLABS_MM = (5, 10, 20, 50)
_CINE_SECONDS = 1 / 12
_PLANES = (PlaneName.AXIAL, PlaneName.CORONAL, PlaneName.SAGITTAL)
_Command = Callable[[Viewing, ImageView], object]


class ViewCommands:
    def __init__(self, state: ViewerState, services: Services) -> None:
        self._state, self._actions, self._services = state, services.actions, services
        for kind, offered in OFFERED.items():
            remembered = services.preferences.get(f"layout/{kind}", "")
            state.layouts[kind] = next((each for each in offered if each.id == remembered), offered[0])
        self._slab_mm = 10
        self._cine = QTimer(state)
        self._cine.timeout.connect(partial(self._run, self._play, quick=True))

    def handlers(self) -> dict[str, Handler]:
        quick: dict[str, _Command] = {
            "frame.next": partial(self._step_frame, 1),
            "frame.previous": partial(self._step_frame, -1),
            "invert": Viewing.toggle_invert,
            "reset": lambda viewing, _: viewing.reset(),
            **{
                f"preset.{number}": partial(self._preset, window)
                for number, window in enumerate(PRESETS.values(), 1)
            },
        }
        display = self._state.display
        others: dict[str, _Command] = {
            "cine": self._toggle_cine,
            "slab": lambda *_: setattr(display, "slab_mm", 0 if display.slab_mm else self._slab_mm),
            "overlays": lambda *_: setattr(display, "overlays", not display.overlays),
            "fill": lambda *_: setattr(display, "fill_masks", not display.fill_masks),
            "enlarge": lambda viewing, _: viewing.toggle_enlarged(viewing.active),
            "alone": lambda viewing, _: viewing.toggle_alone(),
            "plane": self._next_plane,
            "window.type": self._type_window,
        }
        return {
            **{
                name: partial(self._run, command, name in quick) for name, command in (quick | others).items()
            },
            **{f"layout.{each.id}": partial(self._choose_layout, each) for each in LAYOUTS.values()},
            "page": self._page,
            "slice.up": partial(self._step, 1),
            "slice.down": partial(self._step, -1),
        }

    def stop_cine(self) -> None:
        self._cine.stop()

    def reset(self) -> None:
        self.stop_cine()
        self._state.display.slab_mm = 0  # It would change what the next case seems to show.

    def set_slab(self, millimetres: int) -> None:
        self._state.display.slab_mm = millimetres
        self._slab_mm = millimetres or self._slab_mm
        self._state.layout_changed.emit()

    def update_controls(self) -> None:
        actions, viewing, display = self._actions, self._state.viewing, self._state.display
        image = viewing.active_image if viewing else None
        is_volume, has_frames = image and image.is_volume, image and image.frames > 1
        several = viewing and len(viewing.views) > 1
        kind = kind_of(viewing) if viewing else None
        actions.enable(
            {
                **dict.fromkeys(("invert", "reset", "overlays", "fill", "picture", "window.type"), image),
                **dict.fromkeys(("slice.up", "slice.down"), is_volume or has_frames or several),
                **{f"layout.{each.id}": kind and each in OFFERED[kind] for each in LAYOUTS.values()},
                "enlarge": image and (is_volume or several),
                "page": kind,
                "cine": is_volume or has_frames,
                **dict.fromkeys(("frame.next", "frame.previous"), has_frames),
                **{
                    f"preset.{number + 1}": image and image.in_hounsfield_units
                    for number in range(len(PRESETS))
                },
                "slab": is_volume,
                "alone": is_volume and several,
                "plane": is_volume,
            }
        )
        alone = several and viewing and viewing.alone is not None
        checks = {"cine": self._cine.isActive(), "slab": display.slab_mm, "alone": alone}
        actions.check(checks | {"overlays": not display.overlays, "fill": display.fill_masks})
        layout = layout_of(viewing, self._state.layouts) if viewing else None
        actions.check({f"layout.{each.id}": each is layout for each in LAYOUTS.values()})

    def _run(self, command: _Command, quick: bool) -> None:
        viewing = self._state.viewing
        if viewing and viewing.active_image:
            command(viewing, viewing.views[viewing.active.image])
        if quick:
            self._state.content_changed.emit()
        else:
            self._state.layout_changed.emit()

    def _step(self, steps: int) -> None:
        """Up and down go through slices or frames; on a still picture, through the case's images."""
        viewing = self._state.viewing
        if viewing and viewing.views[viewing.active.image].scrolls:
            self._run(partial(self._scroll, steps), quick=True)
        elif viewing:
            viewing.step_image(-steps)
            self._state.layout_changed.emit()

    def _page(self) -> None:
        if viewing := self._state.viewing:
            viewing.page()
            self._state.layout_changed.emit()

    def _choose_layout(self, layout: Layout) -> None:
        viewing = self._state.viewing
        kind = kind_of(viewing) if viewing else None
        if viewing and kind:
            self._state.layouts[kind], viewing.enlarged = layout, None
            self._services.preferences.set(f"layout/{kind}", layout.id)
        self._state.layout_changed.emit()

    def _type_window(self, viewing: Viewing, view: ImageView) -> None:
        def chosen(window: Window) -> None:
            viewing.set_window(view, window)
            self._state.content_changed.emit()

        WindowDialog(self._services.dialog_parent, view.window, chosen).open()

    def _scroll(self, steps: int, viewing: Viewing, view: ImageView) -> None:
        steps = steps if view.image and view.image.is_volume else -steps
        viewing.scroll(
            viewing.comparison.frame_of(view.index), viewing.active.plane or PlaneName.AXIAL, steps
        )

    def _step_frame(self, steps: int, viewing: Viewing, view: ImageView) -> None:
        view.show_frame((view.frame + steps) % (view.image.frames if view.image else 1))

    def _preset(self, window: Window, viewing: Viewing, view: ImageView) -> None:
        viewing.set_window(view, window)

    def _toggle_cine(self, viewing: Viewing, view: ImageView) -> None:
        if self._cine.isActive():
            self._cine.stop()
        elif view.image:
            self._cine.start(max(int((view.image.frame_seconds or _CINE_SECONDS) * 1000), 15))

    def _play(self, viewing: Viewing, view: ImageView) -> None:
        if view.image and view.image.frames > 1:
            self._step_frame(1, viewing, view)
            return
        frame = viewing.comparison.frame_of(view.index)
        plane = frame.plane(viewing.active.plane or PlaneName.AXIAL)
        at_end = not 0 <= plane.slice_at(frame.cursor) - plane.upwards < plane.slices
        self._scroll(plane.slices if at_end else -1, viewing, view)

    def _next_plane(self, viewing: Viewing, view: ImageView) -> None:
        shown = viewing.enlarged.plane if viewing.enlarged and viewing.enlarged.plane else viewing.plane
        viewing.turn_to(PaneSpec(view.index, _PLANES[(_PLANES.index(shown) + 1) % len(_PLANES)]))
