"""From a plan to its packets: the lead sees its size and likely hours, and then chooses the folder."""

from collections.abc import Callable
from pathlib import Path

from medreview.domain.progress import Progress
from medreview.rounds.assigning import AssignReport, write_round
from medreview.rounds.plan_size import size_of
from medreview.rounds.planning import PlannedRound
from medreview.ui.curate.step import CurateStep
from medreview.ui.widgets.basic import ask, offer_to_open
from medreview.ui.widgets.file_dialogs import ask_folder

_GO_ON = "Choose a folder…"
_NO_IMAGES = "The packets hold no images. Readers need a copy of their own, or your shared drive."


def confirm_and_write(
    step: CurateStep, prepare: Callable[[Progress], list[PlannedRound]], with_images: bool
) -> None:
    """What is written is the very draw that was confirmed."""
    project = step.project

    def plan(progress: Progress) -> tuple[list[PlannedRound], str]:
        parts = prepare(progress)
        return parts, "\n\n".join(str(size_of(project, each)) for each in parts)

    def confirm(planned: tuple[list[PlannedRound], str]) -> None:
        parts, size = planned
        ask(
            step, "Write these packets?", size, {_GO_ON: lambda: write(parts)}, default=_GO_ON, dismiss="Back"
        )

    def write(parts: list[PlannedRound]) -> None:
        folder = ask_folder(step, "Write the packets into", step.opened.folder)
        if folder is not None:
            step.job_status.run(
                "Writing packets",
                lambda progress: [
                    write_round(project, each, folder, with_images, progress) for each in parts
                ],
                lambda reports: written(reports, folder),
            )

    def written(reports: list[AssignReport], folder: Path) -> None:
        images = [] if with_images else [_NO_IMAGES]
        text = "\n\n".join([*map(str, reports), *reports[0].warnings[:8], *images])
        offer_to_open(step, "Packets", text, "Open the folder", folder)
        step.refresh()

    step.job_status.run("Planning the round", plan, confirm)
