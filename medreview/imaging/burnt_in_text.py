"""Reads the text in a picture's pixels, with the optional extra `ocr`. Its models come in its wheel."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import PIL.Image

from medreview.domain.errors import MedReviewError
from medreview.domain.pictures import Area

_LONGEST_SIDE = 1280
_MARGIN = 0.15  # Of a line's height, so that no letter's tail is left outside its area.


class TextLine(NamedTuple):
    text: str
    area: Area


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def read_lines(picture: PIL.Image.Image) -> list[TextLine]:
    picture = picture.convert("RGB")
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    narrowest = max(picture.size) // 4  # The reader enlarges a narrow strip until it fills the memory.
    picture = picture.resize((max(picture.width, narrowest), max(picture.height, narrowest)))
    result = _reader()(picture)
    if not getattr(result, "txts", None):
        return []
    lines = []
    for text, corners in zip(result.txts, result.boxes, strict=True):
        low, high = corners.min(axis=0), corners.max(axis=0)
        margin = _MARGIN * (high - low).min()
        edges = np.concatenate([low - margin, high + margin]) / (picture.size * 2)
        left, top, right, bottom = edges.clip(0, 1).tolist()
        lines.append(TextLine(text, (left, top, right, bottom)))
    return lines


@cache
def _reader() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    import rapidocr

    onnxruntime.disable_telemetry_events()
    settings = {"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    for step in ("Det", "Cls", "Rec"):  # Given no path, it would download a model that it lacks.
        models = sorted((Path(rapidocr.__file__).parent / "models").glob(f"*_{step.lower()}_*.onnx"))
        if not models:
            raise MedReviewError("The package rapidocr lacks its models. Install it again.")
        settings[f"{step}.model_path"] = str(models[0])
    return rapidocr.RapidOCR(params=settings)
