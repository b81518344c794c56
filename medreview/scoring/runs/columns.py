"""Loads a table that has a column of replies for each model, as a run for each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress, reported
from medreview.formats.runs.questions import Question, normalised
from medreview.formats.runs.rows import RunFile, read_run_file
from medreview.runtime.thread_tuning import as_background_work
from medreview.scoring.runs.loading import LoadOptions, LoadReport, RunLoader, checked_options
from medreview.store.project import Project

_LOOKED_AT = 500  # Rows.
_LEAST_SHARE = 0.3  # Of a column's cells that must read like an answer.


def free_columns(file: RunFile, chosen: Mapping[str, str]) -> list[str]:
    """Those that hold neither the id, nor the question, nor anything else that the join uses."""
    mapping = file.mapping(chosen)
    taken = {name for key, spec in mapping.items() if key != "response" for name in spec.split("|")}
    return [
        name for name in file.field_names if name not in taken and name not in file.option_columns.values()
    ]


def reply_columns(loader: RunLoader, file: RunFile, options: LoadOptions, progress: Progress) -> list[str]:
    """The free columns that often hold a possible answer to their row's question, word for word."""
    free, records = free_columns(file, options.mapping), dict(file.records)
    if not free:
        return []
    joined = loader.join(file, replace(options, mapping=for_column(options.mapping, free[-1])), progress)
    matched = [pair for _, found in joined.joins for pair in found.matched][:_LOOKED_AT]
    rows = [(records[row.line], _possible_answers(question)) for row, question in matched]

    def holds_answers(name: str) -> bool:
        said = [
            (normalised(str(record[name])), own) for record, own in rows if record.get(name) not in (None, "")
        ]
        if {text for text, _ in said} <= {"0.0", "1.0", "true", "false"}:  # Marks, which a count may equal.
            return False
        return sum(text in own for text, own in said) >= _LEAST_SHARE * len(said)

    return list(filter(holds_answers, free))


def _possible_answers(question: Question) -> set[str]:
    options = question.content.get("options") or {}
    texts = {
        normalised(str(each)) for each in (question.content.get("answer", ""), *options, *options.values())
    }
    return texts | {"yes", "no"} if texts & {"yes", "no"} else texts


def load_columns(
    project: Project,
    path: Path,
    patterns: Sequence[str],
    options: LoadOptions,
    progress: Progress = no_progress,
) -> list[LoadReport]:
    """A pattern is a column's name, or has * in it. With none, it takes the `reply_columns`."""
    with as_background_work():
        loader, file = RunLoader(project), read_run_file(path, progress)
        columns = [name for pattern in patterns for name in _matching(file, pattern, options)]
        if not patterns:
            columns = reply_columns(loader, file, options, progress)
        if not columns:
            raise MedReviewError(
                f"No column of {path.name} reads like replies to this project’s questions. "
                f"Name the columns. It has: {file.listed_fields}."
            )
        return store_columns(project, loader, file, list(dict.fromkeys(columns)), options, progress)


def store_columns(
    project: Project,
    loader: RunLoader,
    file: RunFile,
    columns: Sequence[str],
    options: LoadOptions,
    progress: Progress,
) -> list[LoadReport]:
    """Each run is named after its column. Nothing is stored until every column has joined."""
    joins = {}
    for column in reported(columns, progress, "Joining columns"):
        own = checked_options(replace(options, model=column, mapping=for_column(options.mapping, column)))
        if own.model in joins:
            raise MedReviewError(f"Two columns would both be the run {own.model!r}. Rename one of them.")
        joins[own.model] = loader.join(file, own), own
        for questions, _ in joins[own.model][0].joins:
            project.runs.check_name(own.model, questions.dataset.id, own.replace)
    return [loader.store(joined, own) for joined, own in joins.values()]


def for_column(mapping: Mapping[str, str], column: str) -> dict[str, str]:
    """A table's one column of marks, errors or reasoning cannot be about every model in it."""
    of_one_model = ("harness_correct", "harness_answer", "thinking", "trajectory", "error")
    return {**dict.fromkeys(of_one_model, ""), **mapping, "response": column}


def _matching(file: RunFile, pattern: str, options: LoadOptions) -> list[str]:
    if pattern in file.field_names:
        return [pattern]
    free = free_columns(file, options.mapping)
    found = [name for name in free if fnmatchcase(name.casefold(), pattern.casefold())]
    if not found:
        raise MedReviewError(f"{file.path.name} has no column {pattern!r}. It has: {file.listed_fields}.")
    return found
