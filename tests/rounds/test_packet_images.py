import gzip
import shutil

import nibabel
import numpy as np
import phantom
import PIL.Image
import pydicom
import pytest
import SimpleITK
from round_helpers import hand_out, queue
from small_projects import write_project

from medreview.imaging.readers import read_image
from medreview.runtime.resource_files import RESOURCES

NAME = "Doe^Jane"


def picture(folder):
    exif = PIL.Image.Exif()
    exif.update({0x0112: 6, 0x010E: NAME})
    PIL.Image.fromarray(np.arange(200, dtype=np.uint8).reshape(10, 20)).save(folder / "Doe.jpg", exif=exif)
    return "Doe.jpg"


def nifti(folder):
    volume = nibabel.Nifti1Image(np.arange(60, dtype=float).reshape(3, 4, 5) / 7, np.diag([1, 2, 3, 1]))
    volume.set_data_dtype(np.int16)
    volume.header["descrip"] = NAME
    volume.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", NAME.encode()))
    nibabel.save(volume, folder / "Doe.nii")
    return "Doe.nii"


def nrrd(folder):
    phantom.write_nifti(folder / "ct.nii.gz")
    volume = SimpleITK.ReadImage(str(folder / "ct.nii.gz"))
    volume.SetMetaData("patient", NAME)
    SimpleITK.WriteImage(volume, str(folder / "Doe.nrrd"))
    return "Doe.nrrd"


def dicom(folder):
    dataset = pydicom.dcmread(RESOURCES / "demo/images/xray/baseline.dcm")
    dataset.PatientName = dataset.PatientID = dataset.ImageComments = NAME
    dataset.private_block(0x0011, "Vendor", create=True).add_new(1, "CS", "DOE")
    dataset.RequestAttributesSequence = [pydicom.Dataset()]
    dataset.RequestAttributesSequence[0].ReferringPhysicianName = NAME
    (folder / "Doe").mkdir()
    dataset.save_as(folder / "Doe/Doe.dcm")
    return "Doe"


@pytest.mark.parametrize("write", [picture, nifti, nrrd, dicom])
def test_images_travel_with_the_packet_unchanged_but_for_their_headers(tmp_path, write):
    name = write(tmp_path)
    hand_out(write_project(tmp_path, [{"question": "?", "images": [name]}]), "A", with_images=True)
    stick = shutil.move(tmp_path / "packets", tmp_path / "Müller 肺 (1)")
    (stored,) = queue(stick / "A.medreview")
    copy = read_image(stick / stored.dataset.locate(stored.sample.images[0].path))
    original = read_image(tmp_path / name)
    assert np.array_equal(copy.pixels, original.pixels)
    assert repr(copy.grid) == repr(original.grid)
    for file in filter(lambda each: each.is_file(), (stick / "images").rglob("*")):
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        assert NAME.encode() not in data and b"Vendor" not in data and "Doe" not in file.name
    assert b"Doe" not in (stick / "A.medreview").read_bytes()
