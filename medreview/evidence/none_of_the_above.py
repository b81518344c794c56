"""The option “None of the above”, and the answer that it stands in for."""

from medreview.domain.sample import Sample
from medreview.evidence.rules import Rules
from medreview.evidence.synonyms import canonical


def is_none_of_the_above(text: str) -> bool:
    return canonical(text) == "none of the above"


def true_answer(sample: Sample, rules: Rules) -> str:
    """The keyed option, or for a trap the answer that was taken out of it, if that is known."""
    given = sample.answer if sample.key is None else sample.options[sample.key]
    if not is_none_of_the_above(given):
        return given
    others = sample.model_extra or {}
    known = (*map(others.get, rules["options"]["true_answer_fields"]), sample.answer)
    return next((each for each in known if each and isinstance(each, str)), given)
