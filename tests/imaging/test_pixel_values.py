"""From stored values to grey levels on the screen."""

from pathlib import Path

import numpy as np
import PIL.Image
import pydicom
import pytest
from pane_pixels import grey, shown
from phantom import dicom_slice, save_dicom
from pydicom.pixels.processing import apply_windowing
from pytest import approx

from medreview.imaging.plane import Plane
from medreview.imaging.readers import read_image
from medreview.viewing.inspection import inspect_image

RAMP = np.arange(4096, dtype=np.uint16).reshape(64, 64)


def radiograph(stored=RAMP, **tags):
    return dicom_slice(stored, None, **({"Modality": "DX", "PixelSpacing": None} | tags))


def opened(dataset, folder):
    return read_image(save_dicom(dataset, folder / "image.dcm"))


def table(values, first, bits):
    entry = pydicom.Dataset()
    entry.add_new("LUTDescriptor", "US", [len(values), first, bits])
    entry.add_new("LUTData", "OW", np.asarray(values, "<u2").tobytes())
    return [entry]


@pytest.mark.parametrize("windowed", [True, False])
def test_monochrome_twins_look_the_same(tmp_path, windowed):
    def twin(stored, level, kind):
        window = {"WindowCenter": level, "WindowWidth": 2000} if windowed else {}
        return opened(radiograph(stored, PhotometricInterpretation=kind, **window), tmp_path)

    twins = twin(4095 - RAMP, 4095 - 1500, "MONOCHROME1"), twin(RAMP, 1500, "MONOCHROME2")
    loaded = [grey(each) for each in twins]
    dragged = [grey(each, window=each.window.dragged(-0.5, 0.2, each.inverted)) for each in twins]
    inverted = [grey(each, invert=True) for each in twins]
    for first, second in (loaded, dragged, inverted, (grey(twins[0]), loaded[1])):
        assert np.abs(first - second).max() <= 1
    assert (loaded[0][0, 0], loaded[0][-1, -1], inverted[0][0, 0]) == (0, 255, 255)
    assert dragged[0].mean() < loaded[0].mean() - 10


@pytest.mark.parametrize("kind", ["MONOCHROME1", "MONOCHROME2"])
def test_rescale_then_window_then_polarity(tmp_path, kind):
    tags = {"RescaleSlope": -10, "RescaleIntercept": 3000, "WindowCenter": 1000, "WindowWidth": 2000}
    stored = RAMP // 10
    image = opened(radiograph(stored, PhotometricInterpretation=kind, **tags), tmp_path)
    levels = np.clip((3000 - 10.0 * stored) / 2000, 0, 1) * 255
    assert grey(image, scale=1) == approx(255 - levels if kind == "MONOCHROME1" else levels, abs=1)


@pytest.mark.parametrize(
    ("function", "width"),
    [("SIGMOID", 900), ("LINEAR_EXACT", 900), ("LINEAR", 900), ("LINEAR", 2), ("LINEAR", 1)],
)
def test_window_functions_agree_with_pydicom(tmp_path, function, width):
    dataset = radiograph(VOILUTFunction=function, WindowCenter=[2000, 5], WindowWidth=[width, 7])
    image = opened(dataset, tmp_path)
    assert grey(image, scale=1) == approx(apply_windowing(RAMP, dataset) / 65535 * 255, abs=1)
    assert np.array_equal(image.pixels[0, 0], RAMP)


@pytest.mark.parametrize("bits", [8, 12, 16])
def test_a_voi_table(tmp_path, bits):
    curve = np.linspace(0, 1, 2000) ** 2
    image = opened(radiograph(VOILUTSequence=table(np.rint(curve * (2**bits - 1)), 1000, bits)), tmp_path)
    assert grey(image, scale=1) == approx(curve[np.clip(RAMP.astype(int) - 1000, 0, 1999)] * 255, abs=1)


def test_a_modality_table_gives_the_values(tmp_path):
    image = opened(radiograph(ModalityLUTSequence=table(np.arange(4096)[::-1] * 2, 0, 16)), tmp_path)
    assert np.array_equal(image.pixels[0, 0], (4095 - RAMP) * 2)


def test_ct_stays_in_hounsfield_units_whatever_its_curve(tmp_path):
    tags = {"RescaleSlope": 1, "RescaleIntercept": -1024, "WindowCenter": 40, "WindowWidth": 400}
    image = opened(dicom_slice(RAMP, (0, 0, 0), VOILUTFunction="SIGMOID", **tags), tmp_path)
    assert np.array_equal(image.shown_pixels[0, 0], RAMP.astype(int) - 1024)


