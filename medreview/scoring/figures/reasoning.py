"""EuroRadQA's cases, and what reviewers say of any reply: its steps, and the kind of error."""

from bisect import bisect_left
from statistics import fmean

import numpy as np

from medreview.domain.case_stages import DIFFERENTIAL, FINDINGS, IMAGE
from medreview.domain.run import ErrorTag
from medreview.scoring.board import Board, Sheet, as_counts, transposed
from medreview.scoring.figure import Cell, Figure

_IMAGE_BANDS = {"none": 0, "1": 1, "2": 2, "3": 3, "4": 4, "5 to 6": 6, "7 to 10": 10, "11 or more": np.inf}
_STEPS_APART = 8  # Later steps are counted together.
_STAGES = {
    "images": "Each image’s reading",
    FINDINGS: "Joined findings",
    DIFFERENTIAL: "Differential",
    "diagnosis": "Diagnosis",
    "right_despite_a_stage": "Right diagnosis, wrong stage",
}
_BY_STAGE = (
    "How often each stage of a case is right, in the replies whose stages have been graded. For the images, "
    "each case gives the share of its images that were read rightly. Where no reviewer has graded a stage, a "
    "judging model’s grade is used (model-labelled)."
)


def stage_cells(board: Board, sheet: Sheet) -> dict[str, Cell]:
    """By the keys that JSON carries."""
    graded = {at: result.stages for at, result in sheet.reviewed if result.stages}
    places = sheet.answered(np.array(list(graded), np.intp))
    images = {
        at: fmean(grades)
        for at in places.tolist()
        if (grades := [is_right for key, is_right in graded[at].items() if key.startswith(IMAGE)])
    }
    cells = {"images": board.mean(sheet, np.array(list(images), np.intp), list(images.values()))}
    for stage in (FINDINGS, DIFFERENTIAL):
        among = [at for at in places.tolist() if stage in graded[at]]
        cells[stage] = board.share(sheet, np.array(among, np.intp), [graded[at][stage] for at in among])
    right = places[sheet.right[places]]
    has_wrong_stage = [not all(graded[at].values()) for at in right.tolist()]
    return cells | {
        "diagnosis": board.accuracy(sheet, places),
        "right_despite_a_stage": board.share(sheet, right, has_wrong_stage, bad=True),
    }


def case_figures(board: Board) -> list[Figure]:
    names, limits = list(_IMAGE_BANDS), list(_IMAGE_BANDS.values())
    cases = board.where(lambda item: (item.sample.task or "").lower() == "diagnosis")
    found: list[Figure] = []
    if len(cases) == len(board.items):
        found.append(board.accuracy_by("Final diagnosis", "", {"all cases": cases}))
    found += board.table(
        "By stage of the case",
        lambda sheet: {_STAGES[key]: cell for key, cell in stage_cells(board, sheet).items()},
        _BY_STAGE,
    )
    groups = board.groups(lambda item: names[bisect_left(limits, len(item.sample.images))])
    if len(groups) > 1:
        ordered = {name: groups[name] for name in names if name in groups}
        found.append(board.accuracy_by("By number of images", "Images", ordered))
    return found


def error_figures(board: Board) -> list[Figure]:
    def tags(sheet: Sheet) -> dict[str, Cell]:
        given = {at: {tag for mark in result.marks for tag in mark.tags} for at, result in sheet.reviewed}
        return {tag.value: board.count(sheet, [at for at in given if tag in given[at]]) for tag in ErrorTag}

    def steps(sheet: Sheet) -> dict[str, Cell]:
        marked = [(at, result.steps) for at, result in sheet.reviewed if result.steps]
        places = np.array([at for at, _ in marked], np.intp)
        is_sound = np.array([all(own.values()) for _, own in marked], bool)
        right = sheet.right[places]
        shares = [fmean(own.values()) for _, own in marked]
        return {
            "Marked steps that are right": board.mean(sheet, places, shares),
            "Replies with no wrong step": board.share(sheet, places, is_sound),
            "Right answer, wrong step": board.share(sheet, places[right], ~is_sound[right], bad=True),
        }

    def first_wrong(sheet: Sheet) -> dict[str, Cell]:
        first = {
            at: min(result.first_wrong_step, _STEPS_APART)
            for at, result in sheet.reviewed
            if result.first_wrong_step is not None
        }
        row = {}
        for step in range(max(first.values(), default=-1) + 1):
            name = f"step {step + 1} or later" if step == _STEPS_APART else f"step {step + 1}"
            row[name] = board.count(sheet, [at for at in first if first[at] == step])
        return row

    note = "How many replies reviewers have tagged with each kind of error. A reply can have several tags."
    tagged = board.table("Error tags", tags, note)
    note = "How many replies first go wrong at each step of their reasoning."
    firsts = board.table("The first wrong step", first_wrong, note)
    note = (
        "This covers only replies whose reasoning has been marked step by step. Where no reviewer has "
        "marked a step, a judging model’s mark is used (model-labelled)."
    )
    return [
        *(as_counts(transposed(table, "Error"), "bars") for table in tagged),
        *board.table("Steps of the reasoning", steps, note),
        *(as_counts(transposed(table, "Step"), "bars") for table in firsts),
    ]
