"""Pairs the samples of a new version with those of earlier ones.

Only content can make a sample unchanged. An id chooses between equals, and says what a changed one was.
"""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from pydantic_core import from_json, to_json

from medreview.domain.version import JUDGED_FIELDS

_LEAST_LIKENESS = 0.6  # Of a reworded question, where no id says which it was.
_IN_ORDER = json.JSONEncoder(sort_keys=True)


class Terms(NamedTuple):
    judged: int  # A hash of all that a verdict is about.
    question: str
    answer: str


_UNREAD = Terms(0, "", "")


@dataclass(slots=True, eq=False)
class Row:
    """Texts are held as hashes, as there may be a million rows."""

    id: str
    scan: int  # Its place in a list of scans.
    text: int  # Its content without the id.
    whole: int  # Its content and its source record.
    number: int = 0  # In the project. A new row has none until it is paired or stored.
    images: int = 0  # Equal where the pictures are.
    terms: Terms = _UNREAD  # Read only for rows that `text` does not pair.


Pairs = dict[Row, Row]  # By the new row, the old.


@dataclass
class Matching:
    unchanged: Pairs = field(default_factory=dict)
    changed: Pairs = field(default_factory=dict)
    new: list[Row] = field(default_factory=list)
    removed: list[Row] = field(default_factory=list)
    restored: Pairs = field(default_factory=dict)  # Changed or new, and as an earlier version had it.


def row_of(sample_id: str, scan: int, content: bytes, source: bytes, number: int = 0) -> Row:
    text = content.replace(b'"id":' + to_json(sample_id), b"", 1)
    return Row(sample_id, scan, hash(text), hash((content, source)), number)


def terms_of(content: bytes | str) -> Terms:
    fields = from_json(content)
    question, answer = str(fields["question"]), str(fields.get("answer", ""))
    judged = {name: fields[name] for name in JUDGED_FIELDS if fields.get(name)} | {"answer": answer}
    return Terms(hash(_IN_ORDER.encode(judged)), question, answer)


def match(
    new: Sequence[Row],
    present: Sequence[Sequence[Row]],
    outdated: Sequence[Row],
    read_terms: Callable[[Sequence[Row], Sequence[Row]], None],
) -> Matching:
    """`present` has groups of rows, the one to prefer first. `read_terms` takes new rows, and old ones."""
    found, left = Matching(), list(new)
    unpaired: list[Row] = []
    for group in present:
        left, rest = _pair_equals(left, list(group), found.unchanged, read_terms)
        unpaired += rest
    _pair_equals(left, list(outdated), found.restored, read_terms)
    read_terms(left, unpaired)

    left, unpaired = _pair(left, unpaired, lambda r: (r.id, r.images, r.terms.question), found.changed)
    left, unpaired = _pair(left, unpaired, lambda r: (r.images, r.terms.question), found.changed)
    paired = found.unchanged | found.changed
    if 2 * sum(row.id == old.id for row, old in paired.items()) >= len(paired):  # It was not renumbered.
        # An id with another question on another image is merely used again.
        left, unpaired = _pair(left, unpaired, lambda r: (r.id, r.images), found.changed)
        left, unpaired = _pair(left, unpaired, lambda r: (r.id, r.terms.question), found.changed)
    found.new, found.removed = _pair(
        left, unpaired, lambda r: (r.images, r.terms.answer), found.changed, _is_reworded
    )
    return found


def _pair_equals(
    new: list[Row], old: list[Row], pairs: Pairs, read_terms: Callable[[Sequence[Row], Sequence[Row]], None]
) -> tuple[list[Row], list[Row]]:
    new, old = _pair(new, old, lambda r: (r.id, r.images, r.text), pairs)
    new, old = _pair(new, old, lambda r: (r.images, r.text), pairs)
    if new and old:
        read_terms(new, old)
    new, old = _pair(new, old, lambda r: (r.id, r.images, r.terms.judged), pairs)
    return _pair(new, old, lambda r: (r.images, r.terms.judged), pairs)


def _pair(
    new: list[Row],
    old: list[Row],
    key: Callable[[Row], Hashable],
    pairs: Pairs,
    fits: Callable[[Row, Row], bool] | None = None,
) -> tuple[list[Row], list[Row]]:
    """Adds those with equal keys to `pairs`, in their order. Returns what is left of each."""
    if not new or not old:
        return new, old
    waiting: dict[Hashable, list[Row]] = {}
    for row in reversed(old):
        waiting.setdefault(key(row), []).append(row)
    left, taken = [], set()
    for row in new:
        equals = waiting.get(key(row))
        if equals and (fits is None or fits(row, equals[-1])):
            pairs[row] = equals.pop()
            taken.add(pairs[row])
        else:
            left.append(row)
    return left, [row for row in old if row not in taken]


def _is_reworded(new: Row, old: Row) -> bool:
    before, after = (row.terms.question.casefold().split() for row in (old, new))
    return SequenceMatcher(None, before, after).ratio() >= _LEAST_LIKENESS
