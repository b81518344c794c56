"""Models describe slices, and verify what was fused from two descriptions."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from pydantic import RootModel

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef
from medreview.domain.wording import counted
from medreview.evidence.silver import Action, Label, downgraded, verify
from medreview.llm.completion import Message, NoReply, Unusable, object_in, user_turn
from medreview.llm.prompts import Prompt
from medreview.llm.server import Server
from medreview.served.model_job import JobReport, ModelJob, Session
from medreview.served.selection import Scope
from medreview.served.silver.labels import (
    VERIFIED,
    imports_of,
    labelled_slices,
    opinion_step,
    opinions_taken,
    slice_name,
)
from medreview.served.worker_functions import slice_picture
from medreview.store.project import Project
from medreview.store.sample_json import images_of
from medreview.store.slice_labels import SliceLabel

_PIXELS = 768
_Object = RootModel[dict[str, Any]]
_Question = tuple[str, Callable[[Message], Label]]  # What is asked, and how the reply is read.


def describe_job(project: Project, server: Server, scope: Scope) -> ModelJob:
    """The model sees no question, answer or other opinion, so the two descriptions are independent."""
    prompt = Prompt("silver_describe")
    step = opinion_step(opinions_taken(labelled_slices(project, scope.dataset).values()), server.model)
    questions = dict.fromkeys(images_by_slice(project, scope.dataset), (prompt.filled(), _description))
    if not questions:
        raise MedReviewError("These samples have no images to describe.")
    return _labelling_job(project, server, scope, step, prompt, questions)


def verify_job(project: Project, server: Server, scope: Scope) -> ModelJob:
    prompt, images = Prompt("silver_verify"), images_by_slice(project, scope.dataset)
    questions: dict[str, _Question] = {}
    for name, each in labelled_slices(project, scope.dataset).items():
        if name in images and each.fused and each.can_be_verified and not each.is_by_a_clinician:
            fields = [
                {"name": field, "value": value, "downgraded": downgraded(field, value)}
                for field, value in each.fused.values.items()
            ]
            questions[name] = prompt.filled(fields=fields), partial(_verification, each.fused)
    if not questions:
        raise MedReviewError("No slice has a fused label to verify. Two models must describe it first.")
    return _labelling_job(project, server, scope, VERIFIED, prompt, questions)


def images_by_slice(project: Project, dataset: str | None) -> dict[str, ImageRef]:
    """With absolute paths."""
    return {
        slice_name(image): image.with_paths(each.locate)
        for each in imports_of(project, dataset)
        for scan in project.samples.scans(each).values()
        for image in images_of(scan)
    }


def _labelling_job(
    project: Project,
    server: Server,
    scope: Scope,
    step: str,
    prompt: Prompt,
    questions: Mapping[str, _Question],
) -> ModelJob:
    images, dataset = images_by_slice(project, scope.dataset), imports_of(project, scope.dataset)[0]
    names = [name for name in images if name in questions][: scope.limit]
    doing, did = ("Verifying", "verified") if step == VERIFIED else ("Describing", "described")

    async def work(session: Session) -> JobReport:
        async def label(name: str) -> None:
            text, read = questions[name]
            try:
                black = session.blackouts.areas(images[name].path)
                picture = await session.in_worker(slice_picture, images[name], _PIXELS, black)
                said = await session.chat.ask_for_json(name, user_turn(picture, text), read)
            except NoReply as problem:
                session.failures.append(str(problem))
                outcome, record, why = f"{step} failed", {}, {"why": str(problem)}
            else:
                outcome, record, why = step, said.to_record(), {}
            made_by = session.made_by(prompt, name) | {"pixels": _PIXELS} | why
            project.slice_labels.save([SliceLabel(dataset.id, name, outcome, server.model, record, made_by)])

        await session.each(doing, names, len(names), label)
        return session.report(f"{server.model} {did} {counted(session.done, 'slice')}.", step=step)

    sends = f"the rendered pixels of {counted(len(names), 'slice')}, with any text that is burnt into them"
    if step == VERIFIED:
        sends += ", and their labels"
    return ModelJob(project, server, "silver", sends, work)


def _description(message: Message) -> Label:
    try:
        return Label.from_record(object_in(message.said, _Object).root)
    except ValueError as error:
        raise Unusable(str(error)) from None


def _verification(fused: Label, message: Message) -> Label:
    given = object_in(message.said, _Object).root
    try:
        return verify(fused, {name: Action(str(given.get(name)).strip().lower()) for name in fused.values})
    except ValueError:
        raise Unusable("each field must be keep, downgrade or erase") from None
