"""The protocols by name, and some runs' figures by one of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.evidence.reports.radgraph import RadGraph
from medreview.scoring.board import Board
from medreview.scoring.figure import Cell, CellGrid, Topic
from medreview.scoring.figures.overview import headline
from medreview.scoring.protocols.closed_and_open import SLAKE, VQA_RAD
from medreview.scoring.protocols.deeptumorvqa import DEEPTUMORVQA
from medreview.scoring.protocols.longitudinal import LOMEVQA
from medreview.scoring.protocols.medrcube import MEDRCUBE

PROTOCOLS = {each.benchmark.lower(): each for each in (VQA_RAD, SLAKE, DEEPTUMORVQA, MEDRCUBE, LOMEVQA)}
TOPIC = "Protocol"
_OURS = "MedReview’s accuracy"


@dataclass(frozen=True)
class ProtocolChoice:
    name: str  # A key of PROTOCOLS.
    radgraph: Path | None = None  # RadGraph's output for the replies and their references.


def protocol_choice(name: str | None, radgraph: Path | None = None) -> ProtocolChoice | None:
    """From what a user typed, in any letter case."""
    known = name.strip().lower().replace("_", "-") if name is not None else None
    if known is not None and known not in PROTOCOLS:
        raise MedReviewError(f"There is no protocol {name!r}. Choose one of {', '.join(PROTOCOLS)}.")
    if radgraph and not (known and PROTOCOLS[known].takes_graphs):
        raise MedReviewError("Only the lomevqa protocol reads a RadGraph file.")
    return ProtocolChoice(known, radgraph) if known else None


@dataclass(frozen=True)
class ProtocolFigures:
    benchmark: str
    captions: Mapping[str, str]  # By key, of the figures that some run has.
    cells: Mapping[str, Mapping[str, Cell]]  # By run, then key. Every key of the protocol is there.
    topic: Topic
    warnings: list[str]

    def values(self, run: str) -> dict[str, float | None]:
        return {key: cell.value for key, cell in self.cells[run].items()}


def protocol_figures(board: Board, choice: ProtocolChoice) -> ProtocolFigures:
    protocol = PROTOCOLS[choice.name]
    scores = protocol.score(board, RadGraph(choice.radgraph) if choice.radgraph else None)
    cells = {run: {key: row[key] for key in protocol.captions} for run, row in scores.cells.items()}
    captions = {
        key: caption
        for key, caption in protocol.captions.items()
        if any(row[key].value is not None for row in cells.values())
    }
    warnings = list(scores.warnings)
    if not captions:
        warnings.append(f"{protocol.benchmark}’s protocol scores none of these questions.")
    first = next(iter(captions), next(iter(protocol.captions)))
    ranked = sorted(board.sheets, key=lambda sheet: -(cells[sheet.name][first].value or 0))
    rows = [[*(cells[sheet.name][key] for key in captions), headline(board, sheet)] for sheet in ranked]
    names, columns = [sheet.name for sheet in ranked], [*captions.values(), _OURS]
    title = f"By {protocol.benchmark}’s protocol"
    keys = {caption: key for key, caption in captions.items()} | {title: choice.name, _OURS: "medreview"}
    table = CellGrid(title, "table", names, columns, rows, "Run", protocol.note, keys=keys)
    topic = Topic(TOPIC, [table, *scores.figures], TOPIC)
    return ProtocolFigures(protocol.benchmark, captions, cells, topic, warnings)
