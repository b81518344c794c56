"""Finds each row's sample: by id, by position or by its question. Each way is tested before it is trusted."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import fmean

from medreview.domain.errors import MedReviewError
from medreview.evidence.replies.wording import is_failure
from medreview.formats.runs.questions import Question, Questions
from medreview.formats.runs.rows import Row
from medreview.stats.sampling import grouped

NEARLY_ALL = 0.9
_BEYOND_CHANCE = 0.5
_FEWEST_TO_TELL = 10

Candidates = list[list[Question]]  # For each row.


class JoinError(MedReviewError):
    """Its text goes on from the file's name."""

    def __init__(self, reason: str, closeness: int = 0) -> None:
        super().__init__(reason)
        self.closeness = closeness  # Of several reasons, the closest miss is the most useful.


@dataclass
class RowMatches:
    by: str
    matched: list[tuple[Row, Question]] = field(default_factory=list)
    extra: list[Row] = field(default_factory=list)  # No sample is theirs.
    ambiguous: list[Row] = field(default_factory=list)
    differing: list[tuple[Row, str]] = field(default_factory=list)  # From the sample that they name, and how.
    is_checked: bool = True
    counts_rows: bool = False  # The file's ids do.

    @property
    def claimed(self) -> list[Row]:
        return [*(row for row, _ in (*self.matched, *self.differing)), *self.ambiguous]

    @property
    def agreement(self) -> float:
        return 1 - len(self.differing) / max(1, len(self.claimed))


def join(rows: Sequence[Row], questions: Questions, by: str | None = None) -> RowMatches:
    """A way that the user names is spared our doubts, but a row that contradicts its sample never joins."""
    joiner = _Joiner(rows, questions, is_forced=by is not None)
    ways: dict[str, Callable[[], RowMatches]] = {
        "id": joiner.by_id,
        "position": joiner.by_position,
        "text": joiner.by_text,
    }
    joins, refusals = [], []
    for name in [by] if by else ways:
        try:
            joins.append(ways[name]())
        except JoinError as refusal:
            refusals.append(refusal)
            continue
        # Where ids may be row numbers, the other ways may explain more of the rows.
        if len(joins[-1].matched) == len(rows) or (name == "id" and joiner.row_numbers is None):
            break
    if best := max(joins, key=lambda each: (each.is_checked, len(each.matched)), default=None):
        if best.matched:
            return best
        raise JoinError("none of its rows belongs to just one sample")
    raise max(refusals, key=lambda refusal: refusal.closeness)


