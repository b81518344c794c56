"""The commands that use a served model, and those for silver labels."""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medreview.cli.declaring import (
    PROJECT,
    Argument,
    Command,
    any_number,
    argument,
    at_most_one,
    command,
    dataset,
    from_flags,
    number,
    path,
    switch,
)
from medreview.cli.output import opened, print_result, progress_line, warn
from medreview.domain.errors import MedReviewError
from medreview.domain.wording import aligned

if TYPE_CHECKING:
    from medreview.llm.server import Server
    from medreview.served.model_job import ModelJob
    from medreview.store.project import Project

_Plan = Callable[["Project", "Server", Namespace], "ModelJob"]
_ON_A_DATASET = (PROJECT, dataset(None))
_SERVER = (
    argument("--model", required=True, metavar="NAME", help="as the server knows it"),
    argument("--endpoint", required=True, metavar="URL", help="such as http://127.0.0.1:8000/v1"),
    switch("--allow-remote", "agree to send data off this computer"),
    number("--limit", "only the first N"),
    number("--concurrency", "requests at a time (default: 8)"),
    argument("--timeout", type=any_number, metavar="SECONDS", help="for one reply (default: 300)"),
    number("--retries", "default: 3"),
    number("--max-tokens", "default: 2048"),
    argument("--temperature", type=any_number, metavar="T", help="default: 0"),
)
_RUN = argument("--run", required=True, metavar="NAME")


def _served(name: str, does: str, *own: Argument, may_create: bool = False) -> Callable[[_Plan], Command]:
    """`@command` for a function that plans a job, which is then sent with the user's consent."""
    declare = command(name, does, *_ON_A_DATASET, *_SERVER, *own)
    return lambda plan: declare(partial(_send, plan, may_create=may_create))


def _send(plan: _Plan, options: Namespace, may_create: bool = False) -> None:
    from medreview.llm.endpoint import Endpoint
    from medreview.llm.server import Server
    from medreview.store.project import Project

    server = from_flags(Server, options, endpoint=Endpoint.named(options.endpoint))
    is_new = may_create and not options.project.exists()
    try:
        open_project = Project.create if is_new else Project.open
        with open_project(options.project) as project:
            model_job = plan(project, server, options)
            consented = _consent(model_job.consent_question, options.allow_remote)
            is_new = False  # From here on it holds replies, which a stopped job resumes from.
            with progress_line() as progress:
                outcome = model_job.run(progress, consented)
    finally:
        if is_new:
            options.project.unlink(missing_ok=True)
    record = asdict(outcome)
    figures = record.pop("figures")
    print_result(options, record | figures, outcome)
    if outcome.failed and not outcome.done:
        raise MedReviewError(
            f"Every one failed. The usual cause: {next(iter(outcome.failures)).rstrip('.')}."
        )


