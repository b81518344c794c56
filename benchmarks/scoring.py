"""Times loading and scoring runs: python benchmarks/scoring.py [--runs N] [--replies N]

The questions are synthetic: six in ten have options, and the others ask for yes or no, a number, a box or a
sentence. Half the replies are bare, and half are sentences that no other reply repeats.
"""

import argparse
import json
import random
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import PIL.Image

from medreview.importing.job import import_files
from medreview.scoring.job import analyse
from medreview.scoring.report.files import write_report, write_tables
from medreview.scoring.runs.loading import LoadOptions, RunLoader
from medreview.store.project import Project

ORGANS = ("liver", "spleen", "pancreas", "left kidney")
STAGES = ("recognition", "measurement", "visual reasoning", "medical reasoning")
KINDS = ["choice"] * 12 + ["yes or no"] * 3 + ["number"] * 3 + ["box", "prose"]


def question(number: int, chance: random.Random) -> dict[str, Any]:
    kind, organ = KINDS[number % len(KINDS)], chance.choice(ORGANS)
    asked: dict[str, dict[str, Any]] = {
        "choice": {
            "question": "Which organ holds the lesion?",
            "options": dict(zip("ABCD", ORGANS, strict=True)),
            "key": "ABCD"[ORGANS.index(organ)],
        },
        "yes or no": {"question": f"Is the {organ} enlarged?", "answer": chance.choice(("yes", "no"))},
        "number": {"question": f"What is the {organ}'s volume in cm³?", "answer": chance.randrange(50, 999)},
        "box": {"question": f"Mark the {organ}.", "regions": [{"box": [20, 20, 60, 70], "role": "answer"}]},
        "prose": {"question": "What has changed?", "answer": f"The lesion in the {organ} has become larger."},
    }
    facets = {"stage": STAGES[number % 4], "task": f"{kind} {number % 7}", "anatomy": organ}
    return {"id": f"q{number}", "images": [{"path": f"{number // 20}.png"}], **facets, **asked[kind]}


def reply(number: int, chance: random.Random) -> dict[str, str]:
    edge = chance.randrange(100, 400)
    said = {
        "choice": chance.choice("ABCD"),
        "yes or no": chance.choice(("yes", "no")),
        "number": f"{chance.uniform(50, 999):.1f}",
        "box": f"[{edge}, {edge}, {edge + 400}, {edge + 500}]",
        "prose": f"the {chance.choice(ORGANS)} lesion has become smaller since the last scan",
    }[KINDS[number % len(KINDS)]]
    wordy = f"I looked at study {chance.getrandbits(32):x} with care. The answer is {said}."
    return {"id": f"q{number}", "response": chance.choice((said, wordy))}


def write_lines(path: Path, records: Iterable[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


@contextmanager
def timed(label: str) -> Iterator[None]:
    clock, processor = time.perf_counter(), time.process_time()
    yield
    spent = time.perf_counter() - clock, time.process_time() - processor
    print("{}: {:.2f} s ({:.2f} s of processor)".format(label, *spent), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--replies", type=int, default=10_000)
    sizes, chance = parser.parse_args(), random.Random(0)
    with TemporaryDirectory() as name:
        folder, numbers = Path(name), range(sizes.replies)
        for scan in range(sizes.replies // 20 + 1):
            PIL.Image.new("L", (100, 100)).save(folder / f"{scan}.png")
        questions = write_lines(folder / "questions.jsonl", (question(n, chance) for n in numbers))
        import_files(folder / "study.medreview", [questions])
        files = [
            write_lines(folder / f"model {run}.jsonl", (reply(n, chance) for n in numbers))
            for run in range(sizes.runs)
        ]
        with Project.open(folder / "study.medreview") as project:
            with timed(f"load and score {sizes.runs} × {sizes.replies}"):
                with timed("  load"):
                    loader = RunLoader(project)
                    for file in files:
                        loader.load(file, LoadOptions(file.stem, boxes="thousandths"))
                with timed("  score"):
                    analysis = analyse(project)
            with timed("score again, as after a mark"):
                analyse(project)
            with timed("report"):
                write_report(analysis, folder / "report.html")
            with timed("tables"):
                write_tables(analysis, folder / "tables")


if __name__ == "__main__":
    main()
