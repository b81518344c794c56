"""The report's cases: a sample's pictures, with predicted boxes over the true ones."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from itertools import zip_longest
from pathlib import Path

import numpy as np
import PIL.Image

from medreview.domain.boxes import corners_in_3d
from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, reported
from medreview.domain.sample import Box
from medreview.imaging.grid import box_corners
from medreview.imaging.image import Image
from medreview.imaging.outgoing.blackouts import Blackouts, blacked_out
from medreview.imaging.plane import Plane, ScreenMap, Viewport
from medreview.imaging.readers import read_image
from medreview.rounds.ledger import Ledger
from medreview.scoring.analysis import Analysis
from medreview.scoring.results import ReplyStatus, Result, ScoredSample
from medreview.viewing.first_view import opening_window

DEFAULT_CASES = 12
_MOST_PICTURES = 4
_PIXELS = 520


@dataclass(frozen=True)
class Outline:
    points: str  # For an SVG polygon.
    run: str | None  # None for the sample's own.
    role: str


@dataclass(frozen=True)
class Picture:
    caption: str
    jpeg: str = ""  # In base64. Without it, the caption says why.
    size: tuple[int, int] = (0, 0)
    letters: Sequence[str] = ()  # The patient's sides, at the left and right edges.
    outlines: list[Outline] = field(default_factory=list)


@dataclass(frozen=True)
class PicturedCase:
    item: ScoredSample
    results: dict[str, Result]
    pictures: list[Picture]


def cases_of(analysis: Analysis, numbers: Sequence[int] | None, progress: Progress) -> list[PicturedCase]:
    if numbers is None:
        numbers = _most_informative(analysis)
    chosen = [number for number in dict.fromkeys(numbers) if number in analysis.items]
    # A report is made to be passed on, so an image in which a reader saw an identifier stays out of it.
    identified = analysis.project.samples.each(Ledger(analysis.project).identified)
    private = {each.dataset.locate(image.path) for each in identified for image in each.sample.images}
    blackouts = Blackouts(analysis.project.pictures.blackouts())

    @lru_cache(_MOST_PICTURES)
    def read(path: Path, series: str | None) -> Image:
        return blacked_out(read_image(path, series), blackouts.areas(path))

    cases = []
    for number in reported(chosen, progress, "Drawing cases"):
        item = analysis.items[number]
        results = {run: own[number] for run, own in analysis.results.items() if own[number].reply}
        marked = {region.image_index for region in item.sample.regions}
        images, pictures = item.sample.images, []
        ranked = sorted(range(len(images)), key=lambda at: (at != item.box_image, at not in marked))
        for index in sorted(ranked[:_MOST_PICTURES]):
            path = item.dataset.locate(images[index].path)
            if path in private:
                pictures.append(Picture("Left out: a reader saw an identifier."))
            else:
                pictures.append(_picture(item, index, Path(path), results, read))
        cases.append(PicturedCase(item, results, pictures))
    return cases


def _most_informative(analysis: Analysis) -> list[int]:
    """Those that reviewers marked, then each kind of answer in turn, the most often wrong first."""
    board = analysis.board
    marked = [
        int(board.numbers[at]) for sheet in board.sheets for at, result in sheet.reviewed if result.marks
    ]
    wrong = np.array([sheet.having(ReplyStatus.WRONG) for sheet in board.sheets], int).sum(axis=0)
    worst = np.argsort(-wrong, kind="stable")[: np.count_nonzero(wrong)]
    kinds = [
        board.numbers[places[:DEFAULT_CASES]].tolist()
        for places in board.groups(lambda item: item.kind, worst).values()
    ]
    in_turn = [number for row in zip_longest(*kinds) for number in row if number is not None]
    return list(dict.fromkeys([*marked, *in_turn]))[:DEFAULT_CASES]


def _picture(
    item: ScoredSample,
    index: int,
    path: Path,
    results: dict[str, Result],
    read: Callable[[Path, str | None], Image],
) -> Picture:
    from medreview.imaging.rendering import Look, PaneRenderer, as_rgb

    ref = item.sample.images[index]
    try:
        image = read(path, ref.series)
    except MedReviewError:  # Its message may name a folder on this computer.
        return Picture(f"Image {index + 1} cannot be read.")
    if (ref.frame or 0) >= image.frames:
        return Picture(f"Image {index + 1} has no frame {ref.frame}.")
    own = sorted(item.sample.regions, key=lambda region: region.role != "answer")
    boxes: list[tuple[Box, str | None, str]] = [(r.box, None, r.role) for r in own if r.image_index == index]
    for run, result in results.items():
        boxes += [(box, run, "predicted") for its_image, box in result.boxes(item) if its_image == index]
    fitting = [each for each in boxes if len(each[0]) == 6 or not image.is_volume]
    spans = [(np.array(corners_in_3d(box), float), run, role) for box, run, role in fitting]
    plane = Plane(image)
    middle = spans[0][0].mean(axis=0)[plane.axis] if spans else plane.slices / 2
    at = int(np.clip(middle, 0, plane.slices - 1))
    width, height = np.maximum(np.rint(plane.extent / plane.extent.max() * _PIXELS), 1)
    screen = ScreenMap(plane, width, height, Viewport())
    look = Look(opening_window(item.sample, image, ref.frame or 0), ref.frame or 0)
    pixels = PaneRenderer().render(image, screen, at, look)
    jpeg = BytesIO()
    PIL.Image.fromarray(as_rgb(pixels)).save(jpeg, "JPEG", quality=85)
    outlines = [
        Outline(_polygon(span, screen), run, role)
        for span, run, role in spans
        if span[0, plane.axis] < at + 1 and at < span[1, plane.axis]
    ]
    count = len(item.sample.images)
    facts = [f"Image {index + 1} of {count}" if count > 1 else "", ref.time, ref.view]
    if ref.simulated:
        facts.append("simulated")
    if image.is_volume:
        facts.append(f"slice {at + 1} of {plane.slices}")
    caption = " · ".join(filter(None, facts))
    letters = plane.edge_letters[::2] if image.oriented else ()
    return Picture(caption, b64encode(jpeg.getvalue()).decode(), (int(width), int(height)), letters, outlines)


def _polygon(span: np.ndarray, screen: ScreenMap) -> str:
    points = np.unique(screen.to_screen(box_corners(*span)).round(1), axis=0)
    around = np.argsort(np.arctan2(*(points - points.mean(axis=0)).T))
    return " ".join(f"{x:g},{y:g}" for x, y in points[around])
