"""Lists a case's items, and finds the next case that has some to check. No image or mask is read."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from medreview.domain.decision import MaskName
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Item
from medreview.domain.sample import Sample
from medreview.evidence.reports.chart import Chart, chart_of
from medreview.settling.items import ItemIndex, ListedItem, ScanKey
from medreview.store.project import Project
from medreview.store.samples import StoredSample


@dataclass(frozen=True, eq=False)
class CaseItems:
    members: Sequence[int]  # The case's samples in the queue.
    listed: list[ListedItem]  # Those that settle most first.
    # By number, all that rest on them, in any dataset.
    samples: dict[int, StoredSample]
    masks: dict[int, dict[MaskName, Item]]  # And findings.
    charts: dict[str, Chart] = field(default_factory=dict)  # By a finding's item id.

    @cached_property
    def items(self) -> dict[str, Item]:
        """By id, with those that only other cases' samples list."""
        masks = {item.id: item for on_scan in self.masks.values() for item in on_scan.values()}
        return masks | {each.item.id: each.item for each in self.listed}

    def where(self, item: Item) -> str:
        """What tells it from a namesake on another image, such as the same tumour at an earlier visit."""
        if sum(each.item.name == item.name for each in self.listed) < 2:
            return ""
        if item.id in self.charts:
            visits = self.charts[item.id].visits
            return f"{visits[0].label} to {visits[-1].label}"
        mentions = [
            (index, self.samples[number].sample.images[index])
            for number in self.shown_with(item)
            for (index, _), each in self.masks[number].items()
            if each == item
        ]
        names = [image.time for _, image in mentions] + [image.phase or image.view for _, image in mentions]
        return next(filter(None, names), f"image {mentions[0][0] + 1}" if mentions else "")

    def shown_with(self, item: Item) -> list[int]:
        """The members whose images show it."""
        return [number for number in self.members if item in self.masks[number].values()]


def has_items(sample: Sample) -> bool:
    if any(image.masks for image in sample.images):
        return True
    try:
        chart = chart_of([sample.images])
    except MedReviewError:  # The strip under the images says what is wrong with the rules.
        return False
    return chart is not None and bool(chart.courses)


class ItemLister:
    """Its first call reads much of a large project, so make them all from a job."""

    def __init__(self, project: Project) -> None:
        self._project, self._turn = project, threading.Lock()

    def of_case(self, members: Sequence[int]) -> CaseItems:
        with self._turn:
            index, store = self._index, self._project.samples
            own = list(dict.fromkeys(ScanKey(each.dataset_id, each.scan) for each in store.places(members)))
            masks = {
                n: index.items_on(scan) for scan in index.scans_near(own) for n in index.numbers_on(scan)
            }
            samples = {each.number: each for each in store.each(list(masks))}
            items = {item.id: item for on_scan in masks.values() for item in on_scan.values()}
            charts = {item.id: chart for item in items.values() if (chart := index.chart_of(item))}
            return CaseItems(members, index.listed(own), samples, masks, charts)

    def first_to_check(self, numbers: Sequence[int], is_to_do: Callable[[ListedItem], bool]) -> int | None:
        """The first of these samples whose scan has such an item."""
        with self._turn:
            index, ahead, looked_at = self._index, np.array(numbers, np.int64), set()
            for number in ahead[np.isin(ahead, list(self._scans))].tolist():
                scan = self._scans[number]
                if scan not in looked_at and any(map(is_to_do, index.listed([scan]))):
                    return int(number)
                looked_at.add(scan)
            return None

    @cached_property
    def _index(self) -> ItemIndex:
        return ItemIndex(self._project)

    @cached_property
    def _scans(self) -> dict[int, ScanKey]:
        """Of the samples that have items."""
        return {number: scan for scan in self._index.every_scan() for number in self._index.numbers_on(scan)}
