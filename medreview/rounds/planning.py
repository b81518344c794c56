"""From a plan to each reader's queue."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain
from typing import Literal, Self
from uuid import UUID, uuid5

from medreview.domain.decision import Reader
from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import Rule
from medreview.domain.round import Assignment, Purpose, Round, RoundDesign
from medreview.rounds.asked_items import asked_items, cases_with_evidence, scans_of
from medreview.rounds.blind_share import DEFAULT_SHARE, SettledSamples
from medreview.rounds.chances import chance_of
from medreview.rounds.ledger import Ledger
from medreview.rounds.planting.decoy_cases import Planter, check_share, what_was_planted
from medreview.rounds.steering import down_to_last_suspect, known_samples, numbers_of_task, unfinished_draw
from medreview.settling.items import ItemIndex
from medreview.stats.sampling import grouped, shuffled, stratified_draw
from medreview.store.project import Project
from medreview.store.samples import SamplePlace

Stratum = Literal["task", "modality", "anatomy"]
_Groups = list[list[SamplePlace]]  # Each goes to a reader whole.
_NO_EVIDENCE = "None of these samples rests on evidence that readers can check, such as a mask."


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
    evidence: bool = False  # It asks for each case's items, and a draw is of cases.
    # Of the samples that evidence settles, where all others are handed out. None is the default share.
    blind_share: float | None = None
    task: str | None = None
    suspects: int = 0  # So many are read in full, and `size` more are drawn from the rest.
    suspicion: Mapping[int, float] = field(default_factory=dict)  # By number, from `scoring.suspects`.
    whole_cases: bool = False  # `size` counts cases, and each comes with all its samples in the pool.
    planted: float = 0.0  # So many wrong answers are added to each reader's samples, as a share of them.
    one_file: bool = False  # Each packet goes out with its images inside.

    @property
    def is_steered(self) -> bool:
        return bool(self.suspects or self.task)


@dataclass(frozen=True)
class PlannedRound:
    round: Round
    readers: list[Reader]
    assignments: list[Assignment]  # In the order of the readers.
    notes: tuple[str, ...] = ()  # What the lead should know before it goes out.
    reopens: bool = False
    one_file: bool = False  # Where the images go with the packets.


def reader_for(project: Project, known: Sequence[Reader], name: str) -> Reader:
    """A new reader's id comes from their name, so that it is the same in every copy of the project."""
    name = " ".join(name.split())
    found = project.rounds.panel().find(known, name)
    return found or Reader(str(uuid5(UUID(project.id), name.casefold())), name)


def plan_round(project: Project, plan: Plan, pool: Sequence[int]) -> PlannedRound:
    """The same plan gives the same round, so a lost packet can be written again."""
    readers, reads = readers_of(project, plan.readers), plan.reads_per_sample
    reads = len(readers) if reads is None else reads
    if not 1 <= reads <= len(readers):
        raise MedReviewError(f"A sample can have from 1 to {len(readers)} readers here, not {reads}.")
    if not 0 <= plan.repeats <= 1:
        raise MedReviewError(f"The share of repeats is a fraction of 1, such as 0.1, not {plan.repeats}.")
    if plan.blind_share is not None and (plan.evidence or plan.size or plan.among is not None):
        raise MedReviewError(
            "A share for a blind read goes with a round of reads on a whole project or dataset, with no "
            "random draw. A draw takes its own share of the samples that evidence settles."
        )
    if plan.is_steered and (plan.evidence or plan.blind_share is not None):
        raise MedReviewError("A round of suspects, or of one task, asks for reads and has no blind share.")
    if plan.suspects and plan.show_flags:
        raise MedReviewError("Flags would tell the readers which samples are suspects. Leave one out.")
    check_share(plan.planted, plan.show_flags, plan.evidence)
    if plan.whole_cases and plan.size is None:
        raise MedReviewError("Say how many whole cases to draw.")
    if plan.task:
        pool = sorted(numbers_of_task(project, plan.task).intersection(pool))
    pool = sorted(set(pool).difference(plan.practice))
    index = ItemIndex(project)
    scans, design = (
        _cases_to_check(index, plan, pool) if plan.evidence else _scans_to_read(project, plan, pool)
    )
    shares: list[list[list[SamplePlace]]] = [[] for _ in readers]
    for scan in shuffled(scans, plan.seed, lambda scan: scan[0].uid):
        # Among equally loaded readers the order changes with each scan, so that every pair shares some.
        order = shuffled(range(len(readers)), scan[0].uid)
        for at in sorted(order, key=lambda at: len(shares[at]))[:reads]:
            shares[at].append(scan)
    if not all(shares):
        raise MedReviewError("There are too few scans to give every reader one. Add samples or reads.")
    practice = [(place.uid, Purpose.PRACTICE) for place in project.samples.places(plan.practice)]
    queues = [
        practice + queue_of(share, plan.repeats, f"{plan.seed} {reader.id}")
        for reader, share in zip(readers, shares, strict=True)
    ]
    if plan.planted:
        planter, design["planted"] = Planter(project, pool, plan.planted), plan.planted
        queues = [
            planter.planted_in(queue, f"{plan.seed} {reader.id}")
            for reader, queue in zip(readers, queues, strict=True)
        ]
    if plan.one_file:
        design["one_file"] = True
    if plan.evidence:
        asked = {case[0]: items_of(index, case) for case in scans}
        design["items"] = sum(map(len, asked.values()))
        if not design["items"]:
            raise MedReviewError(_NO_EVIDENCE)
        queues = [
            [(uid, Purpose.CARRIED) for uid, _ in queue] + [each for case in share for each in asked[case[0]]]
            for queue, share in zip(queues, shares, strict=True)
        ]
    terms = (plan.instructions, plan.answer_first, plan.show_flags)
    content = hashlib.sha256(repr(([each.id for each in readers], queues, terms)).encode()).hexdigest()
    round_id, earlier = str(uuid5(UUID(project.id), content)), project.rounds.all()
    design |= {
        "stratify": plan.stratify,
        "seed": plan.seed,
        "repeats": plan.repeats,
        "practice": len(practice),
    }
    if plan.among is not None:
        design["filtered"] = True
    is_representative = plan.among is None and not (plan.evidence or plan.is_steered or design.get("settled"))
    if "cases" in design:  # A plain error rate would take a case's samples as independent.
        is_representative = False
    name = f"Round {len({each.first_id for each in earlier}) + 1}"
    new = Round(round_id, name, reads, *terms, is_representative, design)
    return PlannedRound(
        next((each for each in earlier if each.id == round_id), new),
        readers,
        [Assignment(round_id, reader.id, queue) for reader, queue in zip(readers, queues, strict=True)],
        what_was_planted(queues, plan.planted),
        one_file=plan.one_file,
    )