def _consent(question: str | None, allow_remote: bool) -> bool:
    if question and allow_remote:
        warn(question)
    elif question and sys.stdin and sys.stdin.isatty():
        print(f"{question}\nSend it? [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    elif question:
        raise MedReviewError(f"{question} Nothing was sent. To agree, add --allow-remote.")
    return allow_remote


def _scope(options: Namespace) -> Any:
    from medreview.served.selection import Scope

    return from_flags(Scope, options)


@_served(
    "ask",
    "make a run with a served model",
    argument("--name", metavar="RUN", help="default: the model's"),
    argument("--release", metavar="NAME", help="ask that release's test set, as corrected"),
    switch("--text-only", "send no image"),
    argument(
        "--hint", dest="hints", action="append", choices=("masks", "boxes", "reports", "captions", "findings")
    ),
    number("--slices", "of a volume (default: 8)"),
    number("--pixels", "the most along a picture's side (default: 768)"),
    switch("--reasoning", "ask for numbered steps before the answer"),
    switch("--agent", "offer DeepTumorVQA's four tools"),
    argument("--mode", choices=("oracle", "predicted", "vision"), help="the agent's (default: oracle)"),
    argument("--predicted-masks", metavar="DIR", help="a second set of masks, under each scan's name"),
    number("--steps", "the most tool calls (default: 8)"),
)
def ask(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.served.asking import ask_job
    from medreview.served.prompting import PREDICTED, AskOptions

    mode = options.mode or (PREDICTED if options.predicted_masks else None)
    agent = {"agent": options.agent or bool(mode), "mode": None if mode == "oracle" else mode}
    ask_options = from_flags(AskOptions, options, hints=tuple(options.hints or ()), **agent)
    return ask_job(project, server, _scope(options), ask_options, options.name)


@_served("check", "have a model check each answer against its reports")
def check(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.served.checking import check_job

    return check_job(project, server, _scope(options))


@_served(
    "write-questions",
    "have a model write questions from serial reports",
    path("source"),
    number("--span", "the most exams in a question (default: 2)"),
    may_create=True,
)
def write_questions(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.generate.generator import GenerateOptions
    from medreview.served.writing import write_job

    return write_job(project, server, options.source, from_flags(GenerateOptions, options), _scope(options))


@_served("judge", "have a model grade a run's open answers and reasoning", _RUN)
def judge(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.scoring.runs.managing import stored_runs
    from medreview.served.judging import judge_job

    runs = stored_runs(project, options.run, options.dataset)
    return judge_job(project, server, runs, _scope(options).limit)


@command("judge-agreement", "print how well a run's judges agree with clinicians", *_ON_A_DATASET, _RUN)
def print_judge_agreement(options: Namespace) -> None:
    from medreview.scoring.runs.managing import stored_runs
    from medreview.served.judge_agreement import NO_PAIRS, judge_agreement

    with opened(options) as (project, _):
        found = judge_agreement(project, stored_runs(project, options.run, options.dataset))
    text = "\n".join(map(str, found)) if found else NO_PAIRS
    print_result(options, {"agreement": list(map(asdict, found))}, text)


@_served("silver-describe", "have a model describe each slice; do this with two models")
def silver_describe(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.served.silver.asking import describe_job

    return describe_job(project, server, _scope(options))


@_served("silver-verify", "have a model keep, downgrade or erase each fused value")
def silver_verify(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.served.silver.asking import verify_job

    return verify_job(project, server, _scope(options))


@command(
    "silver",
    "print the silver labels' information rates; import or use them",
    *_ON_A_DATASET,
    at_most_one(
        argument(
            "--forget", choices=("first", "second"), help="remove that opinion, to make room for another"
        ),
        argument(
            "--import", dest="files", type=Path, nargs="+", metavar="FILE", help="label files of any step"
        ),
        argument("--export", type=Path, metavar="FILE.json", help="write the fused and verified labels"),
        switch("--trace", "add a copy of the dataset with the signs in its traces"),
    ),
)
def silver(options: Namespace) -> None:
    from medreview.served.silver.files import export_labels, import_labels
    from medreview.served.silver.labels import HEADINGS, forget_opinion, step_figures
    from medreview.served.silver.traces import add_signs_to_traces

    report: Any = None
    with opened(options) as (project, progress):
        if options.forget:
            forget_opinion(project, options.dataset, options.forget)
        elif options.files:
            report = import_labels(project, options.files, options.dataset, progress)
        elif options.export:
            report = export_labels(project, options.export, options.dataset)
        elif options.trace:
            report = add_signs_to_traces(project, options.dataset, progress)
        steps = step_figures(project, options.dataset)
    lines = aligned([HEADINGS, *(step.cells for step in steps)])
    record: dict[str, Any] = {"steps": list(map(asdict, steps))}
    if report:
        record = asdict(report) | record
        lines.insert(0, str(report))
    print_result(options, record, "\n".join(lines).strip())
    warn(*record.get("warnings", ()))


@command("store-key", "put a server's API key in the system keyring", argument("endpoint", metavar="URL"))
def store_key(options: Namespace) -> None:
    from getpass import getpass

    from medreview.llm.endpoint import Endpoint, save_key

    endpoint = Endpoint.named(options.endpoint)
    save_key(endpoint, getpass("API key: ") if sys.stdin.isatty() else sys.stdin.readline())
    print_result(options, {"endpoint": endpoint.origin}, f"Stored for {endpoint.origin}.")
