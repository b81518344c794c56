"""Our own format, which holds everything, and the same as a table for people."""

import json

from medreview.domain.sample import Sample
from medreview.formats.files.spreadsheet import write_csv
from medreview.formats.writers.curated_set import CuratedSet


def write(curated: CuratedSet) -> None:
    lines = curated.staging / "test.jsonl"
    present = dict.fromkeys(("id", "question", "answer"))
    with lines.open("w", encoding="utf-8", newline="\n") as file:
        for each in curated.exported():
            record = curated.labelled(each).to_record()
            present |= dict.fromkeys(record)
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
    columns = [name for name in Sample.model_fields if name in present]
    columns += [name for name in present if name not in columns]
    with lines.open(encoding="utf-8", newline="\n") as file:
        write_csv(curated.staging / "test.csv", columns, map(json.loads, file))
