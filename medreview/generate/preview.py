"""A few of the questions that a generation would make. Nothing is stored."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.domain.sample import Sample
from medreview.domain.wording import counted
from medreview.generate.choices import KeySpreader
from medreview.generate.job import dataset_tasks
from medreview.generate.kinds import Request, generator_named, tasks_left_out, units_of, without_tasks
from medreview.generate.report import GenerateReport, Tally
from medreview.generate.traps import Traps
from medreview.runtime.scan_workers import ScanWorkers
from medreview.store.project import Project

_CASES = 3
_MOST_TRIED = 12  # Cases that give no question are passed over, but not for ever.
_MOST_OF_A_TASK = 3
_MOST_COPIED = 200


@dataclass(frozen=True)
class Preview:
    samples: list[Sample]  # With absolute paths.
    tried: int
    cases: int
    report: GenerateReport  # Of the cases that were tried.

    @property
    def summary(self) -> str:
        return (
            f"{counted(len(self.samples), 'example')} from {self.tried:,} of {counted(self.cases, 'case')}. "
            "Nothing was stored. The options may come in another order."
        )

    def __str__(self) -> str:
        return "\n\n".join([*map(_as_text, self.samples), self.summary])

    def to_record(self) -> dict[str, Any]:
        return {
            "samples": [sample.to_record() for sample in self.samples],
            "tried": self.tried,
            "cases": self.cases,
            "warnings": self.report.warnings,
        }


def preview_samples(request: Request, progress: Progress = no_progress) -> Preview:
    request = replace(request, source=request.source.resolve())
    generator, options = generator_named(request.kind), request.options
    left_out = tasks_left_out(request.tasks, generator.tasks)
    progress(f"Looking through {request.source.name}", 0, 0)
    units = units_of(request)
    made: list[list[Sample]] = []
    tally, failed, tried = Tally(), {}, 0
    with ScanWorkers(lambda: progress("Making a preview", len(made), _CASES), 1) as workers:

        def try_unit(place: int) -> None:
            unit = units[place]
            try:
                result = without_tasks(workers.call(generator.generate, unit, options), left_out)
            except MedReviewError as error:
                failed[unit.name] = str(error)
                return
            for skipped in result.skipped:
                tally.skip(skipped.what, skipped.why, unit.name)
            if result.samples:
                made.append(result.samples)

        places = options.random_for("preview").sample(range(len(units)), min(len(units), _MOST_TRIED))
        while tried < len(places) and len(made) < _CASES:
            workers.start(partial(try_unit, places[tried]))
            workers.wait()
            tried += 1
    samples = _few_of_each_task(sample for some in made for sample in some)
    if options.traps or options.none_of_the_above:
        samples = list(map(Traps(options.traps, options.seed).applied_to, samples))
    spreader = KeySpreader(options.seed)
    for at, sample in enumerate(samples):
        samples[at] = spreader.spread(sample)
        spreader.count(samples[at])
    return Preview(samples, tried, len(units), tally.report("", 0, failed))


def preview_traps(
    project: Project, source: str, share: float, seed: int = 0, tasks: Sequence[str] = ()
) -> Preview:
    """Each sample of the dataset counts as a case."""
    left_out = tasks_left_out(tasks, dataset_tasks(project, source))
    numbers, traps = project.samples.numbers_as_imported(source), Traps(share, seed)
    stored = (each for each in project.samples.each(numbers) if (each.sample.task or "") not in left_out)
    located = [each.sample.with_paths(each.dataset.locate) for each in islice(stored, _MOST_COPIED)]
    samples = _few_of_each_task(map(traps.applied_to, located))
    return Preview(samples, len(located), len(numbers), Tally().report("", 0))


def _few_of_each_task(samples: Iterable[Sample]) -> list[Sample]:
    seen, kept = Counter[str | None](), []
    for sample in samples:
        seen[sample.task] += 1
        if seen[sample.task] <= _MOST_OF_A_TASK:
            kept.append(sample)
    return kept


def _as_text(sample: Sample) -> str:
    options = [f"  {letter}. {text}" for letter, text in sample.options.items()]
    heading = " · ".join(filter(None, [sample.task, *(image.path for image in sample.images[:1])]))
    return "\n".join([heading, sample.question, *options, f"Answer: {sample.given_answer}"])
