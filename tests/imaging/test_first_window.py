"""The first window spans the tissue, whatever else the file holds."""

import numpy as np
import pytest
import SimpleITK as sitk
from phantom import dicom_slice, save_dicom

from medreview.imaging.outgoing import write_copy
from medreview.imaging.readers import read_image
from medreview.imaging.windowing import PRESETS

TISSUE = np.linspace(0, 400, 64 * 32).reshape(64, 32)


def beside(padding, tissue=TISSUE):
    return np.hstack([np.resize(padding, (64, 32)), tissue])


def ends(path):
    window = read_image(path).window
    return window.level - window.width / 2, window.level + window.width / 2


@pytest.mark.parametrize(
    ("padding", "tags", "expected"),
    [
        (-300, {"PixelPaddingValue": -300}, (0, 400)),
        (500, {"PixelPaddingValue": 500}, (0, 400)),
        ([-900, -700, -500], {"PixelPaddingValue": -900, "PixelPaddingRangeLimit": -500}, (0, 400)),
        (-300, {"PixelPaddingValue": -300, "RescaleSlope": 0.1, "RescaleIntercept": 7}, (7, 47)),
        (-32000, {"PixelPaddingValue": -32000, "WindowWidth": 32400, "WindowCenter": -15800}, (0, 400)),
        (0, {"WindowWidth": 65536, "WindowCenter": 32768}, (0, 400)),
        (0, {"WindowWidth": 4096, "WindowCenter": 2048}, (0, 4096)),
    ],
)
def test_padding_and_a_headers_window(tmp_path, padding, tags, expected):
    dataset = dicom_slice(beside(padding).astype(np.int16), None, Modality="MR", **tags)
    source = save_dicom(dataset, tmp_path / "mr.dcm")
    assert ends(source) == pytest.approx(expected, abs=0.01 * expected[1])
    assert ends(write_copy(source, tmp_path / "copy", "salt").path) == ends(source)


def test_signed_padding_that_is_written_as_unsigned(tmp_path):
    dataset = dicom_slice(beside(-300).astype(np.int16), None, Modality="MR")
    dataset.add_new("PixelPaddingValue", "US", 2**16 - 300)
    assert ends(save_dicom(dataset, tmp_path / "mr.dcm")) == pytest.approx((0, 400), abs=4)


@pytest.mark.parametrize(
    ("kind", "fill", "scale"),
    [
        ("i2", -32768, 1),
        ("u2", 65535, 10),
        ("i4", [-9999, 99999], 1),
        ("u4", 0, 1e6),
        ("f4", -3.4e38, 1),
        ("f4", -1, 1e-5),
        ("f8", 1e20, 1e-11),
    ],
)
def test_fill_that_nothing_declares(tmp_path, kind, fill, scale):
    sitk.WriteImage(sitk.GetImageFromArray(beside(fill, TISSUE * scale).astype(kind)), tmp_path / "map.mha")
    assert ends(tmp_path / "map.mha") == pytest.approx((0, 400 * scale), abs=4 * scale)


def test_a_hot_lesion_is_no_fill(tmp_path):
    sitk.WriteImage(sitk.GetImageFromArray(beside(2000).astype("f4")), tmp_path / "pet.mha")
    assert ends(tmp_path / "pet.mha")[1] == 2000


def test_a_filled_ct_is_still_in_hounsfield_units(tmp_path):
    plane = beside(-32768, TISSUE * 5 - 1000).astype("i2")
    sitk.WriteImage(sitk.GetImageFromArray(np.stack([plane, plane])), tmp_path / "ct.nii")
    assert read_image(tmp_path / "ct.nii").window == PRESETS["Soft tissue"]


def test_a_dicom_of_few_bits(tmp_path):
    dataset = dicom_slice((TISSUE * 15 / 400).round().astype(np.uint8), None, Modality="NM")
    assert ends(save_dicom(dataset, tmp_path / "nm.dcm")) == (0, 15)
