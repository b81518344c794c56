"""An abdomen of blocks, so that every answer can be worked out on paper.

Voxels are 2 × 2.5 × 4 mm, or 0.02 cm³. Blocks are (i0, i1, j0, j1, k0, k1); i runs to the patient's left,
j to the back and k to the head.
"""

import json
from pathlib import Path

import nibabel
import numpy as np

SIZE = (120, 70, 50)
AFFINE = np.diag([-2.0, -2.5, 4.0, 1.0])
Block = tuple[int, int, int, int, int, int]
Masks = dict[str, list[tuple[Block, int]]]  # With each block's HU. Later ones are painted over earlier ones.

ABDOMEN: Masks = {
    "liver": [((2, 50, 2, 42, 4, 44), 45)],  # 76,800 voxels: 1,536 cm³
    # Segment 1 is 16 voxels wide, and the right lobe beside it 24.
    "liver_segment_1": [((26, 42, 32, 42, 4, 44), 45)],
    "liver_segment_2": [((42, 50, 2, 42, 24, 44), 45)],
    "liver_segment_3": [((42, 50, 2, 42, 4, 24), 45)],
    "liver_segment_4": [((26, 42, 2, 32, 4, 44), 45)],
    "liver_segment_5": [((2, 26, 2, 22, 4, 24), 45)],
    "liver_segment_6": [((2, 26, 22, 42, 4, 24), 45)],
    "liver_segment_7": [((2, 26, 22, 42, 24, 44), 45)],
    "liver_segment_8": [((2, 26, 2, 22, 24, 44), 45)],
    "spleen": [((90, 115, 2, 32, 16, 44), 50)],  # 21,000: 420 cm³
    "pancreas": [((56, 86, 20, 32, 20, 30), 30)],  # 3,600: 72 cm³
    "kidney_right": [((10, 30, 48, 68, 4, 29), 32)],  # 10,000: 200 cm³
    "kidney_left": [((90, 110, 48, 68, 4, 24), 32)],  # 8,000: 160 cm³
    "colon": [((54, 86, 2, 10, 2, 10), -50)],
    "gallbladder": [((6, 16, 6, 16, 1, 4), 5)],  # Under the liver.
    # 10, 2 and 1 cm³. Two are in segment 5, the first on the gallbladder; one is in 2.
    "liver_tumor": [((6, 16, 6, 16, 4, 9), 20), ((18, 23, 6, 11, 14, 18), 20), ((43, 48, 6, 11, 30, 32), 20)],
    "kidney_cyst": [((94, 99, 52, 58, 8, 13), 10)],  # Left, 150: 3 cm³
    "kidney_tumor": [((14, 19, 52, 57, 8, 10), 60)],  # Right, 50: 1 cm³
    "pancreatic_pdac": [((58, 68, 24, 32, 22, 27), 15)],  # 400: 8 cm³
    "pancreatic_pnet": [],
    "pancreatic_cyst": [((76, 81, 22, 27, 22, 26), 20)],  # 100: 2 cm³
    "colon_lesion": [],
    "celiac_trunk": [((60, 64, 40, 44, 34, 44), 40)],
    "common_hepatic_artery": [((52, 60, 36, 38, 40, 42), 40)],
    "superior_mesenteric_artery": [((61, 65, 32, 36, 10, 34), 40)],  # Against the back of the PDAC.
    "portal_vein": [((52, 55, 14, 18, 32, 44), 40)],
    "superior_mesenteric_vein": [((52, 55, 14, 18, 12, 32), 40)],
}


def write_volume(path: Path, values: np.ndarray, description: str = "") -> None:
    image = nibabel.Nifti1Image(values, AFFINE)
    image.header["descrip"] = description
    nibabel.save(image, path)


def painted(blocks: list[tuple[Block, int]], values: np.ndarray | None = None) -> np.ndarray:
    values = np.zeros(SIZE, np.uint8) if values is None else values
    for (i0, i1, j0, j1, k0, k1), value in blocks:
        values[i0:i1, j0:j1, k0:k1] = value
    return values


def write_scan(folder: Path, masks: Masks, description: str = "", **record: object) -> Path:
    (folder / "segmentations").mkdir(parents=True)
    ct = np.full(SIZE, -100, np.int16)
    ct[0] = -1000
    for name, blocks in masks.items():
        painted(blocks, ct)
        write_volume(
            folder / "segmentations" / f"{name}.nii.gz", painted([(block, 1) for block, _ in blocks])
        )
    write_volume(folder / "ct.nii.gz", ct, description)
    if record:
        (folder / "scan.json").write_text(json.dumps(record))
    return folder


def only(*names: str, **changed: list[tuple[Block, int]]) -> Masks:
    return {name: ABDOMEN[name] for name in names} | changed