class _Joiner:
    def __init__(self, rows: Sequence[Row], questions: Questions, is_forced: bool) -> None:
        self._rows, self._questions, self._is_forced = rows, questions, is_forced
        self.row_numbers = _row_numbers([row.id for row in rows])

    def by_id(self) -> RowMatches:
        rows, everything = self._rows, self._questions.all
        candidates = [self._questions.with_id(row.id) for row in rows]
        if not any(row.id for row in rows):
            raise JoinError("it has no ids, row numbers or questions to join on. Map id, row or question", -1)
        if not (known := sum(map(bool, candidates))):
            theirs, ours = rows[0].id[:40], everything[0].id
            raise JoinError(f"none of its ids, such as {theirs!r}, matches a sample's id, such as {ours!r}")
        found, chance = self._tried("id", candidates)
        if self._is_forced:
            return found
        is_told_apart = self.row_numbers is None and found.agreement - chance >= _BEYOND_CHANCE
        if found.agreement < NEARLY_ALL and not is_told_apart:
            raise _contradiction(found, "id")
        if not found.is_checked and self.row_numbers and self._is_otherwise_by_position(candidates):
            raise JoinError(
                "its ids count its rows, so they may not be the samples' ids, and it has no question or "
                "answer that would tell. Say whether to join by id or by position",
                len(rows),
            )
        if not found.is_checked and known < min(len(rows), len(everything)) / 2:
            raise JoinError(f"only {known} of its {len(rows)} ids are those of samples", known)
        return found

    def by_position(self) -> RowMatches:
        stated = [row.row.removesuffix(".0") for row in self._rows]
        is_stated = all(map(_is_count, stated))
        numbers = list(map(int, stated)) if is_stated else self.row_numbers or range(len(self._rows))
        refusal = JoinError("its rows are not the samples in their order", -2)
        for order in self._orders():
            is_whole = len(order) == len(numbers)
            if not (is_whole or is_stated or self.row_numbers or self._is_forced):
                continue
            found, _ = self._tried("position", [order[number : number + 1] for number in numbers])
            # A few rows that are out of place could be among the many that agree by chance.
            is_sure = found.agreement >= (NEARLY_ALL if is_stated else 1) and not found.extra
            is_sure &= is_whole or is_stated or order is self._questions.all
            if is_sure and (found.is_checked or (is_stated and is_whole) or self._is_forced):
                return found
            if is_stated and found.differing and refusal.closeness < 0:
                refusal = _contradiction(found, "row number")
        if self._is_forced:
            found, _ = self._tried("position", [self._questions.all[n : n + 1] for n in numbers])
            return found
        if is_stated and refusal.closeness < 0:
            raise JoinError(
                f"it numbers {len(numbers)} rows, and there are {len(self._questions.all)} samples"
            )
        raise refusal

    def by_text(self) -> RowMatches:
        if not any(row.question for row in self._rows):
            raise JoinError("it has no questions to join on", -2)
        candidates, part = self._by_question, self._covered_part
        if part:
            inside = set(part)
            candidates = [[each for each in found if each in inside] for found in candidates]
        # Otherwise a row could be another image's, with a question that one of ours has too.
        known = sum(map(bool, candidates))
        is_shown = known >= NEARLY_ALL * len(self._rows) or len(part) >= _FEWEST_TO_TELL
        if not is_shown and not self._is_forced:
            raise JoinError(f"only {known} of its {len(self._rows)} rows match a sample's question", known)
        return self._settled("text", candidates)

    @cached_property
    def _by_question(self) -> Candidates:
        questions, candidates = self._questions, []
        known: dict[tuple[object, ...], list[Question]] = {}
        for row in self._rows:
            said = (row.question, row.reference, row.key, row.image, *row.options.items())
            if said not in known:
                known[said] = [q for q in questions.asked_in(row.question) if questions.version_for(row, q)]
            candidates.append(known[said])
        return candidates

    @cached_property
    def _covered_part(self) -> list[Question]:
        """The dataset, or the split or language of it, that has a row for nearly every question."""
        distinct = list({id(found): found for found in self._by_question if found}.values())
        answered = {question for found in distinct for question in found}
        parts = []
        for groups in ([self._questions.all], *self._questions.parts()):
            full = (
                group for group in groups if sum(map(answered.__contains__, group)) >= NEARLY_ALL * len(group)
            )
            part = {question for group in full for question in group}
            if part and sum(not part.isdisjoint(found) for found in distinct) >= 0.8 * len(distinct):
                parts.append(part)
        largest = max(parts, key=len, default=set())
        return [question for question in self._questions.all if question in largest]

    def _orders(self) -> Iterator[list[Question]]:
        yield self._questions.all
        splits = grouped(self._questions.all, lambda question: question.content.get("split"))
        if len(splits) > 1 and any(row.question or row.reference for row in self._rows):
            yield from splits
        if any(row.question for row in self._rows) and (part := self._covered_part):
            yield part
            # Records that were saved one to a file come back as 0, 1, 10, 100.
            yield [part[place] for place in sorted(range(len(part)), key=str)]

    def _is_otherwise_by_position(self, candidates: Candidates) -> bool:
        everything = self._questions.all
        if all(candidates) and {found[0] for found in candidates} == set(everything[: len(candidates)]):
            return False
        pairs = zip(self.row_numbers or (), candidates, strict=True)
        return any(found != everything[number : number + 1] for number, found in pairs)

    def _tried(self, by: str, candidates: Candidates) -> tuple[RowMatches, float]:
        """Also the share that agree with their neighbours' samples. If most do, nothing was checked."""
        found = self._settled(by, candidates)
        pairs = [(row, each[0]) for row, each in zip(self._rows, candidates, strict=True) if each][:500]
        agreeing = [bool(self._questions.version_for(row, other)) for (row, _), (_, other) in pairwise(pairs)]
        chance = fmean(agreeing or [not self._rows[0].question])
        found.is_checked = chance < NEARLY_ALL
        return found, chance

    def _settled(self, by: str, candidates: Candidates) -> RowMatches:
        found, claims = RowMatches(by, counts_rows=self.row_numbers is not None), defaultdict(list)
        for row, named in zip(self._rows, candidates, strict=True):
            if by == "text" and len(named) > 1:
                found.ambiguous.append(row)
                continue
            fitting = [version for each in named if (version := self._questions.version_for(row, each))]
            if len(fitting) == 1:
                claims[fitting[0].uid].append((row, fitting[0]))
            elif fitting:
                found.ambiguous.append(row)
            elif named:
                found.differing.append((row, self._questions.difference(row, named[0])))
            else:
                found.extra.append(row)
        for rivals in claims.values():
            if len(rivals) > 1 and by != "text" and (best := _the_one_reply(rivals)):
                found.matched.append(best)
                found.extra += [row for row, _ in rivals if row is not best[0]]
            elif len(rivals) > 1:
                found.ambiguous += [row for row, _ in rivals]
            else:
                found.matched += rivals
        return found


def _the_one_reply(rivals: list[tuple[Row, Question]]) -> tuple[Row, Question] | None:
    """A resumed job repeats a row, or follows a failure with a reply."""
    replies = [rival for rival in rivals if not is_failure(rival[0].text.strip())] or rivals[:1]
    return replies[0] if len({row.text for row, _ in replies}) == 1 else None


def _contradiction(found: RowMatches, by: str) -> JoinError:
    row, how = found.differing[0]
    named = len(found.claimed)
    return JoinError(
        f"joined by {by}, {len(found.differing)} of {named} rows differ from their samples. "
        f"For example, {by} {row.id or row.row} {how}",
        named,
    )


def _row_numbers(ids: Sequence[str]) -> list[int] | None:
    """From 0, if the ids count up from 0 or 1, as rows do. A few may have been left out."""
    ids = [each.removesuffix(".0") for each in ids]
    if len(ids) < 3 or not all(map(_is_count, ids)):
        return None
    numbers = list(map(int, ids))
    first, last = min(numbers), max(numbers)
    is_a_count = first <= 1 and len(set(numbers)) >= NEARLY_ALL * (last - first + 1)
    return [number - first for number in numbers] if is_a_count else None


def _is_count(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 10 and str(int(text)) == text
