"""Lists a project's runs, changes their names, sizes and frames, and removes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from medreview.domain.errors import MedReviewError
from medreview.domain.run import Run
from medreview.evidence.replies.boxes import FRAMES, frame_named
from medreview.scoring.runs.sizes import SIZE, read_size, size_of
from medreview.store.project import Project


@dataclass(frozen=True)
class RunSummary:
    model: str
    dataset: str
    origin: str
    replies: int
    marked: int
    boxes: str | None
    text_only: bool
    billions: float | None  # Of parameters.

    def __str__(self) -> str:
        facts = [f"{self.replies} replies from {self.origin}", f"{self.marked} marked"]
        if self.boxes:
            facts.append(f"boxes in {self.boxes}")
        if self.billions:
            facts.append(f"{self.billions:g} billion parameters")
        if self.text_only:
            facts.append("text only")
        return f"{self.model} on {self.dataset}: {', '.join(facts)}."


def summaries(project: Project, runs: Sequence[Run]) -> list[RunSummary]:
    names = {dataset.id: dataset.name for dataset in project.samples.datasets()}
    return [
        RunSummary(
            run.name,
            names[run.dataset_id],
            run.origin,
            *project.runs.counts(run.id),
            run.box_frame,
            run.is_text_only,
            size_of(run),
        )
        for run in runs
    ]


def runs_named(runs: Sequence[Run], names: Sequence[str] | None) -> list[Run]:
    """In the order of the names. None takes them all, and an unknown name is refused."""
    known = list(dict.fromkeys(run.name for run in runs))
    wanted = dict.fromkeys(known if names is None else names)
    for name in wanted:
        if name not in known:
            raise MedReviewError(f"There is no run {name!r}. The runs are: {', '.join(known) or 'none'}.")
    return [run for name in wanted for run in runs if run.name == name]


def stored_runs(project: Project, name: str | None, dataset: str | None = None) -> list[Run]:
    """A model has one run for each dataset that it answered."""
    ids = {each.id for each in project.samples.datasets_named(dataset)}
    runs = [run for run in project.runs.all() if run.dataset_id in ids]
    return runs if name is None else runs_named(runs, [name])


def remove_runs(project: Project, runs: Sequence[Run], discard_marks: bool = False) -> None:
    marked = sum(project.runs.counts(run.id)[1] for run in runs)
    if marked and not discard_marks:
        raise MedReviewError(
            f"Reviewers marked {marked} of the replies of {runs[0].name!r}, so it was kept. "
            "To remove it with their marks, add --discard-marks."
        )
    for run in runs:
        project.runs.remove(run, discard_marks)


def change_runs(
    project: Project, runs: Sequence[Run], name: str | None = None, size: str | None = None
) -> list[Run]:
    """Gives one model's runs another name, or a size such as 7B. An empty size takes it back."""
    billions = read_size(size or "")
    if name is not None:
        name = checked_name(name)
        project.runs.rename([run for run in runs if run.name != name], name)
        runs = [replace(run, name=name) for run in runs]
    if size is not None:
        runs = [replace(run, settings=run.settings | {SIZE: billions}) for run in runs]
        for run in runs:
            project.runs.save_settings(run)
    return list(runs)


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise MedReviewError("Give the model a name.")
    if name.endswith(" (reader)"):
        raise MedReviewError("A name that ends in “(reader)” is kept for a reader’s own answers.")
    return name


def with_frame(project: Project, run: Run, frame: str) -> Run:
    run = replace(run, settings=run.settings | {"boxes": usual_frame_name(frame)})
    project.runs.save_settings(run)
    return run


def usual_frame_name(name: str) -> str:
    frame = frame_named(name)
    return next((usual for usual in FRAMES if FRAMES[usual] is frame), name.strip().lower())
