"""Generates a dataset from scans or reports, or from another dataset by adding traps."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.domain.sample import Sample
from medreview.generate.choices import KeySpreader, ends_with_none, without_distractors, without_option_order
from medreview.generate.generator import Unit
from medreview.generate.kinds import Request, generator_named, tasks_left_out, units_of, without_tasks
from medreview.generate.report import GenerateReport, Tally
from medreview.generate.traps import Traps
from medreview.generate.unit_runner import UnitRunner
from medreview.importing.generated import Part, Recipe, add_samples, changed_copies, name_for, new_dataset
from medreview.importing.job import target_project
from medreview.store.dataset import relative_path
from medreview.store.project import Project

__all__ = ["Request", "add_traps", "dataset_tasks", "generate_samples"]


def generate_samples(
    project: Project | Path, request: Request, progress: Progress = no_progress
) -> GenerateReport:
    """A project given by path is created if need be. A stopped job leaves it, to resume from."""
    request = replace(request, source=request.source.resolve())
    left_out = tasks_left_out(request.tasks, generator_named(request.kind).tasks)
    progress(f"Looking through {request.source.name}", 0, 0)
    units = units_of(request)
    with target_project(project, removed_on=_NothingToAsk) as opened:
        return _generate(opened, request, units, left_out, progress)


def add_traps(
    project: Project,
    source: str,
    share: float,
    seed: int = 0,
    name: str | None = None,
    progress: Progress = no_progress,
    tasks: Sequence[str] = (),
) -> GenerateReport:
    """Copies a dataset's samples as they came. They keep their ids, so that runs on the two can be paired."""
    left_out = tasks_left_out(tasks, dataset_tasks(project, source))
    numbers = project.samples.numbers_as_imported(source)
    recipe = {"kind": "traps", "source": source, "traps": share, "seed": seed}
    name = name_for(project, name, f"{source}-{'traps' if share else 'none-of-the-above'}", recipe, None)
    traps, tally = Traps(share, seed), Tally()

    def copy_of(sample: Sample) -> Sample | None:
        if (sample.task or "") in left_out:
            return None
        if tally.samples % 200 == 0:
            progress("Changing the options", tally.samples, len(numbers))
        new = traps.applied_to(sample)
        if not ends_with_none(new):
            why = "it has under three options, no key, or options that refer to each other"
            tally.skip("None of the above", why, sample.id)
        tally.count(new)
        return new.replace(meta_source_dataset=source)

    def parts() -> Iterator[Part]:
        yield from changed_copies(project, source, name, recipe, copy_of)
        if not tally.with_none:
            raise MedReviewError(f"{source} has no question with a key and three or more options.")

    return tally.report(name, add_samples(project, parts(), progress))


def dataset_tasks(project: Project, dataset: str) -> list[str]:
    """Samples that have no task count under ""."""
    if not dataset:
        raise MedReviewError("Name the dataset to copy.")
    samples = project.samples
    samples.datasets_named(dataset)  # It refuses a name that is not there.
    counts = {
        task: len(samples.number_array(dataset=dataset, task=task)) for task in samples.values_of("task")
    }
    counts[""] = len(samples.number_array(dataset=dataset)) - sum(counts.values())
    return [task for task, count in counts.items() if count]


class _NothingToAsk(MedReviewError):
    pass


def _generate(
    project: Project, request: Request, units: Sequence[Unit], left_out: set[str], progress: Progress
) -> GenerateReport:
    if project.packet:
        raise MedReviewError(f"{project.path.name} is a reader's packet. Generate into another project.")
    options, source = request.options, request.source
    root = source if source.is_dir() else source.parent
    recipe, generator = _recipe(request), generator_named(request.kind)
    name = name_for(project, request.dataset, f"generated-{request.kind}", recipe, root)
    job = f"medreview.generate.{request.kind}.questions"  # Projects keep a stopped job under this name.
    runner, tally = UnitRunner(project, job, generator, options), Tally()
    runner.run(units, request.workers, progress)
    traps = Traps(options.traps, options.seed) if options.traps or options.none_of_the_above else None

    def made() -> Iterator[Sample]:
        for done, unit in enumerate(units):
            progress("Ordering the options", done, len(units))
            result = without_tasks(runner.result_of(unit), left_out)
            for skipped in result.skipped:
                tally.skip(skipped.what, skipped.why, unit.name)
            relative = cache(partial(relative_path, start=root))
            for sample in result.samples:
                sample = sample.with_paths(relative)
                if traps:
                    sample = traps.applied_to(sample)
                tally.count(sample)
                yield sample

    essence = without_distractors if generator.draws_on_all_units else without_option_order
    new = _new_with_keys_spread(project, name, made(), options.seed, essence)
    added = add_samples(project, [(new_dataset(name, root, recipe), new)], progress)
    report = tally.report(name, added, runner.failed, runner.resumed)
    if not tally.samples:
        raise _NothingToAsk("\n".join([f"No question could be made from {source}.", *report.warnings[:10]]))
    if not runner.failed:  # Otherwise the next run need only do the scans that were mended.
        runner.forget(units)
    return report


def _recipe(request: Request) -> Recipe:
    recipe = asdict(request.options) | {"kind": request.kind}
    recipe |= {name: value.name for name, value in recipe.items() if isinstance(value, Path)}
    if request.kind != "labels":  # Datasets made before these settings existed can still be added to.
        for name in ("modality", "anatomy", "vocabulary", "replace_vocabulary"):
            del recipe[name]
    return recipe


def _as_they_came(project: Project, dataset: str) -> list[int]:
    """So that what the lead fixed or dropped is not made again."""
    return sorted(
        map(project.samples.lineage().origin, project.samples.numbers_with_dropped(dataset=dataset))
    )


def _new_with_keys_spread(
    project: Project, dataset: str, samples: Iterator[Sample], seed: int, essence: Callable[[Sample], object]
) -> Iterator[Sample]:
    """A question that is there already keeps its key, though scans were added to its folder since."""
    spreader, stored = KeySpreader(seed), defaultdict(list)
    for each in project.samples.each(_as_they_came(project, dataset)):
        stored[each.sample.id].append(each.number)
        spreader.count(each.sample)
    for sample in samples:
        earlier = project.samples.each(stored.get(sample.id, ()))
        if not any(essence(each.sample) == essence(sample) for each in earlier):
            sample = spreader.spread(sample)
            spreader.count(sample)
            yield sample
