"""Times a click on a figure of the Models page, until its samples are listed. It needs a display."""

import argparse
import random
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication
from real_window import idle, milliseconds, report, window_on
from small_projects import write_picture
from window_driver import Driver, wait_until

from medreview.domain.decision import Decision
from medreview.domain.run import Reply, Run
from medreview.domain.verdict import Verdict
from medreview.store.project import Project
from medreview.store.records import add_records
from medreview.ui.models.grid_view import GridView

_SUBTYPES = 42


def records(count: int, folder: Path) -> list[dict[str, Any]]:
    picture = write_picture(folder / "film.png", size=(1024, 1024))
    return [
        {
            "id": f"q{number}",
            "patient": f"p{number // 5}",
            "task": f"subtype {number % _SUBTYPES + 1:02}",
            "images": [picture],
            "question": f"Where is finding {number}?",
            "options": {"A": "left", "B": "right", "C": "both", "D": "neither"},
            "key": "ABCD"[number % 4],
        }
        for number in range(count)
    ]


def fill(project: Project, runs: int, reader_id: str) -> None:
    """The reviewer has read every sample, and has seen all but the first few."""
    chance, samples = random.Random(0), list(project.samples.each(project.samples.numbers()))
    for run in range(runs):
        skill = 0.2 + 0.6 * run / runs
        said = [each.sample.key if chance.random() < skill else chance.choice("ABCD") for each in samples]
        replies = [Reply(each.uid, str(letter)) for each, letter in zip(samples, said, strict=True)]
        project.runs.add(Run(f"simulated-model-{run + 1:02}", samples[0].dataset.id, "benchmark"), replies)
    with project._database.writing() as connection:
        log = [asdict(Decision(each.uid, reader_id, Verdict.CONSISTENT)) for each in samples]
        add_records(connection, "decision", log)
    project.save_setting(f"seen:{reader_id}", [each.uid for each in samples[len(samples) // 10 :]])


def time_clicks(app: Driver) -> None:
    pages = app.window.commands.pages
    start = time.perf_counter()
    app.press("Ctrl+3", settle=False)
    wait_until(lambda: pages.models.is_settled, 600)
    print(f"Scored and drawn: {time.perf_counter() - start:.1f} s")
    bars = pages.models.tabs.findChild(GridView)
    walls, clicks, steps, returns = [], [], [], []
    for number in range(20):
        place = bars.visualRect(bars.model().index(number % min(len(bars.figure.rows), 10), 0)).center()
        walls.append(milliseconds(partial(app.click, bars.viewport(), place.toTuple())))
        clicks.append(milliseconds(partial(app.click, pages.models.wall.list.viewport(), (60, 60))))
        listed = len(app.review.queue)
        app.settle()
        steps.append(milliseconds(partial(app.press, "Right", settle=False)))
        app.settle()
        if number < 19:
            returns.append(milliseconds(partial(app.press, "Ctrl+Left", settle=False)))
            app.press("Esc", settle=False)
            idle(50)
    tags = [milliseconds(partial(app.press, "Alt+P", settle=False)) for _ in range(20)]
    report("Click, to the wall", walls)
    report(f"Click, to {listed:,} samples listed", clicks)
    report("Next sample", steps)
    report("Tag a reply", tags)
    report("Back to the wall", returns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=30)
    options, application = parser.parse_args(), QApplication([])
    with window_on(partial(records, options.samples)) as window:
        fill(window.review.work.project, options.runs, window.review.work.reader.id)
        time_clicks(window)
