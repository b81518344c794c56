"""Cuts a sentence's terms into phrases, each about one thing."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from medreview.evidence.reports.vocabulary import Term

FINDINGS = ("finding", "findings")
VERBS = ("verb", "plural_verb")
EXCEPT = Term("joint", "except")
_HEADS = (*FINDINGS, "other")
_LEADING = ("grade", "side", "zone", "negation", "doubt", "change", "increased")
_SAYING = ("normal", "enlarged", "change", "increased", "grade", *VERBS)
_HEDGES = ("doubt", "plain", *VERBS)
_MOST_TERMS = 400  # No real sentence has more, and scopes take quadratic time.


@dataclass
class Phrase:
    joint: str  # What joins it to the phrase before.
    terms: list[Term] = field(default_factory=list)

    def values(self, *kinds: str) -> list[str]:
        return [term.value for term in self.terms if term.kind in kinds]

    def has(self, *kinds: str) -> bool:
        return any(term.kind in kinds for term in self.terms)

    def place(self, *kinds: str) -> int | None:
        return next((index for index, term in enumerate(self.terms) if term.kind in kinds), None)

    @property
    def head(self) -> Term | None:
        """An organ is the subject in "the lungs are clear", and only a place in "in both lungs"."""
        if (at := self.place(*_HEADS)) is not None:
            return self.terms[at]
        at = self.place("organ")
        if at is None or (" " in self.terms[at].value and not self.has("normal")):
            return None
        return self.terms[at]

    @property
    def before_head(self) -> "Phrase":
        head = self.head
        return Phrase(self.joint, self.terms[: self.terms.index(head)] if head else self.terms)

    @property
    def after_head(self) -> "Phrase":
        return Phrase(self.joint, self.terms[len(self.before_head.terms) + 1 :])


def phrases_of(terms: list[Term]) -> list[Phrase]:
    phrases = [Phrase("stop")]
    is_aside = False
    for term in terms[:_MOST_TERMS]:
        last = phrases[-1]
        if term.kind == "joint":
            term = Term("joint", "stop") if term == EXCEPT else term
            is_aside = is_aside and term.value not in ("stop", "comma")
            if last.terms:
                # The doubt of "opacity may represent pneumonia" is about the pneumonia.
                cut = len(last.terms)
                while term.value in ("means", "suggests") and cut and last.terms[cut - 1].kind in _HEDGES:
                    cut -= 1
                phrases.append(Phrase(term.value, last.terms[cut:]))
                del last.terms[cut:]
            elif last.joint != "stop":
                last.joint = term.value
        elif term.kind == "aside":
            is_aside = True
        elif not is_aside:
            last.terms.append(term)
    return [part for phrase in phrases if phrase.terms for part in _one_head_each(phrase)]


def _one_head_each(phrase: Phrase) -> Iterator[Phrase]:
    """Parts "opacity without effusion", and "the lungs are clear without consolidation"."""
    part = Phrase(phrase.joint)
    for term in phrase.terms:
        head = part.head if term.kind in _HEADS else None
        if head and head.value != term.value and (head.kind != "organ" or part.has(*_SAYING)):
            cut, first = len(part.terms), len(part.before_head.terms) + 1
            while cut > first and part.terms[cut - 1].kind in _LEADING:
                cut -= 1
            cues = (at for at in range(first, cut) if part.terms[at].kind in ("negation", "doubt"))
            cut = next(cues, cut)
            yield Phrase(part.joint, part.terms[:cut])
            part = Phrase("beside", part.terms[cut:])
        part.terms.append(term)
    yield part
