"""Measures again from a CT's masks, and compares with the answer. An error only where it can tell."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from medreview.audit.mending import fitting_answer
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import Evidence, Flag, Mend, Severity, Source
from medreview.domain.sample import Sample
from medreview.domain.verdict import Reason, Verdict
from medreview.domain.wording import sentence
from medreview.evidence.ct.answer import Answer
from medreview.evidence.ct.claims import agrees, worded_like
from medreview.evidence.ct.names import PARENCHYMA, target_of
from medreview.evidence.ct.plain_questions import plain_question
from medreview.evidence.ct.scan import Convention, Cut, Empty, NoEvidence, NotCt, Scan
from medreview.evidence.ct.subjects import Mentions, Subject, stem_of
from medreview.evidence.ct.subtypes import subtype_named
from medreview.evidence.ct.working import Working

CHECK = "ct measurement"

# A question that does not state its convention may follow any of these.
_OTHER_CONVENTIONS = (
    Convention("diameters are axial", axial=True),
    Convention("organs are taken just as outlined", organ="outline"),
    Convention("organs are taken without their lesions", organ=PARENCHYMA),
    Convention("specks count", keep_specks=True),
    Convention("lesions that meet at a corner are separate", keep_specks=True, by_corners=False),
    Convention("any difference counts", slack=0),
    Convention("a wider margin counts as the same", slack=2),
    Convention("lesions are compared by number", basis="count"),
    Convention("lesions are compared by volume", basis="volume"),
    Convention("a lesion counts wherever it reaches", basis="reach"),
)
# The benchmark does not publish how it decides these, so our own way cannot prove its answer wrong.
_UNPUBLISHED = (
    "largest lesion slice",
    "adjacent organ",
    "pancreatic lesion resectability",
    "portal hypertension assessment",
)
_PLAIN = "plain question"
# Their answer is a size, so it cannot be right where the scan cuts the structure.
_SIZES = (
    _PLAIN,
    "organ volume measurement",
    "lesion volume measurement",
    "tumor burden percentage",
    "organ aggregation",
    "largest lesion diameter",
)
_NONE_OF_THEM = re.compile(r"\bnone of the", re.IGNORECASE)


class _Result(NamedTuple):
    severity: Severity
    label: Verdict
    message: str
    mend: Mend | None = None


class _Asked(NamedTuple):
    name: str
    answer: Callable[..., Answer]
    subject: Subject


def applies(sample: Sample) -> bool:
    has_masks = len(sample.images) == 1 and sample.images[0].masks
    return bool(has_masks and (subtype_named(sample.task) or plain_question(sample)))


def check(samples: Mapping[str, Sample]) -> list[Flag]:
    flags: list[Flag] = []
    scan = None
    for uid, sample in samples.items():
        asked = _asked(sample) if applies(sample) else None
        if not asked or not Path(sample.images[0].path).exists():  # A missing image has a check of its own.
            continue
        if scan is None or scan.ref != sample.images[0]:
            scan = Scan(sample.images[0])
        scan.convention = Convention(axial="axial" in stem_of(sample.question).split())
        work = Working(scan, getattr(sample, "contrast", None))
        if result := _judged(sample, asked, work):
            evidence = Evidence(0, structures=tuple(work.structures), label=result.label, mend=result.mend)
            flags.append(Flag(uid, CHECK, result.severity, sentence(result.message), evidence))
    return flags


def _asked(sample: Sample) -> _Asked | None:
    with suppress(NoEvidence):
        if subtype := subtype_named(sample.task):
            return _Asked(subtype.name, subtype.answer, subtype.subjects.meant(Mentions.of(sample)))
    plain = plain_question(sample)
    return _Asked(_PLAIN, plain.answer, (plain.target,)) if plain else None


def _judged(sample: Sample, asked: _Asked, work: Working) -> _Result | None:
    try:
        return _compared(sample, asked, work, _worked(asked, work))
    except Cut as cut:
        message = f"{cut} ({cut.imaged} is imaged)" if cut.imaged else str(cut)
        return _Result(
            Severity.ERROR if asked.name in _SIZES else Severity.WARNING, Verdict.UNCERTAIN, message
        )
    except Empty as why:
        return _Result(Severity.WARNING, Verdict.UNCERTAIN, f"the question cannot be checked, because {why}")
    except NoEvidence:
        return None
    except MedReviewError as error:
        if isinstance(error, NotCt) and asked.name == _PLAIN:
            return None
        return _Result(
            Severity.WARNING, Verdict.UNCERTAIN, f"nothing could be measured: {str(error).rstrip('.')}"
        )


def _worked(asked: _Asked, work: Working) -> Answer:
    subject = list(asked.subject)
    for index, target in enumerate(subject):
        unspecified = replace(target, kind="lesion")
        is_typed = target.kind in ("tumor", "cyst") and not work.supplied("pancreatic_tumor_type")
        kinds = {target_of(name).kind for name in work.scan.masks(unspecified)}
        if is_typed and "lesion" in kinds and not work.scan.masks(target) and work.scan.shows(unspecified):
            subject[index] = unspecified
            work.doubts.append(f"the mask does not say which lesions are {target.noun}s")
    return asked.answer(work, *subject)


def _compared(sample: Sample, asked: _Asked, work: Working, answer: Answer) -> _Result:
    is_stated = bool(answer.convention) and answer.convention in sample.question
    claim, is_right = _claim(sample, answer, work.scan, is_stated)
    finding, whose = answer.finding, f" by {work.convention_of}" if work.convention_of else ""
    if is_right is None:
        return _Result(
            Severity.NOTE, Verdict.UNCERTAIN, f"{finding}; the answer's wording could not be compared"
        )
    if is_right and work.doubts:
        return _Result(
            Severity.NOTE, Verdict.UNCERTAIN, f"{finding}, which fits the answer, but {work.doubts[0]}"
        )
    if is_right:
        return _Result(Severity.NOTE, Verdict.CONSISTENT, f"{finding}, which fits the answer{whose}")
    other = None if is_stated else _fitting_convention(sample, asked, work)
    if other:
        return _Result(Severity.NOTE, Verdict.CONSISTENT, f"{finding}; the answer fits if {other.told}")
    if not is_stated and asked.name in _UNPUBLISHED:
        work.cautions.append("the benchmark may decide this in another way")
    message = f"the answer is “{claim[:80]}”, but {finding}"
    if whose:
        message += f": “{answer.value}”{whose}"
    mend = _mend(sample, answer, work.scan, is_stated)
    if reasons := work.doubts + work.cautions:
        return _Result(Severity.WARNING, Verdict.UNCERTAIN, f"{message}; however, {reasons[0]}", mend)
    return _Result(Severity.ERROR, Verdict.CONTRADICTORY, message, mend)


def _mend(sample: Sample, answer: Answer, scan: Scan, exactly: bool) -> Mend | None:
    given = sample.given_answer
    own = worded_like(given, sample.question, answer)
    # An option that cannot be read may be the right one, and must not get a twin.
    are_read = all(
        _NONE_OF_THEM.search(text) or agrees(text, sample.question, answer, scan.rules, exactly) is not None
        for text in sample.options.values()
    )
    right = fitting_answer(
        sample,
        lambda other: _claim(other, answer, scan, exactly)[1] is True,
        [own] if own and are_read else [],
    )
    if right is None:
        return None
    is_measured = not isinstance(answer.value, str) and answer.unit != "count"
    return Mend(right, Source.MASKS, Reason.WRONG_MEASUREMENT if is_measured else Reason.WRONG_ANSWER)


def _claim(sample: Sample, answer: Answer, scan: Scan, exactly: bool) -> tuple[str, bool | None]:
    """The answer and the keyed option must both be right. Gives the one that is not, if any."""

    def fits(text: str, exactly: bool = exactly) -> bool | None:
        return agrees(text, sample.question, answer, scan.rules, exactly)

    results = {}
    for claim in filter(None, (sample.answer, sample.options.get(sample.key or ""))):
        if not _NONE_OF_THEM.search(claim):
            results[claim] = fits(claim)
            continue
        others = [fits(text, True) for text in sample.options.values() if not _NONE_OF_THEM.search(text)]
        if any(others):
            results[claim] = False
        else:
            results[claim] = None if None in others else True
    return min(results.items(), key=lambda item: (False, True, None).index(item[1]), default=("", None))


def _fitting_convention(sample: Sample, asked: _Asked, work: Working) -> Convention | None:
    scan, own, stem = work.scan, work.scan.convention, stem_of(sample.question)
    for convention in _OTHER_CONVENTIONS:
        if convention.axial and re.search(r"\b(any direction|3d|three dimension)", stem):
            continue
        scan.convention = replace(convention, axial=convention.axial or own.axial)
        try:
            if _claim(sample, _worked(asked, Working(scan)), scan, exactly=False)[1]:
                return convention
        except NoEvidence:
            continue
        finally:
            scan.convention = own
    return None
