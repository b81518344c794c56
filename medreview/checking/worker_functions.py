"""What reads a scan for the checking of evidence. Each runs in a worker process."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from medreview.domain.decision import MaskName
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Edit, FindingPlace, Item, MaskEdit, MaskPlace
from medreview.domain.followed import Followed
from medreview.domain.sample import Sample
from medreview.evidence.following.follower import follow
from medreview.evidence.reports.chart import Chart
from medreview.generate.longitudinal.following import follow_findings
from medreview.imaging.editors.taking_back import says_which_is, take_one
from medreview.imaging.masks import Mask, read_mask
from medreview.imaging.readers import read_image
from medreview.imaging.stored_masks import content_digest, edit_of, structure_of
from medreview.imaging.structure import Structure, placed


def contents_of(items: Sequence[Item], chart: Chart | None) -> list[str | MedReviewError]:
    """Each item's digest, or why it has none. They share a scan, and so a chart."""
    image_at = lru_cache(1)(read_image)

    @lru_cache(1)
    def mask_at(path: str, image_path: str, series: str | None) -> Mask:
        image = image_at(Path(image_path), series)
        return read_mask(Path(path), image.grid, image.located, image.sources)

    @cache
    def film_digest(path: str, series: str | None) -> str:
        return content_digest(read_image(Path(path), series), ())

    contents: list[str | MedReviewError] = []
    for item in items:
        place = item.place
        try:
            if isinstance(place, FindingPlace):
                assert chart is not None
                contents.append(chart.content(place.key, [film_digest(*film) for film in place.films]))
                continue
            structures = mask_at(place.path, place.image, place.series).named(item.name, place.label)
            contents.append(content_digest(image_at(Path(place.image), place.series), structures))
        except MedReviewError as error:
            contents.append(MedReviewError(str(error)))
    return contents


def followed_with(
    samples: Mapping[str, Sample], edits: Mapping[MaskName, tuple[Item, Edit]], chart: Chart | None
) -> list[Followed]:
    """Takes one scan's samples by uid, and keeps their order."""
    images = next(iter(samples.values())).images
    overrides = {}
    for (index, name), (item, edit) in edits.items():
        if not isinstance(edit, MaskEdit) or not isinstance(item.place, MaskPlace):
            continue
        image, structure = images[index], structure_of(edit, name, item.place.label or 1)
        if structure and (image.path, image.series) != (item.place.image, item.place.series):
            # It was drawn on another of the sequences that share it.
            drawn_on = read_image(Path(item.place.image), item.place.series).grid
            grid = read_image(Path(image.path), image.series).grid
            structure = structure if grid.same_as(drawn_on) else placed(structure, drawn_on, grid)
        overrides[image.path, name] = structure
    followed = follow(samples, overrides)
    if chart:
        followed |= follow_findings(chart, samples, edits.values())
    return [followed[uid] for uid in samples]


def edit_in(file: Path, item: Item) -> MaskEdit:
    """The item's new mask, from a file that holds it alone, or under the label that it had."""
    place = item.place
    assert isinstance(place, MaskPlace)
    image = read_image(Path(place.image), place.series)
    if says_which_is(file, item.name):
        return edit_of(take_one(file, image, item.name))
    mask = read_mask(file, image.grid, image.located, image.sources)
    if mask.lies_outside:
        raise MedReviewError(f"{file.name} lies outside its scan, in whole or in part. Is it another scan's?")
    labels = {each.label for each in mask.structures}
    original = read_mask(Path(place.path), image.grid, image.located, image.sources)
    known = {each.label for each in original.structures}
    if place.label is None and len(labels) > 1 and not labels <= known:  # It would take in other masks.
        raise MedReviewError(f"{file.name} has several labels. Save “{item.name}” alone in it.")
    if place.label is None or place.label in labels or not labels:
        return edit_of(*mask.named(item.name, place.label))
    others = {each.label: each for each in original.structures if each.label != place.label}
    kept = [(each, others[each.label]) for each in mask.structures if each.label in others]
    if any(edit_of(new) == edit_of(old) for new, old in kept):
        return edit_of()  # It is the whole label map, with this label rubbed out.
    if len(labels) > 1 or any(_dice(new, old) > 0.5 for new, old in kept):
        raise MedReviewError(
            f"{file.name} holds other masks, and not label {place.label}. Save “{item.name}” alone in it."
        )
    return edit_of(*mask.structures)


def _dice(first: Structure, second: Structure) -> float:
    either = np.unpackbits(np.frombuffer(edit_of(first, second).packed(), np.uint8)).sum()
    total = first.voxels.sum() + second.voxels.sum()
    return float(2 * (total - int(either)) / total)
