"""The part of the self-check that writes each kind of file, and has MedReview read it back."""

import sys
from collections.abc import Iterator
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import PIL.Image
import pydicom
import SimpleITK as sitk
from pydicom import uid

from medreview.domain.errors import MedReviewError
from medreview.imaging.readers import read_image
from medreview.importing.job import import_files
from medreview.store.project import Project

_PIXELS = np.arange(64 * 64).reshape(64, 64).astype(np.uint8)
_LOSSLESS = [uid.RLELossless, uid.JPEG2000Lossless]
if sys.version_info < (3, 14):  # Its encoder is not built for a newer Python.
    _LOSSLESS.append(uid.JPEGLSLossless)


def check_readers(folder: Path) -> None:
    folder.mkdir()
    for path in _images(folder):
        if not np.array_equal(read_image(path).pixels.squeeze(), _PIXELS):
            raise MedReviewError(f"{path.name} is not read as it was written.")
    for path in _question_files(folder):
        with Project.create(folder / f"{path.name}.medreview") as project:
            import_files(project, [path])
            answers = [each.sample.answer for each in project.samples.each(project.samples.numbers())]
        if answers != ["Grey"]:
            raise MedReviewError(f"{path.name} is not read as it was written.")


def _images(folder: Path) -> Iterator[Path]:
    for ending in ("png", "tif", "bmp"):
        PIL.Image.fromarray(_PIXELS).save(path := folder / f"image.{ending}")
        yield path
    for ending in ("nrrd", "mha"):
        sitk.WriteImage(sitk.GetImageFromArray(_PIXELS), str(path := folder / f"image.{ending}"))
        yield path
    nibabel.save(nibabel.Nifti1Image(_PIXELS.T[..., None], np.eye(4)), path := folder / "image.nii.gz")
    yield path
    for syntax in _LOSSLESS:
        dataset = pydicom.Dataset()
        dataset.SOPClassUID = uid.SecondaryCaptureImageStorage
        dataset.set_pixel_data(_PIXELS, "MONOCHROME2", 8)
        dataset.compress(syntax)
        dataset.save_as(path := folder / f"{syntax.keyword}.dcm", enforce_file_format=True)
        yield path


def _question_files(folder: Path) -> Iterator[Path]:
    table = pd.DataFrame([{"image": "image.png", "question": "What colour is it?", "answer": "Grey"}])
    for ending, write in (("csv", table.to_csv), ("xlsx", table.to_excel), ("parquet", table.to_parquet)):
        write(path := folder / f"questions.{ending}", index=False)
        yield path
