import pytest
from ct_phantom import painted, write_volume

from medreview.checking.worker_functions import edit_in
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Item, MaskPlace

ORGAN, LESION, TRIMMED = (2, 50, 2, 42, 4, 44), (60, 70, 6, 16, 4, 9), (60, 65, 6, 16, 4, 9)


def shape_taken_from(folder, blocks):
    """As the new mask of label 2 in a map of two labels."""
    write_volume(folder / "ct.nii.gz", painted([(ORGAN, 40)]))
    write_volume(folder / "labels.nii.gz", painted([(ORGAN, 1), (LESION, 2)]))
    write_volume(folder / "edited.nii.gz", painted(blocks))
    place = MaskPlace(str(folder / "ct.nii.gz"), None, str(folder / "labels.nii.gz"), 2)
    return edit_in(folder / "edited.nii.gz", Item("id", "case", "lesion", place)).shape


@pytest.mark.parametrize(
    ("blocks", "shape"),
    [
        ([(ORGAN, 1), (TRIMMED, 2)], (5, 10, 5)),
        ([(TRIMMED, 1)], (5, 10, 5)),
        ([(ORGAN, 1)], (0, 0, 0)),
        ([], (0, 0, 0)),
    ],
)
def test_the_file_may_hold_the_whole_label_map_or_the_mask_alone(tmp_path, blocks, shape):
    assert shape_taken_from(tmp_path, blocks) == shape


@pytest.mark.parametrize("blocks", [[(TRIMMED, 3), ((2, 4, 2, 4, 2, 4), 4)], [((2, 49, 2, 42, 4, 44), 1)]])
def test_a_file_that_could_mean_several_things_is_refused(tmp_path, blocks):
    with pytest.raises(MedReviewError, match="label 2"):
        shape_taken_from(tmp_path, blocks)
