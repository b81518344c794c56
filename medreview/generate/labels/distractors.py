"""Wrong options that are near the answer in the vocabulary, and like it in length and form."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from medreview.generate.labels.vocabulary import Kind, Term, Vocabulary, name_key

_ENOUGH = 40  # Of terms to choose among.
_FURTHEST = 4  # Steps up an ontology.
# Their terms are alike throughout. Elsewhere a root's branches are apart, as sequences are from CT's phases.
_ONE_BRANCH = (Kind.MODALITY, Kind.ANATOMY, Kind.ORGAN)
_PEER_BONUS = 1.5  # A label of the collection comes before a nearer term, which would never be right.
_LETTERS_PER_STEP = 12

Pool = dict[Term, float]  # With each term's distance from the answer.


def relatives(answer: Term, is_allowed: Callable[[Term], bool], peers: Sequence[str]) -> Pool:
    """Its siblings, then its cousins."""
    pool: Pool = {}
    peer_keys = set(map(name_key, peers))
    seen = {answer}
    for steps, above in _ancestors(answer):
        for term in above.descendants():
            is_sibling = above in term.parents and steps == 1
            if len(pool) >= _ENOUGH and not is_sibling and above.kind != Kind.ORGAN:
                break
            is_peer = name_key(term.name) in peer_keys
            # Phases would stand beside "Without contrast" only where it is right, unless they are used.
            is_stray = answer.kind == Kind.PROTOCOL and not is_sibling and not is_peer
            if term not in seen and not (term.is_heading or term.is_normal or is_stray) and is_allowed(term):
                pool[term] = steps + (not is_sibling) / 2 - _PEER_BONUS * is_peer
            seen.add(term)
            if len(pool) >= 5 * _ENOUGH:
                return pool
        if len(pool) >= _ENOUGH and above.kind != Kind.ORGAN:
            break
    return pool


def choose(
    answer: str, pool: Pool, count: int, vocabulary: Vocabulary, random: Random, fixed: Sequence[str] = ()
) -> list[Term]:
    """Up to `count` terms, no two of which are akin. `fixed` are options that are there already.

    How many options are shorter than the answer is drawn evenly, as far as the pool allows. The nearest
    terms alone would leave a long name the longest option wherever it is right.
    """

    def cost(term: Term) -> float:
        length = abs(len(term.name) - len(answer)) / _LETTERS_PER_STEP
        form = abs(len(term.name.split()) - len(answer.split())) / 4 + (
            term.name.isupper() != answer.isupper()
        )
        return pool[term] + length + form + random.random()

    def is_shorter(text: str) -> bool:
        return len(text) + random.uniform(-0.5, 0.5) < len(answer)  # A tie falls either way.

    ranked = sorted(pool, key=cost)
    shorter = {term for term in ranked if is_shorter(term.name)}

    def taking(short: int, long: int) -> list[Term]:
        taken: list[Term] = []
        room = {True: short, False: long}
        for term in ranked:
            if room[term in shorter] and not any(vocabulary.are_akin(term, each) for each in taken):
                taken.append(term)
                room[term in shorter] -= 1
        return taken

    already = sum(map(is_shorter, fixed))
    wanted = random.randint(0, count + len(fixed)) - already
    splits = sorted(range(count + 1), key=lambda short: abs(short - wanted))
    return max((taking(short, count - short) for short in splits), key=len)


def _ancestors(term: Term) -> Iterator[tuple[int, Term]]:
    level = [term]
    for steps in range(1, _FURTHEST + 1):
        level = list(dict.fromkeys(above for each in level if not each.is_root for above in each.parents))
        for above in level:
            if steps == 1 or not above.is_root or term.kind in _ONE_BRANCH:
                yield steps, above
