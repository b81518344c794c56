"""Reads boxes, and brings them from a model's frame to the image's pixels."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from medreview.domain.errors import MedReviewError
from medreview.domain.run import Parsed, Reading
from medreview.domain.sample import Box
from medreview.evidence.replies.wording import shortened, without_thinking

Size = tuple[int, int]
# For x and for y: the pixels in one of the model's units, and the pixel at which it counts 0.
Axes = tuple[tuple[float, float], tuple[float, float]]

_PATCH, _QWEN_LEAST_PIXELS, _QWEN_MOST_PIXELS = 28, 4 * 28**2, 16384 * 28**2
_MOST_BOXES = 100


@dataclass(frozen=True)
class BoxFrame:
    label: str
    axes: Callable[[Size], Axes] | None = None  # None: the image's own pixels.
    y_first: bool = False


def _stretched(across: int, down: int, size: Size) -> Axes:
    return (size[0] / across, 0), (size[1] / down, 0)


def _centred_square(side_of: Callable[[Size], int], units: int, shift: float, size: Size) -> Axes:
    side = side_of(size)
    x, y = ((side / units, (length - side) / 2 + shift * side / units) for length in size)
    return x, y


def _resized_by_qwen(most_pixels: int, size: Size) -> Axes:
    """Sides become multiples of 28, within a budget of pixels."""
    across, down = (max(1, round(length / _PATCH)) * _PATCH for length in size)
    if across * down > most_pixels:
        shrink = math.sqrt(math.prod(size) / most_pixels)
        across, down = (max(1, math.floor(length / shrink / _PATCH)) * _PATCH for length in size)
    elif across * down < _QWEN_LEAST_PIXELS:
        grow = math.sqrt(_QWEN_LEAST_PIXELS / math.prod(size))
        across, down = (math.ceil(length * grow / _PATCH) * _PATCH for length in size)
    return _stretched(across, down, size)


RESIZED = "qwen2.5-vl"
FRAMES = {
    "pixels": BoxFrame("Pixels of the image"),
    "thousandths": BoxFrame("0–1000 (Qwen2-VL, Qwen3-VL, InternVL)", partial(_stretched, 1000, 1000)),
    "fractions": BoxFrame("0–1 (LLaVA)", partial(_stretched, 1, 1)),
    RESIZED: BoxFrame(
        "Pixels of the resized image (Qwen2.5-VL)", partial(_resized_by_qwen, _QWEN_MOST_PIXELS)
    ),
    "gemini": BoxFrame("0–1000, y first (Gemini)", partial(_stretched, 1000, 1000), y_first=True),
    "medgemma": BoxFrame(
        "0–1000 of the padded square, y first (MedGemma)",
        partial(_centred_square, max, 1000, 0),
        y_first=True,
    ),
    "paligemma": BoxFrame("1024 bins, y first (PaliGemma)", partial(_stretched, 1024, 1024), y_first=True),
    "maira-2": BoxFrame("100 bins of the centre square (MAIRA-2)", partial(_centred_square, min, 100, 0.5)),
}
_MODELS = dict.fromkeys(("qwen2-vl", "qwen3-vl", "internvl"), "thousandths")
_SIZED = re.compile(rf"{re.escape(RESIZED)}:([1-9]\d{{0,9}})(?:x([1-9]\d{{0,5}}))?")

_N = r"\s{0,40}(-?\d{1,6}(?:\.\d{1,20})?|\.\d{1,20})\s{0,40}"
_NAMED = ",".join(
    rf"\s{{0,40}}[\"']?{name}[\"']? ?[:=]{_N}" for name in ("x_?(?:[01]|min)", "y_?(?:[01]|min)")
)
# Each way of writing a box, with its frame where only one model writes so.
_NOTATIONS = (
    (re.compile(r"<loc(\d{4})>" * 4), "paligemma"),
    (re.compile(r"<x(\d{1,2})><y(\d{1,2})>" * 2), "maira-2"),
    (re.compile(rf"[(\[]{_N},{_N}[)\]] ?, ?[(\[]{_N},{_N}[)\]]"), None),
    (re.compile(rf"(?:[(\[]|<box>|\A){_N},{_N},{_N},{_N}(?:,{_N},{_N})?(?:[)\]]|</box>|\Z)"), None),
    (re.compile(f"{_NAMED},{_NAMED.replace('[01]|min', '[12]|max')}"), None),
)


def frame_named(name: str) -> BoxFrame:
    """`qwen2.5-vl` may be followed by the run's `max_pixels`, or by the size that the model saw."""
    name = name.strip().lower()
    if frame := FRAMES.get(_MODELS.get(name, name)):
        return frame
    if sized := _SIZED.fullmatch(name):
        first = int(sized[1])
        axes = partial(_stretched, first, int(sized[2])) if sized[2] else partial(_resized_by_qwen, first)
        return replace(FRAMES[RESIZED], axes=axes)
    raise MedReviewError(
        f"There is no box frame {name!r}. Choose from: {', '.join(FRAMES)}, "
        f"{RESIZED}:MAX_PIXELS, {RESIZED}:WIDTHxHEIGHT."
    )


