"""A model grades open answers, and each step and stage of a case's reasoning, against the reference."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import islice

from pydantic import BaseModel

from medreview.domain.case_stages import case_stages
from medreview.domain.correction import Correction, corrected
from medreview.domain.errors import MedReviewError
from medreview.domain.run import AnswerKind, Grade, Reading, Reply, Run
from medreview.domain.sample import Sample
from medreview.domain.wording import counted
from medreview.evidence.replies.reading import answer_kind, read_reply, reasoning_steps
from medreview.evidence.replies.wording import without_thinking, words_of
from medreview.llm.completion import Message, NoReply, Unusable, object_in, user_turn
from medreview.llm.prompts import Prompt
from medreview.llm.server import Server
from medreview.served.judge_agreement import judge_agreement
from medreview.served.model_job import JobReport, ModelJob, Session
from medreview.store.project import Project

_LONGEST_STEP = 2000  # A tool's result may hold a whole picture.
_Case = tuple[Run, Sample, Reply, list[str]]  # With the reply's steps that are to be graded.


class _Grading(BaseModel):
    correct: bool
    reason: str = ""
    steps: list[bool] | None = None
    stages: dict[str, bool] | None = None


def judge_job(project: Project, server: Server, runs: Sequence[Run], limit: int | None = None) -> ModelJob:
    """`runs` are one model's, on one dataset each."""
    prompt, name = Prompt("judge"), runs[0].name
    if not (cases := list(islice((case for run in runs for case in _cases(project, run)), limit))):
        raise MedReviewError(f"{name!r} has no open answer or reasoning for a judge to grade.")

    async def work(session: Session) -> JobReport:
        grades = []
        without_stages = []

        async def judge(case: _Case) -> None:
            run, sample, reply, steps = case
            stages = {each.key: each.reference for each in case_stages(sample, run.hints) if steps}
            text = prompt.filled(
                context=sample.context,
                question=sample.question,
                options=sample.options,
                answer=sample.lettered_answer,
                reference_steps=[
                    step.text
                    for step in sample.trace
                    if step.text and not step.wrong and not any(step.text in each for each in stages.values())
                ],
                reply=without_thinking(reply.text)[0],
                steps=steps,
                stages=stages,
            )
            grade = Grade(run.id, reply.sample_uid, server.model, None)
            try:
                grade = await session.chat.ask_for_json(
                    reply.sample_uid, user_turn(text), partial(_graded, grade, len(steps), list(stages))
                )
                if stages and not grade.stages:
                    without_stages.append(grade)
            except NoReply as problem:
                session.failures.append(str(problem))
                grade = replace(grade, reason=str(problem))
            grade = replace(grade, made_by=session.made_by(prompt, reply.sample_uid))
            project.runs.save_grade(grade)
            grades.append(grade)

        await session.each(f"Judging {name}", cases, len(cases), judge)
        correct = sum(bool(grade.correct) for grade in grades)
        steps = [is_right for grade in grades for is_right in grade.steps.values()]
        summary = f"Model-labelled: {correct:,} of {counted(session.done, 'graded answer')} correct"
        summary += f", and {sum(steps):,} of {counted(len(steps), 'step')} right." if steps else "."
        stages = [is_right for grade in grades for is_right in grade.stages.values()]
        if stages:
            summary += f" The cases’ stages are right in {sum(stages):,} of {len(stages):,}."
        if without_stages:
            summary += f" The judge graded no stage of {counted(len(without_stages), 'case')}."
        agreement = [each for each in judge_agreement(project, runs) if each.judge == server.model]
        figures = {"correct": correct, "steps": len(steps), "steps_right": sum(steps)}
        figures |= {"stages": len(stages), "stages_right": sum(stages)}
        summary = "\n".join([summary, *map(str, agreement)])
        return session.report(summary, **figures, agreement=list(map(asdict, agreement)))

    things = "questions, clinical histories, reference answers and reasoning, and the replies"
    return ModelJob(project, server, "judge", f"{counted(len(cases), 'sample')}: {things}", work)


def _cases(project: Project, run: Run) -> Iterator[_Case]:
    """A closed answer needs a judge only for its steps. A missing one is never sent, nor graded wrong."""
    by_uid = {reply.sample_uid: reply for reply in project.runs.replies(run.id)}
    for stored in project.samples.each(sorted(project.samples.numbers_by_uid(by_uid).values())):
        reply = by_uid[stored.uid]
        sample = corrected(stored.sample, reply.details.get("asked") or Correction())
        steps = _steps_of(reply) if sample.trace or sample.context else []
        needs_judge = (steps or answer_kind(sample) is AnswerKind.TEXT) and sample.lettered_answer
        if needs_judge and read_reply(reply, sample).reading is not Reading.MISSING:
            yield run, sample, reply, steps


def _steps_of(reply: Reply) -> list[str]:
    """Those that a clinician is shown and grades, so that the two can be paired."""
    if reply.trajectory:
        return [json.dumps(step, ensure_ascii=False)[:_LONGEST_STEP] for step in reply.trajectory]
    return steps if len(steps := reasoning_steps(reply)) > 1 else []


def _graded(grade: Grade, steps: int, stages: list[str], message: Message) -> Grade:
    """A user's own prompt may not ask for stages. So a judge may grade none of them, but not just some."""
    grading = object_in(message.said, _Grading)
    given = (grading.steps or []) if steps else []
    if len(given) != steps:
        raise Unusable(f"it graded {len(given)} steps of {steps}")
    named = {words_of(name): is_right for name, is_right in (grading.stages or {}).items()}
    own = {stage: named[stage] for stage in stages if stage in named}
    if named and len(own) != len(stages):
        raise Unusable(f"it graded {len(own)} stages of {len(stages)}")
    grade = replace(grade, correct=grading.correct, reason=grading.reason)
    return replace(grade, steps=dict(enumerate(given)), stages=own)
