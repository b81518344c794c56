"""Which figures an analysis has. A topic that the dataset gives nothing to is left out."""

from collections.abc import Callable, Mapping

from medreview.domain.progress import Progress
from medreview.scoring.board import Board
from medreview.scoring.figure import Figure, Topic
from medreview.scoring.figures import (
    comparison,
    cube,
    measurements,
    open_answers,
    overview,
    progression,
    reasoning,
    stages,
    traps,
)

TOPICS: dict[str, Callable[[Board], list[Figure]]] = {
    "Scores": overview.figures,
    "Compare": comparison.figures,
    "Stages": stages.figures,
    "Numbers": measurements.figures,
    "Tools": stages.tool_figures,
    "Cube": cube.figures,
    "None of the above": traps.figures,
    "Change": progression.change_figures,
    "Boxes": progression.box_figures,
    "Open answers": open_answers.figures,
    "Cases": reasoning.case_figures,
    "Errors": reasoning.error_figures,
}


def topics_of(board: Board, more: Mapping[str, list[Figure]], progress: Progress) -> list[Topic]:
    """`more` holds the figures that take several boards, by topic."""
    topics = []
    for done, (title, figures_of) in enumerate(TOPICS.items()):
        progress("Drawing figures", done, len(TOPICS))
        if board.items and (figures := [*figures_of(board), *more.get(title, ())]):
            topics.append(Topic(title, figures))
    return topics
