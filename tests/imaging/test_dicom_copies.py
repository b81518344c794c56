"""A DICOM copy holds what is listed, and nothing that PS3.15's basic profile takes out."""

import ast
import io
from pathlib import Path

import numpy as np
import PIL.Image
import pydicom
import pytest
from pydicom import uid
from pydicom.datadict import dictionary_has_tag, dictionary_VR, keyword_dict
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate, get_frame

from medreview.imaging import readers
from medreview.imaging.outgoing import dicom_attributes as lists
from medreview.imaging.outgoing import write_copy
from medreview.imaging.readers import read_image
from medreview.imaging.readers.dicom_files import PIXEL_TAGS

NAME = b"DOEJANE"
PIXELS = np.arange(64 * 64).reshape(64, 64).astype(np.uint8)
ROWS = map(str.split, Path(__file__).with_name("confidentiality_profile.txt").read_text().splitlines())
ACTIONS = {int(tag, 16): action for action, *tags in ROWS if action != "#" for tag in tags}
WITH_A_RULE_OF_THEIR_OWN = {*PIXEL_TAGS, "PatientOrientation", "SegmentLabel", "ContourData"}
SIFTED_WORD_BY_WORD = {"ROIName"}
# A copy says what follows from these, in the attributes of the second list: see `dicom_restating.py`.
WORKED_OUT = """
    AcquisitionDate AcquisitionTime AcquisitionDateTime FrameAcquisitionDateTime FrameReferenceTime SeriesDate
    SeriesTime TimezoneOffsetFromUTC PatientWeight CorrectedImage DecayCorrection RadionuclideTotalDose
    RadionuclideHalfLife RadiopharmaceuticalInformationSequence RadiopharmaceuticalStartTime
    RadiopharmaceuticalStartDateTime
"""
RESTATED = """
    TemporalPositionSequence TemporalPositionTimeOffset Units RealWorldValueMappingSequence
    RealWorldValueSlope RealWorldValueIntercept MeasurementUnitsCodeSequence CodeValue
"""
AS_THEY_ARE = lists.KEPT | lists.TERMS.keys() | lists.STANDARD_UIDS | WITH_A_RULE_OF_THEIR_OWN


def slice_of(pixels=PIXELS, series="1.2.3", **attributes):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID, dataset.SeriesInstanceUID = uid.SecondaryCaptureImageStorage, series
    dataset.set_pixel_data(pixels, "MONOCHROME2", 8 * pixels.itemsize)
    dataset.update(attributes)
    return dataset


def copied(dataset, folder):
    dataset.save_as(folder / "source.dcm", enforce_file_format=True)
    return write_copy(folder / "source.dcm", folder / "copy", "salt").path


def test_the_lists_agree_with_table_e_1_1():
    def actions(keywords):
        return {name: ACTIONS[keyword_dict[name]] for name in keywords if keyword_dict[name] in ACTIONS}

    assert len(ACTIONS) > 600
    assert actions(AS_THEY_ARE) == {"SourceImageSequence": "X/Z/U*"}  # It may stay, with new UIDs.
    assert actions(RESTATED.split()) == {}
    assert actions(lists.NEW_UIDS) == dict.fromkeys(lists.NEW_UIDS, "U")
    assert actions(lists.EMPTIED).keys() == lists.EMPTIED
    assert all("Z" in action for action in actions(lists.EMPTIED).values())


def fill_with_the_table(dataset):
    values = {"DA": "19310417", "DT": "19310417", "TM": "193104", "AS": "093Y", "UI": "1.2.19310417"}
    values |= dict.fromkeys(("DS", "IS", "US", "UL", "FD", "FL"), 1931)
    values |= dict.fromkeys(("OB", "OW", "UN"), NAME + b" ")
    for tag in filter(dictionary_has_tag, ACTIONS):
        vr = dictionary_VR(tag)[:2]
        if vr == "SQ":
            dataset.add_new(tag, vr, [Dataset()])
            dataset[tag][0].PatientName = NAME.decode()
        elif tag >> 16 > 2:
            dataset.add_new(tag, vr, values.get(vr, NAME.decode()))
    for tag in (0x50003000, 0x50022000, 0x60003000):  # Curves, their sound, and an overlay.
        dataset.add_new(tag, "OW", NAME + b" ")
    dataset.private_block(0x0011, "Vendor", create=True).add_new(1, "CS", NAME.decode())


def test_no_value_of_the_table_gets_through_at_any_depth(tmp_path):
    dataset = slice_of(SharedFunctionalGroupsSequence=[Dataset()])
    dataset.preamble = NAME.ljust(128)
    dataset.file_meta.SourceApplicationEntityTitle = NAME.decode()
    fill_with_the_table(dataset)
    fill_with_the_table(dataset.SharedFunctionalGroupsSequence[0])
    file = copied(dataset, tmp_path)
    assert NAME not in file.read_bytes() and b"19310417" not in file.read_bytes()
    valued = [each for each in pydicom.dcmread(file).iterall() if not each.is_empty]
    assert {ACTIONS[each.tag] for each in valued if each.tag in ACTIONS} == {"U", "X/Z/U*"}
    assert np.array_equal(pydicom.dcmread(file).pixel_array, PIXELS)


