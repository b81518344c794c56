"""What a file's name, or a label, plainly says of a brain MRI. A name in doubt says nothing."""

import re
from collections.abc import Mapping, Sequence

from medreview.evidence import negations
from medreview.evidence.rules import Rules


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold().replace("*", " star"))


def is_lesion(name: str, rules: Rules) -> bool:
    return not set(words_of(name)).isdisjoint(rules["names"]["lesion"])


def sequence_in(text: str, rules: Rules) -> str | None:
    found, rest = names_in(words_of(text), rules["sequences"])
    if len(found) != 1:
        return None
    # In "post_gd_ax_t1", the words that belong to no spelling may change what T1 means.
    doubtful = found[0].endswith("without contrast") and set(rest) & set(rules["names"]["contrast"])
    return None if doubtful else found[0]


def pathology_in(text: str, rules: Rules) -> str | None:
    """In "glioma/glioblastoma_3", the narrower of the two."""
    found, rest = names_in(words_of(text), rules["pathologies"])
    broader = {each for name in found for each in rules["also_true"].get(name, ())}
    found = [name for name in found if name not in broader]
    return found[0] if len(found) == 1 and set(rest).isdisjoint(negations.IN_FILE_NAMES) else None


def may_both_hold(first: str, second: str, rules: Rules) -> bool:
    """Whether two texts name diagnoses of which one includes the other."""
    ones, others = (names_in(words_of(text), rules["pathologies"])[0] for text in (first, second))
    also = rules["also_true"]
    return any(a == b or a in also.get(b, ()) or b in also.get(a, ()) for a in ones for b in others)


def names_in(words: Sequence[str], spellings: Mapping[str, list[str]]) -> tuple[list[str], list[str]]:
    """The names that the words spell, the longest spelling first; and the words that are left."""
    phrases = [(name, " ".join(words_of(each))) for name, some in spellings.items() for each in (name, *some)]
    text, found = f" {' '.join(words)} ", []
    for name, phrase in sorted(phrases, key=lambda pair: -len(pair[1])):
        if f" {phrase} " in text:
            found.append(name)
            text = text.replace(f" {phrase} ", " | ").replace(f" {phrase} ", " | ")
    return list(dict.fromkeys(found)), text.replace("|", "").split()
