"""The View menu. Each command acts on the active pane."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog

from medreview.domain.errors import MedReviewError
from medreview.imaging.plane import PlaneName
from medreview.imaging.windowing import PRESETS, Window
from medreview.ui.widgets.actions import Handler
from medreview.viewing.image_view import ImageView
from medreview.viewing.panes import PaneSpec, Viewing

if TYPE_CHECKING:
    from medreview.ui.viewer.viewer import Viewer

SLABS_MM = (5, 10, 20, 50)
_CINE_SECONDS = 1 / 12
_PLANES = (PlaneName.AXIAL, PlaneName.CORONAL, PlaneName.SAGITTAL)
_Command = Callable[[Viewing, ImageView], object]


class ViewCommands:
    def __init__(self, viewer: "Viewer") -> None:
        self._viewer = viewer
        self._slab_mm = 10
        self._cine = QTimer(viewer)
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
        display = self._viewer.display
        others: dict[str, _Command] = {
            "cine": self._toggle_cine,
            "slab": lambda *_: setattr(display, "slab_mm", 0 if display.slab_mm else self._slab_mm),
            "overlays": lambda *_: setattr(display, "overlays", not display.overlays),
            "fill": lambda *_: setattr(display, "fill_masks", not display.fill_masks),
            "enlarge": lambda viewing, _: viewing.toggle_enlarged(viewing.active),
            "alone": lambda viewing, _: viewing.toggle_alone(),
            "plane": self._next_plane,
            "picture": lambda viewing, _: self._save_picture(),
        }
        return {
            name: partial(self._run, command, name in quick) for name, command in (quick | others).items()
        }

    def reset(self) -> None:
        self._cine.stop()
        # Hidden overlays or a slab would change what the next question seems to show.
        self._viewer.display.overlays, self._viewer.display.slab_mm = True, 0

    def set_slab(self, millimetres: int, *_: object) -> None:
        self._viewer.display.slab_mm = millimetres
        self._slab_mm = millimetres or self._slab_mm
        self._viewer.rearrange()

    def update_controls(self) -> None:
        actions, viewing, display = self._viewer.services.actions, self._viewer.viewing, self._viewer.display
        image = viewing.views[viewing.active.image].image if viewing and viewing.views else None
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
        if (viewing := self._viewer.viewing) and viewing.views and viewing.views[viewing.active.image].image:
            command(viewing, viewing.views[viewing.active.image])
        (self._viewer.refresh if quick else self._viewer.rearrange)()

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
        viewing.enlarged = viewing.enlarged and viewing.active

    def _save_picture(self) -> None:
        picture = self._viewer.grid.grab()
        name, _ = QFileDialog.getSaveFileName(
            self._viewer, "Save a picture", str(Path.home() / "images.png"), "PNG (*.png)"
        )
        if name and not picture.save(name if name.lower().endswith(".png") else f"{name}.png"):
            raise MedReviewError(f"The picture could not be saved as {name}. Is the disk full, or read-only?")
