"""The commands that use a served model, and those for silver labels."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medreview.cli.declaring import Declare
from medreview.cli.output import progress_line, warn
from medreview.domain.errors import MedReviewError

if TYPE_CHECKING:
    from medreview.llm.server import Server
    from medreview.served.model_job import ModelJob
    from medreview.store.project import Project

_Plan = Callable[["Project", "Server", Namespace], "ModelJob"]


def declare(command: Declare) -> None:
    def served(name: str, does: str, *positional: str) -> ArgumentParser:
        add = (sub := on_dataset(name, does, *positional)).add_argument
        add("--model", required=True, metavar="NAME", help="as the server knows it")
        add("--endpoint", required=True, metavar="URL", help="such as http://127.0.0.1:8000/v1")
        add("--allow-remote", action="store_true", help="agree to send data off this computer")
        add("--limit", type=int, metavar="N", help="only the first N")
        add("--concurrency", type=int, metavar="N", help="requests at a time (default: 8)")
        add("--timeout", type=float, metavar="SECONDS", help="for one reply (default: 300)")
        add("--retries", type=int, metavar="N", help="default: 3")
        add("--max-tokens", type=int, metavar="N", help="default: 2048")
        add("--temperature", type=float, metavar="T", help="default: 0")
        return sub

    def on_dataset(name: str, does: str, *positional: str) -> ArgumentParser:
        (sub := command(name, does, "project", *positional)).add_argument("--dataset", metavar="NAME")
        return sub

    add = served("ask", "make a run with a served model").add_argument
    add("--name", metavar="RUN", help="default: the model's")
    add("--release", metavar="NAME", help="ask that release's test set, as corrected")
    add("--text-only", action="store_true", help="send no image")
    add("--hint", dest="hints", action="append", choices=("masks", "boxes", "reports", "captions"))
    add("--slices", type=int, metavar="N", help="of a volume (default: 8)")
    add("--pixels", type=int, metavar="N", help="the most along a picture's side (default: 768)")
    add("--reasoning", action="store_true", help="ask for numbered steps before the answer")
    add("--agent", action="store_true", help="offer DeepTumorVQA's four tools")
    add("--steps", type=int, metavar="N", help="the most tool calls (default: 8)")
    served("check", "have a model check each answer against its reports")
    writing = served("write-questions", "have a model write questions from serial reports", "source")
    writing.add_argument("--span", type=int, metavar="N", help="the most exams in a question (default: 2)")
    for sub in (
        served("judge", "have a model grade a run's open answers and reasoning"),
        on_dataset("judge-agreement", "print how well a run's judges agree with clinicians"),
    ):
        sub.add_argument("--run", required=True, metavar="NAME")
    served("silver-describe", "have a model describe each slice; do this with two models")
    served("silver-verify", "have a model keep, downgrade or erase each fused value")
    silver = on_dataset("silver", "print the silver labels' information rates; import or use them")
    add = silver.add_mutually_exclusive_group().add_argument
    add("--forget", choices=("first", "second"), help="remove that opinion, to make room for another")
    add("--import", dest="files", type=Path, nargs="+", metavar="FILE", help="label files of any step")
    add("--export", type=Path, metavar="FILE.json", help="write the fused and verified labels")
    add("--trace", action="store_true", help="add a copy of the dataset with the signs in its traces")
    command("store-key", "put a server's API key in the system keyring").add_argument(
        "endpoint", metavar="URL"
    )


def _given(kind: Any, options: Namespace, **more: Any) -> Any:
    """A dataclass from the flags of its fields' names, with its own defaults."""
    values = {each.name: getattr(options, each.name, None) for each in fields(kind)} | more
    return kind(**{name: value for name, value in values.items() if value is not None})


