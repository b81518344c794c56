"""A reader's reason "wrong mask" casts doubt on every other question that rests on that mask."""

from collections.abc import Callable, Iterator, Mapping

from medreview.audit.resting_masks import masks_rested_on
from medreview.audit.wording import quoted
from medreview.domain.flag import WRONG_MASK, Evidence, Flag, Severity
from medreview.domain.sample import MaskRef, Sample
from medreview.imaging.colours import is_lesion


def check(
    marked: Mapping[str, Sample],
    samples: Mapping[str, Sample],
    reader: str,
    flags_of: Callable[[str], list[Flag]],
) -> Iterator[Flag]:
    """Samples go by uid. A hidden repeat of a marked one gets no flag, which would give it away."""

    def masks_of(uid: str, sample: Sample) -> list[tuple[int, str]]:
        """A check that has measured the answer knows best: "fatty liver" rests on the spleen too."""
        shown = {(index, name) for index, image in enumerate(sample.images) for name in image.masks}
        measured = (
            (flag.evidence.image or 0, name) for flag in flags_of(uid) for name in flag.evidence.structures
        )
        return [each for each in measured if each in shown] or masks_rested_on(sample)

    blamed = {
        _file(sample, *mask): uid
        for uid, sample in marked.items()
        for mask in _looked_at(masks_of(uid, sample))
    }
    asked = {(sample.question, sample.images[0].path) for sample in marked.values() if sample.images}
    for uid, sample in samples.items():
        shared = [mask for mask in masks_of(uid, sample) if _file(sample, *mask) in blamed]
        if shared and (sample.question, sample.images[0].path) not in asked:
            index, name = shared[0]
            message = f"{reader} marked the mask {quoted(name)} wrong on another question that rests on it."
            evidence = Evidence(index, structures=(name,), others=(blamed[_file(sample, index, name)],))
            yield Flag(uid, WRONG_MASK, Severity.WARNING, message, evidence)


def _looked_at(masks: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A question on a liver's lesion names the liver too, but it is the lesion that was judged."""
    return [each for each in masks if is_lesion(each[1])] or masks


def _file(sample: Sample, index: int, name: str) -> tuple[str, int | None]:
    mask = sample.images[index].masks[name]
    return (mask.path, mask.label) if isinstance(mask, MaskRef) else (mask, None)
