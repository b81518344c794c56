"""Cuts a sentence into phrases, each about one thing, with the words of its neighbours that reach it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from medreview.evidence.reports.vocabulary import WITHOUT, Term

FINDINGS = ("finding", "findings")
VERBS = ("verb", "plural_verb")
EXCEPT = Term("joint", "except")
_HEADS = (*FINDINGS, "other")
_LEADING = ("grade", "side", "zone", "negation", "doubt", "change", "increased", "past")
_SAYING = ("normal", "enlarged", "change", "increased", "grade", *VERBS)
_HEDGES = ("doubt", "plain", *VERBS)
_MOST_TERMS = 400  # No real sentence has more, and scopes take quadratic time.
_OPACITIES = [Term(kind, "opacity") for kind in FINDINGS]
_LISTING = ("comma", "and", "or", "versus")
COMPARING = ("than", "since", "from", "compared", "when", "over", "relative", "by", "between", "as")
_CHANGES = ("change", "increased")
_OWN_WORDS = ("grade", "side", "doubt", "negation", *_CHANGES, *VERBS)
_PREDICATES = ("negation", "doubt", "normal", "enlarged", *_CHANGES)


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
    is_aside = are_alternatives = False
    for term in terms[:_MOST_TERMS]:
        last = phrases[-1]
        if term.kind == "joint":
            term = Term("joint", "stop") if term == EXCEPT else term
            is_aside = is_aside and term.value not in ("stop", "comma")
            are_alternatives = are_alternatives and term.value != "stop"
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
        elif term.kind == "alternatives":
            are_alternatives = True
            phrases.append(Phrase("stop"))
        elif not is_aside:
            if are_alternatives and term.kind in FINDINGS:
                last.terms.append(Term("doubt"))
            last.terms.append(term)
    parts = (part for phrase in phrases if phrase.terms for part in _one_head_each(phrase))
    return [each for part in parts for each in _without_what_is_denied(part)]


def _without_what_is_denied(phrase: Phrase) -> list[Phrase]:
    """Parts "cardiomegaly without acute abnormality", where the thing denied is none that we know."""
    for at, (term, following) in enumerate(pairwise(phrase.terms)):
        if term != Term("negation", WITHOUT):
            continue
        stated, denied = Phrase(phrase.joint, phrase.terms[:at]), Phrase("beside", phrase.terms[at:])
        is_stated = stated.has(*FINDINGS) or (stated.has("organ") and stated.has(*_SAYING))
        names_a_thing = denied.has("unknown", "subtype") and following.kind not in _CHANGES
        is_of_the_exam = any(each.value in COMPARING for each in denied.terms)  # "Effusion: no, as before."
        if is_stated and names_a_thing and not is_of_the_exam and not denied.has(*_HEADS):
            return [stated, Phrase("beside", [*denied.terms, Term("other")])]
    return [phrase]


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


def in_scope(phrases: list[Phrase], subjects: list[Term]) -> list[Phrase]:
    """Spreads the "no" of "no X or Y", and the change of "X and Y are unchanged".

    `subjects` stand in where the sentence names nothing: "It has decreased".
    """
    _doubt_after_unknown_guess(phrases)
    headed = _with_heads(phrases, subjects)
    is_list = False
    for later, earlier in pairwise(reversed(headed)):
        is_list = later.joint != "comma" or is_list  # "A, B are unchanged" is two statements.
        if is_list and later.head != Term("other"):
            _reach_back(earlier, later)
        is_list &= later.joint in _LISTING
    for index, (earlier, later) in enumerate(pairwise(headed), 1):
        rest = takewhile(lambda each: each.joint in _LISTING, headed[index:])
        _reach_forward(earlier, later, is_or_list=any(each.joint == "or" for each in rest))
    for phrase in list(_alternatives(headed)):
        phrase.terms.insert(0, Term("doubt"))
    return headed


def _doubt_after_unknown_guess(phrases: list[Phrase]) -> None:
    """The doubt of "possibly cyst, scarring, or pneumonia" goes on, though its first guess is no finding."""
    for index, phrase in enumerate(phrases):
        if phrase.head or not phrase.has("doubt") or phrase.terms[-1].kind != "unknown":
            continue
        listed = list(takewhile(lambda each: each.joint in _LISTING, phrases[index + 1 :]))
        joints = [each.joint for each in listed]
        guesses = listed[: joints.index("or") + 1] if "or" in joints else []
        if not any(each.has("negation") for each in guesses):
            for each in guesses:
                if each.head:
                    each.terms.insert(0, Term("doubt"))


def _alternatives(phrases: list[Phrase]) -> Iterator[Phrase]:
    """ "Atelectasis or scarring" affirms neither, and nor does a list of bare names that ends so."""
    for index, pair in enumerate(pairwise(phrases)):
        earlier, later = pair
        are_two = all(each.has(*FINDINGS) for each in pair) and earlier.head != later.head
        if later.joint != "or" or not are_two or any(each.has("negation", "change") for each in pair):
            continue
        yield from pair
        for before, after in reversed(list(pairwise(phrases[: index + 1]))):
            if after.joint != "comma" or len(before.terms) > 1 or len(after.terms) > 1:
                break
            yield before


def _with_heads(phrases: list[Phrase], subjects: list[Term]) -> list[Phrase]:
    headed: list[Phrase] = []
    waiting: list[Term] = []  # Words that came before their head.
    joint = "stop"
    for index, phrase in enumerate(phrases):
        following = phrases[index + 1] if index + 1 < len(phrases) else None
        last = headed[-1] if headed else None
        if phrase.head:
            headed.append(Phrase(joint if waiting else phrase.joint, waiting + phrase.terms))
            waiting = []
        elif following and following.head and _is_first_of_two_sides(phrase, following):
            headed.append(Phrase(phrase.joint, [*waiting, *phrase.terms, following.head]))
            waiting = []
        elif following and _leads_into(phrase, following, last):
            joint, waiting = joint if waiting else phrase.joint, waiting + phrase.terms
        elif last and last.head and not _is_about_something_else(phrase):
            if (
                phrase.has("side")
                and phrase.has("grade", "negation", *_CHANGES)
                and _differ_in_side(last, phrase)
            ):
                headed.append(Phrase("stop", [last.head, *phrase.terms]))
            elif not phrase.has("besides"):
                last.terms += [Term("tail"), *phrase.terms]
        elif not last and subjects:
            headed.append(Phrase("stop", [*subjects, *waiting, *phrase.terms]))
            waiting = []
        else:
            headed.append(Phrase(phrase.joint, [*waiting, Term("other"), *phrase.terms]))
            waiting = []
    return headed


def _is_first_of_two_sides(phrase: Phrase, following: Phrase) -> bool:
    """As in "small left and moderate right effusions"."""
    sides, next_sides = phrase.values("side"), following.before_head.values("side")
    is_modifier = not phrase.has("plain", *VERBS)
    return bool(is_modifier and following.joint in _LISTING and sides and next_sides and sides != next_sides)


def _leads_into(phrase: Phrase, following: Phrase, last: Phrase | None) -> bool:
    """As in "new, small effusion", "no new or worsening opacity" and "may represent pneumonia"."""
    if following.joint in ("means", "suggests"):
        return phrase.has("doubt", "negation") and not phrase.has(*_CHANGES)
    is_opening = (
        last is None or phrase.joint in ("stop", "with", "means", "suggests") or phrase.has("negation")
    )
    is_modifier = phrase.terms[-1].kind != "unknown" or (phrase.has("negation") and following.joint != "stop")
    has_target = following.head is not None or not following.has(*VERBS)
    is_whole = phrase.values("change") == ["stable"] and following.joint != "and"
    is_predicate = phrase.has("pronoun") or (phrase.has(*VERBS) and phrase.terms[0].kind not in VERBS)
    joins = following.joint in _LISTING and has_target
    return is_opening and is_modifier and joins and not is_whole and not is_predicate


def _is_about_something_else(phrase: Phrase) -> bool:
    """As "sternotomy unchanged" and "with new mediastinal shift" are, and "smaller than before" is not."""
    return phrase.terms[0].kind == "unknown" or any(
        word.kind in ("grade", "negation", "normal", "enlarged", *_CHANGES)
        and noun.kind == "unknown"
        and noun.value not in COMPARING
        for word, noun in pairwise(phrase.terms[:2])
    )


def _differ_in_side(last: Phrase, phrase: Phrase) -> bool:
    return bool(last.values("side")) and last.values("side") != phrase.values("side")


def _reach_back(earlier: Phrase, later: Phrase) -> None:
    after = later.after_head
    if later.joint == "versus" or (later.joint == "or" and after.has("doubt")):
        earlier.terms.insert(0, Term("doubt"))
    if earlier.after_head.has(*VERBS, *_PREDICATES) or earlier.before_head.has("negation", *VERBS):
        return
    verb = after.place("plural_verb") if later.joint in ("and", "comma") else after.place(*VERBS)
    if verb is not None and later.joint in (*_LISTING, "with") and not later.before_head.has("negation"):
        shared = [term for term in after.terms[verb:] if term.kind in (*_PREDICATES, *VERBS)]
        earlier.terms += [term for term in shared if term.kind not in _CHANGES or not earlier.has(*_CHANGES)]


def _reach_forward(earlier: Phrase, later: Phrase, is_or_list: bool) -> None:
    lead, own = earlier.before_head, later.before_head
    is_bare, is_listed = not later.has(*_OWN_WORDS), later.joint in _LISTING
    is_explained = later.joint in ("means", "suggests")
    is_guess = later.joint == "comma" and own.has("doubt") and earlier.head in _OPACITIES
    given: list[Term] = []
    if lead.has("negation") and (is_explained or (is_listed and (is_or_list or is_bare))):
        kinds = ("negation", "besides", "change") if later.joint == "or" else ("negation",)
        given += [term for term in lead.terms if term.kind in kinds]
    elif later.joint in ("suggests", "versus") or (
        lead.has("doubt") and is_listed and (is_or_list or is_bare)
    ):
        given.append(Term("doubt"))
    elif later.joint == "or" and earlier.joint in ("means", "suggests"):
        earlier.terms.insert(0, Term("doubt"))
        given.append(Term("doubt"))
    # "Improvement in X and Y" reaches further than "improved X and Y".
    at = lead.place(*_CHANGES)
    if at is not None and later.joint == "and" and not later.has(*_CHANGES, *VERBS, "negation", "doubt"):
        is_noun = any(term.kind == "plain" for term in lead.terms[at + 1 : at + 2])
        if is_noun:
            given += [lead.terms[at], Term("plain")]
        elif is_bare:
            given.append(lead.terms[at])
    is_same_place = (
        is_explained or later.joint in ("with", "versus") or (later.joint in ("or", "and") and is_bare)
    )
    if (
        (is_same_place or is_guess)
        and (is_explained or earlier.has(*FINDINGS))
        and not later.has("side")
        and not own.has("negation")
    ):
        source = (
            earlier if is_explained or is_guess or later.joint == "with" or earlier.joint != "stop" else lead
        )
        given += [term for term in source.terms if term.kind in ("side", "zone")]
    later.terms[:0] = given
