"""One named part of a mask file, as its header lists it."""

from collections.abc import Iterable
from dataclasses import dataclass

LAYER_STEP = 1000  # Slicer's layers reuse each other's values, so each layer's labels start this much higher.


@dataclass(frozen=True)
class Segment:
    label: int  # What a sample's `{path, label}` means it by.
    name: str
    colour: int | None = None  # 0xRRGGBB
    layer: int = 0
    tags: str = ""  # Slicer's, as `key:value|`.

    @property
    def value(self) -> int:
        """Of its voxels, in its layer."""
        return self.label - LAYER_STEP * self.layer


def label_named(name: str, segments: Iterable[Segment]) -> int | None:
    """Of the one segment that has this name, whatever its capitals and separators."""
    labels = [each.label for each in segments if _words(each.name) == _words(name)]
    return labels[0] if len(labels) == 1 else None


def packed_colour(parts: Iterable[object], full: float) -> int | None:
    """From red, green and blue, each from 0 to `full`. None for anything else."""
    try:
        red, green, blue = (round(float(str(part)) * 255 / full) for part in parts)
        return int.from_bytes([red, green, blue])
    except (ValueError, OverflowError):
        return None


def colour_fractions(colour: int) -> list[str]:
    return [f"{part / 255:.6g}" for part in colour.to_bytes(3)]


def _words(name: str) -> list[str]:
    return name.casefold().replace("_", " ").split()
