"""Splits a mask into its lesions. The viewer and the CT rules both count by this."""

import numpy as np

from medreview.evidence.rules import load_rules
from medreview.imaging.grid import Grid
from medreview.imaging.structure import Lesion, Structure


def lesions_of(structure: Structure, grid: Grid, has_volume: bool) -> tuple[Lesion, ...]:
    """The largest first. Specks are left out, where the image has volumes to know them by."""
    least = load_rules("ct")["counting"]["speck_cm3"] if has_volume else 0
    counted = [piece for piece in pieces_of(structure, grid) if piece.volume_cm3(grid) >= least]
    return tuple(
        Lesion(structure.name, structure.label, piece.low, piece.voxels, piece.anchor, number=number)
        for number, piece in enumerate(counted, start=1)
    )


def pieces_of(structure: Structure, grid: Grid, by_corners: bool = True) -> list[Structure]:
    """Its connected components, the largest first."""
    import SimpleITK as sitk

    labelled = sitk.ConnectedComponent(sitk.GetImageFromArray(structure.voxels.view(np.uint8)), by_corners)
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.ComputePerimeterOff()
    shapes.Execute(labelled)
    if shapes.GetNumberOfLabels() == 1:
        return [structure]
    labels, pieces = sitk.GetArrayViewFromImage(labelled), []
    for label in shapes.GetLabels():
        i, j, k, width, height, depth = shapes.GetBoundingBox(label)
        voxels = labels[k : k + depth, j : j + height, i : i + width] == label
        pieces.append(Structure.cropped("", 1, voxels, structure.low + np.array([i, j, k])))
    return sorted(filter(None, pieces), key=lambda piece: -piece.volume_cm3(grid))
