"""What the reader's own decisions on evidence mean for the open question."""

from medreview.domain.wording import in_words, quoted
from medreview.review.visible import ByEvidence, Visible
from medreview.ui.review.panel.section import Section
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.basic import STRETCH, column, frame, label, row, set_tone, tool_button


class EvidenceSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self.title, self.text = label(role="strong", wrap=True), label(role="secondary", wrap=True)
        self.hold_button = tool_button(
            "The answer holds regardless", self.commands.hold_regardless, role="link"
        )
        words = column(self.title, self.text, row(self.hold_button, STRETCH), margin=10, spacing=2)
        self._box = frame(words, role="inset")
        layout = column(self._box)
        layout.setContentsMargins(0, 0, 0, 12)
        self.setLayout(layout)

    def show_sample(self, visible: Visible) -> None:
        question = next(each for each in visible.case if each.is_current)
        effect = question.by_evidence
        self.setVisible(effect is not None or question.is_overtaken)
        title, text = _words(effect, visible) if effect else ("", "")
        if question.is_overtaken and not question.is_held_back:
            title = "Read this again"
            text = f"Your verdict is held back, as its evidence has changed since. {text}".strip()
        self.title.setText(title)
        self.text.setText(text)
        set_tone(self._box, "amber" if question.is_held_back or question.is_overtaken else "")
        self.hold_button.setVisible(question.is_held_back)


def _words(effect: ByEvidence, visible: Visible) -> tuple[str, str]:
    if not effect.is_own:
        return _words_for_a_ruling(effect)
    if effect.rejected:
        title = f"You rejected {_names(effect.rejected)}"
        if effect.holds_regardless:
            return title, "You said that your verdict on this answer holds regardless."
        return title, "This answer rests on it, and is held back whatever its verdict."
    lines, kind = [], "findings" if effect.on_findings else "masks"
    if effect.new_answer:
        source = "Your edit gives" if effect.edited else f"The {kind} give"
        lines.append(f"{source} another answer: {quoted(effect.new_answer)}.")
    if effect.edited and effect.on_findings:
        lines.append("The card and the strip show it as it came, from the reports.")
    elif effect.edited:
        lines.append("The images show your edit. All else here is as it came, from the old mask.")
    if effect.is_settled and visible.decision is None:
        return f"Settled by the {kind}", " ".join(
            [*lines, "You have not read it. If you do, your verdict decides."]
        )
    if effect.why_not:
        return f"The {kind} cannot settle this", " ".join([effect.why_not, *lines])
    if effect.edited:
        return f"You edited {_names(effect.edited)}", " ".join(lines)
    return f"You approved its {kind}", "Your verdict decides it all the same."


def _words_for_a_ruling(effect: ByEvidence) -> tuple[str, str]:
    if effect.rejected:
        return f"Rejected: {_names(effect.rejected)}", "This answer rests on it."
    lines = [
        f"With the edit the answer is {quoted(effect.new_answer)}." if effect.new_answer else effect.why_not
    ]
    if effect.edited:
        lines.append("The images show the edit. All else here is as it came, from the old mask.")
    title = f"Edited: {_names(effect.edited)}" if effect.edited else "Its evidence was approved"
    return title, " ".join([*lines, "A verdict from you decides it."]).strip()


def _names(names: tuple[str, ...]) -> str:
    return " and ".join(quoted(in_words(name)) for name in names)