def test_whatever_a_reader_uses_is_on_a_list():
    used = set()
    for file in Path(readers.__file__).parent.glob("dicom*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            used.add(node.attr if isinstance(node, ast.Attribute) else getattr(node, "value", None))
    used = {name for name in used if name and name in keyword_dict and keyword_dict[name] >> 16 > 2}
    used -= {*WORKED_OUT.split(), *RESTATED.split()}
    assert used - AS_THEY_ARE - lists.NEW_UIDS - lists.EMPTIED - SIFTED_WORD_BY_WORD == {"SeriesDescription"}


def test_a_name_cannot_ride_in_a_listed_attribute(tmp_path):
    dataset = slice_of(ImageType=["DERIVED", NAME.decode(), "LOCALIZER"], ViewPosition=NAME.decode())
    dataset.add_new("SliceThickness", "LO", NAME.decode())
    dataset.PixelData += NAME + b" "
    file = copied(dataset, tmp_path)
    assert NAME not in file.read_bytes()
    assert list(pydicom.dcmread(file).ImageType) == ["DERIVED", "", "LOCALIZER"]


def test_a_segment_is_called_what_the_lead_sees(tmp_path):
    dataset = slice_of(PatientName="Doe^Jane", PatientID="X4711", SegmentSequence=[Dataset()])
    dataset.SegmentSequence[0].SegmentLabel = "Liver of Jane Doe X4711"
    assert pydicom.dcmread(copied(dataset, tmp_path)).SegmentSequence[0].SegmentLabel == "Liver of … … …"


@pytest.mark.parametrize(("kind", "stored", "shown"), [("u2", 0x8005, 5), ("i2", 0x4FFF, -1)])
def test_an_overlay_in_the_spare_bits_is_wiped(tmp_path, kind, stored, shown):
    dataset = slice_of(np.full((4, 4), stored, kind), BitsStored=12, HighBit=11)
    assert pydicom.dcmread(copied(dataset, tmp_path)).PixelData == np.full(16, shown, kind).tobytes()


def segment(marker, body):
    return marker + (len(body) + 2).to_bytes(2) + body


def jpeg(dataset):
    exif, file = PIL.Image.Exif(), io.BytesIO()
    exif[0x010E] = NAME.decode()
    PIL.Image.fromarray(PIXELS).save(file, "JPEG", exif=exif, comment=NAME, restart_marker_blocks=3)
    dataset.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    return file.getvalue()[:-2] + segment(b"\xff\xfe", NAME) + b"\xff\xd9"


def jpeg_ls(dataset):
    pytest.importorskip("jpeg_ls")
    dataset.compress(uid.JPEGLSLossless)
    frame = get_frame(dataset.PixelData, 0)
    return frame[:2] + segment(b"\xff\xfe", NAME) + frame[2:]


def jpeg_2000(dataset, **options):
    file = io.BytesIO()
    PIL.Image.fromarray(PIXELS).save(file, "JPEG2000", comment=NAME, tile_size=(32, 32), **options)
    dataset.file_meta.TransferSyntaxUID = uid.JPEG2000Lossless
    return file.getvalue()


def jpeg_2000_with_a_comment_in_a_tile(dataset):
    frame, comment = jpeg_2000(dataset, no_jp2=True), segment(b"\xff\x64", b"\0\1" + NAME)
    tile = frame.index(b"\xff\x90\0\x0a")
    length = (int.from_bytes(frame[tile + 6 : tile + 10]) + len(comment)).to_bytes(4)
    return frame[: tile + 6] + length + frame[tile + 10 : tile + 12] + comment + frame[tile + 12 :]


@pytest.mark.parametrize("encode", [jpeg, jpeg_ls, jpeg_2000, jpeg_2000_with_a_comment_in_a_tile])
def test_compressed_pixels_lose_their_comments(tmp_path, encode):
    dataset = slice_of()
    dataset.PixelData = encapsulate([encode(dataset) + NAME])
    dataset["PixelData"].VR = "OB"
    file = copied(dataset, tmp_path)
    assert NAME not in file.read_bytes()
    assert np.array_equal(read_image(file).pixels, read_image(tmp_path / "source.dcm").pixels)


@pytest.mark.parametrize(("series", "greys"), [(None, [1, 2]), ("Dose of Doe", [9])])
def test_only_the_series_that_is_shown_is_copied(tmp_path, series, greys):
    (source := tmp_path / "exam").mkdir()
    for grey, series_uid, description in (
        (1, "1.1", "Chest"),
        (2, "1.1", "Chest"),
        (9, "1.2", "Dose of Doe"),
    ):
        dataset = slice_of(np.full((4, 4), grey, np.uint8), series_uid, SeriesDescription=description)
        dataset.save_as(source / f"{grey}.dcm", enforce_file_format=True)
    copy = write_copy(source, tmp_path / "copy", "salt", series)
    assert [pydicom.dcmread(file).pixel_array[0, 0] for file in sorted(copy.path.iterdir())] == greys
    assert (copy.series, copy.other_series) == (None, 1)


def test_a_view_of_a_file_with_several_is_found_again(tmp_path):
    frames = [Dataset(), Dataset()]
    for frame, spacing in zip(frames, (1, 2), strict=True):
        frame.PixelMeasuresSequence = [Dataset()]
        frame.PixelMeasuresSequence[0].PixelSpacing = [spacing, spacing]
    dataset = slice_of(np.stack([PIXELS, PIXELS.T]), PerFrameFunctionalGroupsSequence=frames)
    dataset.save_as(tmp_path / "source.dcm", enforce_file_format=True)
    copy = write_copy(tmp_path / "source.dcm", tmp_path / "copy", "salt", "1.2.3#2")
    assert np.array_equal(read_image(copy.path, copy.series).pixels[0, 0], PIXELS.T)
