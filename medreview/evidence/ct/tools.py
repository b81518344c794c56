"""DeepTumorVQA's four tools, answered from one image's own masks and the rules."""

import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from typing import Any

import numpy as np

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef
from medreview.evidence.ct.names import Target, target_of
from medreview.evidence.ct.part import Part
from medreview.evidence.ct.scan import NoEvidence, Scan
from medreview.evidence.rules import Rules, rules_folder

Result = dict[str, Any]
_CROP_PIXELS = 512
_CROP_MARGIN_MM = 20
CAVEAT = "A benchmark convention, not clinical guidance."


def _volume(scan: Scan, target: Target) -> float:
    return part.volume_cm3 if (part := scan.part(target)) else 0.0


def _mean(scan: Scan, target: Target) -> float:
    mean = scan.present(target).measures.mean
    if mean is None or scan.image.value_range[0] > -100:  # Even a cropped CT holds fat or gas.
        raise NoEvidence("the scan's values are not Hounsfield units")
    return mean


def _diameter(scan: Scan, target: Target) -> float:
    return scan.diameter_mm(scan.present(target))


def _lesions_of(target: Target, largest: bool = False) -> Target:
    return target.of_kind(target.kind if target.kind and target.is_lesion else "lesion", largest)


@dataclass(frozen=True)
class MeasurementType:
    unit: str
    decimals: int
    take: Callable[[Scan, Target], float]


MEASUREMENTS = {
    "volume_cm3": MeasurementType("cm³", 2, _volume),
    "mean_hu": MeasurementType("HU", 1, _mean),
    "max_diameter_mm": MeasurementType("mm", 1, _diameter),
    "lesion_count": MeasurementType("", 0, lambda scan, of: len(scan.lesions(_lesions_of(of)))),
    "largest_lesion_volume_cm3": MeasurementType(
        "cm³", 2, lambda scan, of: _volume(scan, _lesions_of(of, True))
    ),
    "largest_lesion_diameter_cm": MeasurementType(
        "cm", 2, lambda scan, of: _diameter(scan, _lesions_of(of, True)) / 10
    ),
}


@dataclass(frozen=True)
class AgentTool:
    name: str
    description: str
    parameters: dict[str, Any]  # JSON Schema.


def _tool(name: str, description: str, **arguments: dict[str, Any]) -> AgentTool:
    properties = {key: {"type": "string", **schema} for key, schema in arguments.items()}
    return AgentTool(
        name, description, {"type": "object", "properties": properties, "required": list(arguments)}
    )


_TARGET = {
    "description": "An organ or its lesions, such as liver, kidney_left, liver_tumor, largest_kidney_cyst "
    "or liver_parenchyma (the liver without its lesions)."
}
TOOLS = (
    _tool("segment_organ", "Gives a structure's voxel count and bounding box.", target=_TARGET),
    _tool(
        "measure",
        "Measures a structure. An organ includes its lesions, and diameters are in any direction.",
        target=_TARGET,
        measurement_type={"enum": list(MEASUREMENTS)},
    ),
    _tool(
        "lookup_medical_knowledge",
        "Gives the benchmark's rule on a topic, with its source.",
        query={"description": "A topic, such as splenomegaly grading."},
    ),
    _tool("crop_organ", "Gives a picture of the axial slice where a structure is largest.", organ=_TARGET),
)


def segment_organ(scan: Scan, target: str) -> Result:
    if (part := scan.part(target_of(target))) is None:
        return {"mask_found": True, "voxel_count": 0, "bounding_box": None}
    found = {"mask_found": True, "voxel_count": part.measures.voxels, "bounding_box": list(part.box)}
    return found | _edge_note(part)


def measure(scan: Scan, target: str, measurement_type: str) -> Result:
    if (kind := MEASUREMENTS.get(measurement_type)) is None:
        return {"error": f"measurement_type is one of {', '.join(MEASUREMENTS)}."}
    wanted = target_of(target)
    value = round(kind.take(scan, wanted), kind.decimals or None)
    if "lesion" in measurement_type:
        wanted = _lesions_of(wanted, measurement_type.startswith("largest"))
    result = {"value": value, "unit": kind.unit} | _edge_note(scan.part(wanted))
    if measurement_type == "max_diameter_mm" and wanted.is_lesion and scan.lesions(wanted)[1:]:
        result["note"] = "This spans separate lesions. For one, use largest_lesion_diameter_cm."
    return result


