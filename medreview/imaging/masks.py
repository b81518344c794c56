"""Reads a mask file into structures, placed on the image by position in the patient, never by index."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image, ImageError, Sources
from medreview.imaging.lossy_masks import has_stray_colours, mended, packed
from medreview.imaging.readers import explained, read_plain, reader_name
from medreview.imaging.readers.segments import segments_in
from medreview.imaging.segment import LAYER_STEP, Segment, label_named
from medreview.imaging.structure import Structure, crop, placed

MAX_LABELS = 2000


@dataclass
class Mask:
    structures: list[Structure] = field(default_factory=list)  # Named only where the file names them.
    warnings: list[str] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)  # Those that its header lists, empty ones too.

    @property
    def lies_outside(self) -> bool:
        """In whole or in part, so it may be another image's."""
        return any("outside the image" in warning for warning in self.warnings)

    @property
    def nbytes(self) -> int:
        return sum(structure.voxels.nbytes for structure in self.structures)

    def named(self, name: str, label: int | None = None) -> list[Structure]:
        """What a sample's `name: path` or `name: {path, label}` stands for."""
        if label is None:
            label = label_named(name, self.segments)
        chosen = [each for each in self.structures if label in (None, each.label)]
        if len(chosen) == 1:
            return [replace(chosen[0], name=name)]
        return [replace(each, name=each.name or f"{name} {each.label}") for each in chosen]


def read_mask(path: Path, target: Grid, located: bool, sources: Sources | None = None) -> Mask:
    with explained(path):
        if reader_name(path) == "dicom" and (mask := _from_dicom(path, target, located, sources or {})):
            return mask
        mask, source = read_as_drawn(path)
        grid = source.grid if located and source.located else _stretched_over(source, target, mask.warnings)
        if not grid.same_as(target):
            mask.structures = _with_names(_moved(mask.structures, grid, target, mask.warnings), mask.segments)
        mask.warnings = [f"Mask {path.name}: {warning}" for warning in mask.warnings]
        return mask


def read_as_drawn(path: Path) -> tuple[Mask, Image]:
    """A mask that is stored as an image, on that image's own grid."""
    source, segments = _read(path), segments_in(path)
    warnings = source.warnings
    if segments and reader_name(path) == "itk":
        structures = _from_layers(source, segments)
    else:
        structures = _split(_labels(source, path, warnings))
    return Mask(_with_names(structures, segments), warnings, segments), source


def _from_dicom(path: Path, target: Grid, located: bool, sources: Sources) -> Mask | None:
    """None for a mask that is stored as a plain image."""
    from medreview.imaging.readers.dicom_seg import read_segments
    from medreview.imaging.readers.dicom_segments import read_structure_set
    from medreview.imaging.readers.rt_structures import read_regions

    if structure_set := read_structure_set(path):
        if not located:
            raise ImageError("its contours are positions in the patient, and its image has none")
        structures, warnings = read_regions(structure_set, target)
        warnings = [f"Mask {path.name}: {warning}" for warning in warnings]
    elif found := read_segments(path, target, sources):
        structures, warnings = found
    else:
        return None
    segments = segments_in(path)
    return Mask(_with_names(structures, segments), warnings, segments)


def _from_layers(source: Image, segments: list[Segment]) -> list[Structure]:
    # Three layers of bytes pass for red, green and blue.
    layers = np.moveaxis(source.pixels[0], -1, 0) if source.is_colour else source.pixels
    is_template = source.grid.size == (1, 1, 1)  # How Slicer saves segments that are all empty.
    if not is_template and not all(0 <= each.layer < len(layers) for each in segments):
        raise ImageError("its header names a layer that it does not hold")
    if layers.dtype.kind == "f":
        layers = np.rint(np.nan_to_num(layers)).astype(np.int32)
    return [
        replace(each, label=LAYER_STEP * number + each.label)
        for number, layer in enumerate(layers)
        for each in _split(np.ascontiguousarray(layer))
    ]


def _with_names(structures: list[Structure], segments: list[Segment]) -> list[Structure]:
    by_label = {each.label: each for each in segments}
    stated = (by_label.get(each.label, Segment(each.label, "")) for each in structures)
    return [
        replace(each, name=segment.name, colour=segment.colour)
        for each, segment in zip(structures, stated, strict=True)
    ]


def _read(path: Path) -> Image:
    if reader_name(path) != "picture":
        return read_plain(path)
    from medreview.imaging.readers import picture

    return picture.read(path, palette_indices=True)


