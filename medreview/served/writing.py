"""A model writes longitudinal questions from the trajectories of findings in serial reports."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Sample, Step
from medreview.domain.wording import counted
from medreview.evidence.reports import Trajectory
from medreview.formats.fields.lomevqa_tasks import CHANGES, change_in
from medreview.generate.generator import GenerateOptions
from medreview.generate.longitudinal import report_table
from medreview.generate.longitudinal.visits import ExamWindow, windows_of
from medreview.importing.generated import Recipe, add_samples, name_for, new_dataset
from medreview.llm.completion import Message, NoReply, Unusable, object_in, user_turn
from medreview.llm.prompts import Prompt
from medreview.llm.server import Server, as_requested, as_used
from medreview.served.model_job import JobReport, ModelJob, Session
from medreview.served.selection import Scope, visit_names
from medreview.store.dataset import relative_path
from medreview.store.project import Project

_USUAL_NAME = "written-longitudinal"
_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]


class _WrittenQuestion(BaseModel):
    task: Literal["PC", "PD", "PRG"]
    findings: list[int] = Field(min_length=1)
    question: _Words
    answer: _Words


class _WrittenQuestions(BaseModel):
    questions: list[_WrittenQuestion] = Field(min_length=1, max_length=20)


class _Topic:
    """What can be asked about consecutive exams of one patient."""

    def __init__(self, patient: str, window: ExamWindow) -> None:
        self.window, self.findings = window, [each for each in window.courses if each.is_notable]
        name = f"{patient}-exams-{window.name}"
        self.blank = Sample(
            id=name, patient=patient, modality="X-ray", anatomy="chest", images=window.images, question="?"
        )

    def change_of(self, finding: Trajectory) -> str | None:
        change = finding.change_between(0, self.window.last)
        return change.direction.value if change else None

    def course_of(self, finding: Trajectory) -> list[tuple[int, str, str]]:
        """For each exam: its first image, the finding's state, and the sentence that says so."""
        return [
            (
                self.window.image_of(visit),
                point.state.value,
                point.mentions[0].sentence if point.mentions else "",
            )
            for visit, point in enumerate(finding.points)
        ]

    def told(self, finding: Trajectory) -> dict[str, Any]:
        names = visit_names(self.blank)
        visits = [
            {"name": names[image], "state": state, "sentence": sentence}
            for image, state, sentence in self.course_of(finding)
        ]
        return {"name": finding.name, "change": self.change_of(finding), "visits": visits}


def write_job(
    project: Project, server: Server, source: Path, options: GenerateOptions, scope: Scope
) -> ModelJob:
    prompt, source = Prompt("write_questions"), source.resolve()
    if not (topics := list(islice(_topics(source, options), scope.limit))):
        raise MedReviewError(f"In {source}, no finding can be followed from one exam to the next.")
    root = source if source.is_dir() else source.parent
    recipe = server.sampling | {"kind": "written", "span": options.span, "prompt": prompt.version}
    _check_name(project, scope.dataset, recipe, root)

    async def work(session: Session) -> JobReport:
        written: dict[str, list[Sample]] = {topic.blank.id: [] for topic in topics}

        async def write(topic: _Topic) -> None:
            text = prompt.filled(
                visits=len(topic.window.exams), findings=list(map(topic.told, topic.findings))
            )
            try:
                read = partial(_samples, topic)
                written[topic.blank.id] = await session.chat.ask_for_json(
                    topic.blank.id, user_turn(text), read
                )
            except NoReply as problem:
                session.failures.append(str(problem))

        await session.each("Writing questions", topics, len(topics), write)
        samples, relative = [], partial(relative_path, start=root)
        for about, some in written.items():
            made_by = session.made_by(prompt, about)
            del made_by["endpoint"]  # Samples are exported, and an address is the site's own affair.
            samples += [sample.with_paths(relative).replace(model_labelled=made_by) for sample in some]
        used = as_used(recipe, session.chat.changes.values())
        name = name_for(project, scope.dataset, _USUAL_NAME, used, root)
        parts = [(new_dataset(name, root, used), samples)]
        added = add_samples(project, parts, session.progress) if samples else 0
        summary = f"{name}: {counted(added, 'model-labelled question')} added."
        return session.report(summary, dataset=name, added=added)

    sends = (
        f"the findings, and the reports' sentences on them, from {counted(len(topics), 'window')} of exams"
    )
    return ModelJob(project, server, "write", sends, work)


def _check_name(project: Project, wanted: str | None, recipe: Recipe, root: Path) -> None:
    """Refuses a taken name before anything is sent, when it is not yet known what the server will refuse."""
    for dataset in project.samples.datasets():
        earlier = dataset.header.get("generated") or {}
        if dataset.name == (wanted or "").strip() and as_requested(earlier) == recipe:
            recipe = earlier
    name_for(project, wanted, _USUAL_NAME, recipe, root)


def _topics(source: Path, options: GenerateOptions) -> Iterator[_Topic]:
    for unit in report_table.units(source, options):
        for window in windows_of(unit, options.span):
            is_in_order = len(window.days) == len(window.exams)
            if is_in_order and window.shared:
                yield _Topic(unit.name, window)


def _samples(topic: _Topic, message: Message) -> list[Sample]:
    samples = []
    for place, written in enumerate(object_in(message.said, _WrittenQuestions).questions, start=1):
        if not all(1 <= number <= len(topic.findings) for number in written.findings):
            raise Unusable("a question is about a finding that was not listed")
        findings = [topic.findings[number - 1] for number in written.findings]
        quoted = dict.fromkeys(
            (image, sentence) for each in findings for image, _, sentence in topic.course_of(each) if sentence
        )
        sample = topic.blank.replace(
            id=f"{topic.blank.id}-{place}",
            trace=tuple(Step(text=sentence, image=image) for image, sentence in quoted),
            **written.model_dump(exclude={"findings"}),
        )
        samples.append(
            _classified(sample, set(map(topic.change_of, findings))) if written.task == "PC" else sample
        )
    return samples


def _classified(sample: Sample, changes: set[str | None]) -> Sample:
    """The trajectory, and not the model, has the last word on a class."""
    answer = sample.answer.lower().rstrip(".")
    if changes != {answer}:
        raise Unusable("a PC answer is not what its finding's course says")
    if set(re.findall(r"\w+", sample.question.lower())) & set(CHANGES.values()) == {answer}:
        raise Unusable("a PC question gives its answer away")
    return sample.replace(options=CHANGES, key=change_in(answer), answer=answer)
