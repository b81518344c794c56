"""Markup in users' words is shown as typed, on all three pages and in both reports."""

import html
import re
from itertools import pairwise

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtGui import Qt as Text
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QMenu,
    QMessageBox,
    QTabWidget,
    QTextEdit,
    QWidget,
)
from small_projects import picture_records, write_project
from window_driver import wait_until

from medreview.audit.job import audit
from medreview.domain.decision import Decision
from medreview.domain.run import Reply, Run
from medreview.domain.verdict import Verdict
from medreview.importing.job import ImportOptions, import_files
from medreview.release.freezing import ReleaseSettings, release
from medreview.rounds.assigning import Panellist, Plan, assign
from medreview.scoring.job import analyse
from medreview.scoring.report.files import write_report
from medreview.store.project import Project
from medreview.ui.models.grid_view import GridView

MARKUP = "<b>x</b><img src=x>&amp;"


def marked(name):
    return f"{name}§{MARKUP}"


@pytest.fixture
def project(tmp_path):
    records = picture_records(tmp_path)
    for number, record in enumerate(records):
        record |= {
            "id": marked(f"id{number}"),
            "task": marked(f"task{number % 2}"),
            "anatomy": marked(f"anatomy{number % 2}"),
            "context": marked("history"),
            "question": marked("question"),
            "options": {"A": marked("option"), "B": "right", "C": "right"},  # The twins are flagged.
            "answer": marked("option"),
            "trace": [{"text": marked("step"), "region": "r"}],
        }
        record["regions"][0]["label"] = marked("box")
        record["images"][0] |= {"report": marked("report"), "time": marked("visit")}
    write_project(tmp_path, records)
    path = tmp_path / "marked.medreview"
    import_files(path, [tmp_path / "samples.jsonl"], ImportOptions(dataset=marked("dataset")))
    with Project.open(path) as project:
        audit(project)
        samples = list(project.samples.each(project.samples.numbers()))
        readers = [Panellist(marked("reader"), marked("role")), Panellist("Other")]
        assign(project, Plan(readers, instructions=marked("instructions")), tmp_path / "packets")
        (round_,) = project.rounds.all()
        for name, last in ((marked("reader"), Verdict.CONTRADICTORY), ("Other", Verdict.CONSISTENT)):
            reader = project.decisions.reader_named(name)
            for sample, verdict in zip(samples, [*[Verdict.CONSISTENT] * 3, last], strict=True):
                read = Decision(sample.uid, reader.id, verdict, note=marked("note"), round_id=round_.id)
                project.decisions.append(read)
        for name in (marked("model"), "plain"):
            replies = [Reply(sample.uid, f"B. {marked('reply')}") for sample in samples]
            project.runs.add(Run(name, samples[0].dataset.id, marked("origin"), {}), replies)
    return path


def rendered(source):
    page = QTextEdit()
    page.setHtml(source)
    return page.toPlainText()


def guessed(text):
    """As Qt shows a tooltip, or a label whose format was not set."""
    return rendered(text) if Text.mightBeRichText(text) else text


def caption(text):
    """As a button or a menu shows it, where a lone & vanishes."""
    return "&".join(part.replace("&", "") for part in text.split("&&"))


def texts_of(widget):
    yield guessed(widget.toolTip())
    if isinstance(widget, QLabel):
        ways = {Qt.TextFormat.PlainText: str, Qt.TextFormat.RichText: rendered}
        yield ways.get(widget.textFormat(), guessed)(widget.text())
    elif isinstance(widget, QAbstractButton):
        yield caption(widget.text())
    elif isinstance(widget, QTextEdit):
        yield widget.toPlainText()
    elif isinstance(widget, QMenu):
        widget.aboutToShow.emit()
        yield from (caption(action.text()) for action in widget.findChildren(QAction))
    elif isinstance(widget, QAbstractItemView | QComboBox) and (model := widget.model()):
        columns = range(1 if model.inherits("QAbstractListModel") else model.columnCount())
        for role, shown in ((Qt.ItemDataRole.DisplayRole, str), (Qt.ItemDataRole.ToolTipRole, guessed)):
            for row in range(model.rowCount()):
                yield shown(str(model.headerData(row, Qt.Orientation.Vertical, role)))
                yield from (shown(str(model.index(row, column).data(role))) for column in columns)
            yield from (
                shown(str(model.headerData(each, Qt.Orientation.Horizontal, role))) for each in columns
            )


def names_in(texts):
    """Which of the marked words are there. Each must still have its markup."""
    names = set()
    for text in texts:
        parts = text.replace("\u200b", "").split("§")
        for before, after in pairwise(parts):
            assert after.startswith(MARKUP), text
            names.add(re.search(r"([a-z]*)\d*$", before.lower())[1])
    return names


def names_on(app):
    QApplication.processEvents()
    return names_in(text for widget in app.window.findChildren(QWidget) for text in texts_of(widget))


def test_on_the_three_pages(open_window, project):
    app = open_window(project, reader="Lead")
    app.press("PgDown")
    assert names_on(app) >= {
        "id",
        "dataset",
        "history",
        "question",
        "option",
        "step",
        "box",
        "report",
        "visit",
    }

    pages = app.window.commands.pages
    app.press("Ctrl+2", settle=False)
    for step in pages.curate.steps:
        pages.curate.show_step(step)
    curate = pages.curate
    wait_until(lambda: curate.agreement.readers.rowCount() and curate.merge.table.rowCount())
    assert names_on(app) >= {"reader", "role"}
    curate.show_step(curate.adjudication)
    wait_until(curate.adjudication.start_button.isEnabled)
    app.click(curate.adjudication.start_button)
    app.settle()
    assert "note" in names_on(app)

    app.press("Ctrl+3", settle=False)
    wait_until(lambda: pages.models.is_settled)
    for tabs in pages.models.findChildren(QTabWidget):
        for index in reversed(range(tabs.count())):
            tabs.setCurrentIndex(index)
            wait_until(lambda: pages.models.is_settled)
            assert names_on(app) >= {"model", "origin", "task"}
    view = next(each for each in pages.models.findChildren(GridView) if each.isVisible())
    app.click(view.viewport(), view.visualRect(view.model().index(0, 0)).center().toTuple())
    names_on(app)
    app.click(pages.models.wall.list.viewport(), (60, 60))
    app.settle()
    assert "reply" in names_on(app)


def test_in_a_packet(open_window, project):
    app = open_window(next(project.with_name("packets").glob("reader*.medreview")), reader=None)
    wait_until(lambda: app.window.findChild(QMessageBox))
    assert names_in(map("".join, map(texts_of, app.window.findChild(QMessageBox).findChildren(QLabel)))) == {
        "reader",
        "instructions",
    }
    app.dismiss_message()


def test_in_both_reports(project, tmp_path):
    with Project.open(project) as opened:
        release(opened, tmp_path / "release", settings=ReleaseSettings(real_names=True))
        write_report(analyse(opened), tmp_path / "models.html")
    expected = {
        "release/report.html": {"reader", "role", "task", "instructions"},
        "models.html": {"model", "task", "question", "option", "reply"},
    }
    for file, names in expected.items():
        source = (tmp_path / file).read_text(encoding="utf-8")
        assert "<img src=x" not in source and "<b>x" not in source
        assert names_in([html.unescape(source)]) >= names
