"""Pictures with burnt-in text, one at a time, for the lead to black out what must not leave."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from medreview.audit.pictures.flags import what_it_tells
from medreview.audit.pictures.shown import ShownPicture
from medreview.audit.pictures.worklists import PictureToCheck, save_picture, with_black
from medreview.domain.pictures import Area
from medreview.store.project import Project
from medreview.ui.curate.picture_dialog import PictureDialog
from medreview.ui.curate.picture_view import PictureView
from medreview.ui.widgets.basic import column, label, row, set_tone
from medreview.ui.widgets.services import Services


class BlackoutDialog(PictureDialog[PictureToCheck]):
    def __init__(self, services: Services, project: Project, pictures: list[PictureToCheck]) -> None:
        super().__init__(services, "Black out", pictures, partial(save_picture, project))
        self.count, self.standing = label("", "secondary"), label("", wrap=True)
        self.caption = label("", "secondary", wrap=True)
        self.view = PictureView(takes_areas=True)
        self.view.area_chosen.connect(lambda area: self._black_out([area]))
        self.black_button = self.button("Black out the marked text", "B", self._black_out_marked, "primary")
        self.harmless_button = self.button("It is harmless", "N", self._dismiss)
        self.reset_button = self.button("Start this picture over", "Del", self._reset)
        heading = label("Drag over anything that must not leave", "heading", wrap=True)
        top = row(heading, self.count, grow=heading)
        body = column(top, self.caption, self.view, self.standing, grow=self.view, spacing=8)
        self.lay_out(body, self.black_button, self.harmless_button, self.reset_button)
        self.go_to(0)

    @property
    def _picture(self) -> PictureToCheck:
        return self.entries[self.place]

    def pictures(self) -> list[tuple[PictureView, ShownPicture]]:
        return [(self.view, self._picture.shown)]

    def show_entry(self) -> None:
        picture, left = self._picture, sum(bool(each.open_marks) for each in self.entries)
        progress = f" · {left:,} left to look at" if left else ""
        self.count.setText(f"Picture {self.place + 1:,} of {len(self.entries):,}{progress}")
        self.caption.setText(f"Sample {picture.sample_id} · {Path(picture.shown.path).name}")
        self.view.show_areas([mark.area for mark in picture.open_marks], picture.black)
        text, tone = _standing(picture)
        self.standing.setText(text)
        set_tone(self.standing, tone)
        for button in (self.black_button, self.harmless_button):
            button.setEnabled(self.is_shown and bool(picture.open_marks))
        self.reset_button.setEnabled(self.is_shown and bool(picture.black or picture.is_harmless))

    def reject(self) -> None:
        if not self.view.cancel_drag():
            super().reject()

    def _black_out(self, areas: list[Area]) -> None:
        """The picture stays, since it may hold text that was not marked."""
        self.change(with_black(self._picture, areas))

    def _black_out_marked(self) -> None:
        self._black_out([mark.area for mark in self._picture.open_marks])

    def _dismiss(self) -> None:
        self.change(replace(self._picture, is_harmless=True), then=self.onward.click)

    def _reset(self) -> None:
        self.change(replace(self._picture, black=(), is_harmless=False))


def _standing(picture: PictureToCheck) -> tuple[str, str]:
    """A sentence, and its tone."""
    if picture.open_marks:
        return (
            f"The marked text {what_it_tells(picture.open_marks)}. Click a mark to black out that one alone.",
            "amber",
        )
    if picture.black:
        return (
            "These areas are black in every copy that leaves from here on. Your own file stays as it is.",
            "green",
        )
    if picture.is_harmless:
        return "You found this picture's text harmless.", "green"
    if picture.is_reported:
        return "A reader saw an identifier in a sample that shows this picture.", "amber"
    return "Nothing is blacked out in this picture.", ""