def _send(plan: _Plan, options: Namespace) -> None:
    from medreview.llm.endpoint import Endpoint
    from medreview.llm.server import Server
    from medreview.store.project import Project

    server = _given(Server, options, endpoint=Endpoint.named(options.endpoint))
    is_new = plan is _write and not options.project.exists()
    try:
        with (Project.create if is_new else Project.open)(options.project) as project:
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
    print(json.dumps(record | figures) if options.json else outcome)
    if outcome.failed and not outcome.done:
        raise MedReviewError(
            f"Every one failed. The usual cause: {next(iter(outcome.failures)).rstrip('.')}."
        )


def _consent(question: str | None, is_given: bool) -> bool:
    if question and is_given:
        warn(question)
    elif question and sys.stdin and sys.stdin.isatty():
        print(f"{question}\nSend it? [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    elif question:
        raise MedReviewError(f"{question} Nothing was sent. To agree, add --allow-remote.")
    return is_given


def _scope(options: Namespace) -> Any:
    from medreview.served.selection import Scope

    return _given(Scope, options)


def _ask(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.served.asking import ask_job
    from medreview.served.prompting import AskOptions

    ask_options = _given(AskOptions, options, hints=tuple(options.hints or ()))
    return ask_job(project, server, _scope(options), ask_options, options.name)


def _check(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.served.checking import check_job

    return check_job(project, server, _scope(options))


def _judge(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.scoring.runs.managing import runs_named
    from medreview.served.judging import judge_job

    runs = runs_named(project, options.run, options.dataset)
    return judge_job(project, server, runs, _scope(options).limit)


def _write(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.generate.generator import GenerateOptions
    from medreview.served.writing import write_job

    return write_job(project, server, options.source, _given(GenerateOptions, options), _scope(options))


def _label(project: "Project", server: "Server", options: Namespace) -> "ModelJob":
    from medreview.served.silver.asking import describe_job, verify_job

    plan = verify_job if options.command == "silver-verify" else describe_job
    return plan(project, server, _scope(options))


def _judge_agreement(options: Namespace) -> None:
    from medreview.scoring.runs.managing import runs_named
    from medreview.served.judge_agreement import NO_PAIRS, judge_agreement
    from medreview.store.project import Project

    with Project.open(options.project) as project:
        found = judge_agreement(project, runs_named(project, options.run, options.dataset))
    text = "\n".join(map(str, found)) or NO_PAIRS
    print(json.dumps({"agreement": list(map(asdict, found))}) if options.json else text)


def _silver(options: Namespace) -> None:
    from medreview.served.silver.files import export_labels, import_labels
    from medreview.served.silver.labels import HEADINGS, forget_opinion, step_figures
    from medreview.served.silver.traces import add_signs_to_traces
    from medreview.store.project import Project

    dataset = options.dataset
    report: Any = None
    with Project.open(options.project) as project, progress_line() as progress:
        if options.forget:
            forget_opinion(project, dataset, options.forget)
        elif options.files:
            report = import_labels(project, options.files, dataset, progress)
        elif options.export:
            report = export_labels(project, options.export, dataset)
        elif options.trace:
            report = add_signs_to_traces(project, dataset, progress)
        steps = step_figures(project, dataset)
    rows = [HEADINGS, *(step.cells for step in steps)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    record = (asdict(report) if report else {}) | {"steps": list(map(asdict, steps))}
    print(json.dumps(record) if options.json else "\n".join([str(report or ""), *table]).strip())
    warn(*record.get("warnings", ()))


def _store_key(options: Namespace) -> None:
    from getpass import getpass

    from medreview.llm.endpoint import Endpoint, save_key

    endpoint = Endpoint.named(options.endpoint)
    save_key(endpoint, getpass("API key: ") if sys.stdin.isatty() else sys.stdin.readline())
    print(json.dumps({"endpoint": endpoint.origin}) if options.json else f"Stored for {endpoint.origin}.")


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "ask": partial(_send, _ask),
    "check": partial(_send, _check),
    "write-questions": partial(_send, _write),
    "judge": partial(_send, _judge),
    "judge-agreement": _judge_agreement,
    "silver-describe": partial(_send, _label),
    "silver-verify": partial(_send, _label),
    "silver": _silver,
    "store-key": _store_key,
}
