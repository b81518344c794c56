"""Similar images side by side, for the lead to confirm or dismiss."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from medreview.audit.pictures.shown import ShownPicture
from medreview.audit.pictures.worklists import PairToJudge, save_pair
from medreview.domain.pictures import Ruling
from medreview.store.project import Project
from medreview.ui.curate.picture_dialog import PictureDialog
from medreview.ui.curate.picture_view import PictureView
from medreview.ui.widgets.basic import column, label, row, set_tone
from medreview.ui.widgets.services import Services

_STANDING = {
    None: ("Until you decide, releases keep these two apart.", "amber"),
    Ruling.CONFIRMED: ("You confirmed this pair. Releases keep the two apart.", "green"),
    Ruling.DISMISSED: ("You dismissed this pair. A release may put the two in different splits.", "red"),
}


class PairDialog(PictureDialog[PairToJudge]):
    def __init__(self, services: Services, project: Project, pairs: list[PairToJudge]) -> None:
        super().__init__(services, "Similar images", pairs, partial(save_pair, project))
        self.count, self.standing = label("", "secondary"), label("", wrap=True)
        self.views = PictureView(), PictureView()
        self.captions = label("", "secondary", wrap=True), label("", "secondary", wrap=True)
        self.decisions = (
            self.button("Same scan", "Y", partial(self._rule, Ruling.CONFIRMED)),
            self.button("Different", "N", partial(self._rule, Ruling.DISMISSED)),
            self.button("Not sure", "U", partial(self._rule, None)),
        )
        question = label("Do these show the same scan?", "heading", wrap=True)
        sides = row(spacing=12)
        for caption, view in zip(self.captions, self.views, strict=True):
            sides.addLayout(column(caption, view, grow=view), stretch=1)
        body = column(row(question, self.count, grow=question), sides, self.standing, grow=sides, spacing=12)
        self.lay_out(body, *self.decisions)
        self.go_to(next(iter(self._open_places()), 0))

    def pictures(self) -> list[tuple[PictureView, ShownPicture]]:
        entry = self.entries[self.place]
        return list(zip(self.views, (entry.earlier, entry.later), strict=True))

    def show_entry(self) -> None:
        left = len(self._open_places())
        progress = f"{left:,} left to look at" if left else "all decided"
        self.count.setText(f"Pair {self.place + 1:,} of {len(self.entries):,} · {progress}")
        for caption, (_, shown) in zip(self.captions, self.pictures(), strict=True):
            name = "/".join(Path(shown.path).parts[-2:])
            caption.setText(f"{' and '.join(shown.splits).capitalize()} · {name}")
        text, tone = _STANDING[self.entries[self.place].ruling]
        self.standing.setText(text)
        set_tone(self.standing, tone)
        for button in self.decisions:
            button.setEnabled(self.is_shown)

    def _open_places(self) -> list[int]:
        return [place for place, each in enumerate(self.entries) if each.ruling is None]

    def _rule(self, ruling: Ruling | None) -> None:
        self.change(replace(self.entries[self.place], ruling=ruling), then=self._go_on)

    def _go_on(self) -> None:
        others = [place for place in self._open_places() if place != self.place]
        if others:
            self.go_to(next((place for place in others if place > self.place), others[0]))
