"""Refused settings, refusals, cut-off replies and cut prompts, in every job that uses a served model."""

import json

import pytest
from loopback_server import Raw, completion, counted, like_a_reasoning_model, like_ollama, refused, tool_call
from served_helpers import label, questions, replies_in, runs_in
from small_projects import write_picture, write_project

from medreview.domain.run import Reply, Run
from medreview.store.project import Project

WRITTEN = {"task": "PD", "findings": [1], "question": "How has it changed?", "answer": "It has grown."}
AS_REQUESTED = {"model": "m", "temperature": 0, "max_tokens": 2048}
AS_CHANGED = {
    "model": "m",
    "temperature": None,
    "max_tokens": None,
    "max_completion_tokens": 2048,
    "requested": {"temperature": 0, "max_tokens": 2048},
}
GOOD_REPLIES = {
    "ask": "Larger.",
    "agent": "Larger.",
    "check": {"label": "uncertain"},
    "judge": {"correct": True},
    "silver-describe": label(),
    "silver-verify": {"sequence": "keep", "location": "keep"},
    "write-questions": {"questions": [WRITTEN]},
}


class Job:
    """One job on one item, whose text is long enough to be cut."""

    def __init__(self, name, folder, server, served):
        self.name, self.served, self.reply = name, served, GOOD_REPLIES[name]
        report = f"The left pleural effusion has increased{' and so on' * 300}."
        image = write_picture(folder / "a.png") | {"report": report}
        record = {"id": "q0", "question": f"{report} Describe it.", "answer": "It fills the base."}
        self.path, self.words = write_project(folder, [record | {"images": [image]}]), [name]
        if name == "agent":
            self.words = ["ask", "--agent"]
        elif name == "judge":
            self.words += ["--run", "theirs"]
            with Project.open(self.path) as project:
                (place,) = project.samples.places(project.samples.numbers())
                project.runs.add(Run("theirs", place.dataset_id, "a file"), [Reply(place.uid, "It is big.")])
        elif name == "silver-verify":
            server.replies_in_turn(label())
            for model in "ab":
                served("silver-describe", self.path, model=model)
            server.requests.clear()
        elif name == "write-questions":
            write_picture(folder / "b.png")
            rows = [
                "patient,day,image,report",
                "P,0,a.png,Small left pleural effusion.",
                f"P,5,b.png,{report}",
            ]
            (folder / "reports.csv").write_text("\n".join(rows))
            self.words += [folder / "reports.csv", "--dataset", "written"]

    def run(self):
        return self.served(self.words[0], self.path, *self.words[1:])

    def records(self):
        """Every record of settings that the job left in the project."""
        with Project.open(self.path) as project:
            dataset = project.samples.datasets()[-1]
            if self.name in ("ask", "agent"):
                return [run.settings for run in project.runs.all()]
            if self.name == "check":
                return [flag.evidence.made_by for flag in project.flags.of(dataset.id)]
            if self.name == "judge":
                return [grade.made_by for grade in project.runs.grades(project.runs.all()[0].id)]
            if self.name == "write-questions":
                (written,) = project.samples.each(project.samples.numbers_as_imported("written"))
                return [dataset.header["generated"], written.sample.model_labelled]
            return [project.slice_labels.of(dataset.id, author="m")[-1].made_by]

    def recorded(self, settings):
        found = [{key: each[key] for key in AS_CHANGED if key in each} for each in self.records()]
        return bool(found) and all(each == settings for each in found)


@pytest.fixture(params=GOOD_REPLIES)
def job(request, tmp_path, server, served):
    return Job(request.param, tmp_path, server, served)


def test_a_reasoning_model_works_and_what_it_took_is_recorded(job, server):
    server.answer = like_a_reasoning_model(lambda _: job.reply)
    for requests in (3, 0):  # Two refusals and the reply. Then nothing is asked, and the report is the same.
        result = job.run()
        assert (result["done"], result["requests"], result["settings"]) == (1, requests, AS_CHANGED)
        assert "refused a temperature of 0" in result["notes"][0] and job.recorded(AS_CHANGED)
    last = server.requests[-1].body
    assert last["max_completion_tokens"] == 2048 and not {"temperature", "max_tokens"} & set(last)


def test_a_server_that_knows_only_max_tokens_gets_only_that(job, server):
    server.answer = like_ollama(lambda _: job.reply, window=8192)
    result = job.run()
    assert (result["done"], result["settings"], result["notes"]) == (1, AS_REQUESTED, [])
    assert job.recorded(AS_REQUESTED) and server.requests[0].body.items() >= AS_REQUESTED.items()
    assert not any("max_completion_tokens" in each.body for each in server.requests)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(None, refusal="I cannot help with that."), 'refused: "I cannot help with that."'),
        (counted(completion("", "length"), 5000, 2048), "cut off at the limit of 2,048 tokens"),
    ],
    ids=["refusal", "cut off"],
)
def test_what_would_only_happen_again_is_named_and_asked_once(job, server, reply, cause):
    server.replies_in_turn(reply)
    result = job.run()
    assert (result["failed"], len(server.requests)) == (1, 1) and cause in next(iter(result["failures"]))


