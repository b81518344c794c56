"""Is it there, and is it enlarged?"""

from dataclasses import replace

from medreview.evidence.ct.answer import YES_NO, Answer, counted, shown, yes_or_no
from medreview.evidence.ct.names import Target
from medreview.evidence.ct.scan import CutByScanEdge, NoEvidence
from medreview.evidence.ct.subjects import SPLEEN
from medreview.evidence.ct.working import Working

_ENLARGED = {"Yes": YES_NO["Yes"] + r"|^enlarged|^\w+megaly", "No": YES_NO["No"] + "|^normal|^not enlarged"}


def existence(work: Working, lesion: Target) -> Answer:
    scan, any_kind = work.scan, lesion.of_kind("lesion")
    # An empty mask of all lesions rules out each kind.
    is_ruled_out = not scan.masks(lesion) and scan.masks(any_kind) and not scan.shows(any_kind)
    sought = any_kind if is_ruled_out else lesion
    part, found = work.segment(sought), scan.lesions(sought)
    if not found:
        work.needs_every(sought)
        if part:
            work.doubts.append(f"the {lesion} mask holds only specks")
        if not scan.shows(lesion.organ):
            work.objections.append(f"no mask shows that the scan takes in {work.called(lesion.organ)}")
    question = f"Is there a {lesion.noun} in {work.imaged(lesion.organ)}?"
    return yes_or_no(question, found, f"the masks hold {counted(len(found), str(lesion))}")


def enlargement(work: Working, organ: Target) -> Answer:
    name = f"{organ.site}_volume"
    if name not in work.scan.rules or organ == Target("kidney"):
        raise NoEvidence(f"there is no rule for the size of {work.called(organ)}")
    volume, rule = work.volume(organ, at_least=True), work.rule(name)
    is_enlarged, is_cut = work.above(volume, rule["enlarged"]), work.present(organ).is_cut
    if is_cut and not is_enlarged:
        raise CutByScanEdge(organ, imaged=shown(volume, "cm³"))
    size = f"at least {shown(volume, 'cm³')}" if is_cut else shown(volume, "cm³")
    relation = "above" if is_enlarged else "under"
    finding = f"the {organ} measures {size}, {relation} the limit of {rule['enlarged']:g} cm³"
    convention = f"Take {rule['enlarged']:g} cm³ as the upper limit of normal."
    return yes_or_no(f"Is the {organ} enlarged?", is_enlarged, finding, convention, _ENLARGED)


def splenomegaly(work: Working) -> Answer:
    return replace(enlargement(work, SPLEEN), question="Is there splenomegaly?")
