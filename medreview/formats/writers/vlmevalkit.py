"""VLMEvalKit's TSV. A program reads it, so its cells are not guarded against running as formulas."""

import base64
import csv
from functools import cache
from pathlib import Path
from string import ascii_uppercase

from medreview.formats.writers.curated_set import CuratedSet, why_not_a_picture
from medreview.imaging.readers.picture import is_picture


def write(curated: CuratedSet) -> None:
    most = max((len(each.sample.options) for each in curated.exported()), default=0)
    letters = ascii_uppercase[:most]
    columns = [
        "index",
        "id",
        "image",
        "image_path",
        "hint",
        "question",
        *letters,
        "answer",
        "category",
        "split",
    ]
    why_not_embedded = cache(_why_not_embedded)  # Many questions share a picture.
    first_with: dict[tuple[str, ...], int] = {}
    with (curated.staging / "test.tsv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, delimiter="\t", lineterminator="\n")
        writer.writeheader()
        for index, each in enumerate(curated.exported(), 1):
            sample = each.sample
            relettered = dict(zip(sample.options, letters, strict=False))
            row = {letter: sample.options[old] for old, letter in relettered.items()} | {
                "index": index,
                "id": sample.id,
                "hint": sample.context,
                "question": sample.question,
                "answer": relettered.get(sample.key or "", sample.answer),
                "category": sample.task,
                "split": sample.split or "test",
            }
            files = tuple(each.stored.dataset.locate(image.path) for image in sample.images)
            if problem := next(filter(None, map(why_not_embedded, files)), None):
                curated.not_held[f"{problem} (their paths are in image_path)"] += 1
                row["image_path"] = _cell([image.path for image in curated.rebased(each).images])
            elif files and (first := first_with.setdefault(files, index)) != index:
                row["image"] = first
            else:
                row["image"] = _cell([base64.b64encode(Path(each).read_bytes()).decode() for each in files])
            curated.note(sample, "traces", "boxes", "masks", "captions", "other fields", "labels", "wording")
            writer.writerow(row)


def _why_not_embedded(file: str) -> str | None:
    """A stranger's question may name any file of this machine as its image."""
    return why_not_a_picture(file) or (None if is_picture(Path(file)) else "files that are not pictures")


def _cell(items: list[str]) -> str:
    return repr(items) if len(items) > 1 else "".join(items)
