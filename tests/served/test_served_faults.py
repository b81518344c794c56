"""Retries, failures, cancelling and resuming."""

import threading

import pytest
from loopback_server import FAULTS, LoopbackServer, Raw, completion
from served_helpers import questions, replies_in, runs_in
from small_projects import write_project

from medreview.domain.progress import Cancelled
from medreview.domain.run import Grade, ReplyMark
from medreview.llm.endpoint import Endpoint
from medreview.llm.prompts import prompts_folder
from medreview.llm.server import Server
from medreview.served.asking import ask_job
from medreview.served.prompting import AskOptions
from medreview.served.selection import Scope
from medreview.store.project import Project


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_retried_then_recorded_then_tried_again(tmp_path, server, served, fault):
    project = write_project(tmp_path, questions(1))
    server.replies_in_turn(FAULTS[fault])
    failed = served("ask", project, "--retries", 1, "--timeout", 0.3 if fault == "time-out" else 60)
    assert (failed["status"], failed["failed"], failed["requests"]) == (1, 1, 2)
    assert replies_in(project)["q0"].failure and not replies_in(project)["q0"].text
    server.replies_in_turn(FAULTS["503" if fault == "time-out" else fault], "B")
    assert served("ask", project)["done"] == 1
    assert (replies_in(project)["q0"].text, len(runs_in(project))) == ("B", 1)


def test_a_bad_request_is_not_retried_and_spoils_no_other(tmp_path, server, served):
    project = write_project(tmp_path, questions(3))
    server.answer = lambda request: Raw(400, "too long") if "1?" in request.text else "A"
    result = served("ask", project)
    assert (result["status"], result["done"], result["requests"]) == (0, 2, 3)
    assert result["failures"] == {"the server said 400: too long": 1}
    server.replies_in_turn("B")
    assert served("ask", project)["requests"] == 1
    assert [replies_in(project)[f"q{n}"].text for n in range(3)] == ["A", "B", "A"]


def test_a_server_that_is_down_makes_no_run(tmp_path, server, command):
    with LoopbackServer() as stopped:
        project = write_project(tmp_path, questions(30))
    result = command("ask", project, "--model", "m", "--endpoint", stopped.url)
    assert "No server answers" in result["printed"] and not runs_in(project)


def test_requests_run_side_by_side_up_to_the_limit(tmp_path, server, served):
    together, arrived = threading.Barrier(16, timeout=30), []
    server.answer = lambda request: arrived.append(len(server.requests)) or f"{together.wait()}"
    assert served("ask", write_project(tmp_path, questions(32)), "--concurrency", 16)["done"] == 32
    assert max(arrived[:16]) == 16


def test_a_cancel_waits_for_no_reply_and_nothing_is_paid_twice(tmp_path, server, served):
    path = write_project(tmp_path, questions(6))
    server.replies_in_turn("A", "A", "A", "A", completion("A", seconds=600))

    def progress(*_):
        if len(server.requests) == 5:
            raise Cancelled

    with Project.open(path) as project, pytest.raises(Cancelled, match="kept"):
        ask_job(project, Server(Endpoint.named(server.url), "m", concurrency=1), Scope(), AskOptions()).run(
            progress
        )
    assert not runs_in(path)
    server.replies_in_turn("B")
    result = served("ask", path)
    assert (result["reused"], result["requests"], result["done"]) == (4, 2, 6)


def test_completing_a_run_loses_no_grade_or_mark(tmp_path, server, served):
    path = write_project(tmp_path, questions(3))
    served("ask", path, "--limit", 1)
    uid = replies_in(path)["q0"].sample_uid
    with Project.open(path) as project:
        project.runs.save_grade(Grade(runs_in(path)[0].id, uid, "judge", True))
        served("ask", path, "--limit", 2)
        (run,) = project.runs.all()
        assert [grade.sample_uid for grade in project.runs.grades(run.id)] == [uid]
        project.runs.save_mark(ReplyMark(run.id, uid, project.decisions.reader_named("A").id, correct=True))
        assert served("ask", path)["requests"] == 1
        assert len(project.runs.marks(run.id)) == 1 and len(replies_in(path)) == 3
        assert served("ask", path)["run"] == "m (completed)" and len(project.runs.all()) == 2


def test_other_settings_make_another_run(tmp_path, served):
    project = write_project(tmp_path, questions(1))
    ways = [(), ("--text-only",), ("--temperature", 1), ("--text-only",)]
    assert [served("ask", project, *way)["run"] for way in ways] == [
        "m",
        "m (text only)",
        "m (2)",
        "m (text only)",
    ]
    assert "other settings" in served("ask", project, "--name", "m", "--text-only")["printed"]


def test_another_server_under_the_same_name_is_asked_afresh(tmp_path, served, command):
    project = write_project(tmp_path, questions(2))
    served("ask", project)
    with LoopbackServer(lambda _: "B") as other:
        ask = ("ask", project, "--model", "m", "--endpoint", other.url)
        assert (command(*ask)["run"], replies_in(project)["q0"].text) == ("m (2)", "B")
        assert "another server" in command(*ask, "--name", "m")["printed"]
        assert command(*ask)["requests"] == 0


def test_a_users_prompt_is_used_and_recorded(tmp_path, server, served):
    project = write_project(tmp_path, [{"question": "Is {{ 7 * 7 }} there?", "answer": "no"}])
    prompts_folder().mkdir()
    (own := prompts_folder() / "ask.txt").write_bytes("\ufeffFrage: {{ question }}\r\n".encode())
    served("ask", project)
    assert server.requests[0].text == "Frage: Is {{ 7 * 7 }} there?"
    assert runs_in(project)[0].settings["prompt"] == "Frage: {{ question }}\n"
    for text in ("{{ answer }}", "{% if %}", ""):
        own.write_text(text)
        assert "ask.txt" in served("ask", project)["printed"]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "flag", ["--concurrency=0", "--timeout=nan", "--retries=-1", "--limit=0", "--slices=0"]
)
def test_a_senseless_setting_is_refused(tmp_path, server, served, flag):
    assert served("ask", write_project(tmp_path, questions(1)), flag)["status"] == 1
    assert not server.requests
