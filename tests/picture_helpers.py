"""Pictures with detail of their own, and projects that hold them in splits."""

import numpy as np
import PIL.Image

from medreview.audit.pictures.worklists import pictures_to_check, save_picture, with_black
from medreview.store.project import Project

CORNER = (0.0, 0.0, 0.25, 0.125)  # Of a picture of 256 × 256, the first 64 columns of the first 32 rows.


def textured(seed, towards=None, share=0.0):
    """With a `share` of the texture of another seed, it is like the next slice."""
    grain = np.random.default_rng(seed).normal(size=(32, 32))
    if share:
        grain = (1 - share) * grain + share * np.random.default_rng(towards).normal(size=(32, 32))
    coarse = PIL.Image.fromarray((140 + 35 * grain).clip(30, 255).astype(np.uint8))
    return coarse.resize((256, 256), PIL.Image.Resampling.BICUBIC)


def pictured(folder, name, picture, split=None, **more):
    picture.save(folder / name)
    sample_id = name.partition(".")[0]
    record = {"id": sample_id, "question": f"What is in {sample_id}?", "answer": "a mass", "images": [name]}
    return record | ({"split": split} if split else {}) | more


def black_out(path, sample_id, area=CORNER):
    with Project.open(path) as project:
        (picture,) = pictures_to_check(project, sample_id)
        save_picture(project, with_black(picture, [area]))
