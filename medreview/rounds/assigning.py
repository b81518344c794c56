"""Plans a round and writes its packets, all of them or none."""

from dataclasses import dataclass, replace
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.panel import Act, RoundState
from medreview.domain.progress import Progress, no_progress
from medreview.domain.round import Purpose
from medreview.domain.wording import counted
from medreview.rounds.planning import Panellist, Plan, PlannedRound, packet_name, plan_round
from medreview.runtime.thread_tuning import as_background_work
from medreview.runtime.unfinished_folder import unfinished_folder
from medreview.stats.intervals import samples_needed, wilson
from medreview.store.project import Project

__all__ = ["IMAGE_WARNING", "AssignReport", "Panellist", "Plan", "assign", "practice_cases", "samples_needed"]

IMAGE_WARNING = (
    "The images' headers were stripped. Text burnt into the pixels, faces in head scans, and the samples' "
    "own text and patient ids were not. Check them, and that the data-use terms let you pass the images on."
)
_SEND_IMAGES = "Send the folder “images” with each packet, and keep the two side by side."
_NOT_BLACKED_OUT = (
    "These packets open your own image files, in which nothing is blacked out. "
    "To hide those areas from readers, make packets with copies of the images."
)
_ALL_BLIND = "Evidence had settled every sample of this round. Do not tell the readers so."
_NOT_AUDITED = "Flags were allowed, but the project has not been audited."


@dataclass(frozen=True)
class AssignReport:
    round: str
    samples: int
    reads_per_sample: int
    packets: dict[str, str]  # Each reader's file.
    error_bound: float | None  # The upper 95% limit of the error rate, if the round finds no error.
    warnings: tuple[str, ...] = ()
    cases: int = 0  # Of a round that drew whole cases, or asks for evidence.
    items: int = 0
    blind: int = 0  # Of its samples, those that evidence had settled.
    settled: int = 0  # The others that evidence had settled, which nobody is given.
    suspects: int = 0  # Of its samples.

    def __str__(self) -> str:
        lines = [f"{self.round}: {self.samples} samples. Reads of each: {self.reads_per_sample}."]
        if self.items:
            asked = f"{counted(self.items, 'item')} of evidence in {counted(self.cases, 'case')}"
            lines = [f"{self.round}: {asked}. Readers of each: {self.reads_per_sample}."]
        elif self.cases:
            lines.append(f"Whole cases drawn: {self.cases:,}.")
        if self.suspects:
            lines.append(f"Suspects: {self.suspects:,}. Drawn at random: {self.samples - self.suspects:,}.")
        if self.blind:
            lines.append(f"Settled by evidence, and mixed in at random for a blind read: {self.blind:,}.")
        if self.settled:
            lines.append(f"Settled by evidence, and not handed out: {self.settled:,}.")
        if self.error_bound is not None:
            lines.append(f"If no error is found, the error rate is below {self.error_bound:.1%} (95% limit).")
        return "\n".join([*lines, *self.packets.values()])


def practice_cases(project: Project, ids: list[str], dataset: str | None = None) -> list[int]:
    if not ids:
        return []
    known = project.samples.numbers_by_id(dataset)
    for each in ids:
        if len(known.get(each, ())) != 1:
            raise MedReviewError(f"The practice case {each!r} is not the id of exactly one sample.")
    return [known[each][0] for each in dict.fromkeys(ids)]


def draw_round(project: Project, plan: Plan) -> PlannedRound:
    """Nothing is stored until its packets are written."""
    if project.packet:
        raise MedReviewError(f"{project.path.name} is a reader's packet. Plan rounds in the lead's project.")
    pool = project.samples.numbers_as_imported(plan.dataset) if plan.among is None else plan.among
    planned = plan_round(project, plan, pool)
    state = project.rounds.panel().state_of(planned.round)
    if state is RoundState.OPEN:
        return planned
    again = f"This is the plan of {planned.round.name}, which is {state}. Writing its packets reopens it."
    return replace(planned, notes=(*planned.notes, again), reopens=True)


def assign(
    project: Project, plan: Plan, folder: Path, with_images: bool = False, progress: Progress = no_progress
) -> AssignReport:
    return write_round(project, draw_round(project, plan), folder, with_images or plan.one_file, progress)


def write_round(
    project: Project,
    planned: PlannedRound,
    folder: Path,
    with_images: bool = False,
    progress: Progress = no_progress,
) -> AssignReport:
    from medreview.imaging.outgoing.blackouts import Blackouts
    from medreview.rounds.packets.images import ImageCopies, move_copies
    from medreview.rounds.packets.one_file import ONE_FILE_SUFFIX, pack
    from medreview.rounds.packets.writing import PacketImages, write_packet

    # A later part is named in its file, or it could be saved over the packet that its reader is working in.
    part = f" - {planned.round.name}" if "part_of" in planned.round.design else ""
    one_file = with_images and planned.one_file
    ending = ONE_FILE_SUFFIX if one_file else ".medreview"
    files = [folder / f"{packet_name(reader.name)}{part}{ending}" for reader in planned.readers]
    if taken := [file for file in files if file.exists()]:
        raise MedReviewError(
            f"{taken[0]} is already there, and may hold a reader's work. Choose another folder."
        )
    blackouts = Blackouts(project.pictures.blackouts())
    with unfinished_folder(folder) as unfinished:
        copies = ImageCopies(unfinished, project.id, blackouts, progress) if with_images else None
        images, assignments = PacketImages(folder, copies), []
        with as_background_work():
            for done, (reader, given) in enumerate(zip(planned.readers, planned.assignments, strict=True)):
                progress(f"Writing the packet of {reader.name}", done, len(files))
                path = unfinished / files[done].with_suffix(".medreview").name
                assignments.append(write_packet(project, path, planned.round, reader, given, images))
                if one_file:
                    pack(path, progress)
        if not one_file:
            move_copies(unfinished, folder)
        project.rounds.add(planned.round, planned.readers, assignments)
        if planned.reopens:
            project.rounds.change(Act.REOPEN, planned.round.id)
        for file in files:
            (unfinished / file.name).rename(file)
    warnings = [*planned.notes, *images.folder_names.warnings("The packets")]
    if copies:
        warnings += [IMAGE_WARNING, *([] if one_file else [_SEND_IMAGES]), *copies.problems]
    elif blackouts:
        warnings.append(_NOT_BLACKED_OUT)
    if planned.round.show_flags and not project.flags.audited():
        warnings.append(_NOT_AUDITED)
    design = planned.round.design
    count, blind = design["samples"], len(design["blind"]["samples"]) if "blind" in design else 0
    if blind == count:
        warnings.append(_ALL_BLIND)
    carried = {uid for each in planned.assignments for uid in each.uids(Purpose.CARRIED)}
    return AssignReport(
        planned.round.name,
        len(carried) or count,
        1 if part else planned.round.reads_per_sample,
        {reader.name: str(file) for reader, file in zip(planned.readers, files, strict=True)},
        wilson(0, count).high if planned.round.representative else None,
        tuple(warnings),
        cases=design["samples"] if carried else design.get("cases", 0),
        items=design.get("items", 0),
        blind=blind,
        settled=design.get("settled", 0),
        suspects=design.get("suspects", 0),
    )
