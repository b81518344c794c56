"""Runs a served model over a dataset or a release."""

from collections import defaultdict
from dataclasses import asdict, replace
from itertools import chain, count
from pathlib import Path
from typing import Final

from medreview.domain.case_stages import findings_of
from medreview.domain.errors import MedReviewError
from medreview.domain.run import Reply, Run
from medreview.domain.wording import counted
from medreview.llm.completion import NoReply
from medreview.llm.endpoint import Credentials
from medreview.llm.prompts import Prompt
from medreview.llm.server import Server, Settings, as_requested, as_used
from medreview.served.agent import act, reply_of
from medreview.served.model_job import JobReport, ModelJob, Session
from medreview.served.predicted_masks import PredictedMasks
from medreview.served.prompting import VISION, AskOptions, question_turn
from medreview.served.selection import Scope, choose
from medreview.store.project import Project
from medreview.store.samples import StoredSample

_CHANGED: Final = "changed_settings"  # In a reply's details.


def ask_job(
    project: Project, server: Server, scope: Scope, options: AskOptions, name: str | None = None
) -> ModelJob:
    """Asked again with the same server and settings, it completes the same run."""
    chosen = choose(project, scope).under_originals()
    samples = counted(len(chosen.numbers), "sample")
    prompts = {"prompt": Prompt("ask")}
    if options.agent:
        prompts["agent_prompt"] = Prompt("agent_vision" if options.mode == VISION else "agent")
    if "findings" in options.hints and not any(findings_of(each.sample) for each in chosen):
        raise MedReviewError("None of these samples has findings to give as a hint.")
    predicted = None
    if options.predicted_masks:
        folder = Path(options.predicted_masks).resolve()
        located = (each.sample.with_paths(each.dataset.locate) for each in chosen)
        predicted, options = PredictedMasks(folder, located), replace(options, predicted_masks=str(folder))
    settings = server.sampling | asdict(options) | {key: prompt.text for key, prompt in prompts.items()}
    settings |= {"hints": sorted(set(options.hints)), "release": scope.release, "boxes": "thousandths"}
    dataset_ids = {place.dataset_id for place in project.samples.places(chosen.numbers)}
    earlier = [run for run in project.runs.all() if run.dataset_id in dataset_ids]
    run_name = _name_for(earlier, Credentials(server.endpoint).address, settings, (name or "").strip())

    async def work(session: Session) -> JobReport:
        replies: dict[int, list[Reply]] = defaultdict(list)
        own, stored_as = (run for run in earlier if run.name == run_name), run_name
        answered = {
            each.sample_uid: each.details.get(_CHANGED, {})
            for run in own
            for each in project.runs.replies(run.id)
            if not each.failure
        }

        async def ask(stored: StoredSample) -> None:
            if stored.uid in answered:
                session.chat.count_reused(stored.uid, answered[stored.uid])
                return
            uid, sample = stored.uid, stored.sample.with_paths(stored.dataset.locate)
            try:
                if predicted:
                    sample = predicted.put_in(sample)
                turn = await question_turn(session, sample, options, prompts["prompt"])
                if options.agent:
                    brief = {"role": "system", "content": prompts["agent_prompt"].filled(steps=options.steps)}
                    reply = await act(session, uid, sample, [brief, turn], options)
                else:
                    reply = await session.chat.ask(uid, [turn], lambda message: reply_of(uid, message))
            except NoReply as problem:
                reply = Reply(uid, failure=str(problem))
            if correction := chosen.corrections.get(stored.number):
                reply = replace(reply, details=reply.details | {"asked": correction})
            if changes := session.chat.changes.get(uid):
                reply = replace(reply, details=reply.details | {_CHANGED: changes})
            replies[stored.dataset.id].append(reply)

        await session.each(f"Asking {server.model}", chosen, len(chosen.numbers), ask)
        for dataset_id, given in replies.items():
            stored_as = _store(project, Run(run_name, dataset_id, session.chat.address, settings), given)
        session.failures += [reply.failure for given in replies.values() for reply in given if reply.failure]
        return session.report(f"The run {stored_as!r} answers {session.done:,} of {samples}.", run=stored_as)

    return ModelJob(project, server, f"ask {run_name}", f"{samples}: {options.sends}", work)


def _name_for(earlier: list[Run], address: str, settings: Settings, wanted: str) -> str:
    """The model's own, unless a run from another server or with other settings has that."""
    same = [key for key in settings if key != "boxes"]  # The frame can be changed afterwards.
    taken = {
        run.name
        for run in earlier
        if run.origin != address or any(as_requested(run.settings).get(key) != settings[key] for key in same)
    }
    if wanted in taken:
        raise MedReviewError(
            f"There is a run {wanted!r} with another server or other settings. Choose another name."
        )
    model = settings["model"]
    ways = [way.replace("_", " ") for way in ("text_only", "agent", "reasoning", "hints") if settings[way]]
    if settings["mode"]:
        ways.append(settings["mode"])
    return wanted or _free_name(f"{model} ({', '.join(ways)})" if ways and model in taken else model, taken)


def _free_name(name: str, taken: set[str]) -> str:
    return next(each for each in chain([name], (f"{name} ({n})" for n in count(2))) if each not in taken)


def _with_settings_used(run: Run, replies: list[Reply]) -> Run:
    changes = (reply.details.get(_CHANGED, {}) for reply in replies)
    return replace(run, settings=as_used(run.settings, changes))


def _store(project: Project, run: Run, replies: list[Reply]) -> str:
    """Completes the run of that name, whose answers stand. Returns the name that holds the result."""
    by_name = {each.name: each for each in project.runs.all() if each.dataset_id == run.dataset_id}
    earlier = by_name.get(run.name)
    if earlier is None:
        return project.runs.add(_with_settings_used(run, replies), replies).name
    had = {reply.sample_uid: reply for reply in project.runs.replies(earlier.id)}
    answered = {uid: reply for uid, reply in had.items() if not reply.failure}
    whole = had | {reply.sample_uid: reply for reply in replies} | answered
    if whole == had:
        return run.name
    if project.runs.marks(earlier.id):  # A run that reviewers have marked is never replaced.
        return _store(project, replace(run, name=f"{run.name} (completed)"), list(whole.values()))
    grades = project.runs.grades(earlier.id)
    replies = list(whole.values())
    run = project.runs.add(_with_settings_used(earlier, replies), replies, replacing=True)
    for grade in grades:
        project.runs.save_grade(replace(grade, run_id=run.id))
    return run.name
