"""The sheet of the keys that matter most, and the dialog that changes any key."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFormLayout, QKeySequenceEdit, QLayout, QWidget

from medreview.ui.widgets.action_table import GROUPS, MOUSE, SPECS
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import STRETCH, column, label, push_button, row
from medreview.ui.widgets.forms import dialog_buttons, lay_out_dialog

# The sheet shows the first dozen that can be used now, so each page and mode gets its own.
_MOST_USEFUL = {
    "Grade the reply right or wrong": ("reply.right", "reply.wrong"),
    "Previous or next model": ("reply.previous", "reply.next"),
    "Take the first or second read": ("take.1", "take.2"),
    "Consistent": ("consistent",),
    "Contradictory": ("contradictory",),
    "Uncertain": ("uncertain",),
    "Skip for now": ("skip",),
    "Undo": ("undo",),
    "Correct the answer": ("answer",),
    "Take the answer that a flag offers": ("mend",),
    "Flip yes and no": ("flip",),
    "Previous or next question": ("previous", "next"),
    "Previous or next case": ("case.previous", "case.next"),
    "Slice up or down": ("slice.up", "slice.down"),
    "Ruler": ("tool.ruler",),
    "Hide or show what is drawn": ("overlays",),
    "Reset the view": ("reset",),
    "Review page": ("page.review",),
    "Curate page": ("page.curate",),
    "Models page": ("page.models",),
    "Open a project or packet": ("open",),
    "Import questions": ("import",),
    "Export the test set": ("export",),
    "Smaller or larger text": ("text.smaller", "text.larger"),
}
_KEYS_SHOWN = 12


class KeySheet(QDialog):
    def __init__(self, window: QWidget, actions: Actions) -> None:
        super().__init__(window)
        self.setWindowTitle("Keys and mouse")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        usable = [
            (text, [actions.key(each) for each in ids])
            for text, ids in _MOST_USEFUL.items()
            if all(actions.key(each) for each in ids) and any(_is_of_use(actions, each) for each in ids)
        ]
        self.keys = dict(usable[:_KEYS_SHOWN])
        lists = _listed("Keys", self.keys)
        if actions["reset"].isEnabled():
            lists = row(lists, _listed("Mouse", {does: [how] for how, does in MOUSE.items()}), spacing=32)

        def turn_to(action_id: str) -> None:
            self.accept()
            actions.run_after_dialog(action_id)

        search_key = actions.key("commands")
        caption = f"Find any command ({search_key})" if search_key else "Find any command"
        search = push_button(caption, lambda: turn_to("commands"), "primary")
        search.setDefault(True)
        rebind = push_button("Change keys…", lambda: turn_to("rebind"))
        lay_out_dialog(self, lists, search, rebind, STRETCH, push_button("Close", self.accept))
        QShortcut(actions["help"].shortcut(), self).activated.connect(self.accept)
        QShortcut(actions["commands"].shortcut(), self).activated.connect(search.click)


def _is_of_use(actions: Actions, action_id: str) -> bool:
    """The quick corrections suit only some questions, but a reader learns them beside any."""
    return actions["question" if action_id in ("mend", "flip") else action_id].isEnabled()


def _listed(title: str, keys: dict[str, list[str]]) -> QLayout:
    lines = (
        row(label(text, "secondary"), STRETCH, *(label(key, "key") for key in its_keys), spacing=6)
        for text, its_keys in keys.items()
    )
    return column(label(title, "title"), *lines, STRETCH, spacing=10)


class _KeyField(QKeySequenceEdit):
    """Qt's own would record Esc as the new key. This one leaves it to the dialog, which closes."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Cancel):
            event.ignore()
        else:
            super().keyPressEvent(event)


class RebindDialog(QDialog):
    def __init__(self, window: QWidget, actions: Actions) -> None:
        super().__init__(window)
        self.setWindowTitle("Change keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._actions = actions
        self.editors: dict[str, QKeySequenceEdit] = {}
        form = QFormLayout()
        for title, specs in GROUPS.items():
            form.addRow(label(title, "title"))
            for spec in specs:
                editor = self.editors[spec.id] = _KeyField(actions[spec.id].shortcut())
                editor.setMaximumSequenceLength(1)
                editor.setClearButtonEnabled(True)
                form.addRow(label(spec.text.rstrip("…")), editor)
        self.problem = label("Click a key, then press the new one.", "warning", wrap=True)
        restore = push_button("Restore the defaults", self._restore_defaults)
        buttons = row(restore, STRETCH, *dialog_buttons(self, "Save"), spacing=8)
        lay_out_dialog(self, form, column(self.problem, buttons, spacing=8), width=520, height=640)

    def accept(self) -> None:
        keys = {action_id: editor.keySequence().toString() for action_id, editor in self.editors.items()}
        owners: dict[str, str] = {}
        for action_id, key in keys.items():
            if key and owners.setdefault(key, action_id) != action_id:
                first, second = SPECS[owners[key]].text, SPECS[action_id].text
                self.problem.setText(f"{key} is on both “{first}” and “{second}”.")
                return
        self._actions.rebind(keys)
        super().accept()

    def _restore_defaults(self) -> None:
        for action_id, editor in self.editors.items():
            editor.setKeySequence(QKeySequence(SPECS[action_id].key))