def needs_a_frame(reply: str) -> bool:
    written, own_frame = _written_boxes(shortened(without_thinking(reply)[0]))
    return bool(written) and not own_frame


def _written_boxes(text: str) -> tuple[list[Box], str | None]:
    """The numbers as they stand, and the frame if the notation tells it."""
    for notation, frame in _NOTATIONS:
        if found := notation.findall(text):
            return [tuple(float(number) for number in box if number) for box in dict.fromkeys(found)], frame
    return [], None


def read_boxes(text: str, frame_name: str | None, size: Size | None) -> Parsed:
    written, own_frame = _written_boxes(text)
    if not written:
        return Parsed(Reading.UNPARSED)
    if len(written) > _MOST_BOXES:
        return _unread(f"It has more than {_MOST_BOXES} boxes.")
    if not (frame_name := own_frame or frame_name):
        return _unread("The run does not say which frame its boxes are in.")
    frame = frame_named(frame_name)
    if frame.axes and not size:
        return _unread("The image's size is unknown, so its boxes cannot be placed.")
    if frame.axes and any(len(box) == 6 for box in written):
        return _unread("A box on a volume is read only in pixels.")
    boxes: list[Box] = []
    notes: tuple[str, ...] = ()
    for box in (_in_pixels(box, frame, size) for box in written):
        if _is_empty(box):
            return _unread("A box's second corner is not beyond its first.")
        if (inside := _clipped(box, size)) != box:
            notes = ("A box ran outside the image, and was clipped.",)
        if not _is_empty(inside):
            boxes.append(inside)
    if not boxes:
        return _unread("Its boxes lie outside the image.")
    return Parsed(Reading.PARSED, boxes=tuple(boxes), notes=notes)


def _in_pixels(box: Box, frame: BoxFrame, size: Size | None) -> Box:
    if not (frame.axes and size):
        return box
    ordered = (box[1], box[0], box[3], box[2]) if frame.y_first else box
    axes = frame.axes(size) * 2
    return tuple(round(number * unit + zero, 6) for number, (unit, zero) in zip(ordered, axes, strict=True))


def _clipped(box: Box, size: Size | None) -> Box:
    limits = (*(size or (math.inf, math.inf)), math.inf)[: len(box) // 2] * 2
    return tuple(min(max(number, 0), limit) for number, limit in zip(box, limits, strict=True))


def _is_empty(box: Box) -> bool:
    return any(low >= high for low, high in zip(box, box[len(box) // 2 :], strict=False))


def _unread(why: str) -> Parsed:
    return Parsed(Reading.UNPARSED, notes=(why,))
