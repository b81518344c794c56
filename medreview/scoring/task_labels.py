"""Which labels mean one task. Merging them changes the figures alone, never a sample."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from medreview.domain.errors import MedReviewError
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project

_SETTING = "task names"  # The name that the user gave to each label.


@dataclass(frozen=True)
class Task:
    name: str
    labels: dict[str, int]  # As the samples have them, each with its number of samples.
    samples: int


def label_key(label: str) -> frozenset[str]:
    """Equal for "POS, PRES" and "pres,pos"."""
    return frozenset(part.casefold() for part in _parts(label))


def merged_names(labels: Iterable[str], given: Mapping[str, str]) -> dict[str, str]:
    """Each label's task. Labels that differ only in case, spacing or order take the commonest spelling."""
    counts = Counter(labels)
    names = {label_key(label): name for label, name in given.items()}

    def renamed(label: str) -> str:
        if label_key(label) in names:
            return names[label_key(label)]
        if not any(label_key(part) in names for part in _parts(label)):
            return " ".join(label.split())
        return ", ".join(dict.fromkeys(names.get(label_key(part), part) for part in _parts(label)))

    spellings: dict[frozenset[str], str] = {label_key(name): name for name in given.values()}
    commonest_first = sorted(counts, key=lambda label: (-counts[label], label))
    return {
        label: spellings.setdefault(label_key(renamed(label)), renamed(label)) for label in commonest_first
    }


def given_names(project: Project) -> dict[str, str]:
    return project.setting(_SETTING) or {}


def tasks_in(project: Project) -> list[Task]:
    """The largest first."""
    labels = project.samples.values_of("task")
    counts = Counter({label: len(project.samples.numbers(task=label)) for label in labels if label})
    names = merged_names(counts.elements(), given_names(project))
    tasks = [
        Task(name, {label: counts[label] for label in own}, sum(counts[label] for label in own))
        for name, own in grouped_by(names, names.__getitem__).items()
    ]
    return sorted(tasks, key=lambda task: (-task.samples, task.name))


def merge_tasks(project: Project, tasks: Sequence[str], name: str) -> None:
    """Scores those tasks, or labels, as one of that name. With one task, it renames it."""
    name = " ".join(name.split())
    if not label_key(name):
        raise MedReviewError("Give the task a name.")
    name_labels(project, dict.fromkeys(_labels_of(project, tasks), name))


def split_tasks(project: Project, tasks: Sequence[str]) -> None:
    """Their labels go back to their own names."""
    name_labels(project, dict.fromkeys(_labels_of(project, tasks), ""))


def name_labels(project: Project, names: Mapping[str, str]) -> None:
    """An empty name takes back the one that was given."""
    changed = set(map(label_key, names))
    kept = {label: name for label, name in given_names(project).items() if label_key(label) not in changed}
    new = {label: " ".join(name.split()) for label, name in names.items() if label_key(name)}
    project.save_setting(_SETTING, kept | new)


def _labels_of(project: Project, wanted: Sequence[str]) -> list[str]:
    tasks, found = tasks_in(project), []
    for name in wanted:
        key = label_key(name)
        own = [label for task in tasks if label_key(task.name) == key for label in task.labels]
        own = own or [label for task in tasks for label in task.labels if label_key(label) == key]
        if not own:
            known = "; ".join(task.name for task in tasks[:60]) or "none"
            raise MedReviewError(f"There is no task {name!r}. The tasks are: {known}.")
        found += own
    return found


def _parts(label: str) -> list[str]:
    return [" ".join(part.split()) for part in label.split(",") if part.strip()]
