import numpy as np
import phantom
import pytest
from mask_files import LIVER, TUMOUR, whole

from medreview.checking.worker_functions import edit_in
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Item, MaskPlace
from medreview.imaging.editors.writing import Editor, write_for_editor
from medreview.imaging.readers import read_image
from medreview.imaging.stored_masks import structure_of
from medreview.imaging.structure import Structure


def written_and_item(folder, editor):
    ct, mask = phantom.write_nifti(folder / "ct.nii"), phantom.write_nifti(folder / "liver.nii", mask=True)
    drawn = {"liver_tumor": TUMOUR, "liver": LIVER}
    masks = {name: Structure.cropped(name, 1, voxels, np.zeros(3, int)) for name, voxels in drawn.items()}
    item = Item("id", "case", "liver", MaskPlace(str(ct), None, str(mask), None))
    return write_for_editor(editor, read_image(ct), masks, folder).masks, item


@pytest.mark.parametrize("editor", Editor)
def test_an_item_takes_its_own_mask_whole(tmp_path, editor):
    edit = edit_in(*written_and_item(tmp_path, editor))
    assert np.array_equal(whole(structure_of(edit, "liver")), LIVER)


def test_a_label_image_away_from_its_folder_is_not_taken_as_one_mask(tmp_path):
    file, item = written_and_item(tmp_path, Editor.ITK_SNAP)
    with pytest.raises(MedReviewError, match="several labels"):
        edit_in(file.rename(tmp_path / file.name), item)
