"""The generators by name, and the choice of their tasks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.formats.files.source import plain_name
from medreview.generate.generator import Generated, GenerateOptions, Generator, Unit


@dataclass(frozen=True)
class Request:
    kind: str  # A name that `generator_named` knows.
    source: Path
    options: GenerateOptions = field(default_factory=GenerateOptions)
    dataset: str | None = None
    workers: int | None = None
    tasks: Sequence[str] = ()  # All, if it names none.


def generator_named(kind: str) -> Generator:
    """Imported when first needed, so that the Curate page opens without them."""
    if kind == "ct":
        from medreview.generate.ct import questions as ct

        return Generator(ct.units, ct.generate, ct.TASKS)
    if kind == "mri":
        from medreview.generate.mri import cases
        from medreview.generate.mri import questions as mri

        return Generator(cases.units, mri.generate, mri.TASKS)
    if kind == "longitudinal":
        from medreview.generate.longitudinal import questions, report_table

        return Generator(report_table.units, questions.generate, tuple(questions.TASKS))
    if kind == "labels":
        from medreview.generate.labels import collection
        from medreview.generate.labels import questions as labels

        return Generator(collection.units, labels.generate, labels.TASKS, draws_on_all_units=True)
    raise MedReviewError(f"There is no generator named {kind!r}. Choose ct, mri, longitudinal or labels.")


def units_of(request: Request) -> list[Unit]:
    source = request.source
    if not source.exists():
        raise MedReviewError(f"There is nothing at {source}.")
    units = generator_named(request.kind).units(source, request.options)
    if twice := [name for name, count in Counter(unit.name for unit in units).items() if count > 1]:
        raise MedReviewError(f"{source} has two cases named {twice[0]!r}. Rename one.")
    return units


def tasks_left_out(wanted: Sequence[str], offered: Sequence[str]) -> set[str]:
    """A task goes by its name, or by a part of it that fits no other. Commas may separate several."""
    chosen: set[str] = set()
    for text in wanted:
        names = [text] if text in offered else text.split(",")
        chosen.update(_task_named(name.strip(), offered) for name in names)
    return set(offered) - chosen if chosen else set()


def without_tasks(result: Generated, left_out: set[str]) -> Generated:
    return Generated(
        [sample for sample in result.samples if sample.task not in left_out],
        [skipped for skipped in result.skipped if skipped.what not in left_out],
    )


def _task_named(name: str, offered: Sequence[str]) -> str:
    found = [task for task in offered if plain_name(task) == plain_name(name)]
    found = found or [task for task in offered if name and plain_name(name) in plain_name(task)]
    if len(found) != 1:
        problem = f"Several tasks fit {name!r}" if found else f"There is no task {name!r}"
        raise MedReviewError(f"{problem}. Choose from: {', '.join(found or offered)}.")
    return found[0]
