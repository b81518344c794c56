"""Clinical rules on the pancreas and its lesions."""

from dataclasses import replace

from medreview.evidence.ct.answer import YES_NO, Answer, shown, yes_or_no
from medreview.evidence.ct.contact import Contact, vessel_contact
from medreview.evidence.ct.names import Target
from medreview.evidence.ct.part import Part
from medreview.evidence.ct.scan import NoEvidence
from medreview.evidence.ct.subjects import PANCREAS, SPLEEN
from medreview.evidence.ct.subtypes.measurement import ratio_of
from medreview.evidence.ct.subtypes.recognition import existence
from medreview.evidence.ct.working import Working

_TYPES = {"pdac": "ductal adenocarcinoma (PDAC)", "pnet": "neuroendocrine tumour (PNET)"}
_TYPE_CHOICES = {"PDAC": r"\bpdac|\badenocarcinoma", "PNET": r"\bp?net\b|\bneuroendocrine"}
_STAGES = {f"T{number}": rf"\b[cp]?t{number}" for number in range(1, 5)}
_RESECTABILITY = {
    "Resectable": r"\bresectable",
    "Borderline resectable": r"\bborderline",
    "Unresectable": r"\b(un|ir|non ?|not )resectable|\blocally advanced",
}
_PSEUDOCYST = {"Yes": YES_NO["Yes"] + "|^pseudocyst", "No": YES_NO["No"] + "|^mucinous"}
ARTERIES = ("coeliac artery", "superior mesenteric artery", "common hepatic artery")
VEINS = ("portal vein", "superior mesenteric vein")


def _supplied_type(work: Working) -> str | None:
    kind = str(work.supplied("pancreatic_tumor_type")).casefold()
    return kind if kind in _TYPES else None


def _solid(work: Working, lesion: Target) -> Target:
    """A supplied tumour type makes a mask of unspecified lesions one of tumours."""
    return replace(lesion, kind="lesion") if not work.scan.masks(lesion) and _supplied_type(work) else lesion


def type_existence(work: Working, lesion: Target) -> Answer:
    tumour, supplied = _solid(work, lesion.of_kind("tumor")), _supplied_type(work)
    question = f"Is there a {_TYPES[lesion.kind or '']} in {work.imaged(PANCREAS)}?"
    if work.scan.masks(lesion):
        return replace(existence(work, lesion), question=question)
    any_tumour = existence(work, tumour)
    if any_tumour.value == "No":
        if supplied:
            work.doubts.append("a tumour type is supplied, but the tumour mask is empty")
        return replace(any_tumour, question=question)
    if supplied is None:
        raise NoEvidence("no mask or supplied label gives the pancreatic tumour's type")
    work.from_record = "the tumour's type"
    finding = f"the supplied diagnosis is {_TYPES[supplied]}"
    return yes_or_no(question, supplied == lesion.kind, finding)


def tumor_type(work: Working, lesion: Target) -> Answer:
    work.rule("pancreatic_tumor_type")
    lesion = work.one(_solid(work, lesion))
    part, scan = work.present(lesion), work.scan
    typed = {kind: scan.part(each) for kind in _TYPES if scan.masks(each := PANCREAS.of_kind(kind))}
    outlined = [kind for kind, mask in typed.items() if mask and part.overlap(mask)]
    kinds = {*outlined, _supplied_type(work)} - {None}
    if len(kinds) != 1:
        raise NoEvidence("no mask or supplied label gives one type for the pancreatic tumour")
    if not outlined:
        work.from_record = "the tumour's type"
    work.hu(lesion)
    if scan.shows(PANCREAS):
        work.hu(work.rest_of(PANCREAS))
    kind = str(kinds.pop())
    finding = f"attenuation alone does not settle the type; the supplied diagnosis is {_TYPES[kind]}"
    question = f"Is {work.called(lesion)} a {' or a '.join(_TYPES.values())}?"
    return Answer(question, kind.upper(), finding, choices=_TYPE_CHOICES)


def steatosis(work: Working) -> Answer:
    work.needs_unenhanced()
    rule, (ratio, finding) = work.rule("pancreatic_steatosis"), ratio_of(work, PANCREAS, SPLEEN)
    is_fatty = not work.above(ratio, rule["ratio"])
    return yes_or_no("Is there pancreatic steatosis?", is_fatty, finding, rule["said"])


