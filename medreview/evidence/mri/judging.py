"""Compares an answer with a brain lesion's size, shape, spread and location, as its mask gives them."""

from dataclasses import replace
from itertools import product

from medreview.domain.flag import Mend, Severity, Source
from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict
from medreview.domain.wording import in_style_of
from medreview.evidence import negations
from medreview.evidence.judgement import Assessment
from medreview.evidence.mending import fitting_answer
from medreview.evidence.mri.attributes import LesionMeasures, attributes_of, grounds_for
from medreview.evidence.mri.names import is_lesion, words_of
from medreview.evidence.mri.wording import options_on
from medreview.evidence.rules import Rules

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


def is_on_brain_mri(sample: Sample) -> bool:
    """With masks."""
    return (
        (sample.modality or "").casefold() in ("mr", "mri")
        and (sample.anatomy or "brain").casefold() in ("brain", "head")
        and len(sample.images) == 1
        and bool(sample.images[0].masks)
    )


def attributes_asked(sample: Sample) -> tuple[str, ...]:
    return _TASKS.get((sample.task or "").casefold(), ())


def lesion_masks(sample: Sample, rules: Rules) -> list[str]:
    return [name for name in sample.images[0].masks if is_lesion(name, rules)]


def names_its_slice(sample: Sample) -> bool:
    """The attributes belong to one slice, and a question on a volume has to say which."""
    return {"axial", "slice", "largest"} <= set(words_of(sample.question))


def is_short(answer: str) -> bool:
    return len(words_of(answer)) <= _SHORT_ANSWER


def judge(sample: Sample, measures: LesionMeasures, rules: Rules) -> Assessment | None:
    """None where the answer names no class."""
    judgement = _compared(sample, measures, rules)
    if judgement is None or judgement.is_right:
        return judgement

    def fits(other: Sample) -> bool:
        tried = _compared(other, measures, rules)
        return tried is not None and tried.is_right

    right = fitting_answer(sample, fits, _own_wordings(sample, measures, rules))
    return replace(judgement, mend=Mend(right, Source.MASKS) if right else None)


def _own_wordings(sample: Sample, measures: LesionMeasures, rules: Rules) -> list[str]:
    attribute, *more = attributes_asked(sample)
    if more:  # One word is no description.
        return []
    given, measured = sample.given_answer, attributes_of(measures, rules)[attribute]
    options = options_on(attribute, rules)
    if given in options.values():
        return [options[measured]]
    return [in_style_of(given, _SAID.get(measured, measured))] if is_short(given) else []


def _compared(sample: Sample, measures: LesionMeasures, rules: Rules) -> Assessment | None:
    answer, classes = sample.given_answer, attributes_of(measures, rules)
    rejects = words_of(answer) == ["none", "of", "the", "above"]
    agreed = []
    for attribute in (each for each in attributes_asked(sample) if each in classes):
        measured = classes[attribute]
        found = f"{_SAID.get(measured, measured)} ({grounds_for(attribute, measures)})"
        found = f"the mask makes the {attribute} {found}"
        plausible = {attributes_of(each, rules)[attribute] for each in _nearly(measures, rules)}
        if rejects:
            offered = {_class_in(text, attribute, sample, rules): key for key, text in sample.options.items()}
            if not any(offered):
                continue
            claim = f"the key is “None of the above”, though option {offered.get(measured)} fits"
            is_right, is_close = measured not in offered, not plausible <= offered.keys()
        elif claimed := _class_in(answer, attribute, sample, rules):
            claim = f"the answer says {_SAID.get(claimed, claimed)}"
            is_right, is_close = claimed == measured, claimed in plausible
        else:
            continue
        if not is_right:
            message = f"{claim}: {found}" if rejects else f"{claim}, but {found}"
            if is_close:
                return Assessment(Severity.WARNING, Verdict.UNCERTAIN, f"{message}, close to the threshold")
            return Assessment(Severity.ERROR, Verdict.CONTRADICTORY, message)
        agreed.append(found)
    if not agreed:
        return None
    message = (
        f"the answer agrees: {agreed[0]}" if len(agreed) == 1 else "the description agrees with the mask"
    )
    return Assessment(Severity.NOTE, Verdict.CONSISTENT, message)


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
