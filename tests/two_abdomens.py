"""Two block abdomens with a picture between them, and questions that can be answered on paper."""

import ct_phantom
import numpy as np
from small_projects import write_picture, write_project

from medreview.imaging.stored_masks import edit_of
from medreview.imaging.structure import Structure

MASKS = ct_phantom.only("liver", "liver_tumor", "spleen")
QUESTIONS = {
    "tumors": ("What is the total volume of the liver tumors?", "13.0 cm³"),
    "count": ("How many liver tumors are there?", "3"),
    "liver": ("What is the volume of the liver?", "1536.0 cm³"),
    "opinion": ("Would you biopsy the liver tumor?", "yes"),
}


def write_study(folder):
    def on_scan(name):
        ct_phantom.write_scan(folder / name, MASKS)
        masks = {mask: f"{name}/segmentations/{mask}.nii.gz" for mask in MASKS}
        images = [{"path": f"{name}/ct.nii.gz", "masks": masks}]
        return [
            {
                "id": f"{name}-{key}",
                "question": question,
                "answer": answer,
                "modality": "CT",
                "task": "lesion counting" if key == "count" else key,
                "images": images,
            }
            for key, (question, answer) in QUESTIONS.items()
        ]

    picture = {"id": "b", "question": "Grey?", "answer": "yes", "images": [write_picture(folder / "b.png")]}
    return write_project(folder, [*on_scan("a"), picture, *on_scan("c")])


def without_the_smallest_tumor():
    """It leaves two, of 10 and 2 cm³."""
    voxels = ct_phantom.painted([(block, 1) for block, _ in MASKS["liver_tumor"][:2]]).T.astype(bool)
    return edit_of(Structure.cropped("liver_tumor", 1, voxels, np.zeros(3, int)))
