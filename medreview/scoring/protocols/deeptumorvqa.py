"""DeepTumorVQA's overall and stage scores, and a run's place on its published leaderboards."""

import re
from dataclasses import replace

from medreview.domain.run import AnswerKind, Reply
from medreview.evidence.replies.reading import answer_kind, read_reference, read_reply
from medreview.evidence.replies.wording import words_of
from medreview.evidence.reports.radgraph import RadGraph
from medreview.runtime.resource_files import resource_table
from medreview.scoring.board import NOTHING, RESAMPLED, Board, Sheet
from medreview.scoring.figure import Cell, CellGrid
from medreview.scoring.figures.stages import STAGES
from medreview.scoring.protocols.protocol import Protocol, Scores, asked_of, mean_of, said_in
from medreview.scoring.results import Result, ScoredSample, relative_error

_STAGE_KEYS = {stage: stage.replace(" ", "_") for stage in STAGES}
_NAMED_BY_NUMBER = ("largest lesion location", "inter segment comparison")  # A liver segment is no quantity.
_NOTE = (
    "Every question weighs alike. In a free-form run, a number scores its relative accuracy, so one that is "
    "20% off scores 80%, and other answers must be the reference’s. A run that mostly answers with letters "
    f"is scored as multiple choice. Each run is placed among the published models alone. {RESAMPLED}"
)


def _letter_in(item: ScoredSample, result: Result) -> str | None:
    """The option that a reply names by its letter. One that only gives an option's text is free-form."""
    if item.kind is not AnswerKind.CHOICE or result.reply is None:
        return None
    read = read_reply(result.reply, item.sample) if result.decided_by else result.parsed
    letter, said = str(read.value), said_in(result)
    if letter not in item.sample.options:
        return None
    is_named = words_of(said) == letter.lower() or re.search(rf"\b{re.escape(letter)}\b", said)
    return letter if is_named else None


def _free_form_score(item: ScoredSample, said: str) -> float:
    bare = item.sample.replace(options={}, key=None, answer=item.sample.answer or item.sample.given_answer)
    kind = answer_kind(bare)
    true, given = read_reference(bare).value, read_reply(Reply(item.uid, said), bare).value
    if isinstance(true, int | float) and words_of(item.sample.task or "") not in _NAMED_BY_NUMBER:
        return max(0.0, 1 - relative_error(given, true)) if isinstance(given, int | float) else 0.0
    if kind in (AnswerKind.YES_NO, AnswerKind.NUMBER):
        return float(given == true)
    return float(words_of(said) == words_of(bare.answer))


def _question_scores(board: Board, sheet: Sheet) -> tuple[dict[int, float], bool]:
    """By place, and whether the run is free-form."""
    said = {place: said_in(sheet.results[place]) for place in asked_of(board, sheet)}
    letters = {place: _letter_in(board.items[place], sheet.results[place]) for place in said}
    is_free_form = 2 * sum(map(bool, letters.values())) <= sum(map(bool, said.values()))
    scores = {}
    for place, letter in letters.items():
        item = board.items[place]
        if letter or (item.kind is AnswerKind.CHOICE and not is_free_form):
            scores[place] = float(letter is not None and letter == item.reference.value)
        else:
            scores[place] = _free_form_score(item, said[place])
    return scores, is_free_form


def _leaderboard_of(sheet: Sheet, is_free_form: bool) -> str:
    if is_free_form:
        return "free-form"
    is_agent = any(result.reply and result.reply.trajectory for result in sheet.results)
    return "multiple choice, with tools" if is_agent else "multiple choice"


def _place(overall: Cell, published: dict[str, float]) -> Cell:
    """As the authors' script gives it: to a tenth of a point, and after any published equal."""
    percent = round(100 * (overall.value or 0), 1)
    place = 1 + sum(each >= percent for each in published.values())
    return Cell(f"{place} of {len(published) + 1}", place, samples=overall.samples, run=overall.run)


def _leaderboard(name: str, published: dict[str, float], runs: dict[str, Cell]) -> CellGrid:
    rows = [(f"{model} (published)", Cell(f"{each:.1f}%", each / 100)) for model, each in published.items()]
    rows += [(f"▶ {run}", replace(cell, text=f"{cell.value:.1%}")) for run, cell in runs.items()]
    rows.sort(key=lambda row: -round(row[1].value or 0, 3))
    note = "The overall scores in DeepTumorVQA’s paper, with your runs marked by an arrow."
    names, cells = [row for row, _ in rows], [[cell] for _, cell in rows]
    return CellGrid(f"DeepTumorVQA’s leaderboard: {name}", "bars", names, ["Overall"], cells, "Model", note)


def _score(board: Board, _: RadGraph | None) -> Scores:
    table = resource_table("leaderboards/deeptumorvqa")
    stages = [words_of((item.sample.stage or "").replace("_", " ")) for item in board.items]
    cells, counts = {}, set()
    listed: dict[str, dict[str, Cell]] = {}  # By leaderboard, then run.
    for sheet in board.sheets:
        scores, is_free_form = _question_scores(board, sheet)
        row = cells[sheet.name] = {"overall": mean_of(board, sheet, scores)}
        for stage, key in _STAGE_KEYS.items():
            row[key] = mean_of(board, sheet, {at: each for at, each in scores.items() if stages[at] == stage})
        row["place"] = NOTHING
        if any(stages[at] in _STAGE_KEYS for at in scores):  # Other questions have no place there.
            name = _leaderboard_of(sheet, is_free_form)
            row["place"] = _place(row["overall"], table[name])
            listed.setdefault(name, {})[sheet.name] = row["overall"]
            counts.add(len(scores))
    warnings = []
    if counts - {table["questions"]}:
        warnings.append(
            f"DeepTumorVQA’s leaderboard rests on its {table['questions']:,} test questions. A place that "
            "rests on other questions is only a guide."
        )
    return Scores(cells, [_leaderboard(name, table[name], runs) for name, runs in listed.items()], warnings)


_CAPTIONS = {key: stage.capitalize() for stage, key in _STAGE_KEYS.items()}
DEEPTUMORVQA = Protocol("DeepTumorVQA", {"overall": "Overall", **_CAPTIONS, "place": "Place"}, _NOTE, _score)
