"""VLMEvalKit's TSV. A program reads it, so its cells are not guarded against running as formulas.

VLMEvalKit skips a row whose `image` is empty. It unpacks every other row's pictures under the names in
`image_path`, which must be filled, and trusts a file that is already there under that name.
"""

import base64
import csv
import hashlib
from functools import cache
from pathlib import Path
from string import ascii_uppercase

from medreview.domain.errors import MedReviewError
from medreview.formats.files.source import Fields
from medreview.formats.writers.curated_set import CuratedSet, Exported, why_not_a_picture
from medreview.imaging.readers.picture import is_picture

# pandas, which reads the file for VLMEvalKit, takes these cells for empty ones.
_READ_AS_EMPTY = {"None", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "#N/A", "#NA", "<NA>"}


def write(curated: CuratedSet) -> None:
    most, has_images = 0, False
    for each in curated.exported():
        most = max(most, len(each.sample.options))
        has_images |= bool(each.sample.images)
    if most > len(ascii_uppercase) and not curated.images_as_they_came:
        raise MedReviewError(
            f"A question has {most} options, and VLMEvalKit takes 26. Choose another format."
        )
    letters = ascii_uppercase[:most]
    image_columns = ["image", "image_path"] if has_images or curated.images_as_they_came else []
    columns = ["index", "id", *image_columns, "hint", "question", *letters, "answer", "category", "split"]
    pictures = _Pictures(curated)
    with (curated.staging / "test.tsv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, delimiter="\t", lineterminator="\n")
        writer.writeheader()
        for index, each in enumerate(curated.exported(), 1):
            sample = each.sample
            relettered = dict(zip(sample.options, letters, strict=False))
            texts = {letter: sample.options[old] for old, letter in relettered.items()}
            texts["answer"] = ",".join(relettered[old] for old in sample.right_letters) or sample.answer
            if not curated.images_as_they_came:
                texts |= {name: f"{text} " for name, text in texts.items() if text in _READ_AS_EMPTY}
            row: Fields = {
                "index": index,
                "id": sample.id,
                "hint": sample.context,
                "question": sample.question,
                "category": sample.task,
                "split": sample.split or "test",
            }
            if has_images:
                row |= pictures.cells(each, index)
            curated.note_lost_parts(
                sample, but=("the task and the split", "the steps' headings, images and regions")
            )
            writer.writerow(row | texts)


class _Pictures:
    def __init__(self, curated: CuratedSet) -> None:
        self._curated = curated
        self._why_not_embedded = cache(_why_not_embedded)  # Many questions share a picture.
        self._cells_of_repeat: dict[tuple[str, ...], Fields] = {}

    def cells(self, each: Exported, index: int) -> Fields:
        files = tuple(each.stored.dataset.locate(image.path) for image in each.sample.images)
        if not files:
            self._curated.not_held["questions with no image beside others (VLMEvalKit skips them)"] += 1
            return {}
        if files in self._cells_of_repeat:
            return self._cells_of_repeat[files]
        if problem := next(filter(None, map(self._why_not_embedded, files)), None):
            return self._paths_alone(each, problem)
        pictures = list(filter(None, map(self._curated.picture_in, files)))
        if len(pictures) < len(files):
            return self._paths_alone(each, "damaged pictures")
        # Named by content, or a later export would be asked about an earlier one's pictures.
        names = _cell([f"{hashlib.sha256(data).hexdigest()[:32]}.png" for data in pictures])
        cells = {} if self._curated.images_as_they_came else {"image_path": names}
        self._cells_of_repeat[files] = cells | {"image": index}
        return cells | {"image": _cell([base64.b64encode(data).decode() for data in pictures])}

    def _paths_alone(self, each: Exported, problem: str) -> Fields:
        self._curated.not_held[f"{problem} (their paths are in image_path, and VLMEvalKit skips them)"] += 1
        bare = each.sample.replace(images=tuple(one.replace(masks={}) for one in each.sample.images))
        return {
            "image_path": _cell(
                [one.path for one in self._curated.rebased(each._replace(sample=bare)).images]
            )
        }


def _why_not_embedded(file: str) -> str | None:
    """A stranger's question may name any file of this machine as its image."""
    if problem := why_not_a_picture(file):
        return problem
    return None if is_picture(Path(file)) else "files that are not pictures"


def _cell(items: list[str]) -> str:
    return repr(items) if len(items) > 1 else "".join(items)
