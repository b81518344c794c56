"""Is it there, and is it enlarged?"""

from dataclasses import replace

from medreview.evidence.ct.answer import YES_NO, Answer, counted, shown
from medreview.evidence.ct.names import Target
from medreview.evidence.ct.scan import Cut, NoEvidence
from medreview.evidence.ct.subjects import SPLEEN
from medreview.evidence.ct.working import Working

_ENLARGED = {"Yes": YES_NO["Yes"] + r"|^enlarged|^\w+megaly", "No": YES_NO["No"] + "|^normal|^not enlarged"}


def yes_or_no(is_so: object) -> str:
    return "Yes" if is_so else "No"


def existence(work: Working, lesion: Target) -> Answer:
    scan, any_kind = work.scan, lesion.of_kind("lesion")
    # An empty mask of all lesions rules out each kind.
    sought = (
        any_kind if not scan.masks(lesion) and scan.masks(any_kind) and not scan.shows(any_kind) else lesion
    )
    part, found = work.segment(sought), scan.lesions(sought)
    if not found:
        work.needs_every(sought)
        if part:
            work.doubts.append(f"the {lesion} mask holds only specks")
        if not scan.shows(lesion.organ):
            work.objections.append(f"no mask shows that the scan takes in {work.called(lesion.organ)}")
    question = f"Is there a {lesion.noun} in {work.imaged(lesion.organ)}?"
    return Answer(
        question, yes_or_no(found), f"the masks hold {counted(len(found), str(lesion))}", choices=YES_NO
    )


def enlargement(work: Working, organ: Target) -> Answer:
    if (name := f"{organ.site}_volume") not in work.scan.rules or organ == Target("kidney"):
        raise NoEvidence(f"there is no rule for the size of {work.called(organ)}")
    volume, rule = work.volume(organ, at_least=True), work.rule(name)
    is_enlarged, is_cut = work.above(volume, rule["enlarged"]), work.present(organ).is_cut
    if is_cut and not is_enlarged:
        raise Cut(organ, imaged=shown(volume, "cm³"))
    finding = (
        f"the {organ} measures {'at least ' * is_cut}{shown(volume, 'cm³')}, "
        f"{'above' if is_enlarged else 'under'} the limit of {rule['enlarged']:g} cm³"
    )
    convention = f"Take {rule['enlarged']:g} cm³ as the upper limit of normal."
    return Answer(f"Is the {organ} enlarged?", yes_or_no(is_enlarged), finding, convention, choices=_ENLARGED)


def splenomegaly(work: Working) -> Answer:
    return replace(enlargement(work, SPLEEN), question="Is there splenomegaly?")
