"""A section that knows nothing of blinding prints all that it can reach, in each mode of the Review page."""

import re
from inspect import isdatadescriptor

import pytest
from PySide6.QtCore import QObject
from small_projects import picture_records, write_project
from test_models_page import click_run
from test_rounds_in_the_window import curate
from window_driver import wait_until

from medreview.domain.decision import Decision
from medreview.domain.flag import AUDIT, MODELS, READERS, Flag, Severity
from medreview.domain.run import Reply, Run
from medreview.domain.verdict import Verdict
from medreview.evidence.silver import Label
from medreview.review.loop import Review
from medreview.review.reader_work import ReaderWork
from medreview.review.visible import Lifted
from medreview.rounds.assigning import Panellist, Plan, assign
from medreview.served.silver.labels import OPINIONS, slice_name
from medreview.store.project import Project
from medreview.store.samples import StoredSample
from medreview.store.slice_labels import SliceLabel
from medreview.ui.review.panel.section import Section
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets.basic import label

QUESTION = {"question"}
SAMPLE = QUESTION | {"answer", "trace", "box", "task", "report", "caption", "finding"}
OWN_REVIEW = SAMPLE | {"flag"}
SECOND_LOOK = OWN_REVIEW | {"readersflag", "modelsflag", "read", "opinion"}


def reachable(start):
    """Every object that public attributes and properties lead to."""
    found, waiting = {}, [start]
    while waiting:
        value = waiting.pop()
        if id(value) in found:
            continue
        found[id(value)] = value
        if isinstance(value, dict):
            waiting += [*value, *value.values()]
        elif isinstance(value, list | tuple | set | frozenset):
            waiting += value
        elif type(value).__module__.startswith(("medreview", __name__)):
            names = {*getattr(value, "__dict__", ()), *(getattr(value, "model_extra", None) or ())}
            if not isinstance(value, QObject):
                names |= {
                    name for name in dir(type(value)) if isdatadescriptor(getattr(type(value), name, None))
                }
            waiting += [getattr(value, name) for name in names if not name.startswith("_")]
    return list(found.values())


class Telltale(Section):
    def __init__(self, tools):
        super().__init__(tools)
        self.text = label(wrap=True)
        self.lay_out("EVERYTHING", [], self.text)

    def show_sample(self, visible):
        self.text.setText(" ".join(each for each in reachable((self, visible)) if isinstance(each, str)))


def add_telltale(app):
    section = app.panel.add(Telltale)
    app.page.set_review(app.review)
    app.settle()
    return section


def printed(section):
    closed = (Project, Review, ReaderWork, StoredSample, Viewer)
    assert not [each for each in reachable(section) if isinstance(each, closed)]
    return set(re.findall(r"secret(\w+)", section.text.text()))


@pytest.fixture
def project(tmp_path):
    (record,) = picture_records(tmp_path, 1)
    record |= {
        "question": "secretquestion?",
        "options": {},
        "key": None,
        "answer": "secretanswer",
        "task": "secrettask",
        "trace": [{"text": "secrettrace"}],
    }
    record["regions"][0]["label"] = "secretbox"
    record["images"][0] |= {
        "report": "secretreport",
        "caption": "secretcaption",
        "report_findings": [{"finding": "secretfinding"}],
    }
    path = write_project(tmp_path, [record])
    with Project.open(path) as project:
        stored = project.samples.get(1)
        for source, name in ((AUDIT, "flag"), (READERS, "readersflag"), (MODELS, "modelsflag")):
            flag = Flag(stored.uid, source, Severity.WARNING, f"secret{name}")
            project.flags.replace(source, stored.dataset.id, [flag])
        for name, verdict in (("B", Verdict.CONSISTENT), ("C", Verdict.UNCERTAIN)):
            reader = project.decisions.reader_named(name)
            project.decisions.append(Decision(stored.uid, reader.id, verdict, note="secretread"))
        project.runs.add(Run("model", stored.dataset.id, "test", {}), [Reply(stored.uid, "secretreply")])
        name, opinion = slice_name(stored.sample.images[0]), Label(True, {"shape": "round"}).to_record()
        project.slice_labels.save(
            [SliceLabel(stored.dataset.id, name, step, f"secretopinion {step}", opinion) for step in OPINIONS]
        )
    return path


def open_packet(open_window, project, **options):
    with Project.open(project) as lead:
        assign(lead, Plan([Panellist("A")], **options), project.with_name("packets"))
    app = open_window(project.with_name("packets") / "A.medreview")
    app.dismiss_message()
    app.settle()
    return app


def test_own_review_then_adjudication_then_replies_then_own_review_again(open_window, project):
    app = open_window(project)
    section = add_telltale(app)
    assert printed(section) == OWN_REVIEW
    step = curate(app, "adjudication")
    wait_until(lambda: step.start_button.text() == "Adjudicate 1")
    app.click(step.start_button)
    app.settle()
    assert printed(section) == SECOND_LOOK
    click_run(app, "model")
    assert printed(section) == SECOND_LOOK - {"modelsflag"} | {"reply"}  # Scoring replaced that flag.
    app.press("Ctrl+1")
    assert printed(section) == OWN_REVIEW


@pytest.mark.parametrize(("show_flags", "expected"), [(False, SAMPLE), (True, OWN_REVIEW)])
def test_a_packet(open_window, project, show_flags, expected):
    app = open_packet(open_window, project, show_flags=show_flags)
    assert printed(add_telltale(app)) == expected


def test_answer_first(open_window, project):
    app = open_packet(open_window, project, show_flags=True, answer_first=True)
    section = add_telltale(app)
    assert printed(section) == QUESTION
    app.press("E")
    app.type("mine")
    app.press("Return", "Return")
    assert printed(section) == OWN_REVIEW


def test_a_mode_that_lifts_nothing_shows_only_the_question(open_window, project, monkeypatch):
    monkeypatch.setattr(ReaderWork, "lifted", Lifted.NOTHING)
    assert printed(add_telltale(open_window(project))) == QUESTION
