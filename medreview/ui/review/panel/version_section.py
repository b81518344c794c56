"""What a new version of the dataset changed in this sample, and the verdicts that it had before."""

from html import escape

from PySide6.QtCore import Qt

from medreview.domain.correction import corrected
from medreview.domain.decision import Decision, Kind
from medreview.domain.sample import Sample
from medreview.review.visible import EarlierVersion, Visible
from medreview.ui.review.panel.changes import as_paragraph, marked_up
from medreview.ui.review.panel.section import Section
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import label, show_text
from medreview.ui.widgets.sample_texts import changed_texts


class VersionSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self.changes, self.verdicts = label(wrap=True), label(wrap=True)
        for text in (self.changes, self.verdicts):
            text.setTextFormat(Qt.TextFormat.RichText)
        self.advice = label(role="quiet", wrap=True)
        self.lay_out("Changed in a new version", [], self.changes, self.verdicts, self.advice)

    def show_sample(self, visible: Visible) -> None:
        earlier = visible.earlier
        self.setVisible(earlier is not None)
        if earlier is None:
            return
        lines = [] if earlier.same_images else ["It has other images."]
        lines += _differences(earlier.sample, visible.original)
        show_text(self.changes, "<br>".join(lines))
        said = [_verdict("You", each, earlier.sample) for each in earlier.own]
        said += [_verdict(_role_of(each), each, earlier.sample) for each in earlier.others]
        show_text(self.verdicts, "<br>".join(said))
        show_text(self.advice, "" if visible.decision else _advice(earlier))


def _differences(old: Sample, new: Sample) -> list[str]:
    return [f"{name}: {marked_up(before, after)}" for name, before, after in changed_texts(old, new)]


def _role_of(decision: Decision) -> str:
    return "The adjudicator" if decision.kind is Kind.ADJUDICATION else "A reader"


def _verdict(who: str, decision: Decision, old: Sample) -> str:
    assert decision.verdict is not None
    sign, colour = theme.VERDICT_MARKS[decision.verdict]
    text = f"{who} found it <span style='color:{colour}'>{sign}&nbsp;{decision.verdict}</span> before."
    remarks = [reason.label for reason in decision.reasons]
    for name, _, after in changed_texts(old, corrected(old, decision.correction)):
        remarks.append(f"{name.lower()} corrected to “{after}”" if after else f"{name.lower()} removed")
    if said := " · ".join(filter(None, (*remarks, decision.note))):
        text += "<br>" + as_paragraph(f"<span style='color:{theme.QUIET}'>{escape(said)}</span>")
    return text


def _advice(earlier: EarlierVersion) -> str:
    if earlier.is_settled:
        return "It is now as you left it, so it is settled. A new verdict from you would decide it."
    return "Your verdict was on the earlier version. Please judge this one." if earlier.own else ""
