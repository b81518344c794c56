"""Which evidence a round asks its readers to check."""

from collections.abc import Iterable, Sequence

from medreview.domain.evidence import Item
from medreview.settling.items import ItemIndex, ScanKey
from medreview.stats.sampling import grouped


def cases_with_evidence(index: ItemIndex, pool: Sequence[int]) -> list[list[int]]:
    """The cases that those samples are in, each as the numbers of all its samples that have items."""
    touched, scans = set(pool), index.every_scan()
    cases = grouped(scans, lambda scan: min(item.case for item in index.items_on(scan).values()))
    numbers = ([number for scan in case for number in index.numbers_on(scan)] for case in cases)
    return [sorted(case) for case in numbers if not touched.isdisjoint(case)]


def asked_items(index: ItemIndex, scans: Iterable[ScanKey]) -> list[Item]:
    """Those that some question rests on. A reader may check the others too, and need not."""
    return [each.item for each in index.listed(scans) if each.samples]


def scans_of(index: ItemIndex, numbers: Iterable[int]) -> list[ScanKey]:
    places = index.project.samples.places(list(numbers))
    return list(dict.fromkeys(ScanKey(place.dataset_id, place.scan) for place in places))
