"""A training's folder. It is all that the GPUs' processes read and write, and all that resuming needs."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from medreview.domain.errors import MedReviewError
from medreview.training.settings import TrainSettings, flag_of

Model = Literal["base", "tuned"]
Part = dict[str, str]  # {"text": …}, or {"picture": its path from the folder}.


class Example(TypedDict):
    number: int  # Of the sample, in the project.
    id: str
    question: list[Part]
    reply: NotRequired[str]  # A test question has none.


class ModelReply(TypedDict):
    number: int
    text: str
    is_cut: bool


class TrainingFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.examples = self.path / "development.jsonl"
        self.questions = self.path / "test-questions.jsonl"
        self.checkpoints = self.path / "checkpoints"
        self.adapter = self.path / "adapter"
        self.log = self.path / "training.log"
        self.lock = self.path / "training.lock"
        self._record = self.path / "training.json"
        self._pictures = self.path / "pictures"
        self._replies = self.path / "replies"

    def create(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        if not self.record() and any(each != self.lock for each in self.path.iterdir()):
            raise MedReviewError(f"{self.path} holds other files. Choose a new or empty folder.")

    def record(self) -> dict[str, Any]:
        with suppress(FileNotFoundError, ValueError):
            record = json.loads(self._record.read_bytes())
            if isinstance(record, dict) and record.keys() >= {"project", "training", "settings"}:
                return record
        return {}

    def note(self, **facts: Any) -> None:
        _write_whole(self._record, [json.dumps(self.record() | facts, indent=2)])

    def settings(self) -> TrainSettings:
        stored = self.record()["settings"]
        return TrainSettings(**stored | {"task": tuple(stored["task"])})

    def check_resumes(self, project_id: str, settings: TrainSettings) -> None:
        if self.record()["project"] != project_id:
            raise MedReviewError(f"{self.path} holds a training on another project. Choose another folder.")
        given = asdict(settings)
        differing = [
            f"{flag_of(name)} was {_as_said(value)}, and is now {_as_said(given[name])}"
            for name, value in asdict(self.settings()).items()
            if value != given[name]
        ]
        if differing:
            raise MedReviewError(
                f"{self.path} holds a training with other settings: {'; '.join(differing)}. "
                "Give the same settings to resume it, or choose another folder."
            )

    def start_afresh(self, project_id: str, training_id: str, settings: TrainSettings) -> None:
        for folder in (self._pictures, self._replies, self.checkpoints):
            if folder.exists():
                shutil.rmtree(folder)
        self.note(project=project_id, training=training_id, settings=asdict(settings))

    @property
    def is_tuned(self) -> bool:
        return self.adapter.is_dir()

    def saved_step(self) -> int:
        """Of the last whole checkpoint, or 0. The trainer writes its state last."""
        steps = [0]
        for state in self.checkpoints.glob("checkpoint-*/trainer_state.json"):
            with suppress(ValueError):
                steps.append(json.loads(state.read_bytes())["global_step"])
        return max(steps)

    def keep_picture(self, png: bytes) -> str:
        """Named by its content, so that many questions on one image share a file."""
        digest = hashlib.sha256(png).hexdigest()[:32]
        file = self._pictures / digest[:2] / f"{digest}.png"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(png)
        return file.relative_to(self.path).as_posix()

    def add_reply(self, model: Model, process: int, reply: ModelReply) -> None:
        self._replies.mkdir(exist_ok=True)
        with (self._replies / f"{model}-{process}.jsonl").open("a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps(reply)}")  # The line before may have been cut short by a kill.

    def replies(self, model: Model) -> dict[int, ModelReply]:
        """By the sample's number."""
        found = {}
        for file in self._replies.glob(f"{model}-*.jsonl"):
            for line in file.read_bytes().splitlines():
                with suppress(ValueError):
                    reply = json.loads(line)
                    found[reply["number"]] = reply
        return found


def write_examples(file: Path, examples: Iterable[Example]) -> None:
    _write_whole(file, map(json.dumps, examples))


def read_examples(file: Path) -> list[Example]:
    return list(map(json.loads, file.read_bytes().splitlines()))


def _write_whole(file: Path, lines: Iterable[str]) -> None:
    unfinished = file.with_suffix(".unfinished")
    with unfinished.open("w", encoding="utf-8", newline="\n") as opened:
        opened.writelines(f"{line}\n" for line in lines)
    unfinished.replace(file)


def _as_said(value: object) -> str:
    if isinstance(value, bool):
        return "given" if value else "not given"
    if isinstance(value, tuple):
        return " and ".join(value) or "not given"
    return str(value)
