from types import SimpleNamespace

import numpy as np
import phantom
from mask_files import LIVER, TUMOUR, segment, whole, write_seg_nrrd

from medreview.domain.progress import no_progress
from medreview.domain.sample import ImageRef
from medreview.imaging.masks import read_mask
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.imaging.readers import read_image
from medreview.rounds.packets.images import ImageCopies


def test_a_segment_whose_name_the_copy_drops_is_still_the_one_meant(tmp_path):
    ct = phantom.write_nifti(tmp_path / "ct.nii")
    file = write_seg_nrrd(
        tmp_path / "a.seg.nrrd", [LIVER, TUMOUR], [segment("liver"), segment("Herd", layer=1)]
    )
    image = ImageRef(path=str(ct), masks={"liver": str(file), "Herd": str(file)})
    copy = ImageCopies(tmp_path, "salt", Blackouts(), no_progress)(SimpleNamespace(locate=str), image)
    grid = read_image(tmp_path / copy.path).grid
    for name, voxels in {"liver": LIVER, "Herd": TUMOUR}.items():
        ref = copy.mask(name)
        (found,) = read_mask(tmp_path / ref.path, grid, True).named(name, ref.label)
        assert np.array_equal(whole(found), voxels)