@pytest.mark.parametrize("signed", [False, True])
def test_unused_high_bits_are_ignored(tmp_path, signed):
    stored = (RAMP | 0xA000).astype(np.int16 if signed else np.uint16)
    image = opened(radiograph(stored, BitsStored=12, HighBit=11), tmp_path)
    assert np.array_equal(image.pixels[0, 0], RAMP.astype(int) - 4096 * (RAMP >= 2048) * signed)


def test_12_bit_jpeg_matches_the_same_scan_in_jpeg_2000():
    samples = Path(pydicom.__file__).parent / "data" / "test_files"
    ours = read_image(samples / "JPGExtended.dcm").pixels[0, 0].astype(int)
    theirs = pydicom.dcmread(samples / "JPEG2000.dcm").pixel_array
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.95  # Both are lossy.
    assert ours.mean() == approx(theirs.mean(), abs=1.5)


def test_a_deflated_file(tmp_path):
    dataset = radiograph()
    dataset.file_meta.TransferSyntaxUID = pydicom.uid.DeflatedExplicitVRLittleEndian
    assert np.array_equal(opened(dataset, tmp_path).pixels[0, 0], RAMP)


@pytest.mark.parametrize(
    ("spacing", "at_detector"), [(None, True), ([0.2, 0.1], True), ([0.18, 0.09], False)]
)
def test_lengths_at_the_detector_are_warned_of(tmp_path, spacing, at_detector):
    image = opened(radiograph(ImagerPixelSpacing=[0.2, 0.1], PixelSpacing=spacing), tmp_path)
    assert image.grid.spacing[:2] == approx((spacing or [0.2, 0.1])[::-1])
    assert any("detector" in warning for warning in image.warnings) == at_detector


def test_frontal_and_lateral_views_of_one_series_keep_their_own_letters(tmp_path):
    for name, directions in (("1.dcm", ["L", "F"]), ("2.dcm", ["A", "F"])):
        save_dicom(radiograph(PatientOrientation=directions), tmp_path / name)
    views = [read_image(tmp_path, choice.key) for choice in read_image(tmp_path).series_choices]
    assert [Plane(view).edge_letters for view in views] == [tuple("RSLI"), tuple("PSAI")]


def test_without_spacing_there_are_no_millimetres_and_no_letters(tmp_path):
    PIL.Image.fromarray(RAMP).save(tmp_path / "plain.png", dpi=(300, 300))
    for path in (tmp_path / "plain.png", save_dicom(radiograph(), tmp_path / "plain.dcm")):
        assert inspect_image(path)["spacing_mm"] is None
        assert not read_image(path).oriented


@pytest.mark.parametrize("name", ["deep.png", "deep.tif"])
def test_16_bit_pictures_keep_their_depth(tmp_path, name):
    PIL.Image.fromarray(RAMP * 16).save(tmp_path / name)
    image = read_image(tmp_path / name)
    assert np.array_equal(image.pixels[0, 0], RAMP * 16)
    assert grey(image, scale=1) == approx(RAMP / 4095 * 255, abs=1)


def test_transparent_parts_are_laid_on_black(tmp_path):
    colours = np.array([[(200, 100, 50, 255), (200, 100, 50, 0), (200, 100, 50, 51)]], np.uint8)
    PIL.Image.fromarray(colours).save(tmp_path / "clear.png")
    picture = shown(read_image(tmp_path / "clear.png"), scale=1)
    assert picture.tolist() == [[[200, 100, 50], [0, 0, 0], [40, 20, 10]]]


# How a camera stores an upright picture, by EXIF orientation.
STORED_AS = {
    1: lambda upright: upright,
    2: np.fliplr,
    3: lambda upright: np.rot90(upright, 2),
    4: np.flipud,
    5: np.transpose,
    6: np.rot90,
    7: lambda upright: np.rot90(upright, 2).T,
    8: lambda upright: np.rot90(upright, -1),
}


@pytest.mark.parametrize("ending", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_exif_orientations_are_shown_upright(tmp_path, orientation, ending):
    upright = np.zeros((32, 48), np.uint8)
    upright[:8, 32:] = 255
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.fromarray(STORED_AS[orientation](upright)).save(path := tmp_path / f"a.{ending}", exif=exif)
    image = read_image(path)
    assert image.stored_size == (48, 32)
    assert np.array_equal(grey(image, scale=1) > 127, upright > 127)


def test_a_large_picture_is_in_the_same_place_when_shrunk(tmp_path):
    large = np.zeros((1501, 2201), np.uint8)
    large[400:800, 1600:2000] = 255
    PIL.Image.fromarray(large).save(tmp_path / "large.png")
    rows, columns = np.nonzero(grey(read_image(tmp_path / "large.png"), scale=0.2) > 127)
    assert (rows.mean() + 0.5, columns.mean() + 0.5) == approx((120, 360), abs=0.5)
