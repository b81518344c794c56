"""Whether two options or answers mean the same, by general rules and the table in `rules/synonyms.toml`."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from pydantic import TypeAdapter

from medreview.domain.sample import Sample
from medreview.evidence.rules import Rules, load_rules, rule_problems_explained

Words = tuple[str, ...]

# Signs, comparisons and arrows are words too: "ER+" is not "ER-", nor "-10" "10".
_WORD = re.compile(
    r"""(?:(?<![\w)])-)?(?:\d+(?:[.,:/]\d+)*|(?<![\w.])\.\d+)
    | [^\W\d_][^\W_]*
    | -(?=$|[,;/)]) | (?<=\w)-(?=\s)
    | [^\w\s.,;:!?'"‘’“”()\[\]/\\\-。，？]""",
    re.VERBOSE,
)
_DASHES = str.maketrans("−–—‐‑", "-----")
_POWER = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹⁻])")
_RANGE = re.compile(r"(?<=\d) ?- ?(?=\d)")
_ARTICLE = re.compile(r"^(?:an?|the) (?=[a-z]{4})")  # Not the option letter in "A and B".
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_AMOUNT = re.compile(r"-?[0-9]{1,12}(?:\.[0-9]{1,12})?")
_SMALLER_UNITS = {"cm": ("mm", 10), "liters": ("cm3", 1000)}


@dataclass(frozen=True)
class _Family:
    telling: frozenset[str]
    qualifying: frozenset[str] = frozenset()
    idle: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Lists:
    same: dict[str, list[str]]
    whole: dict[str, list[str]]
    family: dict[str, _Family]


@lru_cache(1 << 16)
def spelling(text: str) -> str:
    """Equal for texts that differ only in case, spacing, punctuation or how a number is written."""
    return " ".join(_plain_words(text))


@lru_cache(1 << 16)
def canonical(text: str) -> str:
    """Equal for synonymous options."""
    return _table().canonical(text)


@lru_cache(8192)
def words_of(text: str) -> Words:
    """Each phrase under its usual name, with no word left out: to look for one text inside another."""
    return _table().renamed(_plain_words(text))


def reload_synonyms() -> None:
    """The table is read once. A job calls this first, in case the user has changed it."""
    for each in (_table, canonical, words_of):
        each.cache_clear()
    _table()


def _plain_words(text: str) -> Words:
    if _DECIMAL.fullmatch(text):  # Most options of a large generated set are.
        return (_number(text),)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _POWER.sub("^", text)).translate(_DASHES)
    text = _RANGE.sub(" to ", _ARTICLE.sub("", " ".join(text.casefold().split())))
    return tuple(_number(word) if word[-1].isdigit() else word for word in _WORD.findall(text)) or (text,)


def _number(word: str) -> str:
    if _THOUSANDS.fullmatch(word):
        word = word.replace(",", "")
    return word.rstrip("0").rstrip(".") if _DECIMAL.fullmatch(word) else word


class _Table:
    def __init__(self, lists: _Lists) -> None:
        # A name stays whole: "renal cell carcinoma" does not become "kidney cell carcinoma".
        self._phrases = {name: name for name in map(_plain_words, lists.same)} | _by_variant(lists.same)
        self._whole = _by_variant(lists.whole)
        self._longest: dict[str, int] = {}  # By first word.
        for phrase in self._phrases:
            self._longest[phrase[0]] = max(len(phrase), self._longest.get(phrase[0], 0))
        self._families = list(lists.family.values())
        self._telling = {word for family in self._families for word in family.telling}

    def canonical(self, text: str) -> str:
        words = self.renamed(_plain_words(text))
        if len(words) == 2 and words[1] in _SMALLER_UNITS and _AMOUNT.fullmatch(words[0]):
            unit, times = _SMALLER_UNITS[words[1]]
            words = _number(f"{Decimal(words[0]) * times:f}"), unit
        if not self._telling.isdisjoint(words):
            for family in self._families:
                kept = set(words) - family.idle
                if kept & family.telling and kept <= family.telling | family.qualifying:
                    words = tuple(sorted(kept))
                    break
        return " ".join(self._whole.get(words, words))

    def renamed(self, words: Words) -> Words:
        result: list[str] = []
        at = 0
        while at < len(words):
            length = self._longest.get(words[at], 0)
            while length and words[at : at + length] not in self._phrases:
                length -= 1
            result += self._phrases[words[at : at + length]] if length else words[at : at + 1]
            at += length or 1
        return tuple(result)


def _by_variant(names: dict[str, list[str]]) -> dict[Words, Words]:
    return {_plain_words(each): _plain_words(name) for name, others in names.items() for each in others}


@cache
def _table() -> _Table:
    with rule_problems_explained("synonyms"):
        return _Table(TypeAdapter(_Lists).validate_python(load_rules("synonyms")))


def is_none_of_the_above(text: str) -> bool:
    return canonical(text) == "none of the above"


def true_answer(sample: Sample, rules: Rules) -> str:
    """The keyed option, or for a trap the answer that was taken out of it, if that is known."""
    given = sample.answer if sample.key is None else sample.options[sample.key]
    if not is_none_of_the_above(given):
        return given
    others = sample.model_extra or {}
    if "votes" in others:  # In a release's row, the original answer is one that was corrected away.
        others = others | {"original_answer": None}
    known = (*map(others.get, rules["options"]["true_answer_fields"]), sample.answer)
    return next((each for each in known if each and isinstance(each, str)), given)
