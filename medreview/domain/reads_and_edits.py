"""Whether a read still counts beside the edits of its evidence. The window and exports both ask here."""

from collections.abc import Collection, Sequence

from medreview.domain.correction import Correction
from medreview.domain.decision import Decision
from medreview.domain.followed import Followed, Follows
from medreview.domain.verdict import Verdict

_ANSWER_CHANGES = "its evidence has an edit that its readers did not see, and its answer changes"
_ANSWER_IN_DOUBT = "its evidence has an edit that its readers did not see, and its answer may change"
_ANSWER_DIFFERS = "its edited evidence gives another answer than the one that was passed"
_WORKING_CHANGES = "it was corrected without sight of an edit that changes its trace or boxes"
_EDIT_GONE = "it was corrected beside an edit that does not stand"


def why_overtaken(read: Decision, edits: Sequence[Collection[str]], followed: Followed | None) -> str:
    """Empty if it counts. `edits` holds, for each edited item under the sample, the versions that stand."""
    if not edits:
        return ""
    has_seen_all = all(any(each in read.edits_seen for each in versions) for versions in edits)
    if followed is None:
        return "" if has_seen_all and read.answer_kept else _ANSWER_IN_DOUBT
    if has_seen_all:
        is_slip = passes_another_answer(read.verdict, read.correction, followed) and not read.answer_kept
        return _ANSWER_DIFFERS if is_slip and followed.is_moved else ""
    # A reader judged it by the images, and only a rule can show that an edit bears on its answer.
    if followed.is_moved and followed.has_rule and followed.state is not Follows.HOLDS:
        return _ANSWER_CHANGES if followed.state is Follows.CHANGES else _ANSWER_IN_DOUBT
    return _WORKING_CHANGES if _new_working(followed) and _has_own_working(read.correction) else ""


def why_left_behind(read: Decision, standing: Collection[str]) -> str:
    """A correction may have been made to fit an edit, so it does not outlast it."""
    is_gone = any(version not in standing for version in read.edits_seen)
    return _EDIT_GONE if read.correction and is_gone else ""


def passes_another_answer(verdict: Verdict | None, correction: Correction, followed: Followed) -> bool:
    """Than the evidence gives."""
    if followed.state is not Follows.CHANGES or not (correction or verdict is Verdict.CONSISTENT):
        return False
    made = followed.correction
    fields = ["answer", "key"] if "answer" in made else ["answer", "key", "options"]
    if followed.boxes:
        fields.append("regions")
    return any(correction.get(name) != made.get(name) for name in fields)


def with_new_working(correction: Correction, followed: Followed) -> Correction:
    """With the trace and boxes that an edit gives to an answer that holds, unless it has its own."""
    return correction if _has_own_working(correction) else correction | _new_working(followed)


def _new_working(followed: Followed) -> Correction:
    return {} if followed.state is Follows.CHANGES else followed.correction


def _has_own_working(correction: Correction) -> bool:
    """Or its own answer, which the rules' trace would not lead to."""
    is_rekeyed = ("key" in correction or "keys" in correction) and "options" not in correction
    return is_rekeyed or any(name in correction for name in ("answer", "trace", "regions"))
