"""Copies of NIfTI, NRRD, MetaImage and pictures: the same image, no stowaway, and no invented geometry."""

import gzip

import nibabel
import numpy as np
import PIL.Image
import PIL.PngImagePlugin
import pytest

from medreview.imaging.grid import Grid
from medreview.imaging.masks import read_mask
from medreview.imaging.outgoing import write_copy
from medreview.imaging.readers import read_image

NAME = b"DOEJANE"
NRRD = "NRRD0004\n# DOEJANE\ntype: uchar\nencoding: raw\ncontent: DOEJANE\nSegment0_Name:=DOEJANE\n{}\n\n"
MHA = "ObjectType = Image\nComment = DOEJANE\n{}\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n"
VOLUME, STEPS = "dimension: 3\nsizes: 2 3 4", "(0,2,0) (-1,0,0) (0,0,3)"


def same_image(source):
    """The copy's bytes."""
    file = write_copy(source, source.with_name("copy"), "salt").path
    original, copy = read_image(source), read_image(file)
    assert np.array_equal(copy.pixels, original.pixels)
    assert repr(copy.grid) == repr(original.grid)
    for name in ("calibrated", "oriented", "located", "window"):
        assert getattr(copy, name) == getattr(original, name), name
    data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    assert NAME not in data
    return data


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("affine", [None, np.diag([-1, 2, 3, 1])])
def test_nifti(tmp_path, kind, affine):
    volume = kind(np.arange(24, dtype=np.int16).reshape(2, 3, 4), affine)
    for name in {"descrip", "aux_file", "db_name", "intent_name", "unused_str"} & set(volume.header):
        volume.header[name] = NAME
    (tmp_path / "a.nii").write_bytes(volume.to_bytes() + NAME)
    assert len(same_image(tmp_path / "a.nii")) == volume.header.single_vox_offset + 48


@pytest.mark.parametrize(
    ("name", "fields", "absent"),
    [
        ("a.nrrd", VOLUME, b"spac"),
        ("a.nrrd", "dimension: 2\nsizes: 4 6", b"spac"),
        ("a.nrrd", "dimension: 4\nsizes: 2 3 2 2", b"spac"),
        ("a.nrrd", "dimension: 3\nsizes: 3 2 4\nkinds: RGB-color domain domain", b"spac"),
        ("a.nrrd", f"{VOLUME}\nspacings: 1 2 3", b"space:"),
        ("a.nrrd", f"{VOLUME}\nspace dimension: 3\nspace directions: {STEPS}", b"space:"),
        ("a.nrrd", f"{VOLUME}\nspace: RAS\nspace directions: {STEPS}", b"origin"),
        (
            "a.nrrd",
            "dimension: 4\nsizes: 2 2 3 2\nkinds: list domain domain domain\nspace: RAS\n"
            f"space directions: none {STEPS}\nspace origin: (4,5,6)",
            b"content",
        ),
        ("a.mha", "NDims = 3\nDimSize = 2 3 4", b"Spacing"),
        ("a.mha", "NDims = 3\nDimSize = 2 3 4\nElementSpacing = 1 2 3", b"Orientation"),
        ("a.mha", "NDims = 3\nDimSize = 2 3 4\nPosition = 4 5 6\nRotation = 0 1 0 -1 0 0 0 0 1", b"Spacing"),
    ],
)
def test_nrrd_and_metaimage_gain_no_geometry(tmp_path, name, fields, absent):
    header = {"a.nrrd": NRRD, "a.mha": MHA}[name].format(fields)
    (tmp_path / name).write_bytes(header.encode() + bytes(range(24)) + NAME)
    assert absent not in same_image(tmp_path / name)


@pytest.mark.parametrize("orientation", [1, 2, 6])
@pytest.mark.parametrize(
    "kind",
    [
        "jpg/L",
        "jpg/RGB",
        "jpg/CMYK",
        "png/P",
        "png/RGBA",
        "png/I;16",
        "tif/RGB",
        "tif/F",
        "tif/I;16",
        "webp/RGB",
        "gif/P",
        "bmp/RGB",
    ],
)
def test_pictures(tmp_path, kind, orientation):
    ending, mode = kind.split("/")
    exif, text = PIL.Image.Exif(), PIL.PngImagePlugin.PngInfo()
    exif.update({0x0112: orientation, 0x010E: NAME.decode()})
    text.add_text("Author", NAME.decode())
    colours = PIL.Image.fromarray(np.random.default_rng(0).integers(0, 255, (20, 30, 3), np.uint8))
    picture = colours.convert("L").convert(mode) if mode in ("F", "I;16") else colours.convert(mode)
    file = tmp_path / f"a.{ending}"
    picture.save(file, exif=exif, comment=NAME, pnginfo=text, icc_profile=NAME, progressive=True)
    file.write_bytes(file.read_bytes() + NAME)
    same_image(file)


def test_a_jpeg_mask_is_still_cut_at_half_its_height(tmp_path):
    square = np.zeros((30, 30), np.uint8)
    square[5:15, 5:15] = 255
    PIL.Image.fromarray(square).save(tmp_path / "mask.jpg")
    copy = write_copy(tmp_path / "mask.jpg", tmp_path / "copy", "salt").path
    (structure,) = read_mask(copy, Grid.unplaced((30, 30, 1)), False).structures
    assert structure.voxels.sum() == 100
