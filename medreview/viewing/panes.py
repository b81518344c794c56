"""One question on its images: what it takes over from the question before, and where it opens."""

from collections.abc import Sequence

from medreview.domain.sample import Region, Sample
from medreview.domain.visits import differing_views, visits_of
from medreview.store.samples import StoredSample
from medreview.viewing import sight
from medreview.viewing.case_view import CaseView, Link
from medreview.viewing.checked_mask import to_look_at
from medreview.viewing.comparison import Mode
from medreview.viewing.image_cache import ImageCache, ImageRequest, requests_for
from medreview.viewing.navigation import Navigation

# In the place of a reader, for boxes that are no reader's.
MODEL, OTHER_MODEL, REFERENCE = -1, -2, -3


class Viewing(Navigation):
    """What outlasts the question is in `case`, and in each view."""

    def __init__(
        self, stored: StoredSample, sample: Sample, case: CaseView, requests: Sequence[ImageRequest] = ()
    ) -> None:
        """`requests` are that sample's, if they have been worked out already."""
        self.requests = requests or requests_for(stored)
        views = case.views_for(sample.images, self.requests)
        self._boxed = {region.image_index for region in sample.regions}
        super().__init__(case, list(views.values()), visits_of(sample.images), self._boxed)
        self.number, self.original, self.sample, self.keys = stored.number, stored.sample, sample, list(views)
        self.notice = differing_views(sample.images, self.visits)
        self.selected_region: int | None = None  # Has handles, and can be dragged.
        self.highlighted_region: int | None = None  # The evidence of the chosen trace step.
        self.readers_regions: list[tuple[Region, int]] = []  # Each with its reader's colour.
        self.models_regions: list[tuple[Region, int]] = []
        self._new = {view.index for view in self.views if view.image is None}  # To the case's view.
        self._may_move = len(self._new) < len(self.views)
        if self.is_serial:
            case.link_at_first(*Link)
        for view in self.views:
            if view.is_other_series and view.index in self._boxed:  # Boxes show only on their own series.
                self.choose_series(view.index, view.own_series)
            elif view.image:
                view.ask(sample)
                if view.ref.frame is not None:
                    view.show_frame(view.ref.frame)

    def follow(self, before: "Viewing") -> None:
        """Takes over the panes of the question before, as far as this one has its images."""
        self._take_panes_of(before)
        if self.has_images_of(before):
            self.comparison = before.comparison
            self.comparison.views = self.views
            return
        before.comparison.switch(Mode.OFF, before.active.image)  # Each gets its own crosshair back.
        for key, old in zip(before.keys, before.views, strict=True):
            self.case.views[key].cursor = old.cursor

    def foresee(self, stored: StoredSample) -> "Viewing":
        """How that question is likely to open after this one. It changes nothing here."""
        if stored.case != self.case.key:
            return Viewing(stored, stored.sample, CaseView(stored.case))
        coming = Viewing(stored, stored.sample, self.case.copy())
        coming._take_panes_of(self)
        return coming

    def has_images_of(self, other: "Viewing") -> bool:
        series = [[view.request.series for view in each.views] for each in (self, other)]
        return self.keys == other.keys and self.visits == other.visits and series[0] == series[1]

    def leave(self) -> None:
        """Hands the case what is held here by an image's index."""
        for earlier, (later, alignment) in self.comparison.results.items():
            self.case.alignments[self.keys[earlier], self.keys[later]] = alignment

    def recall_alignments(self) -> None:
        """Those that another question of the case waited for, if they are all that this one needs."""
        pairs = [(earlier.index, later.index) for earlier, later in self.comparison.pairs()]
        known = self.case.alignments
        if all((self.keys[earlier], self.keys[later]) in known for earlier, later in pairs):
            self.comparison.results = {
                earlier: (later, known[self.keys[earlier], self.keys[later]]) for earlier, later in pairs
            }

    @property
    def is_loading(self) -> bool:
        return any(view.is_loading for view in self.views)

    @property
    def is_broken(self) -> bool:
        return any(view.problem for view in self.views)

    def collect(self, cache: ImageCache) -> bool:
        """Takes the images and masks that have arrived, and says whether there were any."""
        has_arrivals = False
        for view in self.views:
            loaded = cache.get(view.request) if view.is_loading or view.lacks_masks else None
            if loaded and view.image is None:
                view.open(loaded, self.sample)
                self._take_plane_from(view)
                has_arrivals = True
            elif loaded and (loaded.masks != view.arrived or loaded.problem):
                view.take_masks(loaded, self.sample)
                has_arrivals = True
        if self._new and not self.is_loading:
            self._bring_together()
            self._new = set()
        return has_arrivals

    def choose_series(self, index: int, series: str | None) -> None:
        key = self.keys[index]
        self.views[index] = self.case.views[key] = self.views[index].with_series(series)
        self._new.add(index)
        self.case.alignments = {pair: each for pair, each in self.case.alignments.items() if key not in pair}
        self.comparison.reset()

    def show_region(self, region_index: int) -> None:
        """Nothing moves for a box that is in sight."""
        region = self.sample.regions[region_index]
        view = self.views[region.image_index]
        self.reveal(view.index)
        span = view.span(region.box)
        if span is not None and not self._is_in_sight(view, view.box_evidence(span)):
            self.show_point(view.index, view.centre_of(region.box))

    def show_checked_mask(self, index: int) -> None:
        """At its largest lesion, or its middle, whatever the question was about."""
        view, self._may_move = self.views[index], False
        assert view.image is not None and view.checked is not None
        self.reveal(index)
        view.ask(self.sample)  # For the window that the mask needs.
        structures = to_look_at(view, view.checked)
        view.hidden = view.hidden - {each.name for each in structures}
        lesions = [lesion for each in structures for lesion in each.lesions if not lesion.is_subregion]
        view.chosen_lesion = lesions[0] if lesions else None
        whole = sight.together(
            [sight.Landmark(one.low, one.high, one.anchor) for one in lesions[:1] or structures]
        )
        if whole:
            self.show_point(index, view.image.grid.to_lps(whole.anchor))
            if not view.is_zoom_chosen and not self.case.companions_of(view):
                view.fit(self.plane, whole)

    def return_to_question(self) -> None:
        """From a mask that was being checked. Its own evidence is then brought into sight again."""
        self._may_move = True
        for view in self.views:
            if view.image:
                view.ask(self.sample)

    def bring_evidence_into_sight(self) -> bool:
        """Once for a question that follows another, when its panes are laid out. Says whether it moved."""
        if self.is_loading or not self._may_move:
            return False
        self._may_move = False
        marked = [
            view for view in self.views if view.evidence and (view.index in self._boxed or not self._boxed)
        ]
        shown = [view for view in marked if any(pane.image == view.index for pane in self._large)]
        if not marked or any(self._is_in_sight(view, each) for view in shown for each in view.evidence):
            return False
        view = (shown or marked)[0]
        assert view.image is not None
        if not shown:
            self.reveal(view.index)
        if not any(self._is_in_sight(view, each) for each in view.evidence):
            self.show_point(view.index, view.image.grid.to_lps(view.evidence[0].anchor))
            if not view.is_zoom_chosen and not self.case.companions_of(view):
                view.fit(self.plane, sight.together(view.evidence))  # That zoom was for other evidence.
        return True

    def _take_panes_of(self, before: "Viewing") -> None:
        self.swapped, self.plane, self._is_plane_set = before.swapped, before.plane, before._is_plane_set
        if self.has_images_of(before):
            self._keep_panes_of(before)
            return
        places = {index: self.keys.index(key) for index, key in enumerate(before.keys) if key in self.keys}
        self._keep_choices_of(before, places)

    def _bring_together(self) -> None:
        """Sequences of one visit open at one point; another visit does unless it has evidence of its own.

        An image that joins others which the reader has zoomed, panned or windowed takes that over.
        """
        if sum(view.image.is_volume for view in self.views if view.image) > 1:
            self.case.link_at_first(Link.SCROLL, Link.ZOOM, Link.PAN)
        leaders = sorted(
            (view for view in self.views if view.image),
            key=lambda view: (view.index in self._new, view.index not in self._boxed, not view.has_evidence),
        )
        for view in (each for each in leaders if each.index in self._new):
            assert view.image is not None
            alike = [each for each in leaders if each.image and each.image.is_volume == view.image.is_volume]
            leader = next(each for each in alike if each.index in self.visit_of(view.index).images)
            leader = leader if leader.has_evidence else alike[0]
            if view.image.is_volume and view.image.grid.contains(leader.cursor):
                view.cursor = leader.cursor
            if Link.ZOOM in self.links:
                view.look_like(alike[0])
            if Link.WINDOW in self.links:
                view.take_window_of(alike[0])
