"""A project's items, and the samples that rest on each. No image or mask is read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

from medreview.domain.decision import MaskName
from medreview.domain.evidence import FindingPlace, Item, MaskPlace, digest_of
from medreview.domain.sample import ImageRef
from medreview.evidence.reports.chart import Chart, name_of
from medreview.evidence.reports.resting_findings import findings_needed, name_on_scan, with_boxes
from medreview.settling.charts import Charts
from medreview.settling.charts import ScanKey as ScanKey
from medreview.store.project import Project
from medreview.store.sample_json import images_of
from medreview.store.samples import StoredSample

_CARRIED_IDS = "carried item ids"
_UNNAMED_ENDINGS = (".nii", ".nii.gz", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")


@dataclass(frozen=True)
class ListedItem:
    item: Item
    samples: list[int]  # The numbers of those that rest on it, in any dataset.


class ItemIndex:
    """Keep one while the project's datasets and their places stay as they are.

    An id is made of the dataset's name and the paths as its samples give them, so moving the files leaves
    it alone. Where several datasets lead to one file and label, the first one's id stands for all.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.datasets = {each.id: each for each in project.samples.datasets()}
        self._carried: dict[str, str] = project.setting(_CARRIED_IDS) or {}
        self._own_items, self.items_on = cache(self._find_own_items), cache(self._find_items)
        self._numbers, self._boxed = cache(self._find_numbers), cache(self._find_boxed)
        self._first_paths = cache(project.versions.first_paths)
        self._charts = Charts(project, self.datasets)
        self._scans_of: dict[str, dict[ScanKey, None]] = defaultdict(dict)
        self._findings: dict[Chart, dict[MaskName, Item]] = {}
        self._ids: dict[str, dict[str, None]] = defaultdict(dict)

    def of_case(self, stored: StoredSample) -> list[ListedItem]:
        """The items of this sample's case, those that settle most first."""
        return self.listed(self.scans_of_case(stored))

    def listed(self, scans: Iterable[ScanKey]) -> list[ListedItem]:
        """Those that settle most come first."""
        items = {item.id: item for scan in scans for item in self.items_on(scan).values()}
        resting: dict[str, list[int]] = defaultdict(list)
        for scan in self.scans_with(items.values()):
            on_scan = self.items_on(scan)
            for stored in self.project.samples.each(self.numbers_on(scan)):
                for item_id in {on_scan[mask].id for mask in self.needed(scan, stored)}:
                    resting[item_id].append(stored.number)
        listed = [ListedItem(item, resting[item.id]) for item in items.values()]
        return sorted(listed, key=lambda each: -len(each.samples))

    def needed(self, scan: ScanKey, stored: StoredSample) -> list[MaskName]:
        """The masks that a sample on that scan rests on, or else the findings."""
        from medreview.evidence.following.needed_masks import masks_needed  # The window starts without it.

        masks, chart = masks_needed(stored.sample), self._charts.on(scan)
        if masks or chart is None:
            return masks
        return list(
            map(name_on_scan, findings_needed(stored.sample.with_paths(stored.dataset.locate), chart))
        )

    def chart_on(self, scan: ScanKey) -> Chart | None:
        """Its patient's findings by visit, with the boxes of all the samples that share them."""
        findings = [item for item in self.items_on(scan).values() if isinstance(item.place, FindingPlace)]
        return self._boxed(tuple(self.scans_with(findings[:1]))) if findings else None

    def chart_of(self, item: Item) -> Chart | None:
        return self.chart_on(self.scans_with([item])[0]) if isinstance(item.place, FindingPlace) else None

    def scan_of(self, stored: StoredSample) -> ScanKey:
        (place,) = self.project.samples.places([stored.number])
        return ScanKey(place.dataset_id, place.scan)

    def scans_of_case(self, stored: StoredSample) -> list[ScanKey]:
        own = self.scan_of(stored)
        cases = self.project.samples.cases_of_scans(own.dataset_id)
        if cases[own.scan] is None:
            return [own]
        return [ScanKey(own.dataset_id, scan) for scan, case in enumerate(cases) if case == cases[own.scan]]

    def scans_with(self, items: Iterable[Item]) -> list[ScanKey]:
        return sorted({scan for item in items for scan in self._scans_of[item.id]})

    def scans_near(self, scans: list[ScanKey]) -> list[ScanKey]:
        """These, and those that share an item with them."""
        items = [item for scan in scans for item in self.items_on(scan).values()]
        return sorted({*scans, *self.scans_with(items)})

    def every_scan(self) -> list[ScanKey]:
        """That has items."""
        reported = dict.fromkeys(scan for scan, _ in self._charts.images)
        charted = (scan for scan in reported if self._own_findings(scan))
        return list(dict.fromkeys([*(scan for scan, _ in self._masked_images), *charted]))

    def ids_of(self, item: Item) -> list[str]:
        """Its own, and those that its datasets gave it while their files seemed to be different ones."""
        return list(self._ids[item.id])

    def find(self, ids: Iterable[str]) -> dict[str, Item]:
        """By the id given. An unknown one is left out."""
        wanted = set(ids)
        own_ids = wanted | {own for own, carried in self._carried.items() if carried in wanted}
        starts = {each.partition("-")[0] for each in own_ids}
        images = [*self._masked_images, *self._charts.images]
        scans = {scan for scan, path in images if self._id_start(scan, path) in starts}
        items = {item.id: item for scan in sorted(scans) for item in self.items_on(scan).values()}
        return {each: item for item in items.values() for each in self.ids_of(item) if each in wanted}

    def numbers_on(self, scan: ScanKey) -> list[int]:
        return self._numbers(scan.dataset_id)[scan.scan]

    def images_on(self, scan: ScanKey) -> tuple[ImageRef, ...]:
        """With their paths as the samples give them."""
        return images_of(self.project.evidence.images_on(*scan))

    def _find_items(self, scan: ScanKey) -> dict[MaskName, Item]:
        own = self._own_items(scan)
        masked = {each.place.image for each in own.values() if isinstance(each.place, MaskPlace)}
        near = {other for image in masked for other in self._on[image]}
        if self._charts.on(scan):
            near.update(self._charts.sharing(scan))
        first: dict[object, Item] = {}
        places = {item.place for item in own.values()}
        for other in sorted(near):
            for item in self._own_items(other).values():
                if item.place in places:
                    standing = first.setdefault(item.place, item)
                    self._scans_of[standing.id][other] = None
                    self._ids[standing.id][item.id] = None
        return {mask: first[item.place] for mask, item in own.items()}

    def _find_own_items(self, scan: ScanKey) -> dict[MaskName, Item]:
        dataset, first = self.datasets[scan.dataset_id], partial(self._first_path, scan)
        case = self._case_of(scan)
        items: dict[MaskName, Item] = {}
        by_file: dict[tuple[str, int | None, str], Item] = {}  # An MRI's sequences share their masks.
        for index, image in enumerate(self.images_on(scan)):
            start, located = self._id_start(scan, image.path), dataset.locate(image.path)
            for name, (path, label, segment) in _mask_files(image).items():
                if (path, label, segment) not in by_file:
                    own_id = f"{start}-{digest_of(image.series, first(path), label, segment)[:8]}"
                    place = MaskPlace(located, image.series, dataset.locate(path), label, segment)
                    by_file[path, label, segment] = Item(self._carried.get(own_id, own_id), case, name, place)
                items[index, name] = by_file[path, label, segment]
        return items | self._own_findings(scan)

    def _own_findings(self, scan: ScanKey) -> dict[MaskName, Item]:
        chart = self._charts.on(scan)
        if chart is None:
            return {}
        if chart not in self._findings:
            paths = [self._charts.given_path(scan, film) for film in chart.films]
            start, reports = self._id_start(scan, paths[0]), [film.report for film in chart.films]
            paths = [self._first_path(scan, path) for path in paths]
            films = tuple((film.path, film.series) for film in chart.films)
            self._findings[chart] = {}
            for key, course in chart.courses.items():
                own_id = f"{start}-{digest_of(paths, reports, key)[:8]}"
                self._findings[chart][name_on_scan(key)] = Item(
                    self._carried.get(own_id, own_id),
                    self._case_of(scan),
                    name_of(course.rule.name, course.side),
                    FindingPlace(*key, films, chart.reports),
                )
        return self._findings[chart]

    def _find_boxed(self, scans: tuple[ScanKey, ...]) -> Chart | None:
        chart = self._charts.on(scans[0])
        stored = self.project.samples.each([number for scan in scans for number in self.numbers_on(scan)])
        boxed = (each.sample.with_paths(each.dataset.locate) for each in stored if each.sample.regions)
        return with_boxes(chart, boxed) if chart else None

    def _case_of(self, scan: ScanKey) -> str:
        return f"{scan.dataset_id} {self.project.samples.cases_of_scans(scan.dataset_id)[scan.scan]}"

    def _id_start(self, scan: ScanKey, image_path: str) -> str:
        """It tells the image, so an id is found without a look at other scans. Spreadsheets leave it text."""
        return "m" + digest_of(*self._dataset_names[scan.dataset_id], self._first_path(scan, image_path))[:15]

    def _first_path(self, scan: ScanKey, path: str) -> str:
        """A version that gives a file another path leaves its items' ids alone."""
        return self._first_paths(scan.dataset_id).get(path, path)

    def _find_numbers(self, dataset_id: int) -> dict[int, list[int]]:
        numbers, scans, _ = self.project.samples.scan_keys(self.datasets[dataset_id])
        on_scan = defaultdict(list)
        for number, scan in sorted(zip(numbers, scans, strict=True)):
            on_scan[scan].append(number)
        return on_scan

    @cached_property
    def _dataset_names(self) -> dict[int, tuple[str, int]]:
        """Each with the number of earlier imports under that name, whose paths may mean other files."""
        names = [each.name for each in self.datasets.values()]
        return {
            each.id: (each.name, names[:place].count(each.name))
            for place, each in enumerate(self.datasets.values())
        }

    @cached_property
    def _masked_images(self) -> list[tuple[ScanKey, str]]:
        rows = self.project.evidence.masked_images()
        return [(ScanKey(dataset, scan), path) for dataset, scan, path in rows if dataset in self.datasets]

    @cached_property
    def _on(self) -> dict[str, list[ScanKey]]:
        """By an image's file, the scans that have masks on it."""
        scans = defaultdict(list)
        for scan, path in self._masked_images:
            scans[self.datasets[scan.dataset_id].locate(path)].append(scan)
        return scans


