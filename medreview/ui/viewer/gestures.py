"""The tools, and which gesture a press on a pane starts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt

from medreview.evidence.calipers import Shape
from medreview.imaging.grid import Array
from medreview.ui.viewer.box_gestures import ChangeBox, DrawBox, box_grip_at
from medreview.ui.viewer.caliper_gestures import (
    ChangeCaliper,
    DrawAngle,
    DrawLines,
    DrawOutline,
    Grip,
    caliper_grip_at,
)
from medreview.ui.viewer.mask_gestures import (
    Cut,
    Join,
    OutlineFromBox,
    Paint,
    Reclassify,
    RemoveLesion,
    Split,
)
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.view_gestures import (
    Crosshair,
    Gesture,
    Pan,
    PickPoint,
    Scroll,
    Windowing,
    Zoom,
    region_at,
)


@dataclass(frozen=True)
class Tool:
    gesture: Callable[[ViewerState, PaneSnapshot, Array], Gesture]
    icon: str = ""  # Empty for one that only a menu offers.
    # What to do first, and then with one, two or three points placed. The last holds from there on.
    instructions: tuple[str, ...] = ()
    cursor: Qt.CursorShape = Qt.CursorShape.CrossCursor
    draws: bool = True  # The others only change the view, and come first on the toolbar.
    edits_sample: bool = False  # Then it works only on the very series that the sample names.
    ring: str = ""  # The sign in a brush's ring, which is then its cursor.


WINDOW_TOOL = "tool.window"  # It is in hand whenever no other is.
TOOLS = {  # By the id of each one's action, in the toolbar's order.
    WINDOW_TOOL: Tool(Windowing, "circle-half", cursor=Qt.CursorShape.ArrowCursor, draws=False),
    "tool.pan": Tool(Pan, "hand", cursor=Qt.CursorShape.OpenHandCursor, draws=False),
    "tool.zoom": Tool(Zoom, "magnifying-glass-plus", cursor=Qt.CursorShape.SizeVerCursor, draws=False),
    "tool.scroll": Tool(Scroll, "stack", cursor=Qt.CursorShape.SplitVCursor, draws=False),
    "tool.ruler": Tool(partial(DrawLines, shape=Shape.RULER), "ruler", ("Drag to draw the ruler.",)),
    "tool.axes": Tool(
        partial(DrawLines, shape=Shape.AXES),
        "axes",
        ("Drag to draw the long axis.", "Drag to draw the short axis."),
    ),
    "tool.ratio": Tool(
        partial(DrawLines, shape=Shape.RATIO),
        "divide",
        (
            "Drag along the first length, such as the heart’s width.",
            "Drag along the length to divide it by, such as the chest’s width.",
        ),
    ),
    "tool.angle": Tool(
        partial(DrawAngle, shape=Shape.ANGLE),
        "angle",
        ("Click the end of one arm.", "Click where the arms meet.", "Click the end of the other arm."),
    ),
    "tool.ellipse": Tool(partial(DrawLines, shape=Shape.ELLIPSE), "circle", ("Drag to draw the ellipse.",)),
    "tool.area": Tool(
        partial(DrawOutline, shape=Shape.AREA),
        "polygon",
        (
            "Drag all round the area, or click its corners.",
            "Click the next corner.",
            "Click the next corner.",
            "Click the next corner, or the first to close the outline.",
        ),
    ),
    "tool.box": Tool(DrawBox, "bounding-box", ("Drag to draw the box.",), edits_sample=True),
}
_NO_CURSOR = Qt.CursorShape.BlankCursor
MASK_TOOLS = {  # Those of the edit bar.
    "mask.brush": Tool(
        partial(Paint, adds=True), "paint-brush", ("Drag to add to it.",), _NO_CURSOR, ring="+"
    ),
    "mask.erase": Tool(partial(Paint, adds=False), "eraser", ("Drag to erase.",), _NO_CURSOR, ring="-"),
    "mask.range": Tool(
        partial(Paint, adds=True, in_range=True), "", ("Drag to add to it.",), _NO_CURSOR, ring="+"
    ),
    "mask.cut": Tool(Cut, "scissors", ("Drag all round the part to cut away.",)),
    "mask.cut_through": Tool(
        partial(Cut, is_deep=True), "", ("Drag all round the part to cut away on every slice.",)
    ),
    "mask.box": Tool(
        OutlineFromBox,
        "selection-plus",
        ("Drag a box that just holds the missed lesion, where it is largest.",),
    ),
    "mask.remove": Tool(RemoveLesion, "", ("Click the lesion to remove.",)),
    "mask.split": Tool(Split, "", ("Draw a line across the lesion to split.",)),
    "mask.join": Tool(Join, "", ("Click one of the two lesions to join.",)),
    "mask.reclassify": Tool(Reclassify, "", ("Click the lesion to move between the tumor and cyst masks.",)),
}


def tool_in_hand(state: ViewerState) -> Tool:
    tool = state.tool or WINDOW_TOOL
    return MASK_TOOLS.get(tool) or TOOLS[tool]


def takes_clicks(state: ViewerState) -> bool:
    """Then no click or double click makes a pane larger."""
    return tool_in_hand(state).draws or _is_matching(state)


def begin(
    state: ViewerState,
    pane: PaneSnapshot,
    point: Array,
    button: Qt.MouseButton,
    modifiers: Qt.KeyboardModifier,
) -> Gesture | None:
    """The gesture that this press starts. None, after a word to the reader, if the tool cannot work here."""
    if button == Qt.MouseButton.RightButton:
        return Zoom(state, pane, point)
    if button == Qt.MouseButton.MiddleButton or modifiers & Qt.KeyboardModifier.ShiftModifier:
        return Pan(state, pane, point)
    if modifiers & Qt.KeyboardModifier.ControlModifier:
        return Crosshair(state, pane, point)
    tool = tool_in_hand(state)
    if _is_matching(state):
        return PickPoint(Windowing(state, pane, point) if tool.draws else tool.gesture(state, pane, point))
    if state.tool in MASK_TOOLS:
        return _begin_on_mask(state, tool, pane, point)
    grip = _caliper_grip(state, pane, point)
    if grip:
        return ChangeCaliper(state, pane, point, grip)
    box_grip = _box_grip(state, pane, point)
    if box_grip:
        return ChangeBox(state, pane, point, *box_grip)
    refusal = _refusal(state, tool, pane)
    if not refusal:
        return tool.gesture(state, pane, point)
    state.remarked.emit(refusal, True)
    return None


def cursor_at(state: ViewerState, pane: PaneSnapshot, point: Array) -> Qt.CursorShape:
    if state.viewing and state.viewing.comparison.matching:
        is_next = pane.spec.image == state.viewing.comparison.matching.next_image
        return Qt.CursorShape.CrossCursor if is_next else Qt.CursorShape.ArrowCursor
    if state.tool in MASK_TOOLS:
        return Qt.CursorShape.ForbiddenCursor if mask_refusal(state, pane) else tool_in_hand(state).cursor
    grip = _caliper_grip(state, pane, point) or _box_grip(state, pane, point)
    if grip:
        return Qt.CursorShape.OpenHandCursor if grip[1] is None else Qt.CursorShape.SizeAllCursor
    tool = tool_in_hand(state)
    if not tool.draws and region_at(pane, point) is not None:
        return Qt.CursorShape.PointingHandCursor
    return tool.cursor


def mask_refusal(state: ViewerState, pane: PaneSnapshot) -> str:
    """Why the mask that is being edited cannot be drawn on in this pane, if so."""
    session, content = state.editor.session, pane.content
    if session is None:
        return "No mask is being edited."
    if pane.spec.image != session.view.index:
        return f"You are editing the mask on image {session.view.index + 1}. Draw there."
    if content.image is not session.image or not content.is_measurable:
        return "Turn the alignment, the flicker or the subtraction off to edit the mask."
    if not state.display.overlays:
        return "Show the outlines to edit the mask."
    return "Turn the slab off to edit the mask." if content.look.slab_mm else ""


def _begin_on_mask(state: ViewerState, tool: Tool, pane: PaneSnapshot, point: Array) -> Gesture | None:
    if state.editor.doing:  # The line under the images says so.
        return None
    refusal = mask_refusal(state, pane)
    if not refusal:
        return tool.gesture(state, pane, point)
    state.remarked.emit(refusal, True)
    return None


def _is_matching(state: ViewerState) -> bool:
    return state.viewing is not None and state.viewing.comparison.matching is not None


def _caliper_grip(state: ViewerState, pane: PaneSnapshot, point: Array) -> Grip | None:
    """While measuring, a drag may start on a line. So only the selected measurement moves whole."""
    tool = tool_in_hand(state)
    grip = None if tool.edits_sample else caliper_grip_at(state, pane, point)
    if grip and tool.draws and grip.handle is None and grip.caliper.id != state.measuring.selected:
        return None
    return grip


def _box_grip(state: ViewerState, pane: PaneSnapshot, point: Array) -> tuple[int, int | None] | None:
    """What lies inside a selected box can still be measured."""
    tool = tool_in_hand(state)
    return None if tool.draws and not tool.edits_sample else box_grip_at(state, pane, point)


def _refusal(state: ViewerState, tool: Tool, pane: PaneSnapshot) -> str:
    assert state.viewing is not None
    if tool.draws and not state.viewing.comparison.shows_itself(pane.spec.image):
        return "Turn the flicker or the subtraction off to draw on this image."
    if tool.edits_sample and not pane.content.is_own:
        return "Go back to the sample’s own series to draw on this image."
    return ""
