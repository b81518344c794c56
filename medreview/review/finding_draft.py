"""The open finding as the reader has it, and the changes that they make to it."""

from dataclasses import dataclass, replace

from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Edit, FindingEdit, FindingPlace, Item
from medreview.evidence.reports import Trajectory
from medreview.evidence.reports.chart import Chart, CourseKey, name_of
from medreview.evidence.reports.course_edits import (
    ImpossibleCourse,
    Version,
    clash,
    edit_of,
    edited_courses,
    version_of,
    whole_edit,
)
from medreview.evidence.reports.mention import LEFT, RIGHT
from medreview.review.item_loop import ItemReview


@dataclass(frozen=True)
class FindingDraft:
    items: ItemReview
    chart: Chart
    item: Item
    key: CourseKey

    @classmethod
    def of(cls, items: ItemReview, item: Item) -> "FindingDraft | None":
        chart = items.case.charts.get(item.id) if items.case else None
        if chart is None or not isinstance(item.place, FindingPlace):
            return None
        return cls(items, chart, item, item.place.key)

    @property
    def original(self) -> Trajectory:
        return self.chart.courses[self.key]

    @property
    def version(self) -> Version:
        return self._version_in(self.items.work.edit(self.item.id))

    def in_words(self, edit: Edit | None) -> str:
        """Somebody's version, on one line."""
        version = self._version_in(edit)
        side = f"{version.side}: " if version.side else ""
        boxes = f" Boxes: {len(version.boxes)}." if version.boxes else ""
        return f"{side}{', '.join(version.words)}.".capitalize() + boxes

    def _version_in(self, edit: Edit | None) -> Version:
        try:
            return version_of(self.chart, self.key, edit if isinstance(edit, FindingEdit) else None)
        except MedReviewError:  # The list of answers that change says what is wrong with it.
            return version_of(self.chart, self.key)

    @property
    def name(self) -> str:
        return name_of(self.original.rule.name, self.version.side)

    @property
    def other_side(self) -> "FindingDraft | None":
        """The same finding there, if both were reported alike and neither has moved."""
        for other in self._on_chart():
            is_pair = other.key[0] == self.key[0] and {other.key[1], self.key[1]} == {LEFT, RIGHT}
            if is_pair and all(each.version.side == each.key[1] for each in (self, other)):
                were_alike = version_of(self.chart, other.key).words == version_of(self.chart, self.key).words
                return other if were_alike and self.original.is_notable else None
        return None

    def keep(self, version: Version) -> None:
        edited = {each.key: each.version for each in self._on_chart() if self.items.work.edit(each.item.id)}
        versions = edited | {self.key: version}
        courses = edited_courses(self.chart, versions)
        if why := courses[self.key].is_notable and clash(courses, self.key):
            raise ImpossibleCourse(why)
        # Over a saved edit, no draft would mean that edit, and not the finding as it came.
        is_saved = self.items.work.saved_edit(self.item.id) is not None
        self.items.edit(
            self.item, whole_edit(version) if is_saved else edit_of(self.chart, self.key, version)
        )

    def copy_to_other_side(self) -> None:
        if other := self.other_side:
            other.keep(replace(other.version, words=self.version.words))

    def _on_chart(self) -> list["FindingDraft"]:
        drafts = (
            FindingDraft.of(self.items, each)
            for each in (self.items.case.items if self.items.case else {}).values()
        )
        return [each for each in drafts if each and each.chart is self.chart]
