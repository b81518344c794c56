import nibabel
import numpy as np
import phantom
import PIL.Image
import pytest
import SimpleITK as sitk
from small_projects import phantom_record, write_project

from medreview.api import MedReviewError, Project, read_image


def position(image, i, j, k):
    """As docs/python.md gives it."""
    steps = (i * image.spacing_mm[0], j * image.spacing_mm[1])
    return image.slice_origins_lps[k] + image.direction_lps[:, :2] @ steps


def test_a_turned_and_flipped_scan_agrees_with_simpleitk_and_nibabel(tmp_path):
    with Project(write_project(tmp_path, [phantom_record(tmp_path)])) as project:
        image = project.image("ct")
        assert np.array_equal(read_image(project.samples().images[0][0]).pixels, image.pixels)
    theirs = sitk.ReadImage(tmp_path / "ct.nii.gz")
    assert np.array_equal(image.pixels, sitk.GetArrayFromImage(theirs))
    assert np.array_equal(image.pixels.T, nibabel.load(tmp_path / "ct.nii.gz").get_fdata())
    assert image.spacing_mm == pytest.approx(theirs.GetSpacing())
    assert image.direction_lps.ravel() == pytest.approx(theirs.GetDirection())
    assert position(image, 3, 7, 11) == pytest.approx(theirs.TransformIndexToPhysicalPoint((3, 7, 11)))
    # The mask's file has other axes than the scan's.
    assert np.array_equal(image.masks["cube"], image.pixels == phantom.BRIGHT)
    places = [position(image, i, j, k) for k, j, i in np.argwhere(image.masks["cube"])]
    assert np.mean(places, axis=0) == pytest.approx(phantom.CUBE_CENTRE_LPS, abs=1e-4)


def test_dicom_is_in_hounsfield_units_and_uneven_slices_keep_their_places(tmp_path):
    folder = phantom.write_dicom_series(tmp_path / "ct")
    (folder / "005.dcm").unlink()
    image, kept = read_image({"path": str(folder)}), np.delete(np.arange(30), 5)
    assert np.array_equal(image.pixels, phantom.voxels()[kept])
    assert image.slice_origins_lps == pytest.approx(np.array([(-11, 23, -140 + 2.5 * k) for k in kept]))
    assert image.warnings


def test_a_picture_has_no_geometry_and_its_masks_go_by_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = np.zeros((4, 6), np.uint8)
    labels[0, 1], labels[3, 4] = 1, 2
    PIL.Image.fromarray(labels).save("a.png")
    masks = {"all": "a.png", "lost": "b.png"} | {f"is {n}": {"path": "a.png", "label": n} for n in (2, 3)}
    image = read_image({"path": "a.png", "masks": masks})
    assert np.array_equal(image.pixels, labels)
    assert (image.spacing_mm, image.direction_lps, image.slice_origins_lps) == (None, None, None)
    found = {name: np.argwhere(mask).tolist() for name, mask in image.masks.items()}
    assert found == {"all 1": [[0, 1]], "all 2": [[3, 4]], "is 2": [[3, 4]], "is 3": []}
    assert image.warnings == ("The mask lost is left out. b.png was not found.",)


def test_the_frame_that_a_sample_names_is_the_one_read(tmp_path):
    volumes = np.arange(72, dtype=np.int16).reshape(2, 3, 4, 3)
    nibabel.Nifti1Image(volumes, np.eye(4)).to_filename(path := str(tmp_path / "a.nii"))
    image = read_image({"path": path, "frame": 2})
    assert (image.frames, image.pixels.T.tolist()) == (3, volumes[..., 2].tolist())
    with pytest.raises(MedReviewError, match="no frame 3"):
        read_image({"path": path, "frame": 3})


def test_no_image_is_given_for_an_id_that_is_unknown_or_shared(tmp_path):
    with Project(write_project(tmp_path, [phantom_record(tmp_path)])) as project:
        project.import_questions(tmp_path / "samples.jsonl", dataset="again")
        for arguments, refusal in ((["mr"], "no sample"), (["ct"], "Several")):
            with pytest.raises(MedReviewError, match=refusal):
                project.image(*arguments)
        with pytest.raises(MedReviewError, match="no image 1"):
            project.image("ct", 1, dataset="again")
    with pytest.raises(MedReviewError, match="one of a sample's images"):
        read_image("ct.nii.gz")
