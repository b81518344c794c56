"""A reader's reason "wrong mask" casts doubt on every other question that rests on that mask."""

from medreview.domain.decision import Decision, MaskName
from medreview.domain.flag import WRONG_MASK, Evidence, Flag, Severity
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted


def masks_blamed(mark: Decision, sample: Sample) -> tuple[list[MaskName], bool]:
    """Those that the mark may mean, and whether it names them. If it does not, it may mean any."""
    every = [(index, name) for index, image in enumerate(sample.images) for name in image.masks]
    if mark.masks and set(mark.masks) <= set(every):
        return list(mark.masks), True
    return every, len({name for _, name in every}) == 1


def flag(uid: str, mask: MaskName, is_named: bool, marked_uid: str, reader: str) -> Flag:
    index, name = mask
    if is_named:
        message = (
            f"{reader} marked the mask {quoted(name)} wrong on another question, and this one rests on it."
        )
    else:
        message = f"{reader} marked a mask wrong on another question, and it may be {quoted(name)}."
    evidence = Evidence(index, structures=(name,), others=(marked_uid,))
    return Flag(uid, WRONG_MASK, Severity.WARNING, message, evidence)