def packet_name(reader: str) -> str:
    """A file name that every system takes."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.|[. ]$', "_", reader[:60])
    return f"_{stem}" if re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", stem) else stem


def readers_of(project: Project, panellists: Sequence[Panellist]) -> list[Reader]:
    known, readers = project.decisions.readers(), []
    for each in panellists:
        reader = reader_for(project, known, each.name)
        if reader.name.casefold().split() != each.name.casefold().split():
            raise MedReviewError(
                f"{each.name} was renamed {reader.name}. Use that name, or a different one for a new reader."
            )
        if reader.id in project.rounds.panel().set_aside:
            raise MedReviewError(f"{reader.name} is set aside. Bring them back first, or name somebody else.")
        years = reader.years if each.years is None else each.years
        readers.append(replace(reader, role=each.role or reader.role, years=years, simulated=each.simulated))
    if not readers or not all(reader.name for reader in readers):
        raise MedReviewError("Give every reader a name, as in A,B,C.")
    for alike in grouped(readers, lambda reader: packet_name(reader.name).casefold()):
        if len(alike) > 1:
            raise MedReviewError(f"The readers {alike[0].name!r} and {alike[1].name!r} need different names.")
    return readers


def _scans_to_read(project: Project, plan: Plan, pool: list[int]) -> tuple[_Groups, RoundDesign]:
    draw = _steered_draw if plan.is_steered else _plain_draw
    drawn, design = draw(project, plan, pool)
    places = project.samples.places(sorted(drawn))
    if plan.whole_cases:
        case_of = project.samples.cases()
        return grouped(places, lambda place: case_of[place.number]), design
    return grouped(places, scan_of), design


def _steered_draw(project: Project, plan: Plan, pool: list[int]) -> tuple[list[int], RoundDesign]:
    ledger, names = Ledger(project), [each.name for each in plan.readers]
    terms = (names, plan.dataset, plan.among, plan.task, plan.suspects, plan.size, plan.stratify, plan.seed)
    wording = repr((terms, plan.practice)) + (" whole cases" if plan.whole_cases else "")
    asked = hashlib.sha256(wording.encode()).hexdigest()
    if earlier := unfinished_draw(ledger, asked):
        return earlier
    known, top = known_samples(ledger), []
    if known.issuperset(pool):
        raise MedReviewError("None of these samples is left to read.")
    if plan.suspects:
        top = down_to_last_suspect(pool, known, plan.suspicion, plan.suspects, plan.seed)
    rest = set(pool).difference(top)
    unread, at_random, chance = sorted(rest - known), list[int](), 0.0
    design = RoundDesign(asked=asked, suspects=plan.suspects, pool=len(unread) + plan.suspects)
    if plan.size is not None or not plan.suspects:
        at_random, chance, of_cases = _random_part(project, plan, unread)
        design |= of_cases
    drawn = [number for number in top if number not in known] + at_random
    design["samples"] = len(drawn)
    design["chances"] = chance_of(top, 1.0) + chance_of(rest, chance)
    if plan.task:
        design["task"] = plan.task
    return drawn, design


def _plain_draw(project: Project, plan: Plan, pool: list[int]) -> tuple[list[int], RoundDesign]:
    drawn, chance, design = _random_part(project, plan, pool)
    design["chances"] = chance_of(pool, chance)
    if plan.among is None and project.evidence.has_decisions():  # What a filter picks is no random share.
        settled = SettledSamples(Ledger(project).settlement(Rule.UNANIMOUS))
        if plan.size is None:
            share = DEFAULT_SHARE if plan.blind_share is None else plan.blind_share
            left_out = settled.left_out(pool, share, plan.seed)
            drawn, design["settled"] = [number for number in pool if number not in left_out], len(left_out)
            if left_out:
                unread = settled.numbers.intersection(pool)
                design["chances"] = chance_of(set(pool) - unread, 1.0)
                design["chances"] += chance_of(unread, 1 - len(left_out) / len(unread))
        if not drawn:
            raise MedReviewError("Evidence settles every sample. Give a share above 0 for a blind read.")
        if blind := settled.record(pool, drawn):
            design["blind"] = blind
    design |= {"pool": len(pool) - design.get("settled", 0), "samples": len(drawn)}
    return drawn, design


def _cases_to_check(index: ItemIndex, plan: Plan, pool: list[int]) -> tuple[_Groups, RoundDesign]:
    if plan.repeats or plan.practice or plan.answer_first:
        raise MedReviewError(
            "A round that asks for evidence has no repeats, practice cases or first answers."
        )
    cases = {case[0]: case for case in cases_with_evidence(index, pool)}
    if not cases:
        raise MedReviewError(_NO_EVIDENCE)
    drawn = sorted(_drawn(index.project, plan, sorted(cases), "cases"))
    places = [list(index.project.samples.places(cases[first])) for first in drawn]
    return places, RoundDesign(pool=len(cases), samples=len(drawn))


def items_of(index: ItemIndex, case: list[SamplePlace]) -> list[tuple[str, Purpose]]:
    scans = scans_of(index, (place.number for place in case))
    return [(item.id, Purpose.ITEM) for item in asked_items(index, scans)]


def _random_part(project: Project, plan: Plan, pool: list[int]) -> tuple[list[int], float, RoundDesign]:
    """With each sample's chance. In a draw of whole cases that is its case's, however long the case is."""
    if not plan.whole_cases:
        drawn = _drawn(project, plan, pool, "samples")
        return drawn, len(drawn) / len(pool), RoundDesign()
    case_of = project.samples.cases()
    cases = {case[0]: case for case in grouped(pool, case_of.item)}
    firsts = _drawn(project, plan, list(cases), "cases")
    drawn = [number for first in firsts for number in cases[first]]
    return drawn, len(firsts) / len(cases), RoundDesign(cases=len(firsts), case_pool=len(cases))


def _drawn(project: Project, plan: Plan, pool: list[int], units: str) -> list[int]:
    if not pool:
        raise MedReviewError("There are no samples to hand out.")
    if plan.size is None:
        return pool
    if not 1 <= plan.size <= len(pool):
        raise MedReviewError(f"A draw can have from 1 to {len(pool)} {units} here, not {plan.size}.")
    label: dict[int, str] = {}
    if facet := plan.stratify:
        for value in project.samples.values_of(facet):
            label |= dict.fromkeys(project.samples.numbers(**{facet: value}), value)
    return stratified_draw(grouped(pool, label.get), plan.size, plan.seed)


def scan_of(place: SamplePlace) -> tuple[int, str]:
    return place.dataset_id, place.first_path or place.uid


def queue_of(scans: list[list[SamplePlace]], repeats: float, seed: str) -> list[tuple[str, Purpose]]:
    scans = shuffled(scans, seed, lambda scan: scan[0].uid)
    uids = [place.uid for place in chain(*scans)]
    order = [(float(at), uid, Purpose.READ) for at, uid in enumerate(uids)]
    count = max(1, round(repeats * len(uids))) if repeats else 0
    # Early samples come again, a third of the queue later or more, so that memory helps little.
    gap = len(uids) // 3
    starts = [at for at in accumulate(map(len, scans[:-1]), initial=0) if at < max(count, len(uids) - gap)]
    taken = 0
    # Whole scans, or the repeats would be the only cases with one question.
    for index in shuffled(range(len(starts)), f"{seed} repeats") if count else ():
        again = scans[index][: count - taken]
        earliest = starts[index] + len(again) + gap - 0.5
        position = earliest + max(0, len(uids) - earliest) * taken / count
        order += [(position, place.uid, Purpose.REPEAT) for place in again]
        taken += len(again)
    return [(uid, purpose) for _, uid, purpose in sorted(order, key=lambda entry: entry[0])]
