"""What the tests of served models share."""

import json

import keyring
import pytest
from keyring.backends.null import Keyring
from loopback_server import LoopbackServer

from medreview.__main__ import main
from medreview.llm import chat
from medreview.store.project import Project


@pytest.fixture
def server(monkeypatch):
    """No test sees the keys of whoever runs it, or waits out a real pause."""
    monkeypatch.setattr(chat, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(keyring, "get_password", Keyring().get_password)
    for name in ("MEDREVIEW_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    with LoopbackServer() as running:
        yield running


@pytest.fixture
def command(capsys):
    """Gives a command's JSON, with its exit status and all that it printed."""

    def run(*words):
        status = main([*map(str, words), "--json"])
        out, err = capsys.readouterr()
        return json.loads(out or "{}") | {"status": status, "printed": out + err}

    return run


@pytest.fixture
def served(server, command):
    def run(name, project, *more, model="m"):
        return command(name, project, "--model", model, "--endpoint", server.url, *more)

    return run


def questions(count):
    options = {"A": "left", "B": "right"}
    return [
        {"id": f"q{n}", "question": f"Question {n}?", "options": options, "key": "A"} for n in range(count)
    ]


def runs_in(path):
    with Project.open(path) as project:
        return project.runs.all()


def replies_in(path):
    """Of the newest run, by sample id."""
    with Project.open(path) as project:
        ids = {each.uid: each.id for each in project.samples.places(project.samples.numbers())}
        return {ids[each.sample_uid]: each for each in project.runs.replies(project.runs.all()[-1].id)}


def label(lesion=True, sequence="T1CE", location="left frontal", **signs):
    meta = {"predicted_modality": sequence, "predicted_location": location, "lesion_found": str(lesion)}
    return {"meta_info": meta, "structured_signs": signs}
