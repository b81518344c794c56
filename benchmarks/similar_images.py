"""Times the audit of many pictures in two splits: python benchmarks/similar_images.py [--pictures N]

They are JPEGs of 512 × 512: one body, with a texture of its own in each. One in a hundred of the test split
is a small mirrored copy of a training picture. Burnt-in text is not read.
"""

import argparse
import io
import json
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import PIL.Image
import PIL.ImageOps
from scale import run

from medreview.store.project import Project

SIDE, GRAIN, COPY_EVERY = 512, 48, 100
TEXTURES, BANDS = 1000, 16


def picture(seed: int) -> PIL.Image.Image:
    y, x = np.ogrid[-1 : 1 : GRAIN * 1j, -1 : 1 : GRAIN * 1j]
    body = (x / 0.9) ** 2 + (y / 0.75) ** 2 < 1
    grey = body * np.random.default_rng(seed).normal(120, 35, body.shape).clip(0, 255)
    return PIL.Image.fromarray(grey.astype(np.uint8)).resize((SIDE, SIDE), PIL.Image.Resampling.BILINEAR)


@cache
def bands_of(seed: int) -> list[bytes]:
    """Its JPEG, cut after each restart marker. The first band holds the header."""
    file = io.BytesIO()
    picture(seed).save(file, "JPEG", restart_marker_rows=SIDE // 8 // BANDS)
    return re.split(rb"(?<=\xff[\xd0-\xd7])", file.getvalue())


def jpeg(seed: int) -> bytes:
    """Each band comes from another texture, which is much faster than encoding a picture anew."""
    textures = np.random.default_rng(seed).integers(TEXTURES, size=BANDS).tolist()
    return b"".join(bands_of(texture)[band] for band, texture in enumerate(textures))


def write_questions(folder: Path, count: int) -> Path:
    half = count // 2
    with (folder / "questions.jsonl").open("w", encoding="utf-8") as file:
        for n in range(count):
            if n >= half and n % COPY_EVERY == 0:
                with PIL.Image.open(folder / f"{n - half}.jpg") as original:
                    PIL.ImageOps.mirror(original).resize((300, 300)).save(folder / f"{n}.jpg")
            else:
                (folder / f"{n}.jpg").write_bytes(jpeg(n))
            record = {"id": str(n), "question": "What is it?", "answer": "a mass", "images": [f"{n}.jpg"]}
            print(json.dumps(record | {"split": "train" if n < half else "test"}), file=file)
    return folder / "questions.jsonl"


def main(folder: Path, count: int) -> None:
    path, half = folder / "pictures.medreview", count // 2
    if not path.exists():
        run("-m", "medreview", "import", path, write_questions(folder, count))
    seconds, processor, peak = run("-m", "medreview", "audit", path, "--skip-image-text", "--json")
    print(f"audit of {count:,} pictures: {seconds:.0f} s ({processor:.0f} on the processor), {peak:.0f} MB")
    with Project.open(path) as project:
        found = {(pair.later.path, pair.earlier.path) for _, pair in project.pictures.located_pairs()}
    copies = {(f"{n}.jpg", f"{n - half}.jpg") for n in range(half, count) if n % COPY_EVERY == 0}
    print(f"copies found: {len(found & copies)} of {len(copies)}; other pairs: {len(found - copies)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder in which the project is kept between runs")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        main(options.keep or Path(name), options.pictures)
