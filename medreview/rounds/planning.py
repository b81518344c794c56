"""From a plan to each reader's queue."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, Self
from uuid import UUID, uuid5

from medreview.domain.decision import Reader
from medreview.domain.errors import MedReviewError
from medreview.domain.round import Assignment, Purpose, Round, RoundDesign
from medreview.stats.sampling import grouped, shuffled, stratified_draw
from medreview.store.project import Project
from medreview.store.samples import SamplePlace

Stratum = Literal["task", "modality", "anatomy"]


@dataclass(frozen=True)
class Panellist:
    name: str
    role: str = ""
    years: int | None = None
    simulated: bool = False

    @classmethod
    def from_text(cls, text: str) -> Self:
        """From NAME, NAME:ROLE or NAME:ROLE:YEARS."""
        found = re.fullmatch(r"([^:]+)(?::([^:]*)(?::\s*([0-9]{1,2}))?)?", text.strip())
        if not found:
            raise MedReviewError(f"{text!r} is not NAME or NAME:ROLE:YEARS")
        name, role, years = found.groups("")
        return cls(name, role.strip(), int(years) if years else None)


@dataclass(frozen=True)
class Plan:
    readers: Sequence[Panellist]
    dataset: str | None = None
    among: Sequence[int] | None = None  # The numbers that a filter gave. None is every sample.
    size: int | None = None  # Of a random draw.
    stratify: Stratum | None = None
    seed: int = 0
    reads_per_sample: int | None = None  # None is every reader.
    repeats: float = 0.0  # The share of each reader's samples that come again, unannounced.
    practice: Sequence[int] = ()  # These are read first, and are no part of the round.
    instructions: str = ""
    answer_first: bool = False
    show_flags: bool = False


@dataclass(frozen=True)
class PlannedRound:
    round: Round
    readers: list[Reader]
    assignments: list[Assignment]  # In the order of the readers.


def reader_for(project: Project, known: Sequence[Reader], name: str) -> Reader:
    """A new reader's id comes from their name, so that it is the same in every copy of the project."""
    name = " ".join(name.split())
    found = (reader for reader in known if reader.name.casefold() == name.casefold())
    return next(found, None) or Reader(str(uuid5(UUID(project.id), name.casefold())), name)


def plan_round(project: Project, plan: Plan, pool: Sequence[int]) -> PlannedRound:
    """The same plan gives the same round, so a lost packet can be written again."""
    readers, reads = _readers(project, plan), plan.reads_per_sample
    reads = len(readers) if reads is None else reads
    if not 1 <= reads <= len(readers):
        raise MedReviewError(f"A sample can have from 1 to {len(readers)} readers here, not {reads}.")
    if not 0 <= plan.repeats <= 1:
        raise MedReviewError(f"The share of repeats is a fraction of 1, such as 0.1, not {plan.repeats}.")
    pool = sorted(set(pool).difference(plan.practice))
    places = list(project.samples.places(sorted(_drawn(project, plan, pool))))
    scans = shuffled(grouped(places, _scan_of), plan.seed, lambda scan: scan[0].uid)
    shares: list[list[list[SamplePlace]]] = [[] for _ in readers]
    for scan in scans:
        # Among equally loaded readers the order changes with each scan, so that every pair shares some.
        order = shuffled(range(len(readers)), scan[0].uid)
        for at in sorted(order, key=lambda at: len(shares[at]))[:reads]:
            shares[at].append(scan)
    if not all(shares):
        raise MedReviewError("There are too few scans to give every reader one. Add samples or reads.")
    practice = [(place.uid, Purpose.PRACTICE) for place in project.samples.places(plan.practice)]
    queues = [
        practice + _queue(share, plan.repeats, f"{plan.seed} {reader.id}")
        for reader, share in zip(readers, shares, strict=True)
    ]
    terms = (plan.instructions, plan.answer_first, plan.show_flags)
    content = hashlib.sha256(repr(([each.id for each in readers], queues, terms)).encode()).hexdigest()
    round_id, earlier = str(uuid5(UUID(project.id), content)), project.rounds.all()
    design = RoundDesign(pool=len(pool), samples=len(places), stratify=plan.stratify, seed=plan.seed)
    design |= {"repeats": plan.repeats, "practice": len(practice)}
    new = Round(round_id, f"Round {len(earlier) + 1}", reads, *terms, plan.among is None, design)
    return PlannedRound(
        next((each for each in earlier if each.id == round_id), new),
        readers,
        [Assignment(round_id, reader.id, queue) for reader, queue in zip(readers, queues, strict=True)],
    )


def packet_name(reader: str) -> str:
    """A file name that every system takes."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.|[. ]$', "_", reader[:60])
    return f"_{stem}" if re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", stem) else stem


def _readers(project: Project, plan: Plan) -> list[Reader]:
    known, readers = project.decisions.readers(), []
    for each in plan.readers:
        reader = reader_for(project, known, each.name)
        years = reader.years if each.years is None else each.years
        readers.append(replace(reader, role=each.role or reader.role, years=years, simulated=each.simulated))
    if not readers or not all(reader.name for reader in readers):
        raise MedReviewError("Give every reader a name, as in A,B,C.")
    for alike in grouped(readers, lambda reader: packet_name(reader.name).casefold()):
        if len(alike) > 1:
            raise MedReviewError(f"The readers {alike[0].name!r} and {alike[1].name!r} need different names.")
    return readers


def _drawn(project: Project, plan: Plan, pool: list[int]) -> list[int]:
    if not pool:
        raise MedReviewError("There are no samples to hand out.")
    if plan.size is None:
        return pool
    if not 1 <= plan.size <= len(pool):
        raise MedReviewError(f"A draw can have from 1 to {len(pool)} samples here, not {plan.size}.")
    label: dict[int, str] = {}
    if facet := plan.stratify:
        for value in project.samples.values_of(facet):
            label |= dict.fromkeys(project.samples.numbers(**{facet: value}), value)
    return stratified_draw(grouped(pool, label.get), plan.size, plan.seed)


def _scan_of(place: SamplePlace) -> tuple[int, str]:
    return place.dataset_id, place.first_path or place.uid


def _queue(scans: list[list[SamplePlace]], repeats: float, seed: str) -> list[tuple[str, Purpose]]:
    uids = [place.uid for place in chain(*shuffled(scans, seed, lambda scan: scan[0].uid))]
    order = [(float(at), uid, Purpose.READ) for at, uid in enumerate(uids)]
    count = max(1, round(repeats * len(uids))) if repeats else 0
    # Early samples come again, a third of the queue later or more, so that memory helps little.
    gap = len(uids) // 3
    for turn, at in enumerate(shuffled(range(max(count, len(uids) - gap)), f"{seed} repeats")[:count]):
        earliest = at + gap + 0.5
        order.append((earliest + max(0, len(uids) - earliest) * turn / count, uids[at], Purpose.REPEAT))
    return [(uid, purpose) for _, uid, purpose in sorted(order)]
