"""Each patient's findings by visit, from the reports that a project's samples carry. No image is read."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from typing import NamedTuple

from medreview.domain.sample import ImageRef
from medreview.evidence.reports.chart import Chart, chart_of
from medreview.store.dataset import Dataset
from medreview.store.project import Project
from medreview.store.sample_json import images_of


class ScanKey(NamedTuple):
    """The samples of one dataset that have the same list of images."""

    dataset_id: int
    scan: int


class Charts:
    def __init__(self, project: Project, datasets: Mapping[int, Dataset]) -> None:
        self._project, self._datasets = project, datasets
        self._of_case = cache(self._find_charts)

    def on(self, scan: ScanKey) -> Chart | None:
        """As its own dataset has it, and without boxes."""
        return self._of_case(self._case(scan)).get(scan) if scan in self._paths else None

    def given_path(self, scan: ScanKey, film: ImageRef) -> str:
        """A film's path as its dataset's samples give it."""
        locate = self._datasets[scan.dataset_id].locate
        paths = (each.path for other in self._scans[self._case(scan)] for each in self._images(other))
        return next(path for path in paths if locate(path) == film.path)

    def sharing(self, scan: ScanKey) -> list[ScanKey]:
        """The scans, of any dataset, whose patient has one of these images."""
        locate = self._datasets[scan.dataset_id].locate
        cases = {self._case(other) for path in self._paths[scan] for other in self._by_file[locate(path)]}
        return [other for case in cases for other in self._scans[case]]

    @cached_property
    def images(self) -> list[tuple[ScanKey, str]]:
        """The path of every image on a scan that has a report."""
        rows = self._project.evidence.reported_images()
        return [(ScanKey(dataset, scan), path) for dataset, scan, path in rows if dataset in self._datasets]

    def _find_charts(self, case: tuple[int, object]) -> dict[ScanKey, Chart | None]:
        """Where a patient's samples do not agree on the visits, each list of images has its own."""
        locate = self._datasets[case[0]].locate
        lists = {scan: [each.with_paths(locate) for each in self._images(scan)] for scan in self._scans[case]}
        whole = chart_of(list(lists.values()))
        return {scan: whole or chart_of([images]) for scan, images in lists.items()}

    def _images(self, scan: ScanKey) -> tuple[ImageRef, ...]:
        return images_of(self._project.evidence.images_on(*scan))

    def _case(self, scan: ScanKey) -> tuple[int, object]:
        return scan.dataset_id, self._project.samples.cases_of_scans(scan.dataset_id)[scan.scan]

    @cached_property
    def _paths(self) -> dict[ScanKey, list[str]]:
        paths = defaultdict(list)
        for scan, path in self.images:
            paths[scan].append(path)
        return dict(paths)

    @cached_property
    def _scans(self) -> dict[tuple[int, object], list[ScanKey]]:
        scans = defaultdict(list)
        for scan in self._paths:
            scans[self._case(scan)].append(scan)
        return scans

    @cached_property
    def _by_file(self) -> dict[str, list[ScanKey]]:
        scans = defaultdict(list)
        for scan, path in self.images:
            scans[self._datasets[scan.dataset_id].locate(path)].append(scan)
        return scans
