"""Measures again from a CT's masks, and compares with the answer. An error only where it can tell."""

import re
from dataclasses import dataclass, replace

from medreview.domain.errors import MedReviewError
from medreview.domain.flag import Mend, Severity, Source
from medreview.domain.sample import Sample
from medreview.domain.verdict import Reason, Verdict
from medreview.evidence.ct.answer import Answer
from medreview.evidence.ct.asked import PLAIN, Asked
from medreview.evidence.ct.claims import agrees, worded_like
from medreview.evidence.ct.names import PARENCHYMA, target_of
from medreview.evidence.ct.scan import Convention, CutByScanEdge, Empty, NoEvidence, NotCt, Scan
from medreview.evidence.ct.subjects import stem_of
from medreview.evidence.ct.working import Working
from medreview.evidence.judgement import Assessment
from medreview.evidence.mending import fitting_answer
from medreview.evidence.none_of_the_above import rejects_the_others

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
# Their answer is a size, so it cannot be right where the scan cuts the structure.
_SIZES = (
    PLAIN,
    "organ volume measurement",
    "lesion volume measurement",
    "tumor burden percentage",
    "organ aggregation",
    "largest lesion diameter",
)


@dataclass
class Judged:
    work: Working
    convention: Convention  # The one that it was worked out by.
    answer: Answer | None = None
    judgement: Assessment | None = None  # None where the masks say nothing of it.
    silence: str = ""  # Why they say nothing.
    fits_by: Convention | None = None  # Another convention, where only that makes the answer right.


def judge(sample: Sample, asked: Asked, scan: Scan, only: Convention | None = None) -> Judged:
    """By our convention and then by the others, unless it is known which one the source follows."""
    scan.convention = only or Convention(axial="axial" in stem_of(sample.question).split())
    judged = Judged(Working(scan, getattr(sample, "contrast", None)), scan.convention)
    try:
        judged.answer = _worked(asked, judged.work)
        judged.judgement = _compared(sample, asked, judged, judged.answer, tries_others=only is None)
    except CutByScanEdge as cut:
        message = f"{cut} ({cut.imaged} is imaged)" if cut.imaged else str(cut)
        severity = Severity.ERROR if asked.name in _SIZES else Severity.WARNING
        judged.judgement = Assessment(severity, Verdict.UNCERTAIN, message)
    except Empty as why:
        message = f"the question cannot be checked, because {why}"
        judged.judgement = Assessment(Severity.WARNING, Verdict.UNCERTAIN, message)
    except MedReviewError as error:
        why_not = str(error).rstrip(".")
        if isinstance(error, NoEvidence) or (isinstance(error, NotCt) and asked.name == PLAIN):
            judged.silence = why_not
        else:
            message = f"nothing could be measured: {why_not}"
            judged.judgement = Assessment(Severity.WARNING, Verdict.UNCERTAIN, message)
    return judged


def _worked(asked: Asked, work: Working) -> Answer:
    subject = list(asked.subject)
    for index, target in enumerate(subject):
        unspecified = replace(target, kind="lesion")
        is_typed = target.kind in ("tumor", "cyst") and not work.supplied("pancreatic_tumor_type")
        kinds = {target_of(name).kind for name in work.scan.masks(unspecified)}
        if is_typed and "lesion" in kinds and not work.scan.masks(target) and work.scan.shows(unspecified):
            subject[index] = unspecified
            work.doubts.append(f"the mask does not say which lesions are {target.noun}s")
    return asked.answer(work, *subject)


def _compared(sample: Sample, asked: Asked, judged: Judged, answer: Answer, tries_others: bool) -> Assessment:
    work = judged.work
    is_stated = bool(answer.convention) and answer.convention in sample.question
    claim, is_right = claim_of(sample, answer, work.scan, is_stated)
    finding, whose = answer.finding, f" by {work.convention_of}" if work.convention_of else ""
    if is_right is None:
        return Assessment(
            Severity.NOTE, Verdict.UNCERTAIN, f"{finding}; the answer's wording could not be compared"
        )
    if is_right and work.doubts:
        return Assessment(
            Severity.NOTE, Verdict.UNCERTAIN, f"{finding}, which fits the answer, but {work.doubts[0]}"
        )
    if is_right:
        return Assessment(Severity.NOTE, Verdict.CONSISTENT, f"{finding}, which fits the answer{whose}")
    if tries_others and not is_stated:
        judged.fits_by = _fitting_convention(sample, asked, work)
    if judged.fits_by:
        message = f"{finding}; the answer fits if {judged.fits_by.told}"
        return Assessment(Severity.NOTE, Verdict.CONSISTENT, message)
    if not is_stated and asked.name in _UNPUBLISHED:
        work.cautions.append("the benchmark may decide this in another way")
    message = f"the answer is “{claim[:80]}”, but {finding}"
    if whose:
        message += f": “{answer.value}”{whose}"
    mend = _mend(sample, answer, work.scan, is_stated)
    if reasons := work.doubts + work.cautions:
        return Assessment(Severity.WARNING, Verdict.UNCERTAIN, f"{message}; however, {reasons[0]}", mend)
    return Assessment(Severity.ERROR, Verdict.CONTRADICTORY, message, mend)


def _mend(sample: Sample, answer: Answer, scan: Scan, exactly: bool) -> Mend | None:
    given = sample.given_answer
    own = worded_like(given, sample.question, answer)
    # An option that cannot be read may be the right one, and must not get a twin.
    are_read = all(
        rejects_the_others(text) or agrees(text, sample.question, answer, scan.rules, exactly) is not None
        for text in sample.options.values()
    )
    right = fitting_answer(
        sample,
        lambda other: claim_of(other, answer, scan, exactly)[1] is True,
        [own] if own and are_read else [],
    )
    if right is None:
        return None
    is_measured = not isinstance(answer.value, str) and answer.unit != "count"
    return Mend(right, Source.MASKS, Reason.WRONG_MEASUREMENT if is_measured else Reason.WRONG_ANSWER)


def claim_of(sample: Sample, answer: Answer, scan: Scan, exactly: bool) -> tuple[str, bool | None]:
    """The answer and the keyed option must both be right. Gives the one that is not, if any."""

    def fits(text: str, exactly: bool = exactly) -> bool | None:
        return agrees(text, sample.question, answer, scan.rules, exactly)

    results = {}
    for claim in filter(None, (sample.answer, sample.options.get(sample.key or ""))):
        if not rejects_the_others(claim):
            results[claim] = fits(claim)
            continue
        others = [fits(text, True) for text in sample.options.values() if not rejects_the_others(text)]
        if any(others):
            results[claim] = False
        else:
            results[claim] = None if None in others else True
    return min(results.items(), key=lambda item: (False, True, None).index(item[1]), default=("", None))


def _fitting_convention(sample: Sample, asked: Asked, work: Working) -> Convention | None:
    scan, own, stem = work.scan, work.scan.convention, stem_of(sample.question)
    for convention in _OTHER_CONVENTIONS:
        if convention.axial and re.search(r"\b(any direction|3d|three dimension)", stem):
            continue
        scan.convention = replace(convention, axial=convention.axial or own.axial)
        try:
            if claim_of(sample, _worked(asked, Working(scan)), scan, exactly=False)[1]:
                return scan.convention
        except NoEvidence:
            continue
        finally:
            scan.convention = own
    return None
