"""One image file without a project: its numbers, and the picture that a pane would show."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from medreview.domain.errors import MedReviewError
from medreview.evidence.measure import measure_structure
from medreview.imaging.image import Image
from medreview.imaging.masks import read_mask
from medreview.imaging.plane import Plane, PlaneName, ScreenMap, Viewport
from medreview.imaging.readers import file_stem, read_image, reader_name
from medreview.imaging.structure import Structure

SNAPSHOT_PIXELS = 800


def inspect_image(path: Path, masks: Sequence[Path] = (), series: str | None = None) -> dict[str, Any]:
    image = read_image(path, series)
    structures, warnings = _structures(image, masks)
    spacing = image.grid.spacing[: 3 if image.is_volume else 2]
    if image.is_volume and reader_name(path) == "dicom":  # DICOM counts it at right angles to the slices.
        spacing[2] = image.grid.axes[:, 2] @ image.grid.normal(2)
    return {
        "size": list(image.stored_size),
        "spacing_mm": spacing.round(6).tolist() if image.calibrated else None,
        "min": image.value_range[0],
        "max": image.value_range[1],
        "unit": image.value_unit or None,
        "suv_factor": image.suv_factor,
        "why_no_suv": (image.uptake.why_no_suv or None) if image.uptake else None,
        "window": asdict(image.window) if image.window else None,
        "volumes": image.frame_names,
        "warnings": image.warnings + warnings,
        "structures": {each.name: _facts_of(each, image) for each in structures},
        "series": [asdict(choice) for choice in image.series_choices],
    }


def _facts_of(structure: Structure, image: Image) -> dict[str, Any]:
    facts = asdict(measure_structure(structure, image))
    if structure.by_frame:
        facts["frames"] = [frame for frame, _ in structure.by_frame]
    if image.suv_factor:
        parts = structure.by_frame or ((0, structure),)
        values = np.concatenate([part.values_in(image.pixels[frame]) for frame, part in parts])
        suv = values.astype(float) * image.suv_factor
        least, median, most = np.nanpercentile(suv, (0, 50, 100)).tolist()
        facts["suv"] = {"min": least, "median": median, "mean": float(np.nanmean(suv)), "max": most}
    return facts


def save_snapshot(
    path: Path,
    out: Path,
    masks: Sequence[Path] = (),
    plane_name: str = PlaneName.AXIAL,
    at_lps: Sequence[float] | None = None,
    series: str | None = None,
    frame: int | None = None,
) -> list[str]:
    """Returns the warnings that the pane would show."""
    from medreview.imaging.colours import coloured
    from medreview.imaging.rendering import Look, PaneRenderer, as_rgb

    image = read_image(path, series)
    structures, warnings = _structures(image, masks)
    if frame is None:
        frame = structures[0].by_frame[0][0] if structures and structures[0].by_frame else 0
    if not 0 <= frame < image.frames:
        raise MedReviewError(f"There is no frame {frame}: the image has {image.frames}, counted from 0.")
    plane = Plane(image, PlaneName(plane_name))
    point = _snapshot_point(image, plane, structures, at_lps)
    width, height = np.maximum(np.rint(plane.extent / plane.extent.max() * SNAPSHOT_PIXELS), 1)
    look = Look(image.window_at(frame), frame, overlays=coloured(structures), fill=True)
    picture = PaneRenderer().render(
        image, ScreenMap(plane, width, height, Viewport()), plane.slice_at(point), look
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(as_rgb(picture)).save(out, format="PNG")
    return image.warnings + warnings


def _snapshot_point(
    image: Image, plane: Plane, structures: list[Structure], at: Sequence[float] | None
) -> Any:
    if at is None:
        return image.grid.to_lps(structures[0].anchor) if structures else image.grid.centre_lps
    if image.is_volume and not 0 <= image.grid.to_voxel(at)[plane.axis] <= plane.slices:
        centre = ",".join(f"{value:.0f}" for value in image.grid.centre_lps)
        raise MedReviewError(
            f"No {plane.name} slice passes through that point. The image's centre is {centre}."
        )
    return at


def _structures(image: Image, masks: Sequence[Path]) -> tuple[list[Structure], list[str]]:
    """A mask of one structure goes by its file's name; in a label map, each goes by its number."""
    found: dict[str, Structure] = {}
    warnings = []
    for path in masks:
        mask = read_mask(path, image.grid, image.located, image.sources)
        warnings += mask.warnings or ([] if mask.structures else [f"Mask {path.name} is empty."])
        for structure in mask.structures:
            name = structure.name or (file_stem(path) if len(mask.structures) == 1 else str(structure.label))
            name = f"{path}:{structure.label}" if name in found else name
            found[name] = replace(structure, name=name)
    return list(found.values()), warnings
