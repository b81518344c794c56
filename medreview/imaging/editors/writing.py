"""Writes a scan and its masks into a new folder, for another program to edit."""

import shutil
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, count
from pathlib import Path

import numpy as np

from medreview.domain.errors import MedReviewError, disk_errors_explained
from medreview.imaging.editors import itk_snap, slicer
from medreview.imaging.editors.scan_masks import (
    AS_WRITTEN,
    DESCRIPTIONS,
    LABEL_IMAGE,
    ScanMasks,
    editor_grid,
    scan_tag,
)
from medreview.imaging.image import Image
from medreview.imaging.outgoing.edited_mask import nifti_bytes


class Editor(StrEnum):
    SLICER = "3D Slicer"
    ITK_SNAP = "ITK-SNAP"


@dataclass(frozen=True)
class WrittenMasks:
    folder: Path
    image: Path
    masks: Path  # The file to edit, and to take back.
    notes: list[str]  # Sentences for the user. The first says how to open the files.


def write_for_editor(editor: Editor, image: Image, masks: ScanMasks, parent: Path) -> WrittenMasks:
    """Into a folder that it makes in `parent`, so nothing is written over. No file names the patient."""
    if not masks:
        raise MedReviewError("This scan has no masks to edit.")
    with disk_errors_explained(parent):
        folder = _new_folder(parent, f"Masks for {editor}")
        try:
            return _write(editor, image, masks, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise


def _new_folder(parent: Path, name: str) -> Path:
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    folder = next(parent / each for each in names if not (parent / each).exists())
    folder.mkdir(parents=True)
    return folder


def _write(editor: Editor, image: Image, masks: ScanMasks, folder: Path) -> WrittenMasks:
    grid, scan = editor_grid(image.grid), folder / "scan.nrrd"
    _write_scan(scan, image)
    slicer.write_segmentation(folder / AS_WRITTEN, masks, grid, scan_tag(image))
    if editor is Editor.SLICER:
        file = folder / "masks.seg.nrrd"
        shutil.copyfile(folder / AS_WRITTEN, file)
        notes = [f"Drop {scan.name} and {file.name} on 3D Slicer, edit, and save the segmentation there."]
    else:
        file = folder / LABEL_IMAGE
        file.write_bytes(nifti_bytes(itk_snap.label_image(masks, grid), grid, located=True))
        (folder / DESCRIPTIONS).write_text(itk_snap.descriptions(masks), encoding="utf-8")
        notes = [
            f"In ITK-SNAP, open {scan.name} as the main image and {file.name} as its segmentation, and "
            f"import “{DESCRIPTIONS}”. Edit, and save the segmentation under the same name."
        ]
        if any(one.voxels_shared_with(other) for one, other in combinations(filter(None, masks.values()), 2)):
            notes.append(
                "Where masks overlap, ITK-SNAP shows only the smallest. The others keep what lies under it."
            )
    if not grid.same_as(image.grid):
        notes.append("The slices are tilted or uneven, and are written squared up. Do not measure there.")
    if not image.oriented:
        notes.append("The image has no orientation, so the letters for left and right there mean nothing.")
    return WrittenMasks(folder, scan, file, notes)


def _write_scan(path: Path, image: Image) -> None:
    """From the pixels in memory, so that it lies under the masks whatever the editor makes of the source."""
    import SimpleITK as sitk

    grid, pixels = editor_grid(image.grid), image.pixels[0]
    if image.inverted:
        pixels = pixels.max() - pixels.astype(np.float32)
    volume = sitk.GetImageFromArray(
        pixels.astype(np.uint8) if pixels.dtype == bool else pixels, image.is_colour
    )
    volume.SetOrigin(grid.to_lps([0.5, 0.5, 0.5]).tolist())
    volume.SetSpacing(grid.spacing.tolist())
    volume.SetDirection((grid.axes / grid.spacing).ravel().tolist())
    try:
        sitk.WriteImage(volume, str(path))
    except RuntimeError as error:
        raise MedReviewError(f"{path} could not be written. The disk may be full.") from error
