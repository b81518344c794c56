"""Kills MedReview at random moments, and checks what is left: python benchmarks/kills.py [--kills N]

A quarter of the kills fall in each of review, import, merge and release. The review is the real window,
judging as fast as it can, and it prints each decision once it shows as saved. Each other job is timed
once, and then killed at a random moment within that time.
"""

import argparse
import hashlib
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from curation import read_all
from scale import write_questions

from medreview.__main__ import main as command
from medreview.store.project import Project
from medreview.workflows.importing import import_files

sys.path.append(str(Path(__file__).parents[1] / "tests"))
SAMPLES = 2000
MORE = 40_000  # Enough to be read in a second process, and stored as they come.
JOBS = {
    "import": ["import", "study.medreview", "../more.json"],
    "merge": ["merge", "study.medreview", "../A.medreview", "../B.medreview"],
    "release": ["export", "study.medreview", "out", "--release", "v1", "--size", "500"],
}
# What a job may leave: the samples, the new decisions and the releases, before it and after it.
WHOLE_OR_NOTHING = {
    "import": [(SAMPLES, 0, 0), (SAMPLES + MORE, 0, 0)],
    "merge": [(SAMPLES, 0, 0), (SAMPLES, 2 * SAMPLES, 0)],
    "release": [(SAMPLES, 0, 0), (SAMPLES, 0, 1)],
}


def be_killed(job: str) -> None:
    if job != "review":
        import medreview.workflows.merging
        import medreview.workflows.releasing  # noqa: F401

        print("ready", flush=True)
        sys.exit(command(JOBS[job]))
    from PySide6.QtWidgets import QApplication
    from window_driver import Driver

    _application, app = QApplication([]), Driver(Path("study.medreview"))
    print("ready", flush=True)
    while True:
        number = app.review.current.number
        app.press("U", "Return")
        print(app.review.work.standing(number).id, flush=True)


def run_for(job: str, seconds: float | None) -> tuple[float, list[str], bool]:
    """The time taken, what it printed, and whether the kill came before the end."""
    arguments = [sys.executable, __file__, "--be-killed", job]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout and process.stdout.readline() == "ready\n"
        start = time.perf_counter()
        try:
            assert process.wait(seconds) == 0
        except subprocess.TimeoutExpired:
            process.kill()
        return time.perf_counter() - start, process.stdout.read().split(), process.wait() != 0


def check(job: str, printed: list[str], earlier: set[str]) -> str:
    with Project.open(Path("study.medreview")) as project:
        decisions = {each.id for each in project.decisions.log()}
        state = (len(project.samples.numbers()), len(decisions - earlier), len(project.releases.names()))
    with closing(sqlite3.connect("study.medreview")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert earlier <= decisions
    if job == "review":
        assert set(printed) <= decisions, "A decision that showed as saved is gone."
        return "every saved decision is there"
    assert state in WHOLE_OR_NOTHING[job], state
    if (sums := Path("out/SHA256SUMS")).exists():
        for digest, name in map(str.split, sums.read_text().splitlines()):
            file = sums.with_name(name)
            assert not file.exists() or hashlib.sha256(file.read_bytes()).hexdigest() == digest
    return "nothing changed" if state == WHOLE_OR_NOTHING[job][0] else "done whole"


def prepare(folder: Path) -> None:
    """Two starting points: a project with a round planned, and the same with its reads merged."""
    write_questions(folder / "more.json", MORE)
    planned, merged = folder / "planned.medreview", folder / "merged.medreview"
    import_files(planned, [write_questions(folder / "first.json", SAMPLES)])
    command(["assign", str(planned), "--readers", "A,B", "--out", str(folder)])
    packets = [folder / f"{reader}.medreview" for reader in "AB"]
    for packet in packets:
        read_all(packet)
    shutil.copy(planned, merged)
    command(["merge", str(merged), *map(str, packets)])


def start_afresh(folder: Path, job: str) -> set[str]:
    os.chdir(folder)
    shutil.rmtree("trial", ignore_errors=True)
    Path("trial").mkdir()
    os.chdir("trial")
    shutil.copy(folder / ("planned.medreview" if job == "merge" else "merged.medreview"), "study.medreview")
    with Project.open(Path("study.medreview")) as project:
        return {each.id for each in project.decisions.log()}


def main(kills: int) -> None:
    chance = random.Random(0)
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ |= {"MEDREVIEW_HOME": name, "QT_QPA_PLATFORM": "offscreen"}
        prepare(folder)
        for job in ("review", *JOBS):
            start_afresh(folder, job)
            longest = 1.5 if job == "review" else run_for(job, None)[0]
            ends: Counter[str] = Counter()
            saved = 0
            while ends.total() < kills // 4:
                earlier = start_afresh(folder, job)
                _, printed, was_killed = run_for(job, chance.uniform(0, longest))
                ends[check(job, printed, earlier)] += was_killed
                saved += len(printed)
                if job != "review" and chance.random() < 0.2:  # The job can be done again afterwards.
                    run_for(job, None)
                    assert check(job, [], earlier) == "done whole"
            print(f"{job}: {dict(ends)}", f"({saved} decisions)" if job == "review" else "", flush=True)
        os.chdir(folder.parent)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--be-killed", metavar="JOB", help=argparse.SUPPRESS)
    options = parser.parse_args()
    be_killed(options.be_killed) if options.be_killed else main(options.kills)
