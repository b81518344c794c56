"""Each method hands its arguments to the function that the command of the same job calls."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from medreview.api import tables
from medreview.api.images import Image, read_image
from medreview.audit.job import audit
from medreview.audit.report import audit_record
from medreview.checking.handing_out import hand_out
from medreview.checking.updating import current_ledger
from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import Rule
from medreview.generate.generator import GenerateOptions
from medreview.generate.job import Request, add_traps, generate_samples
from medreview.generate.preview import preview_samples, preview_traps
from medreview.generate.traps import trap_share
from medreview.importing.job import ImportOptions, import_files
from medreview.importing.versions.storing import import_version
from medreview.release.exporting import export_test_set
from medreview.release.freezing import preview_release, release
from medreview.release.manifest import given_settings
from medreview.rounds.agreement.job import measure_agreement
from medreview.rounds.assigning import Panellist, Plan, practice_cases
from medreview.rounds.estimating.job import estimate
from medreview.rounds.listing import list_rounds
from medreview.rounds.merging import merge_packets
from medreview.scoring.grading.tables import import_grades
from medreview.scoring.job import analyse
from medreview.scoring.protocols.registry import protocol_choice
from medreview.scoring.runs.columns import load_columns
from medreview.scoring.runs.loading import LoadOptions, load_run
from medreview.scoring.runs.managing import change_runs, stored_runs
from medreview.scoring.suspects import with_suspicion
from medreview.scoring.task_labels import merge_tasks, split_tasks, tasks_in
from medreview.store import project as store
from medreview.training.settings import TrainSettings

_Path = str | PathLike[str]
_Rule = Literal["unanimous", "majority"]


class Project:
    """An open project file. Use it in a `with` block, or close it."""

    def __init__(self, path: _Path, *, create: bool = False) -> None:
        """With `create`, a project that is not there yet is made."""
        if create and not Path(path).exists():
            self._project = store.Project.create(Path(path))
        else:
            self._project = store.Project.open(Path(path))

    def samples(
        self, *, dataset: str | None = None, corrected: bool = False, rule: _Rule = "unanimous"
    ) -> pd.DataFrame:
        """A row for each sample, whatever its outcome: as it came, or with its correction."""
        return tables.samples(self._project, dataset, corrected, _rule(rule))

    def image(self, id: str, index: int = 0, *, dataset: str | None = None) -> Image:
        """One of that sample's images, counted from 0, with its masks."""
        numbers = self._project.samples.numbers_by_id(dataset).get(str(id), [])
        if not numbers:
            raise MedReviewError(f"There is no sample {id!r}.")
        if len(numbers) > 1:
            raise MedReviewError(
                f"Several samples have the id {id!r}. Name the dataset, or give one of the images "
                "that samples() lists to read_image()."
            )
        stored = self._project.samples.get(numbers[0])
        images = stored.sample.images
        if not 0 <= index < len(images):
            raise MedReviewError(f"There is no image {index}: {id!r} has {len(images)}, counted from 0.")
        return read_image(images[index].with_paths(stored.dataset.locate).to_record())

    def decisions(self, *, dataset: str | None = None, history: bool = False) -> pd.DataFrame:
        """A row for each decision that stands. With `history`, also for the replaced and the withdrawn."""
        return tables.decisions(self._project, dataset, history)

    def flags(self, *, dataset: str | None = None) -> pd.DataFrame:
        """A row for each stored error and warning. It runs no audit."""
        return tables.flags(self._project, dataset)

    def runs(self, *, dataset: str | None = None) -> pd.DataFrame:
        """A row for each model and dataset that it answered."""
        return tables.runs(self._project, dataset)

    def scores(self, model: str, *, dataset: str | None = None, against: str = "original") -> pd.DataFrame:
        """A row for each sample. The mean of `correct` is the run's accuracy."""
        return tables.scores(self._project, model, dataset, against)

    def protocol_scores(
        self,
        protocol: str,
        *,
        dataset: str | None = None,
        against: str = "original",
        radgraph: _Path | None = None,
    ) -> pd.DataFrame:
        """A row for each run and each figure of a benchmark's own protocol, such as `vqa-rad`."""
        graphs = Path(radgraph) if radgraph else None
        return tables.protocol_scores(self._project, protocol, dataset, against, graphs)

    def figures(
        self,
        models: Sequence[str] | None = None,
        *,
        dataset: str | None = None,
        against: str = "original",
        by: str | None = None,
    ) -> pd.DataFrame:
        """A row for each cell of the Models page's tables. `by` adds a slice by that field."""
        models = None if models is None else _listed("models", models)
        return tables.figures(self._project, models, dataset, against, by)

    def publish(
        self,
        folder: _Path,
        models: Sequence[str] | None = None,
        *,
        dataset: str | None = None,
        against: str = "original",
        by: str = "task",
        protocol: str | None = None,
        radgraph: _Path | None = None,
    ) -> dict[str, Any]:
        """Returns what `medreview publish --json` prints."""
        from medreview.scoring.report.publishing import publish_analysis  # Matplotlib is slow to import.

        models = None if models is None else _listed("models", models)
        chosen = protocol_choice(protocol, Path(radgraph) if radgraph else None)
        analysis = analyse(self._project, dataset, models, against, protocol=chosen)
        return publish_analysis(analysis, Path(folder), by)[1]

    def change_run(self, model: str, *, name: str | None = None, size: str | None = None) -> None:
        """Renames it, or gives its model's size, such as "7B"."""
        change_runs(self._project, stored_runs(self._project, model), name, size)

    def merge_tasks(self, tasks: Sequence[str], into: str | None) -> list[dict[str, Any]]:
        """Scores them as one, or with None splits them again. Returns what `medreview tasks` lists."""
        tasks = _listed("tasks", tasks)
        if into is None:
            split_tasks(self._project, tasks)
        else:
            merge_tasks(self._project, tasks, into)
        return list(map(asdict, tasks_in(self._project)))

    def import_questions(
        self,
        path: _Path,
        *,
        images: _Path | None = None,
        format: str | None = None,
        mapping: Mapping[str, str] | None = None,
        dataset: str | None = None,
        replaces: str | None = None,
    ) -> int:
        """Returns how many samples were new. With `replaces`, the file is that dataset's next version."""
        options = ImportOptions(Path(images) if images else None, format, dataset, mapping or {})
        if replaces is not None:
            return import_version(self._project, replaces, Path(path), options).added
        return sum(report.added for report in import_files(self._project, [Path(path)], options))

    def versions(self, dataset: str | None = None) -> list[dict[str, Any]]:
        """Each file that replaced a dataset, with its counts of unchanged, changed, new and removed."""
        self._project.samples.datasets_named(dataset)  # It refuses an unknown name.
        return [asdict(each) for each in self._project.versions.log(dataset)]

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

    def import_reply_columns(
        self,
        path: _Path,
        columns: Sequence[str] = (),
        *,
        mapping: Mapping[str, str] | None = None,
        dataset: str | None = None,
    ) -> list[dict[str, Any]]:
        """A run for each column. Returns the `runs` that `medreview predictions --columns --json` prints."""
        options = LoadOptions("", mapping or {}, dataset)
        return list(
            map(asdict, load_columns(self._project, Path(path), _listed("columns", columns), options))
        )

    def import_grades(
        self, path: _Path, reader: str, *, dataset: str | None = None, against: str = "original"
    ) -> dict[str, Any]:
        """Takes in a table of grades of open answers. `reader` stands for the rows that name none."""
        return _as_printed(asdict(import_grades(self._project, Path(path), reader, dataset, against)))

    def generate(
        self,
        kind: Literal["ct", "mri", "longitudinal", "labels", "traps"],
        source: _Path,
        *,
        dataset: str | None = None,
        seed: int = 0,
        none_of_the_above: bool = False,
        traps: float | None = None,
        workers: int | None = None,
        phase: str | None = None,
        sequence: str | None = None,
        pathology: str | None = None,
        span: int = 2,
        findings: int = 1,
        radgraph: _Path | None = None,
        tasks: Sequence[str] = (),
        preview: bool = False,
        modality: str | None = None,
        anatomy: str | None = None,
        vocabulary: _Path | None = None,
        replace_vocabulary: bool = False,
    ) -> dict[str, Any]:
        """Returns what `medreview generate --json` prints. For traps, `source` is a dataset's name."""
        _check_choice("kind", kind, ["ct", "mri", "longitudinal", "labels", "traps"])
        if traps is not None and not 0 <= traps <= 1:
            raise MedReviewError(f"traps is a share from 0 to 1, not {traps}.")
        for name, value, least in (("workers", workers, 1), ("span", span, 2), ("findings", findings, 1)):
            if value is not None and value < least:
                raise MedReviewError(f"{name} must be {least} or more, not {value}.")
        tasks = [tasks] if isinstance(tasks, str) else list(tasks)
        if kind == "traps":
            share = trap_share(traps, none_of_the_above)
            if preview:
                return preview_traps(self._project, str(source), share, seed, tasks).to_record()
            return _as_printed(
                asdict(add_traps(self._project, str(source), share, seed, dataset, tasks=tasks))
            )
        options = GenerateOptions(
            seed=seed,
            none_of_the_above=none_of_the_above,
            traps=traps or 0.0,
            phase=phase,
            sequence=sequence,
            pathology=pathology,
            span=span,
            findings=findings,
            radgraph=Path(radgraph) if radgraph else None,
            modality=modality,
            anatomy=anatomy,
            vocabulary=Path(vocabulary) if vocabulary else None,
            replace_vocabulary=replace_vocabulary,
        )
        request = Request(kind, Path(source), options, dataset, workers, tasks)
        if preview:
            return preview_samples(request).to_record()
        return _as_printed(asdict(generate_samples(self._project, request)))

    def audit(self, *, dataset: str | None = None, skip_image_text: bool = False) -> dict[str, Any]:
        """Returns what `medreview audit --json` prints."""
        audit(self._project, dataset, read_text=not skip_image_text)
        return _as_printed(audit_record(self._project, dataset))

    def assign(
        self,
        readers: Sequence[str],
        folder: _Path,
        *,
        dataset: str | None = None,
        size: int | None = None,
        stratify: Literal["task", "modality", "anatomy"] | None = None,
        seed: int = 0,
        reads: int | None = None,
        repeats: float = 0.0,
        practice: Sequence[str] = (),
        instructions: str = "",
        answer_first: bool = False,
        show_flags: bool = False,
        with_images: bool = False,
        evidence: bool = False,
        blind_share: float | None = None,
        suspects: int = 0,
        task: str | None = None,
        whole_cases: bool = False,
        planted: float = 0.0,
        one_file: bool = False,
    ) -> dict[str, Any]:
        """Returns what `medreview assign --json` prints. A reader is NAME or NAME:ROLE:YEARS."""
        if stratify is not None:
            _check_choice("stratum", stratify, ["task", "modality", "anatomy"])
        plan = Plan(
            [Panellist.from_text(each) for each in _listed("readers", readers)],
            dataset,
            size=size,
            stratify=stratify,
            seed=seed,
            reads_per_sample=reads,
            repeats=repeats,
            practice=practice_cases(self._project, _listed("practice", practice), dataset),
            instructions=instructions,
            answer_first=answer_first,
            show_flags=show_flags,
            evidence=evidence,
            blind_share=blind_share,
            suspects=suspects,
            task=task,
            whole_cases=whole_cases,
            planted=planted,
            one_file=one_file,
        )
        plan = with_suspicion(self._project, plan)
        return _as_printed(asdict(hand_out(self._project, plan, Path(folder), with_images)))

    def merge(self, packets: Iterable[_Path]) -> dict[str, Any]:
        """Returns what `medreview merge --json` prints."""
        paths = list(map(Path, _listed("packets", packets)))
        if not paths:  # As from a pattern that fits no file.
            raise MedReviewError("No packet was given, so nothing was merged.")
        return _as_printed(asdict(merge_packets(self._project, paths)))

    def rounds(self) -> dict[str, Any]:
        """Returns the `rounds` and `set_aside` that `medreview rounds --json` prints."""
        return _as_printed(asdict(list_rounds(current_ledger(self._project, Rule.UNANIMOUS))))

    def agreement(self, *, dataset: str | None = None) -> dict[str, Any]:
        """Returns what `medreview agreement --json` prints."""
        return _as_printed(measure_agreement(self._project, dataset).to_record())

    def estimate(self, *, dataset: str | None = None, limit: float | None = None) -> dict[str, Any]:
        """Returns what `medreview estimate --json` prints."""
        ledger = current_ledger(self._project, Rule.UNANIMOUS)
        return _as_printed(estimate(ledger, Rule.UNANIMOUS, dataset, limit).to_record())

    def export(
        self,
        folder: _Path,
        *,
        format: str = "medreview",
        rule: _Rule = "unanimous",
        dataset: str | None = None,
        unreviewed: bool = False,
    ) -> dict[str, Any]:
        """Returns what `medreview export --json` prints."""
        report = export_test_set(
            self._project, Path(folder), _rule(rule), dataset, format=format, unreviewed=unreviewed
        )
        return asdict(report)

    def release(
        self,
        folder: _Path,
        *,
        name: str | None = None,
        format: str = "medreview",
        rule: _Rule | None = None,
        dataset: str | None = None,
        size: int | None = None,
        per_patient: int | None = None,
        seed: int | None = None,
        training: Iterable[_Path] | None = None,
        without_source_training: bool | None = None,
        real_names: bool | None = None,
        with_images: bool | None = None,
        licence: str | None = None,
        citation: str | None = None,
        source: str | None = None,
        ethics: str | None = None,
        preview: bool = False,
    ) -> dict[str, Any]:
        """Returns what `medreview export --release --json` prints. A taken name is written again."""
        settings = given_settings(
            rule=None if rule is None else _rule(rule),
            dataset=dataset,
            size=size,
            per_patient=per_patient,
            seed=seed,
            training=None if training is None else _listed("training", training),
            without_source_training=without_source_training,
            real_names=real_names,
        )
        stated = {"licence": licence, "citation": citation, "source": source, "ethics": ethics}
        if preview:
            return _as_printed(asdict(preview_release(self._project, name, settings, statements=stated)))
        report = release(
            self._project,
            Path(folder),
            name,
            settings,
            format=format,
            with_images=with_images,
            statements=stated,
        )
        return _as_printed(asdict(report))

    def train(
        self, base: _Path, folder: _Path, *, name: str | None = None, **settings: Any
    ) -> dict[str, Any]:
        """Returns what `medreview train --json` prints. Its other flags are the `settings`: `task=["PC"]`."""
        from medreview.training.job import train  # It loads the scoring and drawing libraries.

        settings["task"] = tuple(_listed("task", settings.get("task", ())))
        report = train(self._project, Path(folder), TrainSettings(str(base), **settings), name)
        return _as_printed(asdict(report))

    def close(self) -> None:
        self._project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _as_printed(record: Mapping[str, Any]) -> dict[str, Any]:
    """Through JSON, so that no class of ours reaches the caller."""
    return json.loads(json.dumps(record))


def _check_choice(what: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise MedReviewError(f"There is no {what} {value!r}. Choose from: {', '.join(choices)}.")


def _rule(name: str) -> Rule:
    _check_choice("rule", name, list(Rule))
    return Rule(name)


def _listed(what: str, values: Iterable[Any]) -> list[Any]:
    """One string would pass for a list of its letters, and "Ana" would be three readers."""
    if isinstance(values, str | PathLike):
        raise MedReviewError(f"{what} must be a list, such as [{str(values)!r}].")
    return list(values)
