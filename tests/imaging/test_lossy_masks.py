import numpy as np
import PIL.Image
import pytest

from medreview.imaging.masks import read_as_drawn

COLOURS = [(128, 0, 0), (0, 128, 0), (255, 255, 255)]


def discs(colours):
    """The second lies inside the first."""
    j, i = np.mgrid[:120, :160]
    picture = np.zeros((120, 160, np.size(colours[0])), np.uint8)
    for colour, (x, y, radius) in zip(colours, [(51, 58, 40), (45, 55, 13), (125, 37, 21)], strict=False):
        picture[np.hypot(i - x, j - y) < radius] = colour
    return picture.squeeze()


@pytest.mark.parametrize("quality", [75, 95])
@pytest.mark.parametrize(
    "colours", [COLOURS, [(255, 0, 0), (255, 255, 0), (0, 0, 255)], [85, 170, 255], COLOURS[:1]]
)
def test_each_region_is_found_again(tmp_path, colours, quality):
    picture = discs(colours)
    PIL.Image.fromarray(picture).save(tmp_path / "mask.jpg", quality=quality)
    mask, _ = read_as_drawn(tmp_path / "mask.jpg")
    assert len(mask.structures) == len(colours) and "saved with loss" in mask.warnings[0]
    for colour in colours:
        drawn = (np.atleast_3d(picture) == colour).all(axis=-1)[None]
        dice = [
            2 * each.values_in(drawn).sum() / (drawn.sum() + each.voxels.sum()) for each in mask.structures
        ]
        assert max(dice) > 0.97


def test_a_png_that_was_once_a_jpeg_has_the_labels_of_the_original(tmp_path):
    PIL.Image.fromarray(discs(COLOURS)).save(tmp_path / "original.png")
    PIL.Image.fromarray(discs(COLOURS)).save(tmp_path / "mask.jpg")
    PIL.Image.open(tmp_path / "mask.jpg").save(tmp_path / "mask.png")
    original, mask = (read_as_drawn(tmp_path / name)[0] for name in ("original.png", "mask.png"))
    assert [each.label for each in mask.structures] == [each.label for each in original.structures]
    assert mask.warnings and not original.warnings


def test_labels_too_faint_for_a_jpeg_are_warned_of(tmp_path):
    PIL.Image.fromarray(discs([1, 2, 3])).save(tmp_path / "mask.jpg")
    mask, _ = read_as_drawn(tmp_path / "mask.jpg")
    assert mask.structures == [] and "faint labels are lost" in mask.warnings[0]