def _contacts(work: Working, tumour: Part, names: tuple[str, ...]) -> dict[str, Contact]:
    contacts = {}
    for name in names:
        if work.scan.shows(Target(name)):
            contact = contacts[name] = vessel_contact(tumour, work.present(Target(name)))
            text = f"the tumour does not touch the {name}"
            if contact.degrees:
                text = f"the tumour touches about {max(round(contact.degrees, -1), 10):.0f}° of the {name}"
                if name in VEINS:
                    text += f", whose lumen there is {contact.lumen:.0%} of its usual area"
            work.observe(text)
    return contacts


def _needs_all(work: Working, names: tuple[str, ...], contacts: dict[str, Contact]) -> None:
    if missing := [name for name in names if name not in contacts]:
        work.doubts.append(f"there is no mask of the {' or the '.join(missing)}")


def t_stage(work: Working, lesion: Target) -> Answer:
    rule, lesion = work.rule("t_stage"), work.one(_solid(work, lesion))
    length = work.diameter_mm(lesion)
    contacts, name = _contacts(work, work.present(lesion), ARTERIES), work.called(lesion)
    finding = f"{name} measures {shown(length / 10, 'cm')}"
    if reached := [artery for artery, contact in contacts.items() if contact.degrees]:
        stage, finding = 4, f"{finding} and reaches the {' and the '.join(reached)}"
    else:
        _needs_all(work, ARTERIES, contacts)
        stage = 1 + sum(work.above(length / 10, rule[limit]) for limit in ("t1_cm", "t2_cm"))
    convention = f"{rule['said']} Measure in any direction."
    return Answer(f"What is the T stage of {name}?", f"T{stage}", finding, convention, choices=_STAGES)


def resectability(work: Working, lesion: Target) -> Answer:
    rule, lesion = work.rule("resectability"), work.one(_solid(work, lesion))
    contacts, name = _contacts(work, work.present(lesion), ARTERIES + VEINS), work.called(lesion)
    findings = [(0, "touches no artery, and neither encases nor narrows a vein")]
    for vessel, contact in contacts.items():
        is_encased = work.above(contact.degrees, rule["encased_degrees"])
        if vessel in ARTERIES and contact.degrees:
            findings.append((2, f"encases the {vessel}") if is_encased else (1, f"abuts the {vessel}"))
        elif contact.lumen == 0:
            findings.append((2, f"blocks the {vessel}"))
        elif is_encased or not work.above(100 * contact.lumen, rule["narrowed_percent"]):
            findings.append((1, f"{'encases' if is_encased else 'narrows'} the {vessel}"))
    grade, finding = max(findings)
    if grade < 2:
        _needs_all(work, ARTERIES + VEINS, contacts)
    if not contacts:
        raise NoEvidence("the arteries and veins round the pancreas have no masks")
    question = f"Going by its contact with vessels, how resectable is {name}?"
    value = list(_RESECTABILITY)[grade]
    return Answer(question, value, f"{name} {finding}", rule["said"], choices=_RESECTABILITY)


def cyst_resection(work: Working, lesion: Target) -> Answer:
    rule, lesion = work.rule("cyst_resection"), work.one(lesion)
    volume = work.volume(lesion)
    length, name = work.diameter_mm(lesion) / 10, work.called(lesion)
    qualifies = work.above(volume, rule["volume_cm3"]) or work.above(length, rule["diameter_cm"])
    finding = f"{name} measures {shown(volume, 'cm³')} and {shown(length, 'cm')}"
    question = f"Does {name} meet the size criterion for resection?"
    return yes_or_no(question, qualifies, finding, rule["said"])


def pseudocyst(work: Working, lesion: Target) -> Answer:
    rule, lesion = work.rule("pseudocyst"), work.one(lesion)
    mean = work.hu(lesion)
    name = work.called(lesion)
    question = f"Does the attenuation of {name} favour a pseudocyst?"
    finding = f"{name} measures {shown(mean, 'HU')}"
    return yes_or_no(question, work.above(mean, rule["hu"]), finding, rule["said"], _PSEUDOCYST)
