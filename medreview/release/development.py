"""Writes the development split. It may hold half a million samples, so stored JSON is reused as it is."""

import json
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from pydantic_core import from_json, to_json

from medreview.domain.base64_pictures import PICTURE_START
from medreview.domain.correction import Correction, corrected
from medreview.domain.outcome import BY_EVIDENCE, BY_READ, Status
from medreview.domain.progress import Progress
from medreview.domain.sample import ImageRef
from medreview.imaging.outgoing import with_copied_pictures
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.release.graders_answers import with_graders_answers
from medreview.release.manifest import Manifest, unpacked
from medreview.release.row_reviews import REVIEW_FIELDS, UNREVIEWED
from medreview.store.dataset import Dataset
from medreview.store.sample_json import images_json, images_of
from medreview.store.samples import SampleStore

STATUS_FIELD = "review_status"
# It may have an id that is not text, or a field under a name that the review takes.
_NEEDS_REWRITING = re.compile(f'"(?:id": ?[^" ]|(?:{"|".join(REVIEW_FIELDS)})")')


def unique_id(dataset: str, sample_id: str, number: int, taken: set[str]) -> str:
    """Ids repeat between datasets, and must not in one file."""
    name = sample_id
    if name in taken:
        name = f"{dataset}/{sample_id}"
    if name in taken:
        name = f"{name}/{number}"
    taken.add(name)
    return name


def write_development(
    path: Path,
    store: SampleStore,
    manifest: Manifest,
    rebase: Callable[[Dataset, ImageRef], ImageRef],
    blackouts: Blackouts,
    progress: Progress,
) -> None:
    datasets = {each.id: each for each in store.datasets()}
    scans = {each.id: store.scans(each) for each in datasets.values()}

    @cache
    def images(dataset: int, scan: int) -> str:
        return images_json(rebase(datasets[dataset], image) for image in images_of(scans[dataset][scan]))

    numbers, taken = unpacked(manifest.development), {each.id for each in manifest.test}
    by_evidence, is_labelled = manifest.settled_by_evidence(), manifest.by_evidence is not None
    no_votes = _members(UNREVIEWED.to_record())
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for done, (number, sample_id, dataset, scan, content) in enumerate(store.contents(numbers)):
            if done % 5000 == 0:
                progress("Writing the development split", done, len(numbers))
            status, correction = manifest.reviewed.get(number, ("unreviewed", Correction()))
            new_id = unique_id(datasets[dataset].name, sample_id, number, taken)
            has_old_label = is_labelled and "verified_by" in content
            accepted = manifest.graders_answers.get(number, ())
            if correction or accepted or new_id != sample_id or STATUS_FIELD in content or has_old_label:
                sample = with_graders_answers(corrected(store.get(number).sample, correction), accepted)
                record = sample.replace(id=new_id, images=()).to_record()
                record.pop(STATUS_FIELD, None)
                if has_old_label:
                    record.pop("verified_by", None)
                content = json.dumps(record, ensure_ascii=False)
            if (blackouts or not manifest.images_as_they_came) and PICTURE_START.search(content):
                content = json.dumps(with_copied_pictures(json.loads(content), blackouts), ensure_ascii=False)
            labels = f'"{STATUS_FIELD}":"{status}"'
            if is_labelled and status in (Status.ACCEPTED, Status.CORRECTED):
                labels += f',"verified_by":"{BY_EVIDENCE if number in by_evidence else BY_READ}"'
            if manifest.publication:
                if number in manifest.reviews or _NEEDS_REWRITING.search(content):
                    record = from_json(content) | {"id": new_id}
                    content = to_json(manifest.reviews.get(number, UNREVIEWED).added_to(record)).decode()
                else:
                    labels += f",{no_votes}"
            file.write(f'{content[:-1]},"images":{images(dataset, scan)},{labels}}}\n')


def _members(record: dict[str, object]) -> str:
    return json.dumps(record, separators=(",", ":"))[1:-1]
