"""Times a project of DeepTumorVQA's size: python benchmarks/scale.py [--questions N] [--kind json]

The questions are synthetic, in that benchmark's layout, and in no order of scan. The import runs as the
command, so that its time includes starting Python and its memory is its own.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from medreview.domain.decision import Decision
from medreview.domain.progress import Cancelled
from medreview.domain.verdict import Verdict
from medreview.importing.job import import_files
from medreview.release.exporting import export_test_set
from medreview.store.project import Project

QUESTIONS_PER_SCAN = 476_000 / 9262
ORGANS = ("liver", "spleen", "pancreas", "left kidney", "right kidney", "colon")
STAGES = ("recognition", "measurement", "visual reasoning", "medical reasoning")


def records(count: int) -> Iterator[dict[str, Any]]:
    chance = random.Random(0)
    for number in range(count):
        organ, subtype = chance.choice(ORGANS), chance.randrange(42)
        question = f"What is the volume of the largest lesion in the {organ}, in cm³?"
        options = {letter: f"{chance.uniform(0, 400):.1f}" for letter in "ABCD"}
        key = chance.choice("ABCD")
        yield {
            "qid": f"q{number:06}",
            "image_id": f"BDMAP_{chance.randrange(round(count / QUESTIONS_PER_SCAN)):08}",
            "spacing": "[0.83 0.83 5.0]",
            "shape": "(512, 512, 116)",
            "sex": chance.choice("MF"),
            "age": chance.randrange(20, 90),
            "question": question,
            "answer": options[key],
            "mc_question": " ".join([question, *(f"{letter}: {text}" for letter, text in options.items())]),
            "correct_option": key,
            "organ": organ,
            "lesion": "tumor",
            "question_type": STAGES[subtype % 4],
            "question_subtype": f"subtype {subtype}",
            "requires_tools": ["segment_organ", "measure"],
        }


def write_questions(path: Path, count: int) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, list(next(records(100))))
            writer.writeheader()
            writer.writerows(records(count))
        elif path.suffix == ".jsonl":
            file.writelines(json.dumps(record) + "\n" for record in records(count))
        else:
            file.write(f'{{"version": "2.0", "num_questions": {count}, "questions": [')
            texts = enumerate(map(json.dumps, records(count)))
            file.writelines(f"{',' if number else ''}\n{text}" for number, text in texts)
            file.write("]}")
    return path


def run(*arguments: object) -> tuple[float, float, float]:
    """Seconds on the clock and on the processor, and the peak of memory in MB. Child processes count."""
    start, peak = time.perf_counter(), 0
    processor: dict[int, float] = {}
    with psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                processor |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
    if process.returncode:
        raise SystemExit(process.returncode)
    return time.perf_counter() - start, sum(processor.values()), peak / 1e6


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def verdict_times(project: Project, go_on: Callable[[int], bool]) -> str:
    reader = project.decisions.reader_named("Benchmark")
    times: list[float] = []
    while go_on(len(times)):
        decision = Decision(project.samples.get(len(times) % 100 + 1).uid, reader.id, Verdict.CONSISTENT)
        times.append(milliseconds(partial(project.decisions.append, decision)))
        time.sleep(0.05)
    return f"median {median(times):.1f} ms, worst {max(times):.0f} ms"


def time_queue(project: Project) -> None:
    samples = project.samples
    queue = samples.numbers()
    actions: dict[str, Callable[[], object]] = {
        "whole queue": samples.numbers,
        "filter by stage and anatomy": partial(samples.numbers, stage="measurement", anatomy="liver"),
        "filter by patient": partial(samples.numbers, patient="BDMAP_00000007"),
        "list the patients": partial(samples.values_of, "patient"),
        "search, a sixth match": partial(samples.numbers, "pancr"),
        "search, all match": partial(samples.numbers, "volume"),
        "search, all match three words": partial(samples.numbers, "largest lesion volume"),
        "search for an id": partial(samples.numbers, "q000042"),
        "scroll 40 rows": lambda: list(
            samples.each(queue[(at := random.randrange(len(queue) - 40)) : at + 40])
        ),
    }
    for name, action in actions.items():
        print(f"{name}: {median(milliseconds(action) for _ in range(5)):.0f} ms")


def time_cancelling(project: Project, questions: Path) -> None:
    def cancel_halfway(doing: str, done: int, total: int) -> None:
        if done * 2 >= total:
            asked.append(time.perf_counter())
            raise Cancelled

    asked: list[float] = []
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(import_files, project, [questions], progress=cancel_halfway)
        print("verdict during an import:", verdict_times(project, lambda _: not job.done()))
    print(f"cancel halfway: {time.perf_counter() - asked[0]:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=476_000)
    parser.add_argument("--kind", choices=("json", "jsonl", "csv"), default="json")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        questions = write_questions(folder / f"questions.{options.kind}", options.questions)
        large, small = folder / "large.medreview", folder / "small.medreview"
        seconds, processor, peak = run("-m", "medreview", "import", large, questions)
        print(
            f"import {options.questions}: {seconds:.1f} s ({processor:.1f} on the processor), {peak:.0f} MB"
        )
        print(
            f"files: {questions.stat().st_size / 1e6:.0f} MB in, {large.stat().st_size / 1e6:.0f} MB stored"
        )
        with Project.open(large) as project:
            print(f"open, to the first queue: {milliseconds(project.samples.numbers):.0f} ms")
            time_queue(project)
            print("verdict:", verdict_times(project, lambda made: made < 40))
            with ThreadPoolExecutor(1) as pool:
                start = time.perf_counter()
                job = pool.submit(export_test_set, project, folder / "out", format="source", unreviewed=True)
                print("verdict during an export:", verdict_times(project, lambda _: not job.done()))
            print(f"export {job.result().exported}: {time.perf_counter() - start:.1f} s")
        import_files(small, [write_questions(folder / "few.jsonl", 100)])
        with Project.open(small) as project:
            print("verdict in a project of 100:", verdict_times(project, lambda made: made < 40))
            time_cancelling(project, questions)


if __name__ == "__main__":
    main()
