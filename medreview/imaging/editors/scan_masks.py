"""What writing for an editor and taking back agree on."""

from collections.abc import Mapping

import numpy as np

from medreview.imaging.grid import Grid
from medreview.imaging.image import Image
from medreview.imaging.stored_masks import content_digest
from medreview.imaging.structure import Structure

ScanMasks = Mapping[str, Structure | None]  # By the samples' names for them. None is an empty mask.

# The masks as they went out. It tells the editor's changes from those made here since, and keeps overlaps.
AS_WRITTEN = ".as-written.seg.nrrd"
LABEL_IMAGE = "masks.nii.gz"
DESCRIPTIONS = "label descriptions.txt"
SCAN_TAG = "MedReview.Scan:"


def scan_tag(image: Image) -> str:
    """Slicer keeps a segment's tags. Many scans share a grid, so the grid alone does not tell them apart."""
    return f"{SCAN_TAG}{content_digest(image, ())}|"


def editor_grid(grid: Grid) -> Grid:
    """Neither editor takes tilted or uneven slices, so those go out squared up, voxel for voxel."""
    axes = grid.axes.copy()
    if grid.is_sheared:
        directions, lengths = np.linalg.qr(axes)
        axes = directions * np.diag(lengths)
    return Grid.from_first_centre(grid.size, grid.to_lps([0.5, 0.5, 0.5]), axes)


def voxel_count(structure: Structure | None) -> int:
    return int(np.count_nonzero(structure.voxels)) if structure else 0
