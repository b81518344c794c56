"""The words that count in a short open answer, by the lists in `rules/open_answers.toml`."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from pydantic import TypeAdapter

from medreview.evidence.replies.wording import plain
from medreview.evidence.rules import load_rules, rule_problems_explained
from medreview.evidence.synonyms import Words, reload_synonyms, words_of

_BOTH_SIDES = re.compile(r"\b(?:both(?: the)? )?(?:left and right|right and left)\b|\bboth\b(?!.* and )")
_ORDINALS = {"1st": "first", "2nd": "second", "3rd": "third", "4th": "fourth", "5th": "fifth"}
_ORDINAL = re.compile(rf"\b(?:{'|'.join(_ORDINALS)})\b")
_BOTH = re.compile(r"\bboth ")


@dataclass(frozen=True)
class _Lists:
    idle: str
    harmless: str
    contrary: str
    named_by_their_side: str
    of_the_picture: list[str]
    said_of_a_picture: str
    same: dict[str, list[str]]
    rivals: dict[str, str]


class Vocabulary:
    def __init__(self, lists: _Lists) -> None:
        self.renamed = {singular(each): singular(name) for name, same in lists.same.items() for each in same}
        self.idle = self._set(lists.idle)
        self.harmless = self._set(lists.harmless)
        self.contrary = self._set(lists.contrary)
        self.named_by_their_side = self._set(lists.named_by_their_side)
        self.said_of_a_picture = self._set(lists.said_of_a_picture)
        self.rivals = {name: self._set(words) for name, words in lists.rivals.items()}
        self.sides = self.rivals["side"]
        self.grouped = frozenset().union(*self.rivals.values())
        self.of_the_picture = frozenset().union(*(self.rivals.get(name, ()) for name in lists.of_the_picture))

    def usual(self, word: str) -> str:
        word = singular(word)
        return self.renamed.get(word, word)

    def _set(self, words: str) -> frozenset[str]:
        return frozenset(map(self.usual, words.lower().split()))


def singular(word: str) -> str:
    """It need not be a word, as long as "sinus" and "sinuses" come to the same."""
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    return word[:-2] if word.endswith(("sses", "uses", "xes")) else word.removesuffix("s")


@cache
def vocabulary() -> Vocabulary:
    with rule_problems_explained("open_answers"):
        return Vocabulary(TypeAdapter(_Lists).validate_python(load_rules("open_answers")))


def reload_words() -> None:
    """A job calls this first, in case the user has changed the lists."""
    reload_synonyms()
    vocabulary.cache_clear()
    all_words.cache_clear()


@lru_cache(1 << 14)
def all_words(text: str) -> Words:
    """In order, each under its usual name. A sign that follows a word stays, as in "ER+"."""
    text = _BOTH.sub("", _BOTH_SIDES.sub("bilateral", plain(text).lower().lstrip("• ")))
    text = _ORDINAL.sub(lambda found: _ORDINALS[found[0]], text)
    return tuple(map(vocabulary().usual, words_of(text))) if text else ()


def telling_words(text: str) -> Words:
    """Without the idle ones. A letter that ends a term is no article: "hepatitis A"."""
    words, idle = all_words(text), vocabulary().idle
    telling = tuple(word for word in words if word not in idle)
    return (*telling, words[-1]) if telling and words[-1] in ("a", "i", "s") else telling