def carry_ids(lead: ItemIndex, packet: Project) -> None:
    """Gives a packet's items the lead's ids. Its own would follow from its copies' paths."""
    packets = ItemIndex(packet)
    packet.save_setting(_CARRIED_IDS, dict(_id_pairs(lead, packets)))


def _id_pairs(lead: ItemIndex, packet: ItemIndex) -> Iterator[tuple[str, str]]:
    for scan in packet.every_scan():
        uids = [place.uid for place in packet.project.samples.places(packet.numbers_on(scan))]
        numbers = list(lead.project.samples.numbers_by_uid(uids).values())
        for original in lead.project.samples.each(numbers[:1]):  # A repeat's uid is the packet's own.
            originals = lead.items_on(lead.scan_of(original))
            own = packet.items_on(scan).items()  # Fewer visits may leave a finding without its side.
            yield from ((item.id, originals[name].id) for name, item in own if name in originals)


def _mask_files(image: ImageRef) -> dict[str, tuple[str, int | None, str]]:
    """By name: its path, its label, and the name again where that may be what picks it from its file."""
    files = {
        name: (mask, None) if isinstance(mask, str) else (mask.path, mask.label)
        for name, mask in image.masks.items()
    }
    uses = Counter(files.values())
    masks = {}
    for name, (path, label) in files.items():
        is_plain = uses[path, label] == 1 and path.lower().endswith(_UNNAMED_ENDINGS)
        masks[name] = path, label, "" if label is not None or is_plain else name.casefold()
    return masks
