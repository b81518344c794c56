"""All of `train` but the model: a stand-in takes the place of the processes that need torch."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from round_helpers import NO, UNSURE, command, judge
from small_projects import phantom_record, write_picture, write_project

from medreview import api
from medreview.__main__ import main
from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled, no_progress
from medreview.importing.job import import_files
from medreview.release.freezing import release
from medreview.release.manifest import ReleaseSettings
from medreview.store.project import Project
from medreview.training import launching
from medreview.training.folder import TrainingFolder, read_examples
from medreview.training.messages import Messages

TEST_SET = {"s0", "s2", "s4"}  # Their keys are A, B and A.


class StandIn:
    """The base model always says B, and the tuned one A."""

    def __init__(self):
        self.stages, self.stops_in, self.is_cut = [], None, False

    def __call__(self, stage, folder, progress):
        self.stages.append(stage)
        if stage == "tune":
            write_checkpoint(folder, 5)
        if stage == self.stops_in:
            self.stops_in = None
            raise MedReviewError("Stopped.")
        if stage == "tune":
            folder.note(steps=9)
            folder.adapter.mkdir()
            return
        for place, each in enumerate(read_examples(folder.questions)):
            reply = {"number": each["number"], "text": "B" if stage == "base" else "A", "is_cut": self.is_cut}
            folder.add_reply(stage, place % 2, reply)


def write_checkpoint(folder, step, state=None):
    (place := folder.checkpoints / f"checkpoint-{step}").mkdir(parents=True, exist_ok=True)
    (place / "trainer_state.json").write_text(state or json.dumps({"global_step": step}))


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(launching, "check_installed", lambda: None)
    monkeypatch.setattr(launching, "launch", stand_in := StandIn())
    return stand_in


@pytest.fixture
def out(tmp_path):
    return TrainingFolder(tmp_path / "out")


@pytest.fixture
def train(tmp_path, capsys, model, out):
    arguments = ("train", tmp_path / "study.medreview", "--base", "lab/tiny", "--out", out.path)
    return lambda *flags: command(capsys, *arguments, *flags)


def study(folder, *more, **changes):
    """Two samples to a patient. The first three patients are tested, which leaves s6 to s9 to train on."""
    records = [
        {
            "id": f"s{n}",
            "patient": f"p{n // 2}",
            "task": "Size" if n % 2 else "Side",
            "images": [write_picture(folder / f"{n}.png", grey=20 * n + 10)],
            "question": f"Question {n}?",
            "options": {"A": "left", "B": "right"},
            "key": "AABB"[n % 4],
        }
        | changes.get(f"s{n}", {})
        for n in range(10)
    ]
    path = write_project(folder, [*records, *more])
    judge(path, only=TEST_SET)
    return path


def freeze(path, name="v1"):
    with Project.open(path) as project:
        release(project, path.parent / name, name)
    return path


def taught(out):
    return {each["id"]: each for each in read_examples(out.examples)}


def runs(path):
    with Project.open(path) as project:
        return [run.name for run in project.runs.all()]


def test_both_models_become_runs_that_score_reads(tmp_path, train, out, capsys):
    path = freeze(study(tmp_path))
    report = train()
    assert list(taught(out)) == ["s6", "s7", "s8", "s9"]
    assert {each["id"] for each in read_examples(out.questions) if "reply" not in each} == TEST_SET
    assert runs(path) == ["tiny", "tiny + out"]
    assert [(report[when]["right"], report[when]["scored"]) for when in ("before", "after")] == [
        (1, 3),
        (2, 3),
    ]
    assert (report["gained"], report["lost"], report["examples"], report["warnings"]) == (2, 1, 4, [])
    score = command(capsys, "score", path, "--model", "tiny + out", "--against", "v1")
    assert score["accuracy"] == pytest.approx(2 / 3)


def test_an_example_has_the_picture_and_no_name(tmp_path, train, out):
    freeze(study(tmp_path))
    train("--pixels", 100)
    row = Messages(out.path, []).of(taught(out)["s7"])
    text = "Question 7?\nA. left\nB. right\nAnswer with the letter of the one best option."
    assert row["prompt"] == [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": text}]}]
    assert row["completion"] == [{"role": "assistant", "content": [{"type": "text", "text": "B"}]}]
    (picture,) = row["images"]
    assert picture.size == (100, 80)
    assert np.unique(picture).tolist() == [150]


def test_a_special_token_in_a_question_stays_text(tmp_path):
    example = {"question": [{"text": "Is <image> blurred?"}], "reply": "No.<|im_end|>"}
    row = Messages(tmp_path, ["<image>", "<|im_end|>"]).of(example)
    assert row["prompt"][0]["content"][0]["text"] == "Is < image> blurred?"
    assert row["completion"][0]["content"][0]["text"] == "No.< |im_end|>"


def test_traces_are_taught_by_task_without_wrong_steps_or_tools(tmp_path, train, out):
    trace = [
        {"text": "Look\nclosely."},
        {"text": "A slip.", "wrong": True},
        {"text": "Measure.", "tool": {"name": "measure"}},
        {"text": "It is there."},
    ]
    freeze(study(tmp_path, s6={"trace": trace}))
    train()
    replies = [each["reply"] for each in taught(out).values()]
    assert replies == ["1. Look closely.\n2. It is there.\nAnswer: B", "B", "Answer: A", "A"]
    assert all("numbered steps" in each["question"][-1]["text"] for each in read_examples(out.questions))
    shutil.rmtree(out.path)
    train("--without-traces")
    assert taught(out)["s6"]["reply"] == "B"
    assert "numbered steps" not in out.examples.read_text() + out.questions.read_text()


def test_boxes_are_in_thousandths_and_what_cannot_be_taught_is_counted(tmp_path, train, out):
    open_question = {"options": {}, "key": None}
    box = {"regions": [{"box": [50, 40, 110, 120], "role": "answer"}]}
    volume = phantom_record(tmp_path, patient="q", regions=[{"box": [1, 1, 1, 3, 3, 3], "role": "answer"}])
    freeze(study(tmp_path, volume, s6=open_question | box, s7=open_question | {"answer": "A cyst"}))
    report = train()
    assert taught(out)["s6"]["reply"] == "[250, 250, 550, 750]"  # The picture is 200 × 160.
    assert taught(out)["s7"]["reply"] == "A cyst"
    assert report["left_out"] == {"its answer is a 3D box, which a model that sees slices cannot give": 1}


def test_corrections_are_taught_and_asked(tmp_path, train, out):
    path = study(tmp_path)
    judge(path, NO, only={"s2", "s3", "s6", "s7"}, correction={"key": "A"})
    judge(path, UNSURE, only={"s0", "s4"})
    with Project.open(path) as project:
        release(project, tmp_path / "v1", "v1", ReleaseSettings(size=1))
    report = train()  # One of the two corrected patients is tested, and the other is taught.
    replies = [each["reply"] for name, each in taught(out).items() if name in ("s2", "s3", "s6", "s7")]
    assert replies == ["A", "A"]
    assert (report["before"]["right"], report["after"]["right"]) == (0, 1)


def test_single_tasks_share_one_run_of_the_base(tmp_path, train, out, model):
    path = freeze(study(tmp_path))
    assert "It has: “Side”, “Size”." in train("--task", "shape")
    train("--task", "side")
    assert list(taught(out)) == ["s6", "s8"]
    train("--task", "Size", "--task", "Side", "--out", tmp_path / "both")
    assert len(taught(TrainingFolder(tmp_path / "both"))) == 4
    assert model.stages == ["tune", "base", "tuned", "tune", "tuned"]
    train("--pixels", 64, "--out", tmp_path / "small", "--name", "mine")
    assert runs(path) == ["tiny", "tiny + out", "tiny + both", "tiny (2)", "mine"]
    model.stages.clear()
    assert "belongs to another run" in train("--out", tmp_path / "again", "--name", "mine")
    assert model.stages == []


def test_new_weights_in_the_same_folder_are_asked_again(tmp_path, train):
    freeze(study(tmp_path))
    (base := tmp_path / "local").mkdir()
    (base / "model.safetensors").touch()
    assert train("--base", base)["before"]["run"] == "local"
    os.utime(base / "model.safetensors", (0, 0))
    assert train("--base", base, "--out", tmp_path / "later")["before"]["run"] == "local (2)"


def test_a_test_set_of_two_datasets_gets_a_run_on_each(tmp_path, train):
    path = study(tmp_path)
    other = {"id": "x", "patient": "x", "question": "Which?", "options": {"A": "a", "B": "b"}, "key": "A"}
    (tmp_path / "other.jsonl").write_text(json.dumps(other))
    import_files(path, [tmp_path / "other.jsonl"])
    judge(path, only={"x"})
    freeze(path)
    assert train()["after"] | {"run": ""} == {
        "run": "",
        "right": 3,
        "scored": 4,
        "accuracy": 0.75,
        "unreadable": 0,
    }
    assert runs(path) == ["tiny", "tiny", "tiny + out", "tiny + out"]


def test_a_reply_that_was_cut_off_earns_nothing(tmp_path, train, model):
    freeze(study(tmp_path))
    model.is_cut = True
    after = train()["after"]
    assert (after["right"], after["unreadable"]) == (0, 3)


def test_a_test_patients_image_is_refused(tmp_path, train, model, out):
    freeze(study(tmp_path))
    shutil.copy(tmp_path / "0.png", tmp_path / "7.png")
    assert "1 sample of its development split, such as “s7”" in train()
    assert not model.stages and not out.path.exists()


def test_a_test_patient_in_a_faulty_split_is_refused(tmp_path, train, model, monkeypatch):
    with monkeypatch.context() as faulty:
        faulty.setattr("medreview.release.leakage.OverlapIndex.overlaps", lambda *_: False)
        freeze(study(tmp_path))
    assert "3 samples of its development split, such as “s1”" in train()
    assert not model.stages


def test_an_adapter_is_refused_as_a_base(tmp_path, train):
    freeze(study(tmp_path))
    (tmp_path / "adapter_config.json").write_text("{}")
    assert "is an adapter" in train("--base", tmp_path)


def test_unknown_patients_and_another_releases_test_set_are_warned_of(tmp_path, train):
    path = freeze(study(tmp_path, s9={"patient": None}))
    judge(path, only={"s6"})
    freeze(path, "v2")
    unknown, other = train("--release", "v1")["warnings"]
    assert "name no patient" in unknown
    assert "release v2 shares a patient or an image with 2 training samples" in other


def test_what_was_rejected_since_freezing_is_not_taught(tmp_path, train, out):
    path = freeze(study(tmp_path))
    judge(path, NO, only={"s6"})
    assert sum(train()["left_out"].values()) == 1
    judge(path, NO, only={"s7"})
    assert "has 1 sample that would be left out today" in train()["warnings"][-1]
    assert list(taught(out)) == ["s7", "s8", "s9"]


@pytest.mark.parametrize("stage", ["tune", "base", "tuned"])
def test_it_resumes_at_each_stage_and_adds_each_run_once(tmp_path, train, model, stage):
    path = freeze(study(tmp_path))
    model.stops_in = stage
    assert "Stopped" in train()
    freeze(path, "v2")
    report = train()
    assert (report["release"], report["resumed_from"]) == ("v1", 5 if stage == "tune" else 0)
    assert train() == report
    assert sorted(model.stages) == sorted(["tune", "base", "tuned", stage])
    assert runs(path) == ["tiny", "tiny + out"]


def test_other_settings_or_another_project_do_not_resume(tmp_path, train, model, out, capsys):
    freeze(study(tmp_path))
    model.stops_in = "tune"
    train("--task", "Side")
    before = out.examples.read_bytes()
    assert "--task was Side, and is now not given; --rank was 16, and is now 4." in train("--rank", 4)
    (other := tmp_path / "other").mkdir()
    arguments = ("--base", "lab/tiny", "--out", out.path, "--task", "Side")
    assert "another project" in command(capsys, "train", freeze(study(other)), *arguments)
    assert (out.examples.read_bytes(), model.stages) == (before, ["tune"])


def test_a_first_try_that_saved_nothing_binds_no_settings(tmp_path, train, model, out):
    freeze(study(tmp_path))
    model.stops_in = "tune"
    train("--base", "lab/tyni")
    shutil.rmtree(out.checkpoints)
    assert train()["before"]["run"] == "tiny"


def test_half_written_checkpoints_and_replies_are_passed_over(out):
    write_checkpoint(out, 5)
    write_checkpoint(out, 10)
    write_checkpoint(out, 15, '{"global_st')
    (out.checkpoints / "checkpoint-20").mkdir()
    assert out.saved_step() == 10
    out.add_reply("base", 0, {"number": 1, "text": "A", "is_cut": False})
    with (out.path / "replies/base-0.jsonl").open("a") as file:
        file.write('\n{"number": 2, "te')
    out.add_reply("base", 0, {"number": 3, "text": "B", "is_cut": False})
    assert list(out.replies("base")) == [1, 3]


def test_what_cannot_start_says_why(tmp_path, train, model, out):
    path = study(tmp_path)
    assert "no release" in train()
    freeze(path)
    assert "--epochs must be 1 or more" in train("--epochs", 0)
    assert "holds other files" in train("--out", tmp_path)
    with FileLock(out.lock):
        assert "A training is running" in train()
    (tmp_path / "8.png").unlink()
    assert "“s8” cannot be shown" in train()
    assert model.stages == []


def test_without_the_extra_it_says_how_to_install_it(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "trl", None)
    refusal = command(capsys, "train", study(tmp_path), "--base", "lab/tiny", "--out", tmp_path / "out")
    assert 'pip install ".[train]"' in refusal


def test_the_api_trains_too(tmp_path, model, out):
    with api.Project(freeze(study(tmp_path))) as project:
        report = project.train("lab/tiny", out.path, name="mine", task=["Size"], rank=4)
    assert (report["examples"], report["after"]["run"], out.settings().rank) == (2, "mine", 4)


def launch_script(monkeypatch, out, script, progress=no_progress):
    out.create()
    monkeypatch.setattr(
        launching, "_LAUNCHER", ("-c", f"from medreview.training.launching import *\n{script}")
    )
    launching.launch("tune", out, progress)


def test_a_processs_problem_is_told_and_its_output_kept(out, monkeypatch):
    script, seen = "report_progress('Training', 1, 2); report_problem('No memory.'); 1 / 0", []
    with pytest.raises(MedReviewError, match=r"^No memory\. The details are in"):
        launch_script(monkeypatch, out, script, lambda *said: seen.append(said))
    assert seen[-1] == ("Training", 1, 2)
    assert "ZeroDivisionError" in out.log.read_text()


def test_cancelling_ends_the_process(out, monkeypatch):
    def cancel(doing, done, total):
        if doing == "Training":
            raise Cancelled

    script = "import time; report_progress('Training', 1, 2); time.sleep(60); os.mkdir(sys.argv[2] + '/on')"
    with pytest.raises(Cancelled):
        launch_script(monkeypatch, out, script, cancel)
    assert not (out.path / "on").exists()


def test_the_manuals_commands_are_understood(tmp_path, model, monkeypatch):
    monkeypatch.chdir(tmp_path)
    freeze(study(tmp_path, s9={"task": "progress classification"}))
    manual = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")
    lines = re.findall(r"^medreview (train .*)", manual.replace("\\\n", ""), re.MULTILINE)
    assert [main(shlex.split(line)) for line in lines] == [0, 0, 0]
