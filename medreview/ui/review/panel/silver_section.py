"""Both models' opinions beside the slice, for a clinician to keep, downgrade or erase what was fused."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from medreview.evidence.silver import FIELDS, Action, Label, actions_between, downgraded, verify
from medreview.review.visible import Visible
from medreview.served.silver.labels import (
    OPINIONS,
    VERIFIED,
    Slice,
)
from medreview.ui.review.panel.section import Rows, Section
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.basic import column, label, push_button, row, set_role, tell, tool_button

_SIGNS = {Action.KEEP: "✓", Action.DOWNGRADE: "↓", Action.ERASE: "✗"}


class FieldRow(QFrame):
    def __init__(self, block: "SliceBlock", name: str) -> None:
        super().__init__()
        self.setProperty("role", "inset")
        self._name = name
        self.value, self.opinions = label(wrap=True), label(role="quiet", wrap=True)
        self.buttons = {
            action: tool_button(sign, partial(block.choose, {name: action}), action.capitalize())
            for action, sign in _SIGNS.items()
        }
        for button in self.buttons.values():
            button.setCheckable(True)
        line = row(column(self.value, self.opinions, spacing=0), *self.buttons.values(), margin=5, spacing=0)
        line.setStretch(0, 1)
        self.setLayout(line)

    def show_field(self, labels: Slice, standing: Label, chosen: Action | None) -> None:
        assert labels.fused is not None
        name, fused = self._name, labels.fused.values.get(self._name)
        said = [opinion.values.get(name, "–") for opinion in map(labels.stored, OPINIONS) if opinion]
        self.setVisible(bool(fused or set(said) - {"–"}))
        self.value.setText(f"{name.replace('_', ' ').capitalize()}: {standing.values.get(name, '–')}")
        self.opinions.setText(
            "   ".join(f"{n}: {text}" for n, text in enumerate(said, 1)) or f"Fused: {fused}"
        )
        coarser = fused and downgraded(name, fused)
        for action, button in self.buttons.items():
            button.setVisible(bool(fused))
            button.setChecked(action is chosen)
        self.buttons[Action.DOWNGRADE].setEnabled(coarser not in (None, fused))
        self.buttons[Action.DOWNGRADE].setToolTip(f"Downgrade to {coarser}" if coarser else "")


class SliceBlock(QWidget):
    def __init__(self, section: "SilverSection") -> None:
        super().__init__()
        self._section, self._labels, self._actions = section, Slice(), dict[str, Action]()
        self.authors, self.state = label(role="quiet", wrap=True), label(wrap=True)
        self.fields = {name: FieldRow(self, name) for name in FIELDS}
        self.confirm = push_button("Confirm as shown", lambda: self.choose({}))
        self.confirm.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        last = row(self.state, self.confirm)
        last.setStretch(0, 1)
        self.setLayout(column(last, self.authors, *self.fields.values(), spacing=2))

    def show_slice(self, labels: Slice, title: str) -> None:
        assert labels.fused is not None
        self._labels, standing = labels, labels.verified or labels.fused
        self._actions = actions_between(labels.fused, standing)
        authors = [
            f"{n}: {labels.rows[step].author}" for n, step in enumerate(OPINIONS, 1) if step in labels.rows
        ]
        self.authors.setText("   ".join(filter(None, [title, *authors])) or "From a file of fused labels")
        verifier = labels.rows.get(VERIFIED)
        self.state.setText(f"✓ Verified by {verifier.author}" if verifier else "Not verified")
        set_role(self.state, "" if labels.is_by_a_clinician else "quiet")
        self._show_fields()

    def choose(self, actions: dict[str, Action]) -> None:
        self._actions = self._actions | actions
        self.state.setText("Saving…")
        self._show_fields()
        self._section.save(self._labels, self._actions)

    def _show_fields(self) -> None:
        assert self._labels.fused is not None
        standing = verify(self._labels.fused, self._actions)
        for name, field in self.fields.items():
            field.show_field(self._labels, standing, self._actions.get(name))


class SilverSection(Section):
    top_wanted = Signal(QWidget)  # It is to be scrolled to the top of the panel.

    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self._saving, self._shown_for = 0, ""
        self.blocks = Rows(lambda _: SliceBlock(self))
        legend = label("  ".join(f"{sign} {action}" for action, sign in _SIGNS.items()), "quiet")
        self.lay_out("Silver label", [legend], self.blocks)

    def show_sample(self, visible: Visible) -> None:
        found = visible.silver_labels
        self.setVisible(bool(found))
        if not found:
            self._shown_for = ""
            return
        if self._saving and self._shown_for == visible.uid:
            return  # The file is behind what the rows show.
        if self._shown_for != visible.uid and visible.is_verifying_silver:
            self.top_wanted.emit(self)
        self._shown_for = visible.uid
        for block, (index, labels) in zip(self.blocks.resized(len(found)), found.items(), strict=True):
            block.show_slice(labels, f"Image {index + 1}" if len(visible.original.images) > 1 else "")

    def save(self, labels: Slice, actions: dict[str, Action]) -> None:
        def ended(error: Exception | None) -> None:
            self._saving -= 1
            if error:
                tell(self, "The label was not saved", str(error))

        self._saving += 1
        self.commands.verify_silver_label(labels, actions, ended)