def _edge_note(part: Part | None) -> Result:
    return {"cut_by_scan_edge": True} if part and part.is_cut else {}


def crop_organ(scan: Scan, organ: str) -> Result:
    import PIL.Image

    from medreview.imaging.grid import box_corners
    from medreview.imaging.plane import Plane, ScreenMap, Viewport
    from medreview.imaging.rendering import Look, PaneRenderer, as_rgb
    from medreview.imaging.windowing import Window

    part, plane = scan.present(target_of(organ)), Plane(scan.image)
    corners = scan.image.grid.to_even(box_corners(part.low, part.high))[:, plane.in_plane] @ plane.matrix.T
    zoom = plane.extent.max() / (np.ptp(corners, axis=0).max() + 2 * _CROP_MARGIN_MM)
    x, y = corners.mean(axis=0) - plane.centre
    screen = ScreenMap(plane, _CROP_PIXELS, _CROP_PIXELS, Viewport(float(zoom), (float(x), float(y))))
    window = Window(scan.rules["crop"]["width"], scan.rules["crop"]["level"])
    picture = PaneRenderer().render(scan.image, screen, part.fullest_slice, Look(window))
    PIL.Image.fromarray(as_rgb(picture)[..., 0]).save(png := BytesIO(), "PNG")
    return {
        "slice": part.fullest_slice,
        "mime_type": "image/png",
        "image_base64": b64encode(png.getvalue()).decode(),
    }


_ANSWERED_BY: dict[str, Callable[..., Result]] = {
    "segment_organ": segment_organ,
    "measure": measure,
    "lookup_medical_knowledge": lambda scan, query: look_up(scan.rules, query),
    "crop_organ": crop_organ,
}


def call_tool(image: ImageRef, name: str, arguments: Mapping[str, Any]) -> Result:
    """A call that cannot be answered gives `{"error": why}`, so that the agent can try another."""
    if (tool := next((each for each in TOOLS if each.name == name), None)) is None:
        return {"error": f"The tools are {', '.join(_ANSWERED_BY)}."}
    wanted = tool.parameters["required"]
    if not isinstance(arguments, Mapping) or not all(isinstance(arguments.get(k), str) for k in wanted):
        return {"error": f"{name} needs {' and '.join(wanted)}, as text."}
    scan = _scan_of(image.model_dump_json())
    try:
        return _ANSWERED_BY[name](scan, *(arguments[key][:200] for key in wanted))
    except NoEvidence as error:
        return {"error": f"No result: {error}.", "available_targets": sorted(image.masks)}
    except MedReviewError:  # Its message may hold a path, which is not for the model to see.
        return {"error": "The scan or its mask cannot be read."}


@lru_cache(2)
def _scan_of(image: str) -> Scan:
    """An agent calls several tools on one scan, so the last ones stay in memory."""
    return Scan(ImageRef.model_validate_json(image))


def rule_text(rules: Rules, name: str) -> str:
    """With the thresholds in force, so that a user's own show in every question and trace."""
    rule = rules[name]
    return re.sub(r"\{(\w+)\}", lambda found: _threshold(rule, name, found[1]), rule["text"])


def _threshold(rule: Rules, name: str, key: str) -> str:
    value = rule.get(key)
    if not isinstance(value, int | float):
        raise MedReviewError(f"In {rules_folder() / 'ct.toml'}, {name}.text names {key}, which is no number.")
    return f"{value:g}".replace("-", "−")


def look_up(rules: Rules, query: str) -> Result:
    words = _words(query)
    scores = {
        name: (
            words == _words(name),
            len(words & _words(f"{name} {rule.get('keywords', '')}")),
            len(words & _words(name)),
        )
        for name, rule in rules.items()
        if isinstance(rule, dict) and "text" in rule
    }
    best = max(scores, key=scores.__getitem__)
    if not scores[best][1]:
        return {"error": "No rule matches that query.", "topics": [name.replace("_", " ") for name in scores]}
    return {"text": rule_text(rules, best), "source": rules[best].get("source", ""), "note": CAVEAT}


def _words(text: str) -> set[str]:
    return {
        word.removesuffix("s") for word in re.findall("[a-z0-9]+", text.casefold().replace("tumour", "tumor"))
    }
