"""Mending a scan's masks in 3D Slicer or ITK-SNAP: out to a folder, and back as drafts to look at."""

from functools import partial
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Item
from medreview.domain.wording import counted
from medreview.imaging.editors.scan_masks import ScanMasks
from medreview.imaging.editors.taking_back import TakenBack, take_back
from medreview.imaging.editors.writing import Editor, WrittenMasks, write_for_editor
from medreview.imaging.image import Image
from medreview.imaging.stored_masks import edit_of
from medreview.imaging.structure import joined
from medreview.review.item_loop import ItemReview
from medreview.ui.review.evidence.mask_showing import MaskShowing
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import offer_to_open, tell
from medreview.ui.widgets.file_dialogs import ask_file, ask_folder
from medreview.ui.widgets.services import Services

_KINDS = "Masks (*.nrrd *.nii *.nii.gz *.dcm);;All files (*)"


class Elsewhere:
    def __init__(self, services: Services, showing: MaskShowing) -> None:
        self._services, self._showing = services, showing
        self._folder = Path.home()

    def handlers(self) -> dict[str, Handler]:
        return {
            "evidence.slicer": partial(self._write, Editor.SLICER),
            "evidence.snap": partial(self._write, Editor.ITK_SNAP),
            "evidence.take": self._take_back,
        }

    def _write(self, editor: Editor) -> None:
        image, masks, _ = self._scan()
        parent = ask_folder(
            self._services.dialog_parent, f"Where to put the folder for {editor}", Path.home()
        )
        if parent:
            self._services.job_status.run(
                f"Writing the masks for {editor}",
                lambda _: write_for_editor(editor, image, masks, parent),
                self._written,
            )

    def _written(self, written: WrittenMasks) -> None:
        self._folder = written.folder
        back = "Then choose “Take back a mended file” in the Evidence tab."
        text = "\n\n".join([f"The scan and its masks are in {written.folder}.", *written.notes, back])
        offer_to_open(self._services.dialog_parent, "Mend elsewhere", text, "Open the folder", written.folder)

    def _take_back(self) -> None:
        image, masks, named = self._scan()
        items = self._showing.items
        file = ask_file(self._services.dialog_parent, "The mended masks", self._folder, _KINDS)
        if file and items:
            self._services.job_status.run(
                "Reading the mended masks",
                lambda _: take_back(file, image, masks),
                partial(self._taken, items, named),
            )

    def _taken(self, items: ItemReview, named: dict[str, Item], taken: TakenBack) -> None:
        for name, structure in taken.changed.items():
            items.edit(named[name], edit_of(structure))
        first = named[next(iter(taken.changed))]
        if items.is_active and items.case and first.id in items.case.items:
            items.open(first)
        items.review.say(
            f"Took back {counted(len(taken.changed), 'mask')}. Look at each draft, then approve it."
        )
        if taken.notes:
            tell(self._services.dialog_parent, "Taken back", "\n\n".join(taken.notes))

    def _scan(self) -> tuple[Image, ScanMasks, dict[str, Item]]:
        """The open mask's image, with all its masks as the reader has them."""
        view = self._showing.open[0] if self._showing.open else None
        if view is None or view.image is None or view.lacks_masks:
            raise MedReviewError("The scan and its masks are not all on screen yet. Try again in a moment.")
        named = {
            name: item
            for item, places in self._showing.places.items()
            for on, name in places
            if on is view and self._showing.note_content(item)
        }
        return view.image, {name: joined(view.structures_of(name)) for name in named}, named
