"""Runs a served model over a dataset or a release."""

from collections import defaultdict
from dataclasses import asdict, replace
from itertools import count
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.run import Reply, Run
from medreview.llm.chat import NoReply
from medreview.llm.prompts import Prompt
from medreview.llm.server import Server
from medreview.store.project import Project
from medreview.store.samples import StoredSample
from medreview.workflows.served.agent import act, reply_of
from medreview.workflows.served.choosing import Scope, choose
from medreview.workflows.served.errand import Errand, Outcome, Session, counted
from medreview.workflows.served.posing import Posing, question_turn


def ask_errand(
    project: Project, server: Server, scope: Scope, posing: Posing, name: str | None = None
) -> Errand[Outcome]:
    """Asked again with the same settings, it completes the same run."""
    chosen = choose(project, scope)
    prompts = {"prompt": Prompt("ask")} | ({"agent_prompt": Prompt("agent")} if posing.agent else {})
    settings = server.sampling | asdict(posing) | {key: prompt.text for key, prompt in prompts.items()}
    settings |= {"hints": sorted(set(posing.hints)), "release": scope.release, "boxes": "thousandths"}
    dataset_ids = {place.dataset_id for place in project.samples.places(chosen.numbers)}
    earlier = [run for run in project.runs.all() if run.dataset_id in dataset_ids]
    run_name = _name_for(earlier, settings, (name or "").strip())

    async def work(session: Session) -> Outcome:
        replies: dict[int, list[Reply]] = defaultdict(list)

        async def ask(stored: StoredSample) -> None:
            uid, sample = stored.uid, stored.sample.with_paths(stored.dataset.locate)
            try:
                turn = await question_turn(session, sample, posing, prompts["prompt"])
                if posing.agent:
                    brief = {"role": "system", "content": prompts["agent_prompt"].filled(steps=posing.steps)}
                    reply = await act(session, uid, sample, [brief, turn], posing)
                else:
                    reply = await session.chat.ask(uid, [turn], lambda message: reply_of(uid, message))
            except NoReply as problem:
                reply = Reply(uid, failure=str(problem))
            if correction := chosen.corrections.get(stored.number):
                reply = replace(reply, details=reply.details | {"asked": correction})
            replies[stored.dataset.id].append(reply)

        await session.each(f"Asking {server.model}", chosen, len(chosen.numbers), ask)
        for dataset_id, given in replies.items():
            _store(project, Run(run_name, dataset_id, session.chat.address, settings), given)
        failures = [reply.failure for given in replies.values() for reply in given if reply.failure]
        done = len(chosen.numbers) - len(failures)
        summary = f"The run {run_name!r} answers {done:,} of {counted(len(chosen.numbers), 'sample')}."
        return Outcome.of(session, summary, done, failures, run=run_name)

    sends = f"{counted(len(chosen.numbers), 'sample')}: {posing.sends}"
    return Errand(project, server, f"ask {run_name}", sends, work)


def _name_for(earlier: list[Run], settings: dict[str, Any], wanted: str) -> str:
    """The model's own, unless a run with other settings has that."""
    taken = {run.name for run in earlier if any(run.settings.get(key) != settings[key] for key in settings)}
    if wanted in taken:
        raise MedReviewError(f"There is a run {wanted!r} with other settings. Choose another name.")
    model = settings["model"]
    if wanted or model not in taken:
        return wanted or model
    ways = [way.replace("_", " ") for way in ("text_only", "agent", "reasoning", "hints") if settings[way]]
    names = (
        f"{model} ({', '.join([*ways, str(n)] if n > 1 or not ways else ways)})"
        for n in count(1 if ways else 2)
    )
    return next(name for name in names if name not in taken)


def _store(project: Project, run: Run, replies: list[Reply]) -> None:
    project.runs.add(run, replies)
