"""Writes the examples, tunes the model, and adds its replies beside its base's. Each stage resumes."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from medreview.domain.errors import MedReviewError, disk_errors_explained
from medreview.domain.progress import Progress, no_progress
from medreview.domain.wording import counted
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.llm.prompts import Prompt
from medreview.served.selection import Chosen, Scope, choose
from medreview.store.project import Project
from medreview.training import launching
from medreview.training.examples import ExampleMaker, why_not_taught
from medreview.training.folder import Example, TrainingFolder, read_examples, write_examples
from medreview.training.report import TrainReport, compare
from medreview.training.runs import add_run, datasets_without, plan_runs
from medreview.training.settings import TrainSettings
from medreview.training.splits import TrainingSplit, release_named, training_split


def train(
    project: Project,
    out: Path,
    settings: TrainSettings,
    name: str | None = None,
    progress: Progress = no_progress,
    warn: Callable[..., None] = lambda *warnings: None,
) -> TrainReport:
    """`name` is the tuned model's run. `warn` gets the report's warnings before the hours of work begin."""
    launching.check_installed()
    folder = TrainingFolder(out)
    started_on = folder.settings().release if _has_learnt(folder) else None
    manifest = release_named(project, settings.release or started_on)
    split = training_split(project, manifest, settings.task, progress)
    settings = replace(settings, base=_base(settings.base), release=manifest.name, task=split.tasks)
    test = choose(project, Scope(release=manifest.name)).under_originals()
    with disk_errors_explained(folder.path), _held(folder):
        if _has_learnt(folder):
            folder.check_resumes(project.id, settings)
        else:  # Nothing is lost, so a second try may have other settings.
            folder.start_afresh(project.id, uuid4().hex, settings)
            folder.note(model_files=_model_files(Path(settings.base)))
            _write_examples(project, folder, split, test, progress)
        runs = plan_runs(project, folder, name)
        warnings = split.warnings + _withdrawal_warnings(folder, split)
        warn(*warnings)
        if not folder.is_tuned:
            folder.note(resumed_from=folder.saved_step())
            launching.launch("tune", folder, progress)
        for run in runs:
            if datasets_without(project, run, test):
                if not folder.replies(run.model).keys() >= set(test.numbers):
                    launching.launch(run.model, folder, progress)
                add_run(project, run, test, folder)
    record = folder.record()
    return TrainReport(
        **vars(compare(project, manifest.name, runs[0].name, runs[1].name, progress)),
        **{key: record[key] for key in ("examples", "left_out", "steps", "resumed_from")},
        release=manifest.name,
        adapter=str(folder.adapter),
        warnings=warnings,
    )


def _has_learnt(folder: TrainingFolder) -> bool:
    return bool(folder.record()) and (folder.is_tuned or folder.saved_step() > 0)


def _base(given: str) -> str:
    path = Path(given)
    if (path / "adapter_config.json").exists():
        raise MedReviewError(
            f"{path} is an adapter, which may have been taught this test set's patients. "
            "Give the model that it was made from."
        )
    return str(path.resolve()) if path.is_dir() else given.strip()


def _model_files(base: Path) -> dict[str, int]:
    """When each last changed, so that new weights in an old folder do not inherit the old ones' run."""
    return {file.name: file.stat().st_mtime_ns for file in base.glob("*") if file.is_file()}


@contextmanager
def _held(folder: TrainingFolder) -> Iterator[None]:
    from filelock import FileLock, Timeout  # It comes with the extra.

    folder.create()
    try:
        lock = FileLock(folder.lock).acquire(blocking=False)
    except Timeout:
        raise MedReviewError(
            f"A training is running in {folder.path}. Start the command once: it uses every GPU by itself."
        ) from None
    with lock:
        yield


def _write_examples(
    project: Project, folder: TrainingFolder, split: TrainingSplit, test: Chosen, progress: Progress
) -> None:
    prompt, blackouts = Prompt("ask"), Blackouts(project.pictures.blackouts())
    maker = ExampleMaker(folder.settings(), split.traced_tasks, prompt, blackouts, folder.keep_picture)
    left_out = Counter(split.withdrawn.values())

    def questions() -> Iterator[Example]:
        for done, stored in enumerate(test):
            progress("Drawing the test set's pictures", done, len(test.numbers))
            yield maker.question(stored)

    def examples() -> Iterator[Example]:
        for done, stored in enumerate(split.samples):
            progress("Drawing the development split's pictures", done, len(split.samples.numbers))
            if why := why_not_taught(stored.sample):
                left_out[why] += 1
            else:
                yield maker.answered(stored)

    write_examples(folder.questions, questions())
    write_examples(folder.examples, examples())
    taught = len(split.samples.numbers) + len(split.withdrawn) - left_out.total()
    if not taught:
        raise MedReviewError(f"No sample is left to train on. {' '.join(_left_out(left_out))}")
    folder.note(prompt=prompt.text, examples=taught, left_out=dict(left_out))


def _left_out(reasons: dict[str, int]) -> list[str]:
    return [f"Left out {counted(count, 'sample')}: {why}." for why, count in reasons.items()]


def _withdrawal_warnings(folder: TrainingFolder, split: TrainingSplit) -> list[str]:
    """A resumed training keeps its examples, since its place in them must hold."""
    taught = {each["number"] for each in read_examples(folder.examples)} if split.withdrawn else set()
    since = Counter(why for number, why in split.withdrawn.items() if number in taught)
    return _left_out(folder.record()["left_out"]) + [
        f"This training has {counted(count, 'sample')} that would be left out today: {why}. "
        "To do without, train again in another folder."
        for why, count in since.items()
    ]
