"""Kills MedReview at random moments, and checks what is left: python benchmarks/kills.py [--kills N]

Seven in ten kills fall in review. That is the real window, judging as fast as it can between the mishaps of
`review_mishaps.py`, while other processes run commands on its project. The rest are shared by import, merge
and release. Each of those is timed once, and then killed at a random moment within that time.
"""

import argparse
import hashlib
import multiprocessing
import os
import random
import shutil
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from curation import read_all
from review_mishaps import PROJECTS, review_through_mishaps
from scale import write_questions

from medreview.__main__ import main as command
from medreview.importing.job import import_files
from medreview.store.project import Project

PROCESSES = multiprocessing.get_context("forkserver")  # Its children start with the libraries loaded.
PROCESSES.set_forkserver_preload(["kills", "medreview.ui.shell.pages", "medreview.release.freezing"])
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


def run_quietly(arguments: list[str]) -> None:
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    sys.exit(command(arguments))


def run_for(job: str, seconds: float | None) -> tuple[float, bool]:
    """The time taken, and whether the kill came before the end."""
    process = PROCESSES.Process(target=run_quietly, args=(JOBS[job],))
    process.start()
    start = time.perf_counter()
    process.join(seconds)
    assert not process.exitcode
    process.kill()
    process.join()
    return time.perf_counter() - start, process.exitcode != 0


def kill_in_review(chance: random.Random, tally: Counter[str]) -> set[str]:
    """The decisions that had shown as saved."""
    news, sender = PROCESSES.Pipe(duplex=False)
    may_kill = PROCESSES.Lock()
    window = PROCESSES.Process(target=review_through_mishaps, args=(chance.random(), sender, may_kill))
    window.start()
    assert news.poll(120) and news.recv() == ("ready", "")
    end = time.monotonic() + chance.uniform(0, 1.5)
    commands = []
    while time.monotonic() < end:
        time.sleep(chance.uniform(0, 0.2))
        for path in list(Path().glob(PROJECTS))[:1]:
            if not any(each.is_alive() for each in commands):
                commands.append(PROCESSES.Process(target=run_quietly, args=(["samples", str(path)],)))
                commands[-1].start()
    assert may_kill.acquire(timeout=120) and window.is_alive(), "The window failed by itself."
    workers = psutil.Process(window.pid).children()
    window.kill()
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.kill()
    for process in (window, *commands):
        process.join()
    tally["commands"] += sum(each.exitcode == 0 for each in commands)
    saved = set()
    while news.poll():
        event, decision = news.recv()
        tally[event] += 1
        saved.add(decision)
    return saved - {""}


def state_left() -> tuple[set[str], int, int]:
    """The decisions, and how many samples and releases there are."""
    (path,) = Path().glob(PROJECTS)
    with Project.open(path) as project:
        decisions = {each.id for each in project.decisions.log()}
        samples, releases = len(project.samples.numbers()), len(project.releases.names())
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return decisions, samples, releases


def check(job: str, earlier: set[str]) -> str:
    decisions, samples, releases = state_left()
    assert earlier <= decisions
    state = (samples, len(decisions - earlier), releases)
    assert state in WHOLE_OR_NOTHING[job], state
    if (sums := Path("out/SHA256SUMS")).exists():
        for digest, name in map(str.split, sums.read_text().splitlines()):
            file = sums.with_name(name)
            assert not file.exists() or hashlib.sha256(file.read_bytes()).hexdigest() == digest
    return "nothing changed" if state == WHOLE_OR_NOTHING[job][0] else "done whole"


def prepare(folder: Path) -> None:
    """A starting point for each job. The review's questions name no image, so that it starts at once."""
    (folder / "plain.csv").write_text(
        "question,answer\n" + "".join(f"Is it {n}?,yes\n" for n in range(SAMPLES))
    )
    import_files(folder / "plain.medreview", [folder / "plain.csv"])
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
    start = {"review": "plain", "merge": "planned"}.get(job, "merged")
    shutil.copy(folder / f"{start}.medreview", "study.medreview")
    with Project.open(Path("study.medreview")) as project:
        return {each.id for each in project.decisions.log()}


def kill_reviews(folder: Path, kills: int, chance: random.Random) -> None:
    tally: Counter[str] = Counter()
    for _ in range(kills):
        earlier = start_afresh(folder, "review")
        saved = kill_in_review(chance, tally)
        assert earlier | saved <= state_left()[0], "A decision that showed as saved is gone."
    print(f"review: {kills} kills, and every saved decision is there: {dict(tally)}", flush=True)


def kill_jobs(folder: Path, job: str, kills: int, chance: random.Random) -> None:
    start_afresh(folder, job)
    longest, _ = run_for(job, None)
    ends: Counter[str] = Counter()
    while ends.total() < kills:
        earlier = start_afresh(folder, job)
        _, was_killed = run_for(job, chance.uniform(0, longest))
        ends[check(job, earlier)] += was_killed
        if chance.random() < 0.2:  # The job can be done again afterwards.
            run_for(job, None)
            assert check(job, earlier) == "done whole"
    print(f"{job}: {dict(ends)}", flush=True)


def main(kills: int) -> None:
    chance = random.Random(0)
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ |= {"MEDREVIEW_HOME": name, "QT_QPA_PLATFORM": "offscreen", "TMPDIR": name}
        # Before Python 3.12, the fork server is not told where this script's neighbours are.
        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
        prepare(folder)
        kill_reviews(folder, kills - len(JOBS) * (kills // 10), chance)
        for job in JOBS:
            kill_jobs(folder, job, kills // 10, chance)
        os.chdir(folder.parent)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    main(parser.parse_args().kills)