def _labels(source: Image, path: Path, warnings: list[str]) -> Array:
    values = source.pixels[0]
    if source.frames > 1:
        warnings.append(f"only the first of its {source.frames} volumes is shown.")
    is_jpeg = path.suffix.lower() in (".jpg", ".jpeg")
    if is_jpeg or (source.is_colour and not source.is_volume and has_stray_colours(packed(values))):
        return mended(values[0], warnings)[None]
    if source.is_colour:
        return packed(values)
    if reader_name(path) == "picture" and _has_soft_edges(values):
        warnings.append("its edges are smoothed, and are cut at half their height.")
        return values > 127
    if values.dtype.kind != "f":
        return values
    if np.array_equal(small := values.astype(np.uint8), values):  # The usual case, and much the quickest.
        return small
    values = np.nan_to_num(values)
    whole = np.rint(values)
    if np.abs(values - whole).max() < 0.01:
        return whole.astype(np.int32)
    warnings.append("it holds fractions, and is cut at half its highest value.")
    return values > values.max() / 2


def _has_soft_edges(values: Array) -> bool:
    """Mostly white, with more greys than a label map would have."""
    if values.dtype != np.uint8:
        return False
    counts = np.bincount(values.ravel(), minlength=256)[1:]
    return bool(np.count_nonzero(counts) > 16 and counts[-1] > counts.sum() / 2)


def _split(labels: Array) -> list[Structure]:
    if (found := crop(labels)) is None:
        return []
    low, labels = found
    parts = []
    for label, (i0, j0, k0, i1, j1, k1) in sorted(_boxes(labels).items()):
        voxels = labels[k0:k1, j0:j1, i0:i1] == label
        parts.append(Structure.cropped("", label, voxels, low + np.array([i0, j0, k0])))
    return [part for part in parts if part]


def _boxes(labels: Array) -> dict[int, Array]:
    """A box round each label, from the ends of its runs along the rows: they are few beside its voxels."""
    boxes: dict[int, Array] = {}
    ends = np.ones(labels.shape[1:], bool)
    for k, plane in enumerate(labels):
        changes = plane[:, 1:] != plane[:, :-1]
        np.logical_or(changes[:, 1:], changes[:, :-1], out=ends[:, 1:-1])
        rows, columns = np.divmod(np.flatnonzero(ends & (plane != 0)), plane.shape[1])
        order = np.argsort(values := plane[rows, columns], kind="stable")
        present, starts = np.unique(values[order], return_index=True)
        if len(boxes.keys() | present.tolist()) > MAX_LABELS:
            raise ImageError(f"it holds over {MAX_LABELS} different values, so it is not a mask")
        points = np.column_stack([columns, rows, np.full_like(rows, k)])[order]
        lows, highs = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts) + 1
        for label, box in zip(present.tolist(), np.hstack([lows, highs]), strict=True):
            known = boxes.setdefault(int(label), box)
            known[:3], known[3:] = np.minimum(known[:3], box[:3]), np.maximum(known[3:], box[3:])
    return boxes


def _stretched_over(source: Image, target: Grid, warnings: list[str]) -> Grid:
    """With no positions to go by, a mask can only cover its image edge to edge."""
    if source.grid.size == target.size:
        if source.is_volume:
            warnings.append("it or its image has no orientation, so it is laid on voxel by voxel.")
        return target
    ratios = np.divide(target.size, source.grid.size)
    if source.is_volume or target.size[2] > 1 or abs(ratios[0] / ratios[1] - 1) > 0.01:
        sizes = [" × ".join(map(str, grid.size)) for grid in (source.grid, target)]
        raise ImageError(f"it is {sizes[0]} and its image {sizes[1]}, with no positions to match them by")
    warnings.append("it has another size than its image, and was stretched to fit.")
    return Grid(source.grid.size, target.corner, target.axes * ratios)


def _moved(structures: list[Structure], source: Grid, target: Grid, warnings: list[str]) -> list[Structure]:
    moved = [result for structure in structures if (result := placed(structure, source, target))]
    if structures and not moved:
        warnings.append("it lies outside the image.")
    elif target.size[2] > 1 and (
        len(moved) < len(structures) or _volume(moved, target) < 0.8 * _volume(structures, source)
    ):
        warnings.append("part of it lies outside the image, or between its slices.")
    return moved


def _volume(structures: list[Structure], grid: Grid) -> float:
    return sum(each.volume_cm3(grid) for each in structures)
