"""MedReview for Python programs. What `__all__` names is public and stays. Other modules are private."""

from collections.abc import Mapping
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from pydantic_core import to_jsonable_python

from medreview.domain.decision import latest
from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import Rule
from medreview.importing.job import ImportOptions, import_files
from medreview.release.exporting import export_test_set
from medreview.scoring.job import analyse
from medreview.scoring.report.summary import summary_of
from medreview.scoring.runs.loading import LoadOptions, load_run
from medreview.store import project as store

__all__ = ["MedReviewError", "Project"]

_Path = str | PathLike[str]
_OF_A_DECISION = ["verdict", "reasons", "note", "correction", "kind", "seconds", "made_at"]
_OF_A_SCORE = ["dataset", "id", "status", "parsed", "correct"]


class Project:
    """An open project file. Use it in a `with` block, or close it."""

    def __init__(self, path: _Path, *, create: bool = False) -> None:
        """With `create`, a project that is not there yet is made."""
        is_new = create and not Path(path).exists()
        self._project = (store.Project.create if is_new else store.Project.open)(Path(path))

    def import_questions(
        self,
        path: _Path,
        *,
        images: _Path | None = None,
        format: str | None = None,
        mapping: Mapping[str, str] | None = None,
        dataset: str | None = None,
    ) -> int:
        """Returns how many samples were new."""
        options = ImportOptions(Path(images) if images else None, format, dataset, mapping or {})
        return sum(report.added for report in import_files(self._project, [Path(path)], options))

    def import_replies(
        self,
        path: _Path,
        model: str,
        *,
        mapping: Mapping[str, str] | None = None,
        dataset: str | None = None,
        boxes: str | None = None,
    ) -> dict[str, Any]:
        """Returns what `medreview predictions --json` prints."""
        return asdict(load_run(self._project, Path(path), LoadOptions(model, mapping or {}, dataset, boxes)))

    def decisions(self, *, dataset: str | None = None, history: bool = False) -> pd.DataFrame:
        """A row for each decision that stands. With `history`, also for the replaced and the withdrawn."""
        project, log = self._project, self._project.decisions.log()
        standing = {each.id for each in latest(log) if each.verdict}
        readers = {reader.id: reader.name for reader in project.decisions.readers()}
        numbers = project.samples.numbers_by_uid({each.sample_uid for each in log})
        chosen = sorted(set(numbers.values()).intersection(project.samples.numbers_as_imported(dataset)))
        names = {name.number: name for name in project.samples.names(chosen)}
        rows = [
            [name.dataset.name, name.id, readers[each.reader_id], each.id in standing]
            + [to_jsonable_python(getattr(each, field)) for field in _OF_A_DECISION]
            for each in log
            if (name := names.get(numbers[each.sample_uid])) and (history or each.id in standing)
        ]
        return pd.DataFrame(rows, columns=["dataset", "id", "reader", "stands", *_OF_A_DECISION])

    def scores(self, model: str, *, dataset: str | None = None, against: str = "original") -> pd.DataFrame:
        """A row for each sample. The mean of `correct` is the run's accuracy."""
        samples = summary_of(analyse(self._project, dataset, [model], against))["samples"]
        return pd.DataFrame(samples, columns=_OF_A_SCORE).astype({"correct": "boolean"})

    def export(
        self,
        folder: _Path,
        *,
        format: str = "medreview",
        rule: Literal["unanimous", "majority"] = "unanimous",
        dataset: str | None = None,
    ) -> dict[str, Any]:
        """Returns what `medreview export --json` prints."""
        if rule not in list(Rule):
            raise MedReviewError(f"There is no rule {rule!r}. Choose from: {', '.join(Rule)}.")
        return asdict(export_test_set(self._project, Path(folder), Rule(rule), dataset, format=format))

    def close(self) -> None:
        self._project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
