"""A table of serial reports, as one unit for each patient."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any
from unicodedata import normalize

from medreview.domain.errors import MedReviewError
from medreview.domain.file_problems import plain_problem
from medreview.domain.sample import ImageRef, Region
from medreview.evidence.reports.radgraph import RadGraph
from medreview.evidence.reports.reader import FIELD, with_mentions
from medreview.formats.fields.bare_boxes import boxes_in
from medreview.formats.fields.options import structured
from medreview.formats.files import open_source
from medreview.formats.files.source import Fields, SourceFile, plain_name
from medreview.generate.generator import GenerateOptions, Unit
from medreview.generate.longitudinal.exam_times import exam_times
from medreview.stats.sampling import grouped_by

# The first name that a table has is used.
COLUMNS = {
    "patient": ("patient", "patientid", "subject", "subjectid"),
    "day": ("date", "studydate", "examdate", "datetime", "studydatetime", "day", "days", "offset"),
    "image": ("image", "imagepath", "path", "file", "filename"),
    "report": ("report", "reporttext", "text", "findings"),
    "impression": ("impression",),
    "clock": ("time", "studytime", "examtime"),
    "exam": ("exam", "examid", "study", "studyid"),
    "view": ("view", "viewposition"),
    "boxes": ("boxes", "box", "bbox", "regions"),
    "split": ("split",),
}
_NO_VALUE = ("nan", "na", "n/a", "#n/a", "null", "none", "unknown", "-")
_REQUIRED = ("patient", "day", "image")


@dataclass(frozen=True)
class _ReportRow:
    number: int
    cells: dict[str, str]
    boxes: list[Fields]


def units(source: Path, options: GenerateOptions) -> list[Unit]:
    table = open_source(source, chain(*COLUMNS.values()))
    needed = _REQUIRED if options.radgraph else (*_REQUIRED, "report")
    rows = [_row(table, number, record, needed) for number, record in table.valid_records()]
    if not any(options.radgraph or row.cells["report"] for row in rows):
        raise MedReviewError(f"{source} has no reports. It needs the columns {', '.join(needed)}.")
    graph = RadGraph(options.radgraph) if options.radgraph else None
    times = exam_times(table, {row.number: (row.cells["day"], row.cells["clock"]) for row in rows})
    patients = grouped_by(sorted(rows, key=lambda row: times[row.number]), lambda row: row.cells["patient"])
    found = [_unit(name, patients[name], times, source.resolve().parent, graph) for name in sorted(patients)]
    if graph and not any(FIELD in exam["images"][0] for unit in found for exam in unit.facts["exams"]):
        raise MedReviewError(
            f"No report in {options.radgraph} has the text, or the exam id, of one in {source}."
        )
    return found


def _row(table: SourceFile, number: int, record: Fields, needed: tuple[str, ...]) -> _ReportRow:
    given = {plain_name(name): value for name, value in record.items()}
    columns = {key: next((name for name in names if name in given), "") for key, names in COLUMNS.items()}
    cells = {key: _text(given.get(name)) for key, name in columns.items()}
    for key in needed:
        if not columns[key]:
            raise table.fault(number, f"there is no column {key!r}. The table needs {', '.join(needed)}")
        if not cells[key] and key != "report":
            raise table.fault(number, f"the {key} is empty")
    cells["patient"] = normalize("NFKC", cells["patient"])
    if cells["patient"].casefold() in _NO_VALUE:  # These rows would be taken for one patient's.
        raise table.fault(number, f"the patient is {cells['patient']!r}. Give each row its patient")
    if cells["impression"]:
        cells["report"] = f"{cells['report']}\n\nIMPRESSION: {cells['impression']}".strip()
    try:
        return _ReportRow(number, cells, _boxes(given[columns["boxes"]]) if cells["boxes"] else [])
    except ValueError as error:
        raise table.fault(number, f"the boxes cannot be read: {plain_problem(error)}") from error


def _text(cell: Any) -> str:
    is_whole = isinstance(cell, float) and cell.is_integer()
    return "" if cell is None else str(int(cell) if is_whole else cell).strip()


def _boxes(cell: Any) -> list[Fields]:
    value = structured(cell)
    if isinstance(value, dict):
        value = [value] if "box" in value else [{"label": label, "box": box} for label, box in value.items()]
    is_labelled = isinstance(value, list) and all(isinstance(each, dict) for each in value)
    regions = []
    for item in value if is_labelled else [{"box": cell}]:
        if not (boxes := boxes_in(item.get("box", item))):
            raise ValueError('write them as {"left pleural effusion": [x0, y0, x1, y1]}')
        regions += [Region(box=tuple(box), label=item.get("label", "")).to_record() for box in boxes]
    return regions


def _unit(
    patient: str,
    rows: list[_ReportRow],
    times: dict[int, float | datetime],
    folder: Path,
    graph: RadGraph | None,
) -> Unit:
    """Rows with one exam id are one exam. Without ids, so are those with one time and one report."""
    groups: dict[object, list[_ReportRow]] = defaultdict(list)
    reports = {times[row.number]: row.cells["report"] for row in rows if row.cells["report"]}
    for row in rows:
        time = times[row.number]
        groups[row.cells["exam"] or (time, row.cells["report"] or reports.get(time))].append(row)
    starts = [times[group[0].number] for group in groups.values()]
    exams = []
    for order, (group, (day, label)) in enumerate(zip(groups.values(), _labelled(starts), strict=True), 1):
        exam = group[0].cells["exam"]
        report = "\n\n".join(dict.fromkeys(row.cells["report"] for row in group if row.cells["report"]))
        report, mentions = graph.read(report, exam) if graph else (report, None)
        shared = ImageRef(
            path=".", exam=exam or f"{patient}-{order}", time=label, day=day, report=report or None
        )
        shared = shared if mentions is None else with_mentions(shared, mentions)
        paths = [str((folder / row.cells["image"].replace("\\", "/")).resolve()) for row in group]
        files = dict(zip(paths, group, strict=True))  # An image may have a row for each of its boxes.
        images = [shared.replace(path=path, view=row.cells["view"] or None) for path, row in files.items()]
        boxes = [
            box | {"image": list(files).index(path)}
            for path, row in zip(paths, group, strict=True)
            for box in row.boxes
        ]
        exams.append({"images": [image.to_record() for image in images], "boxes": boxes})
    return Unit(patient, facts={"exams": exams, "split": rows[0].cells["split"] or None})


def _labelled(times: list[Any]) -> list[tuple[float, str]]:
    """Dates become days since the first exam, because a date can identify a patient."""
    if not isinstance(times[0], datetime):
        start = min(0, *times)  # Nobody says "day -22".
        counted = [round(day - start, 2) for day in times]
        return [(int(day) if day.is_integer() else day, f"day {day:g}") for day in counted]
    days = [(time.date() - times[0].date()).days for time in times]
    return [
        (day, f"day {day}")
        if days.count(day) == 1
        else (round(day + (time.hour * 60 + time.minute) / 1440, 4), f"day {day} at {time:%H:%M}")
        for day, time in zip(days, times, strict=True)
    ]
