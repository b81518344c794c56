"""DICOM with no preamble, and no ending to tell it by."""

import numpy as np
import pydicom
import pytest
from phantom import PATIENT_NAME, dicom_slice, save_dicom

from medreview.imaging.outgoing import copy_of_bytes, write_copy
from medreview.imaging.readers import read_image

PIXELS = np.arange(3 * 64 * 64, dtype=np.uint16).reshape(3, 64, 64)


def write_bare(folder, implicit=True, little=True, meta=False):
    folder.mkdir(exist_ok=True)
    for k, plane in enumerate(PIXELS):
        dataset = dicom_slice(plane, (0, 0, k))
        if meta:
            file = save_dicom(dataset, folder / f"IM{k}")
            file.write_bytes(file.read_bytes()[132:])
        else:
            del dataset.file_meta
            dataset.PixelData = plane.astype("<u2" if little else ">u2").tobytes()
            pydicom.dcmwrite(folder / f"IM{k}", dataset, implicit_vr=implicit, little_endian=little)
    return folder


@pytest.mark.parametrize(
    "form", [{}, {"implicit": False}, {"implicit": False, "little": False}, {"meta": True}]
)
def test_a_file_a_folder_and_their_copies(tmp_path, form):
    folder = write_bare(tmp_path / "scan", **form)
    (folder / "README").write_text("Three slices.")
    assert np.array_equal(read_image(folder / "IM1").pixels[0, 0], PIXELS[1])
    for path in (folder, write_copy(folder, tmp_path / "copy", "salt").path):
        image = read_image(path)
        assert np.array_equal(image.pixels[0], PIXELS) and image.warnings == []
    assert PATIENT_NAME.encode() not in copy_of_bytes((folder / "IM1").read_bytes(), black=())


def test_they_do_not_take_the_place_of_a_marked_series(tmp_path):
    save_dicom(dicom_slice(PIXELS[2], (0, 0, 0), SeriesInstanceUID="1.2.3"), tmp_path / "marked")
    image = read_image(write_bare(tmp_path))
    assert image.series == "1.2.3" and len(image.series_choices) == 2
