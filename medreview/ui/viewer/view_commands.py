"""The View menu. Each command acts on the active pane."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer

from medreview.imaging.plane import PlaneName
from medreview.imaging.windowing import PRESETS, Window
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets.actions import Actions, Handler
from medreview.viewing.image_view import ImageView
from medreview.viewing.panes import PaneSpec, Viewing

SLABS_MM = (5, 10, 20, 50)
_CINE_SECONDS = 1 / 12
_PLANES = (PlaneName.AXIAL, PlaneName.CORONAL, PlaneName.SAGITTAL)
_Command = Callable[[Viewing, ImageView], object]


class ViewCommands:
    def __init__(self, state: ViewerState, actions: Actions) -> None:
        self._state, self._actions = state, actions
        self._slab_mm = 10
        self._cine = QTimer(state)
        self._cine.timeout.connect(partial(self._run, self._play, quick=True))

    def handlers(self) -> dict[str, Handler]:
        quick: dict[str, _Command] = {
            "slice.up": partial(self._scroll, 1),
            "slice.down": partial(self._scroll, -1),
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
        }
        return {
            name: partial(self._run, command, name in quick) for name, command in (quick | others).items()
        }

    def reset(self) -> None:
        self._cine.stop()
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
        actions.enable(
            {
                **dict.fromkeys(("invert", "reset", "overlays", "fill", "enlarge", "picture"), image),
                **dict.fromkeys(("slice.up", "slice.down", "cine"), is_volume or has_frames),
                **dict.fromkeys(("frame.next", "frame.previous"), has_frames),
                **{
                    f"preset.{number + 1}": image and image.in_hounsfield_units
                    for number in range(len(PRESETS))
                },
                "slab": is_volume,
                "alone": is_volume and several,
                "plane": is_volume and several and viewing and viewing.alone is None,
            }
        )
        alone = several and viewing and viewing.alone is not None
        checks = {"cine": self._cine.isActive(), "slab": display.slab_mm, "alone": alone}
        actions.check(checks | {"overlays": not display.overlays, "fill": display.fill_masks})

    def _run(self, command: _Command, quick: bool) -> None:
        viewing = self._state.viewing
        if viewing and viewing.active_image:
            command(viewing, viewing.views[viewing.active.image])
        if quick:
            self._state.content_changed.emit()
        else:
            self._state.layout_changed.emit()

    def _scroll(self, steps: int, viewing: Viewing, view: ImageView) -> None:
        steps = steps if view.image and view.image.is_volume else -steps
        viewing.scroll(
            viewing.comparison.frame_of(view.index), viewing.active.plane or PlaneName.AXIAL, steps
        )

    def _step_frame(self, steps: int, viewing: Viewing, view: ImageView) -> None:
        view.frame = (view.frame + steps) % (view.image.frames if view.image else 1)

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
        viewing.plane = _PLANES[(_PLANES.index(viewing.plane) + 1) % len(_PLANES)]
        viewing.active = PaneSpec(view.index, viewing.plane)
        if viewing.enlarged:
            viewing.enlarged = viewing.active
