"""How the rules mark real open answers: python benchmarks/open_answers.py [--data FOLDER] [--list HALF]

The replies are those of ten runs on VQA-RAD and two on SLAKE's English questions. Left out are questions that
are answered yes or no, empty replies, repeats, and replies that are the reference word for word. Questions
are split in two by their text, and 100 replies are drawn from each half. The labels in open_answers.csv are
model-labelled: whether the reply says what the reference says, judged without the image.
"""

import argparse
import csv
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from medreview.domain.run import Reply, Run
from medreview.domain.sample import Sample
from medreview.scoring.marking import ImageSizes, Scorer, item_of
from medreview.scoring.results import ReplyStatus
from medreview.stats.intervals import wilson
from medreview.store.dataset import Dataset
from medreview.store.samples import StoredSample

SEED = 0
DRAWN = {"vqa-rad": 75, "slake": 25}  # From each half.
HALVES = ("tuning", "held out")
REPLY_FIELDS = ("text", "answer_pred", "prediction", "response")


class RealReply(NamedTuple):
    run: str  # Its file, within the data's folder.
    qid: str
    question: str
    reference: str
    text: str

    @property
    def half(self) -> str:
        return HALVES[zlib.crc32(bare(self.question).encode()) % 2]


def bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def records(path: Path) -> list[dict[str, Any]]:
    text = path.read_text(encoding="utf-8")
    return list(json.loads(text) if text.startswith("[") else map(json.loads, text.splitlines()))


def questions_and_rows(folder: Path, run: Path) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    rows = records(run)
    if folder.name == "slake":
        questions = records(folder / "test.json")
        if len(rows) < len(questions):
            questions = [each for each in questions if each["q_lang"] == "en"]
        return (pair for pair in zip(questions, rows, strict=True) if pair[0]["q_lang"] == "en")
    by_qid = {str(each["qid"]): each for each in records(folder / "VQA_RAD Dataset Public.json")}
    if "prompt" in rows[0] and "question_id" in rows[0]:
        return ((by_qid[str(row["question_id"])], row) for row in rows)
    with (folder / "answers/row_to_qid.csv").open() as file:
        return zip([by_qid[row["qid"]] for row in csv.DictReader(file)], rows, strict=True)


def open_replies(data: Path, benchmark: str) -> list[RealReply]:
    found: dict[tuple[str, ...], RealReply] = {}
    for run in sorted((data / benchmark / "answers").rglob("*.json*")):
        if run.name == "metrics.json":
            continue
        for asked, row in questions_and_rows(data / benchmark, run):
            text = next(str(row[name]) for name in REPLY_FIELDS if name in row)
            question, reference = asked["question"], str(asked["answer"])
            if bare(reference) not in ("yes", "no") and bare(text) not in ("", bare(reference)):
                reply = RealReply(
                    run.relative_to(data).as_posix(), str(asked["qid"]), question, reference, text
                )
                found.setdefault((bare(question), bare(reference), bare(text)), reply)
    return list(found.values())


def drawn(data: Path, half: str) -> list[RealReply]:
    chosen = []
    for benchmark, count in DRAWN.items():
        chosen += Random(SEED).sample(
            [each for each in open_replies(data, benchmark) if each.half == half], count
        )
    return chosen


def status_of(reply: RealReply) -> ReplyStatus:
    sample = Sample(id=reply.qid, question=reply.question, answer=reply.reference)
    item = item_of(StoredSample(0, "", Dataset("", "", "", Path()), sample), {})
    return Scorer(Run("", 0, ""), ImageSizes()).result(item, Reply("", reply.text)).status


def labels() -> dict[tuple[str, str], bool]:
    with Path(__file__).with_suffix(".csv").open() as file:
        return {(row["run"], row["qid"]): row["label"] == "right" for row in csv.DictReader(file)}


def report(name: str, replies: list[RealReply]) -> None:
    is_right = labels()
    counts = Counter((status_of(each), is_right[each.run, each.qid]) for each in replies)
    credited, failed = ([counts[status, label] for label in (True, False)] for status in ("right", "wrong"))
    print(f"{name}: {len(replies)} replies, {sum(is_right[each[:2]] for each in replies)} labelled right")
    for title, count in {
        "decided": sum(credited) + sum(failed),
        "credited rightly": credited[0],
        "credited wrongly": credited[1],
        "failed wrongly": failed[0],
    }.items():
        share = wilson(count, len(replies))
        print(f"  {title}: {count}, {share.value:.0%} ({share.low:.1%} to {share.high:.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data/qa"))
    parser.add_argument("--list", choices=HALVES, help="print that half's replies, to label them")
    arguments = parser.parse_args()
    if arguments.list:
        for number, each in enumerate(drawn(arguments.data, arguments.list)):
            print(number, each.question, each.reference, " ".join(each.text.split()), sep=" | ")
        return
    for half in HALVES:
        report(half, drawn(arguments.data, half))


if __name__ == "__main__":
    main()
