import numpy as np
import PIL.Image
import pytest
from ct_phantom import ABDOMEN, only, write_scan
from shared_data import DATA, needs_data

from medreview.evidence.mask_marks import marks_on
from medreview.evidence.opened_scan import OpenedScan
from medreview.generate.ct.sources import describe
from medreview.imaging.readers import read_image
from medreview.imaging.structure import Structure


def marks_in(folder):
    ref = describe(folder / "ct.nii.gz", None)
    scan = OpenedScan([ref])
    masks = {name: scan.structures(0, name) for name in ref.masks}
    return {name: marks for name in masks if (marks := marks_on(name, scan.image(0), masks))}


def test_a_sound_abdomen_has_no_marks(tmp_path):
    assert marks_in(write_scan(tmp_path, ABDOMEN)) == {}


LIVER, TUMOURS = ABDOMEN["liver"], ABDOMEN["liver_tumor"]


@pytest.mark.parametrize(
    ("blocks", "words", "place"),
    [
        ([((2, 50, 2, 42, 4, 50), 45)], "edge cuts", (2, 50, 2, 42, 49, 50)),
        ([*LIVER, ((70, 72, 60, 62, 40, 41), 45)], "1 stray speck", (70, 72, 60, 62, 40, 41)),
        ([((2, 50, 2, 42, 4, 14), 45)], "384.0 cm³; 500 to 5,000", (2, 50, 2, 42, 4, 14)),
        ([((2, 50, 2, 42, 4, 44), -90)], "−90.0 HU; −20 to 220", (2, 50, 2, 42, 4, 44)),
    ],
)
def test_an_organs_fault_is_marked_where_it_is(tmp_path, blocks, words, place):
    [mark] = marks_in(write_scan(tmp_path, only("spleen", liver=blocks)))["liver"]
    assert words in mark.text
    assert all(low < at < high for at, low, high in zip(mark.voxel, place[::2], place[1::2], strict=True))


@pytest.mark.parametrize(
    ("block", "hu", "text"),
    [
        ((70, 73, 50, 53, 30, 33), 20, "Lesion 4 lies outside the liver mask."),
        ((30, 33, 30, 33, 30, 33), -800, "Lesion 4 averages −800.0 HU"),
        ((50, 53, 30, 33, 30, 33), 20, None),  # Against the liver's outline.
    ],
)
def test_a_lesion_is_marked_by_its_number(tmp_path, block, hu, text):
    marks = marks_in(write_scan(tmp_path, only("liver", liver_tumor=[*TUMOURS, (block, hu)])))
    assert [each.text[: len(text or "")] for each in marks.get("liver_tumor", [])] == ([text] if text else [])


def test_a_speck_is_what_the_count_leaves_out(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDREVIEW_HOME", str(tmp_path))
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "ct.toml").write_text("[counting]\nspeck_cm3 = 1.5")
    [mark] = marks_in(write_scan(tmp_path / "scan", only("liver", "liver_tumor")))["liver_tumor"]
    assert "1 speck under 1.5 cm³" in mark.text and 43 < mark.voxel[0] < 48


def test_no_alarm_for_what_the_scan_or_the_masks_leave_out(tmp_path):
    masks = only("kidney_left", "kidney_tumor", aorta=[((60, 64, 40, 44, 0, 50), 200)])
    marks = marks_in(write_scan(tmp_path, masks | {"spleen": [((90, 95, 2, 7, 48, 50), 50)]}))
    assert list(marks) == ["spleen"] and ["edge cuts" in each.text for each in marks["spleen"]] == [True]


def test_a_picture_is_cut_only_at_its_sides(tmp_path):
    PIL.Image.new("L", (40, 30)).save(tmp_path / "slice.png")
    image = read_image(tmp_path / "slice.png")

    def marks(column):
        lesion = Structure.cropped("lesion", 1, np.ones((1, 5, 5), bool), np.array([column, 10, 0]))
        return marks_on("lesion", image, {"lesion": [lesion]})

    assert marks(10) == []
    assert [each.voxel for each in marks(35)] == [(39.5, 12.5, 0.5)]


@needs_data
def test_experts_masks_of_a_liver_raise_no_alarm():
    assert "liver_tumor" not in marks_in(DATA / "deeptumorvqa" / "ct" / "IRCADb-17")
