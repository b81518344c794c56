"""The readers' verdicts and changes side by side, with their boxes on the image."""

from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from medreview.domain.correction import corrected
from medreview.domain.decision import Decision, Kind
from medreview.domain.sample import Sample
from medreview.review.second_look import SecondLook
from medreview.rounds.adjudicating import Read
from medreview.ui.review.panel.changes import as_paragraph, marked_up
from medreview.ui.review.panel.section import Rows, Section
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import TAKEABLE
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import column, label, row, tool_button
from medreview.ui.widgets.services import Services


class ReadRow(QFrame):
    def __init__(self, section: "ReadsSection", index: int) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self.heading, self.changes = label(wrap=True), label(wrap=True)
        for text in (self.heading, self.changes):
            text.setTextFormat(Qt.TextFormat.RichText)
        self.take = tool_button(
            "", partial(section.take, index), "Save this version as the final one", "link"
        )
        self.setLayout(column(top := row(self.heading, self.take), self.changes, margin=4, spacing=1))
        top.setStretch(0, 1)


class ReadsSection(Section):
    def __init__(self, viewer: Viewer, services: Services) -> None:
        super().__init__(viewer)
        self._actions, self._preferences = services.actions, services.preferences
        self._reads: list[Read] = []
        self.rows = Rows(lambda index: ReadRow(self, index))
        self._actions.check({"names": self._preferences.get("names_hidden", False)})
        self.lay_out("READS", [self._actions.button("names", "Hide names", "link")], self.rows)

    def handlers(self) -> dict[str, Handler]:
        return {"names": self._toggle_names} | {
            f"take.{n + 1}": partial(self.take, n) for n in range(TAKEABLE)
        }

    def show_sample(self, sample: Sample, original: Sample) -> None:
        review, viewing = self.viewer.review, self.viewer.viewing
        work = review.work if review else None
        self._reads = work.reads(viewing.number) if isinstance(work, SecondLook) and viewing else []
        rules = work is not None and work.kind is Kind.ADJUDICATION
        self.setVisible(bool(self._reads))
        self._actions.enable({f"take.{n + 1}": rules and n < len(self._reads) for n in range(TAKEABLE)})
        regions = []
        for index, (shown, read) in enumerate(
            zip(self.rows.resized(len(self._reads)), self._reads, strict=True)
        ):
            name = read.alias if self._actions["names"].isChecked() else read.reader.name
            version = corrected(original, read.decision.correction)
            shown.heading.setText(_heading(name, theme.READERS[index % len(theme.READERS)], read.decision))
            shown.changes.setText(changes := _changes(original, version, read.decision))
            shown.changes.setVisible(bool(changes))
            shown.take.setText(
                f"Take ({self._actions.key(f'take.{index + 1}')})" if index < TAKEABLE else "Take"
            )
            shown.take.setVisible(rules)
            regions += [
                (each.replace(label=name), index) for each in version.regions if each not in original.regions
            ]
        if viewing and regions != viewing.readers_regions:
            viewing.readers_regions = regions
            self.viewer.refresh()

    def take(self, index: int) -> None:
        if self.viewer.review and index < len(self._reads):
            self.viewer.setFocus()
            self.viewer.review.take(self._reads[index].decision)

    def _toggle_names(self) -> None:
        self._preferences.set("names_hidden", self._actions["names"].isChecked())
        if (review := self.viewer.review) and review.current and review.edited:
            self.show_sample(review.edited, review.current.sample)


def _heading(name: str, colour: str, decision: Decision) -> str:
    assert decision.verdict is not None
    sign, verdict_colour = theme.VERDICT_MARKS[decision.verdict]
    kind = "" if decision.kind is Kind.INDEPENDENT else f" ({decision.kind})"
    return (
        f"<b style='color:{colour}'>{escape(name)}</b>{kind} "
        f"<span style='color:{verdict_colour}'>{sign}&nbsp;{decision.verdict}</span>"
    )


def _changes(original: Sample, version: Sample, decision: Decision) -> str:
    said = [", ".join(decision.reasons), *(f"mask “{name}”" for _, name in decision.masks)]
    if decision.trace_kept:
        said.append("kept the trace")
    if decision.saw_images is False:
        said.append("an image was missing")
    remarks = " · ".join(filter(None, (*said, decision.note)))
    lines = [as_paragraph(f"<span style='color:{theme.QUIET}'>{escape(remarks)}</span>")] if remarks else []
    for (name, before), (_, after) in zip(_texts(original), _texts(version), strict=True):
        if before != after:
            lines.append(f"{name}: {marked_up(before, after)}")
    return "<br>".join(lines)


def _texts(sample: Sample) -> list[tuple[str, str]]:
    boxes = (
        f"{each.label or 'box'} ({each.role}) {list(each.box)}".replace(", ", ",") for each in sample.regions
    )
    return [
        ("Question", sample.question),
        ("Options", "  ".join(f"{letter}: {text}" for letter, text in sample.options.items())),
        ("Answer", f"{sample.key or ''} {sample.answer}".strip()),
        ("Trace", " ".join(f"{'[wrong] ' * step.wrong}{step.text}" for step in sample.trace)),
        ("Boxes", "; ".join(boxes)),
    ]
