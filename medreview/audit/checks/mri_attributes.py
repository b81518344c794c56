"""Measures a brain lesion's size, shape, spread and location again, and compares them with the answer."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

from medreview.audit.mending import fitting_answer
from medreview.audit.opened_scan import OpenedScan
from medreview.domain.flag import Evidence, Flag, Mend, Severity, Source
from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict
from medreview.domain.wording import in_style_of
from medreview.evidence import negations
from medreview.evidence.mri.attributes import (
    LesionMeasures,
    attributes_of,
    fullest_slice,
    grounds_for,
    measure_lesion,
)
from medreview.evidence.mri.names import is_lesion, words_of
from medreview.evidence.rules import Rules, load_rules

CHECK = "mri attribute"
_TASKS = {name: (name,) for name in ("size", "shape", "spread", "location")} | {
    "open location": ("location",),
    "open description": ("size", "shape", "spread"),
    "open reasoning": ("location", "size", "shape", "spread"),
}
_ROWS = {"upper": "upper", "top": "upper", "lower": "lower", "bottom": "lower"}
_MIDDLES = {"centre", "center", "central", "middle"}
_OF_THE_PATIENT = {"patient", "hemisphere", "lobe", "brain", "ventricle", "cerebellum", "fossa"}
_SAID = {"satellites": "a dominant core with satellites"}
_SHORT_ANSWER = 5  # Words.


def applies(sample: Sample) -> bool:
    return (
        (sample.task or "").casefold() in _TASKS
        and (sample.modality or "").casefold() in ("mr", "mri")
        and (sample.anatomy or "brain").casefold() in ("brain", "head")
        and len(sample.images) == 1
        and bool(sample.images[0].masks)
    )


def check(samples: Mapping[str, Sample]) -> list[Flag]:
    rules, references = load_rules("mri"), next(iter(samples.values())).images
    masks = [name for name in references[0].masks if is_lesion(name, rules)]
    files = [references[0].path, *(references[0].mask(name).path for name in masks)]
    if not masks or not all(Path(file).exists() for file in files):
        return []
    scan = OpenedScan(references)
    image = scan.image(0)
    section = fullest_slice([each for name in masks for each in scan.structures(0, name)], image)
    if section is None or (image.is_volume and not image.oriented):
        return []
    measures = measure_lesion(section)
    flags = (
        _with_mend(uid, sample, measures, Evidence(0, structures=tuple(masks)), rules)
        for uid, sample in samples.items()
        # The attributes belong to one slice, and a question on a volume has to say which.
        if not image.is_volume or {"axial", "slice", "largest"} <= set(words_of(sample.question))
    )
    return [flag for flag in flags if flag]


def _with_mend(
    uid: str, sample: Sample, measures: LesionMeasures, where: Evidence, rules: Rules
) -> Flag | None:
    flag = _flag(uid, sample, measures, where, rules)
    if flag is None or not flag.is_doubt:
        return flag

    def fits(other: Sample) -> bool:
        tried = _flag(uid, other, measures, where, rules)
        return tried is not None and not tried.is_doubt

    attributes, classes = _TASKS[(sample.task or "").casefold()], attributes_of(measures, rules)
    given = sample.given_answer
    own = []
    if len(attributes) == 1 and len(words_of(given)) <= _SHORT_ANSWER:  # One word is no description.
        measured = classes[attributes[0]]
        own = [in_style_of(given, _SAID.get(measured, measured))]
    right = fitting_answer(sample, fits, own)
    mend = Mend(right, Source.MASKS) if right else None
    return replace(flag, evidence=replace(flag.evidence, mend=mend))


def _flag(uid: str, sample: Sample, measures: LesionMeasures, where: Evidence, rules: Rules) -> Flag | None:
    answer, classes = sample.given_answer, attributes_of(measures, rules)
    rejects = words_of(answer) == ["none", "of", "the", "above"]
    agreed = []
    for attribute in (each for each in _TASKS[(sample.task or "").casefold()] if each in classes):
        measured = classes[attribute]
        found = f"{_SAID.get(measured, measured)} ({grounds_for(attribute, measures)})"
        found = f"the mask makes the {attribute} {found}"
        plausible = {attributes_of(each, rules)[attribute] for each in _nearly(measures, rules)}
        if rejects:
            offered = {_class_in(text, attribute, sample, rules): key for key, text in sample.options.items()}
            if not any(offered):
                continue
            claim = f"The key is “None of the above”, though option {offered.get(measured)} fits"
            is_right, is_close = measured not in offered, not plausible <= offered.keys()
        elif claimed := _class_in(answer, attribute, sample, rules):
            claim = f"The answer says {_SAID.get(claimed, claimed)}"
            is_right, is_close = claimed == measured, claimed in plausible
        else:
            continue
        if not is_right:
            message = f"{claim}: {found}" if rejects else f"{claim}, but {found}"
            if is_close:
                message += ", close to the threshold."
                return Flag(uid, CHECK, Severity.WARNING, message, replace(where, label=Verdict.UNCERTAIN))
            return Flag(
                uid, CHECK, Severity.ERROR, f"{message}.", replace(where, label=Verdict.CONTRADICTORY)
            )
        agreed.append(found)
    if not agreed:
        return None
    message = (
        f"The answer agrees: {agreed[0]}." if len(agreed) == 1 else "The description agrees with the mask."
    )
    return Flag(uid, CHECK, Severity.NOTE, message, replace(where, label=Verdict.CONSISTENT))


def _nearly(measures: LesionMeasures, rules: Rules) -> list[LesionMeasures]:
    """What another program might measure on the same mask."""
    margin, (across, down) = rules["limits"]["borderline"], measures.centroid
    return [
        replace(
            measures,
            share=measures.share * a,
            circularity=measures.circularity * a,
            elongation=measures.elongation / a,
            centroid=(max(across + (a - 1) / 3, 0), max(down + (b - 1) / 3, 0)),
        )
        for a, b in product((1 - margin, 1, 1 + margin), repeat=2)
    ]


def _class_in(text: str, attribute: str, sample: Sample, rules: Rules) -> str | None:
    """Only where the text names exactly one."""
    words = set(words_of(text))
    if words & negations.IN_LABELS:
        return None
    if attribute == "location":
        return _cell_in(words, set(words_of(sample.question)))
    named = [name for name, some in rules["words"][attribute].items() if not words.isdisjoint(some)]
    return named[0] if len(named) == 1 else None


def _cell_in(answer: set[str], question: set[str]) -> str | None:
    """A left or right is the picture's only where the question or answer speaks of the picture."""
    if (answer | question).isdisjoint({"image", "picture", "frame"}) or answer & _OF_THE_PATIENT:
        return None
    rows, sides = {_ROWS[word] for word in answer & _ROWS.keys()}, answer & {"left", "right"}
    is_whole = (rows and sides) or answer & _MIDDLES
    if not is_whole or len(rows) > 1 or len(sides) > 1 or question & {"patient", "hemisphere"}:
        return None
    return f"{min(rows, default='centre')} {min(sides, default='centre')}".replace("centre centre", "centre")
