"""Starting and leaving mask editing, choosing its tools, and its undo."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from medreview.domain.progress import Progress
from medreview.evidence.lesion_editing import mask_of_other_kind, other_kind
from medreview.imaging.mask_drafting import Drawn, between_slices
from medreview.imaging.mask_editing import Patch
from medreview.imaging.mask_shapes import values_under
from medreview.ui.viewer.gestures import MASK_TOOLS
from medreview.ui.viewer.range_dialog import RangeDialog
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.services import Services
from medreview.viewing import mask_list
from medreview.viewing.image_view import ImageView
from medreview.viewing.mask_list import spoken
from medreview.viewing.mask_session import editable_masks

LARGEST_BRUSH = {True: 60, False: 200}  # By whether the image is calibrated: millimetres, or pixels.
_USUAL_VALUES = (2.5, 97.5)  # Percentiles of the mask's own.


class MaskCommands(QObject):
    edit_wanted = Signal(int, str)

    def __init__(self, state: ViewerState, services: Services) -> None:
        super().__init__(state)
        self._state, self._editor = state, state.editor
        self._actions, self._dialog_parent = services.actions, services.dialog_parent

    def handlers(self) -> dict[str, Handler]:
        return {
            **{tool: partial(self._choose, tool) for tool in MASK_TOOLS},
            "mask.edit": self._toggle,
            "mask.range": self._ask_range,
            "mask.reclassify": self._reclassify,
            "mask.fill": self._fill,
            "mask.ball": self._toggle_ball,
            "mask.larger": partial(self._resize_by, 1),
            "mask.smaller": partial(self._resize_by, -1),
        }

    @property
    def status(self) -> str:
        editor, escape = self._editor, self._actions.key("cancel")
        if editor.session is None:
            return ""
        if editor.doing:
            return f"{editor.doing} {escape} cancels."
        if editor.first_click is not None:
            return "Click the lesion to join it to. It may lie on another slice."
        if editor.said and self._state.tool in MASK_TOOLS:
            return editor.said
        editing = f"Editing “{spoken(editor.session.name)}”"
        if len(editor.session.view.filed_as(editor.session.name)) > 1:
            editing += ", whose labels an edit merges into one"
        if self._state.tool is None:
            return f"{editing}. Choose a tool. {escape} stops editing, and keeps your changes."
        if self._state.tool not in MASK_TOOLS:
            return ""
        how = MASK_TOOLS[self._state.tool].instructions[0]
        if self._state.tool == "mask.range":
            how = "Drag to paint only values from {:g} to {:g}.".format(*editor.brush.values)
        if editor.brush.is_ball and MASK_TOOLS[self._state.tool].ring and editor.session.image.is_volume:
            how += " The brush is a ball, and reaches other slices."
        return f"{editing}. {how}"

    def follow_views(self) -> None:
        """A mask is edited only while it is the one being checked."""
        viewing, session = self._state.viewing, self._editor.session
        if session and not (
            viewing and session.view in viewing.views and session.view.checked == session.name
        ):
            self.stop()
        self._editor.follow_view()

    def update_controls(self) -> None:
        editor, session = self._editor, self._editor.session
        self._actions.enable(dict.fromkeys((*MASK_TOOLS, "mask.larger", "mask.smaller"), session))
        is_volume = session and session.image.is_volume
        self._actions.enable(dict.fromkeys(("mask.fill", "mask.ball", "mask.cut_through"), is_volume))
        self._actions.enable(
            {
                "mask.edit": session or any(editable_masks(view) for view in self._views),
                "mask.reclassify": session and other_kind(session.name),
            }
        )
        self._actions.check({tool: tool == self._state.tool for tool in MASK_TOOLS})
        self._actions.check({"mask.edit": session, "mask.ball": editor.brush.is_ball})

    def start(self, index: int, name: str) -> bool:
        viewing = self._state.viewing
        view = viewing.views[index] if viewing and index < len(viewing.views) else None
        if viewing is None or view is None or view.image is None or name not in editable_masks(view):
            self._say(f"“{spoken(name)}” cannot be edited until it shows on the sample’s own series.")
            return False
        if any(each.by_frame for each in view.filed_as(name)):
            self._say(f"“{spoken(name)}” is drawn frame by frame, and such a mask cannot be edited here.")
            return False
        self._editor.start(view, name)
        self._editor.brush.size = min(self._editor.brush.size, LARGEST_BRUSH[view.image.calibrated])
        viewing.reveal(index)
        self._choose("mask.brush")
        return True

    def stop(self) -> None:
        self._editor.stop()
        if self._state.tool in MASK_TOOLS:
            self._state.tool = None

    def resize(self, size: int) -> None:
        if self._editor.session:
            self._editor.brush.size = min(max(size, 1), LARGEST_BRUSH[self._editor.session.image.calibrated])
            self._state.layout_changed.emit()

    # Keys that the review shares. While a mask is edited, they must never reach a verdict.

    def undo(self) -> bool:
        if self._editor.session is None:
            return False
        if self._editor.cancel():
            self._state.layout_changed.emit()
        elif not self._editor.undo():
            self._say("There is no change to this mask left to undo.")
        return True

    def redo(self) -> bool:
        if self._editor.session is None:
            return False
        self._editor.cancel()
        if not self._editor.redo():
            self._say("There is no change to this mask to redo.")
        return True

    @property
    def _views(self) -> list[ImageView]:
        """The active one first."""
        viewing = self._state.viewing
        return [viewing.views[viewing.active.image], *viewing.views] if viewing and viewing.views else []

    def _toggle(self) -> None:
        checked = next((view for view in self._views if view.checked), None)
        if self._editor.session:
            self.stop()
            self._state.layout_changed.emit()
        elif checked and checked.checked:
            self.start(checked.index, checked.checked)
        else:
            self._ask_for_a_mask()

    def _ask_for_a_mask(self) -> None:
        """Whoever keeps the edits starts the editing, so that none is made and then lost."""
        view = next((each for each in self._views if editable_masks(each)), None)
        self._state.layout_changed.emit()  # Its button stays up until a mask is being edited.
        if view:
            masks = sorted(mask_list.in_order(view), key=lambda mask: view.chosen_lesion not in mask.lesions)
            self.edit_wanted.emit(view.index, masks[0].mask if masks else editable_masks(view)[0])

    def _choose(self, tool: str) -> None:
        self._editor.first_click, self._editor.said = None, ""
        self._state.measuring.unfinished = self._state.measuring.selected = None
        self._state.focus_wanted.emit()
        self._state.choose_tool(tool)

    def _reclassify(self) -> None:
        session = self._editor.session
        if session and mask_of_other_kind(session.name, editable_masks(session.view)):
            self._choose("mask.reclassify")
        elif session:
            kind = other_kind(session.name)
            self._say(f"This scan has no {kind} mask for that organ, so the lesion cannot be moved to one.")

    def _ask_range(self) -> None:
        session = self._editor.session
        if session is None:
            return
        structure, image = session.latest[session.name], session.image
        least, most = image.value_range
        if structure:
            values = values_under(Patch.of(structure), image, session.view.frame)[structure.voxels]
            least, most = np.percentile(np.nan_to_num(values), _USUAL_VALUES).tolist()
        self._state.layout_changed.emit()  # Its button stays up unless a range is given.
        RangeDialog(self._dialog_parent, image, (least, most), self._take_range).open()

    def _take_range(self, least: float, most: float) -> None:
        if self._editor.session:
            self._editor.brush.values = least, most
            self._choose("mask.range")

    def _fill(self) -> None:
        session = self._editor.session
        if session is None or self._editor.doing or self._editor.stroking:
            return
        drawn = session.drawn
        slices = {each.slice_index for each in drawn if each.axis == drawn[-1].axis}
        if not slices or max(slices) - min(slices) < len(slices):
            self._say("First paint or erase on two slices that lie apart. This then fills those between.")
            return

        def fill(progress: Progress) -> list[Drawn]:
            return self._editor.worker.call(progress, between_slices, drawn, session.image.grid)

        def apply(filled: list[Drawn]) -> str:
            for each in filled:
                (session.mask.add if each.adds else session.mask.remove)(each.patch)
            return f"Filled between the {len(slices)} slices that you drew on. Check those between."

        self._editor.run("Filling…", fill, apply)

    def _toggle_ball(self) -> None:
        self._editor.brush.is_ball = not self._editor.brush.is_ball
        self._state.layout_changed.emit()

    def _resize_by(self, direction: int) -> None:
        size = self._editor.brush.size
        self.resize(size + direction * max(size // 8, 1))

    def _say(self, problem: str) -> None:
        self._state.layout_changed.emit()
        self._state.remarked.emit(problem, True)
