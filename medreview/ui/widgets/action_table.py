"""Every action, once. The keys, the command search and the menu all come from this table."""

from dataclasses import dataclass

from medreview.domain.verdict import Reason
from medreview.imaging.windowing import PRESETS
from medreview.viewing.layouts import LAYOUTS

OPTION_LETTERS = "ABCDEFGH"
TAKEABLE = 5  # Reads that have a key in adjudication.
# Those of domain.run, which would load pydantic before the window shows.
_ERROR_TAGS = ("perception", "side", "measurement", "knowledge", "reasoning", "tool use", "format")


@dataclass(frozen=True)
class ActionSpec:
    id: str
    text: str
    key: str = ""
    checkable: bool = False
    repeats: bool = False  # While its key is held down.
    subgroup: str = ""  # Shown in place of its group.


def reason_action(reason: Reason) -> str:
    return f"reason.{reason.name.lower()}"


def tag_action(tag: str) -> str:
    return f"reply.tag.{tag.replace(' ', '_')}"


_A = ActionSpec

GROUPS: dict[str, list[ActionSpec]] = {
    "Review": [
        _A("consistent", "Consistent", "Y"),
        _A("defect", "Consistent, with a defect…", "Shift+Y"),
        _A("contradictory", "Contradictory…", "N"),
        _A("uncertain", "Uncertain…", "U"),
        *(_A(reason_action(reason), reason.capitalize(), reason.key, subgroup="Reason") for reason in Reason),
        _A("note", "Write a note", "Tab"),
        _A("save", "Save the verdict", "Return"),
        _A("cancel", "Cancel, or leave the tool", "Esc"),
        _A("next", "Next question", "Right", repeats=True),
        _A("previous", "Previous question", "Left", repeats=True),
        _A("case.next", "Next case", "Ctrl+PgDown", repeats=True),
        _A("case.previous", "Previous case", "Ctrl+PgUp", repeats=True),
        _A("skip", "Skip", "Space"),
        _A("search", "Find a case", "Ctrl+F"),
        _A("undo", "Undo", "Ctrl+Z"),
        _A("redo", "Redo an edit", "Ctrl+Shift+Z"),
    ],
    "Evidence": [
        _A("evidence", "Questions or evidence", "Shift+V", checkable=True),
        _A("evidence.discard", "Discard the edit"),
        _A("finding.absent", "Absent or resolved", "/", subgroup="Visit"),
        _A("finding.present", "Present or new", "+", subgroup="Visit"),
        _A("finding.improved", "Improved", "<", subgroup="Visit"),
        _A("finding.stable", "Stable", "~", subgroup="Visit"),
        _A("finding.worsened", "Worsened", ">", subgroup="Visit"),
        _A("evidence.slicer", "Mend in 3D Slicer…"),
        _A("evidence.snap", "Mend in ITK-SNAP…"),
        _A("evidence.take", "Take back a mended file…"),
    ],
    "Correct": [
        _A("mend", "Use the flag’s answer, and save", "Shift+Return"),
        _A("flip", "Flip yes and no, and save", "Shift+X"),
        _A("answer", "Edit the answer", "E"),
        _A("question", "Edit the question", "Q"),
        _A("options", "Edit the options", "Ctrl+Alt+O"),
        *(
            _A(f"option.{letter}", f"Option {letter} is right", f"Shift+{letter}", subgroup="Choose")
            for letter in OPTION_LETTERS
        ),
        _A("step.next", "Next trace step", "PgDown"),
        _A("step.previous", "Previous trace step", "PgUp"),
        _A("step.edit", "Rewrite the step", "F2"),
        _A("step.wrong", "Mark the step wrong", "X"),
        _A("step.add", "Add a step", "Ctrl+T"),
        _A("step.up", "Move the step up", "Ctrl+Up"),
        _A("step.down", "Move the step down", "Ctrl+Down"),
        _A("tool.box", "Draw a box", "D", checkable=True),
        _A("delete", "Delete the chosen box, measurement or step", "Del"),
        _A("revert", "Go back to the original", "Ctrl+R"),
    ],
    "View": [
        _A("slice.up", "Slice up, or previous image", "Up", repeats=True),
        _A("slice.down", "Slice down, or next image", "Down", repeats=True),
        _A("frame.next", "Next frame or volume", "]", repeats=True),
        _A("frame.previous", "Previous frame or volume", "[", repeats=True),
        _A("cine", "Cine", "C", checkable=True),
        *(
            _A(
                f"preset.{number}",
                f"{name} {window.width:g}/{window.level:g}",
                str(number),
                subgroup="Window",
            )
            for number, (name, window) in enumerate(PRESETS.items(), start=1)
        ),
        _A("window.type", "Type a window…", "Ctrl+W"),
        _A("invert", "Invert", "Shift+I"),
        _A("reset", "Reset window and zoom", "0"),
        _A("slab", "Slab MIP", "Shift+P", checkable=True),
        _A("overlays", "Hide all overlays", "H", checkable=True),
        _A("lesion.next", "Next lesion or visit", "."),
        _A("lesion.previous", "Previous lesion or visit", ","),
        _A("fill", "Fill masks", "Shift+M", checkable=True),
        _A("enlarge", "Enlarge the pane", "Z"),
        _A("page", "Enlarge the next visit, sequence or image", "Shift+Z"),
        *(_A(f"layout.{each.id}", each.name, checkable=True, subgroup="Layout") for each in LAYOUTS.values()),
        _A("alone", "One image in three planes", "Shift+T", checkable=True),
        _A("plane", "Next plane", "Shift+O"),
        _A("queue", "Hide the cases", "Ctrl+B", checkable=True),
        _A("text.larger", "Larger text", "Ctrl+="),
        _A("text.smaller", "Smaller text", "Ctrl+-"),
    ],
    "Measure": [
        _A("tool.window", "Window by dragging", "Ctrl+Shift+W", checkable=True),
        _A("tool.pan", "Pan", "Ctrl+Shift+P", checkable=True),
        _A("tool.zoom", "Zoom", "Ctrl+Shift+G", checkable=True),
        _A("tool.scroll", "Scroll by dragging", "Ctrl+Shift+S", checkable=True),
        _A("tool.ruler", "Ruler", "L", checkable=True),
        _A("tool.axes", "Long and short axis", "Shift+L", checkable=True),
        _A("tool.ratio", "Ratio of two lengths", "Ctrl+Shift+R", checkable=True),
        _A("tool.angle", "Angle", "Ctrl+Shift+A", checkable=True),
        _A("tool.ellipse", "Ellipse", "Shift+R", checkable=True),
        _A("tool.area", "Area", "Ctrl+Shift+O", checkable=True),
        _A("measure.answer", "Put it into the answer", "Ctrl+M"),
        _A("measure.trace", "Put it into the trace", "Ctrl+Shift+M"),
        _A("measure.next", "Go to the next measurement", "Ctrl+Shift+N"),
        _A("measure.delete", "Delete the chosen measurement"),
        _A("measure.clear", "Clear these images’ measurements", "Backspace"),
    ],
    "Mask": [
        _A("mask.edit", "Edit the mask", "Ctrl+Shift+E", checkable=True),
        _A("mask.brush", "Brush", "Ctrl+Shift+B", checkable=True),
        _A("mask.erase", "Erase", "Ctrl+Shift+X", checkable=True),
        _A("mask.cut", "Cut with a lasso", "Ctrl+Shift+C", checkable=True),
        _A("mask.box", "Outline a lesion from a box", checkable=True),
        _A("mask.larger", "Larger brush", "=", repeats=True),
        _A("mask.smaller", "Smaller brush", "-", repeats=True),
        _A("mask.range", "Brush within a range of values…", checkable=True),
        _A("mask.ball", "Brush and erase as a ball, through slices", checkable=True),
        _A("mask.cut_through", "Cut through all slices", checkable=True),
        _A("mask.fill", "Fill between drawn slices", "Ctrl+Shift+F"),
        _A("mask.remove", "Remove a lesion", checkable=True),
        _A("mask.split", "Split a lesion", checkable=True),
        _A("mask.join", "Join two lesions", checkable=True),
        _A("mask.reclassify", "Reclassify a lesion as tumor or cyst", checkable=True),
    ],
    "Compare": [
        _A("align", "Align to the latest visit", "J", checkable=True),
        _A("match", "Align by matching points", "Shift+J", checkable=True),
        _A("flicker", "Flicker between visits", "F", checkable=True),
        _A("subtract", "Subtract", "Shift+S", checkable=True),
        _A("subtract.sequence", "Subtract another sequence…", "Ctrl+Shift+D", checkable=True),
        _A("swap", "Swap the order", "W", checkable=True),
        _A("link.scroll", "Link scrolling", "Ctrl+L", checkable=True),
        _A("link.zoom", "Link zoom", checkable=True),
        _A("link.pan", "Link pan", checkable=True),
        _A("link.window", "Link window", checkable=True),
    ],
    "Round": [
        _A("page.review", "Review page", "Ctrl+1", checkable=True),
        _A("page.curate", "Curate page", "Ctrl+2", checkable=True),
        _A("page.models", "Models page", "Ctrl+3", checkable=True),
        _A("page.back", "Back to the page that opened these", "Ctrl+Left"),
        _A("instructions", "Instructions", "Ctrl+G"),
        _A("finish", "Finish the packet…", "Ctrl+Return"),
        _A("ask", "Ask the lead about this…", "?"),
        _A("send", "Send my work so far…"),
        _A("lead.reply", "Go to the lead’s next reply"),
        _A("names", "Hide readers’ names", checkable=True),
        *(
            _A(f"take.{n}", f"Take read {n}", f"Alt+{n}", subgroup="Adjudicate")
            for n in range(1, TAKEABLE + 1)
        ),
    ],
    "Reply": [
        _A("reply.next", "Next model’s reply", "Alt+Right"),
        _A("reply.previous", "Previous model’s reply", "Alt+Left"),
        _A("reply.whole", "Show the whole reply", "Alt+A"),
        _A("reply.boxes", "Show every model’s boxes", "Alt+B", checkable=True),
        _A("reply.reading", "Overrule its reading…", "Alt+O"),
        _A("reply.right", "Grade it right", "Alt+Y", checkable=True),
        _A("reply.wrong", "Grade it wrong", "Alt+N", checkable=True),
        *(
            _A(tag_action(tag), f"Error of {tag}", f"Alt+{tag[0].upper()}", checkable=True, subgroup="Tag")
            for tag in _ERROR_TAGS
        ),
        _A("reply.note", "Write a note on it…", "Alt+W"),
        _A("reply.step.next", "Its next step", "Alt+Down"),
        _A("reply.step.previous", "Its previous step", "Alt+Up"),
        _A("reply.step.right", "That step is right", "Alt+V"),
        _A("reply.step.wrong", "That step is wrong", "Alt+X"),
        _A("reply.pick", "Pick the case for the report", "Alt+C", checkable=True),
    ],
    "File": [
        _A("import", "Import questions…", "Ctrl+I"),
        _A("import.folder", "Import a folder tree…"),
        _A("new", "New project…", "Ctrl+N"),
        _A("open", "Open a project or packet…", "Ctrl+O"),
        _A("demo", "Open the demo"),
        _A("tour", "Start the tour again"),
        _A("restore", "Restore a backup…"),
        _A("find", "Find missing images…"),
        _A("export", "Export the test set…", "Ctrl+E"),
        _A("picture", "Save a picture of the images…", "Ctrl+P"),
        _A("reader", "Change reader…"),
        _A("memory", "Memory for images…"),
        _A("register", "Let projects open by double-click"),
        _A("quit", "Quit", "Ctrl+Q"),
    ],
    "Help": [
        _A("menu", "Open the menu", "F10"),
        _A("commands", "Find a command…", "Ctrl+K"),
        _A("help", "Keys and mouse", "F1"),
        _A("rebind", "Change keys…"),
        _A("about", "About MedReview"),
    ],
}

SPECS = {spec.id: spec for specs in GROUPS.values() for spec in specs}

MOUSE = {
    "Wheel": "Change the slice, or zoom a picture",
    "Left drag": "Change the window, or turn in 3D",
    "Middle or Shift+drag": "Pan",
    "Right drag, Ctrl+wheel": "Zoom",
    "Click, Ctrl+drag": "Move the crosshair",
    "Click its edge": "Choose a box or a measurement",
    "Click it": "Show a small image large",
    "Double-click": "Enlarge the pane",
}
