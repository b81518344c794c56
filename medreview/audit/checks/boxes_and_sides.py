"""The checks that need an image's size or midline. They share one reading of it."""

from collections.abc import Iterator, Mapping

from medreview.audit.checks import named_sides
from medreview.domain.boxes import corners
from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence.opened_scan import OpenedScan
from medreview.evidence.rules import load_rules

_ROUNDING = 1  # Pixels.


def applies(sample: Sample) -> bool:
    return bool(sample.regions) or named_sides.may_rest_on_a_mask(sample)


def check(samples: Mapping[str, Sample]) -> list[Flag]:
    scan, rules = OpenedScan(next(iter(samples.values())).images), load_rules("audit")
    return [
        flag
        for uid, sample in samples.items()
        for flag in (*_outside(uid, sample, scan), *named_sides.check(uid, sample, scan, rules))
    ]


def _outside(uid: str, sample: Sample, scan: OpenedScan) -> Iterator[Flag]:
    for index, region in enumerate(sample.regions):
        image, (low, high) = scan.image(region.image_index), corners(region.box)
        size = image.grid.size[: 3 if image.is_volume else 2]
        spans = list(zip(low, high, image.grid.size, strict=False))
        if image.is_volume and len(low) == 2:
            fault = "names no slices of"
        elif any(last <= 0 or first >= limit for first, last, limit in spans):
            fault = "lies outside"
        elif any(first < -_ROUNDING or last > limit + _ROUNDING for first, last, limit in spans):
            fault = "reaches beyond"
        else:
            continue
        name = quoted(region.label) if region.label else index + 1
        message = f"The box {name} {fault} its image, which is {' × '.join(map(str, size))}."
        yield Flag(uid, "box outside its image", Severity.ERROR, message, Evidence(region.image_index, index))