def test_a_reply_to_a_cut_prompt_is_neither_used_nor_kept(job, server):
    server.answer = like_ollama(lambda _: job.reply, window=700)
    result = job.run()
    assert (result["done"], result["requests"]) == (0, 2) and "only a part of the prompt" in result["printed"]
    server.answer = like_ollama(lambda _: job.reply, window=8192)
    result = job.run()
    assert (result["done"], result["reused"]) == (1, 0)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion("A", "content_filter"), "content filter"),
        (completion("A, or", "length"), "at the limit of 2,048"),
        (counted(completion("A, or", "length"), 4000, 96), "context window"),
        (
            refused("Could not finish the message because max_tokens or model output limit was reached."),
            "cut off",
        ),
        (refused("'max_tokens' or 'max_completion_tokens' is too large: 2048.", "max_tokens"), "too large"),
        (refused("Unsupported parameter: 'tools'.", "tools", "unsupported_parameter"), "'tools'"),
    ],
)
def test_other_endings_are_named_and_change_no_setting(tmp_path, server, served, reply, cause):
    project = write_project(tmp_path, questions(1))
    server.replies_in_turn(reply)
    result = served("ask", project)
    assert (result["requests"], result["settings"]) == (1, AS_REQUESTED)
    assert cause in replies_in(project)["q0"].failure


def test_a_refused_setting_is_learnt_once_and_uses_no_retry(tmp_path, server, served):
    project = write_project(tmp_path, questions(20))
    server.answer = like_a_reasoning_model(lambda _: "A")
    assert served("ask", project, "--retries", 0, "--concurrency", 1, "--limit", 10)["requests"] == 10 + 2
    assert served("ask", project, "--retries", 0)["done"] == 20 and len(runs_in(project)) == 1


def test_a_refusal_in_words_alone_is_mended_once(tmp_path, server, served):
    server.replies_in_turn(Raw(400, "Unsupported parameter: 'temperature' is not supported with this model."))
    result = served("ask", write_project(tmp_path, questions(1)))
    assert ["temperature" in each.body for each in server.requests] == [True, False]
    assert (result["failed"], result["settings"]["max_tokens"]) == (1, 2048)


def test_a_run_that_is_completed_under_other_settings_says_so(tmp_path, server, served):
    project = write_project(tmp_path, questions(3))
    served("ask", project, "--limit", 1)
    server.answer = like_a_reasoning_model(lambda _: "A")
    assert "2 of 3" in served("ask", project)["notes"][0]
    assert [run.settings["temperature"] for run in runs_in(project)] == [None]
    assert ["changed_settings" in replies_in(project)[f"q{n}"].details for n in range(3)] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(("window", "done"), [(4 * 768, 0), (5 * 768, 1)])
def test_one_dropped_picture_is_noticed(tmp_path, server, served, window, done):
    images = [write_picture(tmp_path / f"{n}.png") for n in range(4)]
    project = write_project(tmp_path, [questions(1)[0] | {"images": images}])
    server.answer = like_ollama(lambda _: "A", window)
    assert served("ask", project)["done"] == done


@pytest.mark.parametrize("halving", [False, True])
@pytest.mark.parametrize(
    ("words", "fingerprint", "done"),
    [(4000, "fp_ollama", 1), (4097, "fp_ollama", 0), (4000, None, 1), (9000, None, 0)],
)
def test_cut_text_is_noticed(tmp_path, server, served, halving, words, fingerprint, done):
    project = write_project(tmp_path, [{"question": "effusion " * words, "answer": "no"}])
    server.answer = like_ollama(lambda _: "No.", 4096, halving, fingerprint)
    assert served("ask", project)["done"] == done


def test_an_agent_that_loses_its_question_fails_with_its_steps_so_far(tmp_path, server, served):
    project = write_project(tmp_path, [{"id": "q0", "question": "effusion " * 500, "answer": "no"}])
    server.answer = lambda _: tool_call("lookup_medical_knowledge", query="effusion")
    served("ask", project, "--agent", "--steps", 1, "--retries", 0, "--name", "measuring")
    window = len(server.requests[0].text.split()) + 10  # Room for the question, and little more.
    server.answer = like_ollama(server.answer, window)
    served("ask", project, "--agent")
    reply = replies_in(project)["q0"]
    assert "only a part" in reply.failure and "tool" in reply.trajectory[0]


@pytest.mark.parametrize(
    "usage", [None, "many", {"prompt_tokens": 0}, {"prompt_tokens": 1}, {"prompt_tokens": 1100}]
)
def test_a_usual_or_useless_count_costs_no_second_request(tmp_path, server, served, usage):
    project = write_project(tmp_path, [{"question": "left " * 1000, "answer": "no"}])
    server.replies_in_turn(Raw(body=json.dumps(json.loads(completion("No.").body) | {"usage": usage})))
    result = served("ask", project)
    assert (result["done"], result["requests"]) == (1, 1)
