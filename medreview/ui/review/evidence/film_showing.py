"""Shows all of a patient's films with a finding's boxes, and tells the loop what is on screen."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from medreview.domain.evidence import FindingPlace
from medreview.domain.sample import Region, Sample
from medreview.evidence.reports.chart import Chart, FilmBox
from medreview.imaging.stored_masks import content_digest
from medreview.review.item_loop import ItemReview
from medreview.ui.viewer.state import StandIn
from medreview.ui.viewer.viewer import Viewer


class FilmShowing:
    def __init__(self, viewer: Viewer, place_boxes: Callable[[tuple[FilmBox, ...]], object]) -> None:
        self._viewer, self._place_boxes = viewer, place_boxes
        self._opened: object = None
        self._told: object = None

    def show_films(self, items: ItemReview, chart: Chart) -> None:
        assert items.case and items.current and items.review.current
        stored, item = items.review.current, items.current
        assert isinstance(item.place, FindingPlace)
        if self._opened != (stored.number, item, chart) or self._viewer.state.stand_in is None:
            self._opened, self._told = (stored.number, item, chart), None
            # Measurements are kept under the paths that the samples give.
            own = (
                each.sample for each in items.case.samples.values() if each.dataset.id == stored.dataset.id
            )
            given = {stored.dataset.locate(image.path): image.path for each in own for image in each.images}
            films = tuple(
                each.replace(path=given.get(each.path, each.path), masks={}) for each in chart.films
            )
            regions = _regions(chart.boxes.get(item.place.key, ()), item.name)
            sample = stored.sample.replace(images=films, regions=regions, trace=())
            self._viewer.show_instead(StandIn(replace(stored, sample=sample), sample, self._take_boxes))
        self._tell_loop(items, chart)

    def show_boxes(self, boxes: Sequence[FilmBox], name: str) -> None:
        stand_in, regions = self._viewer.state.stand_in, _regions(boxes, name)
        if stand_in and stand_in.edited.regions != regions:
            stand_in.edited = stand_in.edited.replace(regions=regions)
            self._viewer.show_edits()

    def close(self) -> None:
        if self._opened:
            self._opened = self._told = None
            if self._viewer.state.stand_in:
                self._viewer.show_instead(None)
                self._viewer.show_afresh()

    def _tell_loop(self, items: ItemReview, chart: Chart) -> None:
        viewing = self._viewer.viewing
        if viewing is None or items.case is None:
            return
        told = items.showing, [(each.image, each.problem) for each in viewing.views]
        if told == self._told:
            return
        self._told = told
        images = [each.image for each in viewing.views if each.image and not each.is_other_series]
        if len(images) < len(chart.films):
            has_other_series = any(each.is_other_series for each in viewing.views)
            problem = "Go back to each exam’s own series." if has_other_series else ""
            items.not_shown(next((each.problem for each in viewing.views if each.problem), problem))
            return
        films = [content_digest(each, ()) for each in images]
        for item in items.case.masks[viewing.number].values():
            if isinstance(item.place, FindingPlace):
                items.note_content(item, chart.content(item.place.key, films))
        self._viewer.display.overlays = self._viewer.display.boxes = True
        self._viewer.show_afresh()
        items.shown()

    def _take_boxes(self, sample: Sample) -> None:
        self._place_boxes(tuple(FilmBox(each.image_index, each.box) for each in sample.regions))


def _regions(boxes: Sequence[FilmBox], name: str) -> tuple[Region, ...]:
    return tuple(Region(image=each.film, box=each.box, label=name) for each in boxes)
