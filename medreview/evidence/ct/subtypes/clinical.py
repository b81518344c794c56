"""Clinical rules on the liver, spleen and kidneys."""

from dataclasses import replace

import numpy as np

from medreview.evidence.ct.answer import Answer, shown, yes_or_no
from medreview.evidence.ct.names import Target, target_of
from medreview.evidence.ct.part import union
from medreview.evidence.ct.scan import NoEvidence
from medreview.evidence.ct.subjects import LIVER, SPLEEN
from medreview.evidence.ct.subtypes.measurement import ratio_of
from medreview.evidence.ct.subtypes.recognition import enlargement
from medreview.evidence.ct.working import Working

_NONE = r"^no\b|\bnormal|\bnone\b|\bnot\b|\babsent"
_GRADES = {
    "No": _NONE + r"|\b(grade |g)0",
    "Mild": r"\bmild|\b(grade |g)1",
    "Moderate": r"\bmoderate|\b(grade |g)2",
    "Severe": r"\bsevere|\bmassive|\b(grade |g)3",
}
_FATTY = {
    "No fatty liver": _NONE,
    "Mild fatty liver": r"\bmild|\blight|^yes|^fatty",
    "Moderate to severe fatty liver": r"\bmoderate|\bsevere|^yes|^fatty",
}
_LESION_TYPES = {"Cyst": r"\bcyst", "Tumour": r"\btumou?r|\bsolid|\bcarcinoma|\brcc"}
_MASSES = {
    "Simple cyst": r"\bsimple",
    "Indeterminate": r"\bindeterminate",
    "Hyperattenuating cyst": r"\bhyper",
}


def _graded(noun: str) -> dict[str, str]:
    return {f"{grade} {noun}": words for grade, words in _GRADES.items()}


def splenomegaly_grade(work: Working) -> Answer:
    volume, rule, choices = work.volume(SPLEEN), work.rule("spleen_volume"), _graded("splenomegaly")
    grade = sum(work.above(volume, rule[limit]) for limit in ("enlarged", "moderate", "severe"))
    question, finding = "How is the size of the spleen graded?", f"the spleen measures {shown(volume, 'cm³')}"
    return Answer(question, list(choices)[grade], finding, rule["said"], choices=choices)


def fatty_liver(work: Working) -> Answer:
    work.needs_unenhanced()
    rule, (ratio, finding) = work.rule("fatty_liver"), ratio_of(work, LIVER, SPLEEN)
    liver = work.present(work.rest_of(LIVER)).measures.mean or 0
    grade = 0
    if not work.above(ratio, rule["ratio"]):
        grade = 1 if work.above(liver, rule["marked_hu"]) else 2
    if not grade and liver < work.scan.rules["steatosis_grade"]["normal"]:
        # One scan must not be keyed both "no fatty liver" and "steatosis".
        work.objections.append("the liver's ratio to the spleen is normal, but its attenuation is low")
    question = "Is there fatty liver, and of what degree?"
    return Answer(question, list(_FATTY)[grade], finding, rule["said"], choices=_FATTY)


def steatosis_grade(work: Working) -> Answer:
    work.needs_unenhanced()
    rule, mean, choices = work.rule("steatosis_grade"), work.hu(work.rest_of(LIVER)), _graded("steatosis")
    grade = sum(not work.above(mean, rule[limit]) for limit in ("normal", "mild", "moderate"))
    question, finding = "What is the grade of hepatic steatosis?", f"the liver measures {shown(mean, 'HU')}"
    return Answer(question, list(choices)[grade], finding, rule["said"], choices=choices)


def portal_hypertension(work: Working) -> Answer:
    rule, spleen = work.rule("portal_hypertension"), enlargement(work, SPLEEN)
    finding, is_present = spleen.finding, False
    if spleen.value == "Yes":
        signs = {name: _sign(work, name) for name in ("ascites", "collaterals")}
        signs["a large caudate lobe"] = _large_caudate(work, rule["caudate_ratio"])
        found = [name for name, is_seen in signs.items() if is_seen]
        if not found and None in signs.values():
            raise NoEvidence("the spleen is enlarged, but not all the other signs are known")
        finding += f", with {' and '.join(found) or 'no other sign'}"
        is_present = bool(found)
    question = "Does the scan meet the criteria for portal hypertension?"
    convention = f"{rule['said']} {spleen.convention.replace('of normal', 'for the spleen')}"
    return yes_or_no(question, is_present, finding, convention)


def _sign(work: Working, name: str) -> bool | None:
    if work.scan.masks(Target(name)):
        return work.segment(Target(name)) is not None
    if isinstance(label := work.supplied(name), bool):
        work.from_record = f"the presence of {name}"
        work.observe(f"the supplied record gives {name} as {'present' if label else 'absent'}")
        return label
    return None


def _large_caudate(work: Working, limit: float) -> bool | None:
    """Transverse widths where the caudate lobe is largest. Its right edge stands in for the portal vein."""
    caudate, *right = (target_of(f"segment {number}") for number in (1, 5, 6, 7, 8))
    if not all(map(work.scan.shows, (caudate, *right))) or not work.scan.image.oriented:
        return None
    index = work.present(caudate).fullest_slice
    lobes = [caudate], right
    cuts = [union(work.scan.present(each).axial_slice(index) for each in lobe) for lobe in lobes]
    grid = work.scan.image.grid
    across = [grid.to_lps(np.argwhere(cut.voxels)[:, ::-1] + cut.low + 0.5)[:, 0] for cut in cuts if cut]
    if len(across) < 2 or (lobe_width := across[0].min() - across[1].min()) <= 0:
        return None
    for each in right:
        work.rests_on(each)
    width = np.ptp(across[0]) + np.abs(grid.axes[0]).max()
    text = f"the caudate-to-right-lobe ratio is {width:.0f} / {lobe_width:.0f} mm = {width / lobe_width:.2f}"
    work.observe(text, union(cuts), "caudate and right lobes", "measurement")
    return work.above(float(width / lobe_width), limit)


def kidney_lesion_type(work: Working, lesion: Target) -> Answer:
    rule, lesion = work.rule("kidney_lesion_type"), work.one(lesion)
    mean = work.hu(lesion)
    is_tumour, name = work.above(mean, rule["hu"]), work.called(lesion)
    other = replace(lesion, kind="cyst" if is_tumour else "tumor", largest=False)
    if work.scan.shows(other) and work.present(lesion).overlap(work.scan.present(other)):
        work.doubts.append(f"{name} is outlined as a {other.noun}, against its attenuation")
    question, finding = f"Is {name} a cyst or a tumour?", f"{name} measures {shown(mean, 'HU')}"
    return Answer(question, list(_LESION_TYPES)[is_tumour], finding, rule["said"], choices=_LESION_TYPES)


def renal_mass(work: Working, lesion: Target) -> Answer:
    work.needs_unenhanced()
    rule, lesion = work.rule("renal_mass"), work.one(lesion)
    mean = work.hu(lesion)
    name = work.called(lesion)
    if mean < rule["least"]:
        raise NoEvidence(f"{name} measures {shown(mean, 'HU')}, which is fat and outside the rule")
    value = list(_MASSES)[sum(work.above(mean, rule[limit]) for limit in ("simple", "dense"))]
    question = f"How is {name} characterised by its attenuation?"
    return Answer(question, value, f"{name} measures {shown(mean, 'HU')}", rule["said"], choices=_MASSES)
