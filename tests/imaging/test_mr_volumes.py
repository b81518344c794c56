"""Slices that share positions are parted by their headers, and a copy is parted alike."""

import struct

import numpy as np
import pydicom
import pytest
from phantom import PATIENT_NAME, dicom_slice, item, save_dicom

from medreview.imaging.outgoing import write_copy
from medreview.imaging.readers import read_image
from medreview.imaging.stored_masks import content_digest
from medreview.imaging.windowing import Window

DAY = "19310417"


def write_series(folder, volumes, mixed=True, lacking=(), depth=4, implicit=False):
    """Slice k of volume v is all 100 (v + 1) + k. A volume's tags may depend on k."""
    for k in range(depth):
        for v, tags in enumerate(volumes):
            if (v, k) in lacking:
                continue
            own = dict(tags(k) if callable(tags) else tags)
            private = own.pop("private", None)
            turn = (v + k + 1) % len(volumes) if mixed else v
            own |= {"Modality": "MR", "InstanceNumber": k * len(volumes) + turn + 1}
            dataset = dicom_slice(np.full((4, 6), 100 * (v + 1) + k, np.uint16), (0, 0, 2 * k), **own)
            if private:
                dataset.private_block(*private[:2], create=True).add_new(*private[2:])
            if implicit:
                dataset.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
            save_dicom(dataset, folder / "series" / f"{own['InstanceNumber']:02}.dcm")
    return folder / "series"


def greys(image):
    return image.pixels[:, :, 0, 0].tolist()


def in_order(count, depth=4):
    return [[100 * (v + 1) + k for k in range(depth)] for v in range(count)]


def assert_copied_alike(source, image):
    path = write_copy(source, source.parent / "copy", "salt").path
    copy = read_image(path)
    assert (greys(copy), copy.frame_names, copy.warnings) == (greys(image), image.frame_names, image.warnings)
    assert copy.frame_windows == image.frame_windows
    assert content_digest(copy, ()) == content_digest(image, ())
    for file in path.iterdir() if path.is_dir() else [path]:
        for secret in (DAY, "2359", "DOEJANE", PATIENT_NAME):
            assert secret not in " ".join(
                str(each.value) for each in pydicom.dcmread(file).iterall() if each.VR not in ("UI", "SQ")
            )
        assert not any(each.is_private for each in pydicom.dcmread(file).iterall())


def private(*place, values):
    return [{"private": (*place, value)} for value in values]


B_VALUES = ["b = 0", "b = 800"]
KINDS = {
    "echo time": ([{"EchoTime": 4.6}, {"EchoTime": 9.2}], ["TE 4.6 ms", "TE 9.2 ms"]),
    "echo number": ([{"EchoNumbers": 1}, {"EchoNumbers": 2}], ["echo 1", "echo 2"]),
    "b-value": ([{"DiffusionBValue": 0}, {"DiffusionBValue": 800}], B_VALUES),
    "Siemens": (private(0x19, "SIEMENS MR HEADER", 0x0C, "IS", values=[0, 800]), B_VALUES),
    "GE": (private(0x43, "GEMS_PARM_01", 0x39, "IS", values=[[0, 8, 0, 0], [1000000800, 8, 0, 0]]), B_VALUES),
    "Philips": (private(0x2001, "Philips Imaging DD 001", 3, "FL", values=[0, 800]), B_VALUES),
    "United Imaging": (
        private(0x65, "Image Private Header", 9, "UN", values=[struct.pack("<d", b) for b in (0, 800)]),
        B_VALUES,
    ),
    "directions": (
        [
            {"DiffusionBValue": b, "DiffusionGradientOrientation": d}
            for b, d in [(0, None), (800, [0, 1, 0]), (800, [1, 0, 0])]
        ],
        ["b = 0", "b = 800, direction 1", "b = 800, direction 2"],
    ),
    "GE's components": (private(0x43, "GEMS_PARM_01", 0x2F, "SS", values=[0, 1]), ["magnitude", "phase"]),
    "time points and echoes": (
        [{"EchoTime": echo, "TemporalPositionIdentifier": time} for echo in (2, 4) for time in (1, 2)],
        [f"TE {echo} ms, time point {time}" for echo in (2, 4) for time in (1, 2)],
    ),
    "a trigger that drifts": (
        [lambda k: {"TriggerTime": k}, lambda k: {"TriggerTime": 40 + k}],
        ["0 ms after the trigger", "40 ms after the trigger"],
    ),
    "a clock past midnight": (
        [
            lambda k: {"AcquisitionDate": DAY, "AcquisitionTime": f"23595{k}"},
            lambda k: {"AcquisitionDate": "19310418", "AcquisitionTime": f"00002{k}"},
        ],
        ["at 0 s", "at 30 s"],
    ),
}


