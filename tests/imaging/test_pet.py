"""SUV is the activity in a millilitre, over the dose that is left in a gram of the body."""

from pathlib import Path

import numpy as np
import pydicom
import pytest
from phantom import dicom_slice, item, save_dicom

from medreview.evidence.calipers import Caliper, Shape, read_caliper
from medreview.imaging.outgoing import write_copy
from medreview.imaging.readers import read_image
from medreview.viewing.inspection import inspect_image

PHANTOM = Path(__file__).parents[3] / "shared/data/more/pet"
DAY = "19310417"
HEADER = {
    "Modality": "PT",
    "Units": "BQML",
    "CorrectedImage": ["ATTN", "DECY"],
    "DecayCorrection": "START",
    "PatientWeight": 80,
    "SeriesDate": DAY,
    "SeriesTime": "120000",
    "AcquisitionDate": DAY,
    "AcquisitionTime": "120000",
}
# One half-life before the scan, so 200 MBq are left in 80 kg: SUV 1 is 2500 Bq/ml.
TRACER = {
    "RadionuclideTotalDose": 4e8,
    "RadionuclideHalfLife": 6600,
    "RadiopharmaceuticalStartTime": "101000",
}


def write_pet(folder, tracer=(), **tags):
    """Every voxel is 5000, though each slice has its own slope."""
    given = item(**{name: value for name, value in (TRACER | dict(tracer)).items() if value})
    for k, slope in enumerate((0.5, 2)):
        own = HEADER | {"RescaleSlope": slope, "RadiopharmaceuticalInformationSequence": given} | tags
        dataset = dicom_slice(np.full((8, 8), 5000 / slope, np.uint16), (0, 0, 4 * k), **own)
        save_dicom(dataset, folder / "pet" / f"{k}.dcm")
    return folder / "pet"


def copy_of(source):
    return write_copy(source, source.parent / "copy", "salt").path


@pytest.mark.parametrize(
    ("tags", "tracer", "suv"),
    [
        ({}, {}, 2),
        ({"DecayCorrection": "ADMIN"}, {}, 1),
        ({"Units": "GML"}, {}, 5000),
        (
            {"SeriesTime": "010000", "AcquisitionTime": "010000"},
            {"RadiopharmaceuticalStartTime": None, "RadiopharmaceuticalStartDateTime": "19310416231000"},
            2,
        ),
    ],
)
def test_suv_of_the_file_and_of_its_copy(tmp_path, tags, tracer, suv):
    source = write_pet(tmp_path, tracer, **tags)
    copy = copy_of(source)
    for image in map(read_image, (source, copy)):
        assert np.all(image.pixels == 5000) and image.warnings == []
        assert image.value_unit == ("g/ml" if "Units" in tags else "Bq/ml")
        assert 5000 * image.suv_factor == pytest.approx(suv)
    told = [each for each in pydicom.dcmread(copy / "00000.dcm").iterall() if not each.is_empty]
    assert not [each for each in told if each.VR in ("DA", "TM", "DT", "PN") or "Weight" in each.keyword]


@pytest.mark.parametrize(
    ("tags", "tracer", "reason"),
    [
        ({"PatientWeight": None}, {}, "weight"),
        ({"PatientWeight": 80000}, {}, "weight"),
        ({"Units": "CNTS"}, {}, "not in Bq/ml"),
        ({"Units": "GML", "SUVType": "LBM"}, {}, "another measure"),
        ({"Units": "GML", "SUVType": "MAKERS_OWN"}, {}, "another measure"),
        ({"CorrectedImage": "DECY"}, {}, "attenuation"),
        ({"DecayCorrection": "NONE"}, {}, "decay was corrected"),
        ({"SeriesTime": "130000"}, {}, "first acquisition"),
        ({}, {"RadionuclideTotalDose": 400}, "becquerels"),
        ({}, {"RadiopharmaceuticalStartTime": "230000"}, "does not fit"),
        ({}, {"RadiopharmaceuticalStartDateTime": "19300101101000"}, "does not fit"),
        ({}, {"RadiopharmaceuticalStartDateTime": f"{DAY}091000"}, "two ways"),
        ({}, {"RadionuclideHalfLife": 282000}, "when the tracer was injected"),
    ],
)
def test_nothing_is_guessed(tmp_path, tags, tracer, reason):
    source = write_pet(tmp_path, tracer, **tags)
    facts, copied = inspect_image(source), inspect_image(copy_of(source))
    assert facts["suv_factor"] is None and reason in facts["why_no_suv"] and "No SUV" in facts["warnings"][0]
    assert [copied[key] for key in ("suv_factor", "unit", "warnings")] == [
        None,
        facts["unit"],
        facts["warnings"],
    ]


def test_philips_factor_for_counts(tmp_path):
    dataset = dicom_slice(np.ones((8, 8), np.uint16), (0, 0, 0), Modality="PT", Units="CNTS")
    dataset.private_block(0x7053, "Philips PET Private Group", create=True).add_new(0, "DS", "0.002")
    source = save_dicom(dataset, tmp_path / "pet.dcm")
    assert [read_image(each).suv_factor for each in (source, copy_of(source))] == [0.002, 0.002]


def test_an_ellipse_reads_suv(tmp_path):
    ellipse = Caliper(Shape.ELLIPSE, None, 2, 0, np.array([(1, 1, 0.5), (7, 7, 0.5)]))
    assert read_caliper(ellipse, read_image(write_pet(tmp_path))).text == "SUV mean 2.00, max 2.00"


@pytest.mark.skipif(not PHANTOM.exists(), reason="The PET phantom is not here.")
def test_the_published_phantom():
    suv = inspect_image(PHANTOM / "image", [PHANTOM / "mask.nii.gz"])["structures"]["mask"]["suv"]
    assert [suv["min"], suv["median"], suv["max"]] == pytest.approx([0.2, 1, 4], abs=0.005)
