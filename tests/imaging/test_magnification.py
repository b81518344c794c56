"""The cases of PS3.3 10.7.1.1."""

import numpy as np
import pytest
from phantom import dicom_slice, save_dicom

from medreview.evidence.calipers import Caliper, Shape, read_caliper
from medreview.imaging.outgoing import write_copy
from medreview.imaging.readers import read_image


@pytest.mark.parametrize(
    ("tags", "text"),
    [
        ({"PixelSpacing": None, "ImagerPixelSpacing": [0.2, 0.2]}, "2.0 mm (at detector)"),
        ({"ImagerPixelSpacing": [0.2, 0.2]}, "2.0 mm (at detector)"),
        ({"NominalScannedPixelSpacing": [0.2, 0.2]}, "2.0 mm (at detector)"),
        ({}, "2.0 mm (may be magnified)"),
        ({"ImagerPixelSpacing": [0.22, 0.22]}, "2.0 mm"),
        ({"PixelSpacingCalibrationType": "FIDUCIAL"}, "2.0 mm"),
        ({"Modality": "MR"}, "2.0 mm"),
        ({"PixelSpacing": None}, "10.0 px"),
    ],
)
def test_a_ruler_on_a_radiograph_and_on_its_copy(tmp_path, tags, text):
    header = {"Modality": "DX", "PixelSpacing": [0.2, 0.2]} | tags
    source = save_dicom(dicom_slice(np.eye(16, dtype=np.uint16), None, **header), tmp_path / "film.dcm")
    ruler = Caliper(Shape.RULER, None, 2, 0, np.array([(1, 1, 0.5), (11, 1, 0.5)]))
    for image in map(read_image, (source, write_copy(source, tmp_path / "copy", "salt").path)):
        assert read_caliper(ruler, image).text == text
        assert any("magnification" in each for each in image.warnings) == ("(" in text)