@pytest.mark.parametrize("implicit", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_volumes_whose_instance_numbers_are_mixed(tmp_path, kind, implicit):
    volumes, names = KINDS[kind]
    source = write_series(tmp_path, volumes, implicit=implicit)
    image = read_image(source)
    assert (greys(image), image.frame_names) == (in_order(len(names)), names)
    assert "instance numbers mix the volumes" in image.warnings[0]
    assert_copied_alike(source, image)


@pytest.mark.parametrize(
    ("terms", "names"),
    [(("W", "F"), ["fat", "water"]), (("DOEJANE", "OTHER"), ["image type 1", "image type 2"])],
)
def test_image_types(tmp_path, terms, names):
    source = write_series(tmp_path, [{"ImageType": ["DERIVED", "PRIMARY", term]} for term in terms])
    image = read_image(source)
    assert (greys(image), image.frame_names) == (in_order(2)[::-1], names)
    assert_copied_alike(source, image)


def test_each_b_value_has_its_window_and_echoes_share_one(tmp_path):
    volumes = [{"DiffusionBValue": 0, "EchoTime": 50}, {"DiffusionBValue": 0, "EchoTime": 90}]
    volumes.append({"DiffusionBValue": 800, "EchoTime": 90, "WindowWidth": 20, "WindowCenter": 300})
    image = read_image(write_series(tmp_path, volumes, mixed=False))
    assert image.window_at(1) == image.window and 100 < image.window.level < 103
    assert image.window_at(2) == Window(20, 300)


def test_an_enhanced_file(tmp_path):
    frames = [(v, k) for k in range(3) for v in np.roll(range(4), k)]
    stored = np.array([np.full((4, 6), 100 * (v + 1) + k, np.uint16) for v, k in frames])
    groups = [
        item(
            PlanePositionSequence=item(ImagePositionPatient=[0, 0, 2 * k]),
            PlaneOrientationSequence=item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0]),
            MREchoSequence=item(EffectiveEchoTime=[5.0, 10.0][v // 2]),
            FrameContentSequence=item(FrameAcquisitionDateTime=f"{DAY}2359{v % 2}{k}"),
        )[0]
        for v, k in frames
    ]
    dataset = dicom_slice(stored, None, Modality="MR", PerFrameFunctionalGroupsSequence=groups)
    source = save_dicom(dataset, tmp_path / "enhanced.dcm")
    image = read_image(source)
    assert greys(image) == in_order(4, depth=3)
    assert image.frame_names == [f"TE {echo} ms, at {time} s" for echo in (5, 10) for time in (0, 10)]
    assert_copied_alike(source, image)


def test_sound_instance_numbers_keep_their_order_and_fingerprint(tmp_path):
    named = read_image(write_series(tmp_path / "a", [{"EchoTime": 20}, {"EchoTime": 10}], mixed=False))
    bare = read_image(write_series(tmp_path / "b", [{}, {}], mixed=False))
    assert (greys(named), named.frame_names) == (in_order(2), ["TE 20 ms", "TE 10 ms"])
    assert content_digest(named, ()) == content_digest(bare, ())
    assert named.warnings == ["Holds 2 volumes, shown one at a time."]
    assert bare.frame_names == [] and "slices may be mixed" in bare.warnings[0]


def test_a_decision_on_mixed_volumes_does_not_count_for_the_sorted(tmp_path):
    """Though the first volume, at which the digest looks, is the same."""
    echoes = [{"EchoTime": 1}, lambda k: {"EchoTime": 2 + k % 2}, lambda k: {"EchoTime": 3 - k % 2}]
    now = read_image(write_series(tmp_path / "a", echoes, mixed=False))
    before = read_image(write_series(tmp_path / "b", [{}] * 3, mixed=False))
    assert greys(now)[0] == greys(before)[0] and greys(now)[1] == [200, 301, 202, 303]
    assert content_digest(now, ()) != content_digest(before, ())


def test_a_missing_slice_is_not_taken_from_another_echo(tmp_path):
    source = write_series(tmp_path, KINDS["echo time"][0], mixed=False, lacking=[(0, 2)])
    image = read_image(source)
    assert greys(image) == [[100, 101, 100, 103], [200, 201, 202, 203]]
    assert "Volume 1 lacks 1 of its 4 slices, which show blank." in image.warnings
    assert_copied_alike(source, image)


def test_two_slabs_that_overlap_are_one_volume(tmp_path):
    slabs = [{"AcquisitionNumber": 1}, {"AcquisitionNumber": 2}]
    image = read_image(write_series(tmp_path, slabs, mixed=False, lacking=[(0, 3), (1, 0), (1, 1)]))
    assert greys(image) == [[100, 101, 102, 203]] and not image.is_regrouped
    assert image.warnings == ["Duplicate slices, at the position of another, were left out: 1."]
