"""How the built-in reader does on text it was not tuned on: python benchmarks/report_reading.py [--coded CSV]

The CSV holds Indiana University's chest X-ray reports (Open-i), in the columns MeSH, findings and impression.
Its coders left most hedged findings out, so "present" counts for precision, and "present or uncertain" for
recall. They coded no change, which is measured on the model-labelled sentences beside this file.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path
from random import Random

from medreview.evidence.reports import State, read_report
from medreview.stats.intervals import wilson

SEED = 0
# Each finding's MeSH headings, with the first qualifier where the heading alone is wider.
CODES = {
    "effusion": ("Pleural Effusion", "Hydropneumothorax"),
    "pneumothorax": ("Pneumothorax", "Hydropneumothorax"),
    "opacity": ("Opacity", "Density", "Infiltrate", "Airspace Disease"),
    "consolidation": ("Consolidation",),
    "pneumonia": ("Pneumonia",),
    "atelectasis": ("Pulmonary Atelectasis",),
    "edema": ("Pulmonary Edema",),
    "congestion": ("Pulmonary Congestion",),
    "cardiomegaly": ("Cardiomegaly", "Cardiac Shadow/enlarged", "Cardiac Shadow/borderline"),
    "nodule": ("Nodule", "Granuloma", "Calcified Granuloma"),
    "mass": ("Mass",),
    "scarring": ("Cicatrix", "Pulmonary Fibrosis"),
    "thickening": ("Thickening/pleura",),
    "emphysema": ("Emphysema", "Pulmonary Emphysema", "Bullous Emphysema"),
    "rib_fracture": ("Fractures, Bone/ribs",),
}


def halves(path: Path) -> dict[str, list[dict[str, str]]]:
    """Without the reports that nobody coded."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    Random(SEED).shuffle(rows)
    parts = {"tuning": rows[: len(rows) // 2], "held out": rows[len(rows) // 2 :]}
    return {name: [row for row in part if row["MeSH"] != "No Indexing"] for name, part in parts.items()}


def text_of(row: dict[str, str]) -> str:
    return f"{row['findings']}\n\n{row['impression']}"


def coded_findings(row: dict[str, str]) -> set[str]:
    terms = [f"{term.strip()}/" for term in row["MeSH"].split(";")]
    return {
        finding
        for finding, codes in CODES.items()
        if any(term.startswith(f"{code}/") for term in terms for code in codes)
    }


def read_findings(row: dict[str, str]) -> tuple[set[str], set[str]]:
    """Those present, and those present or uncertain."""
    mentions = [each for each in read_report(text_of(row)) if each.finding in CODES]
    present = {each.finding for each in mentions if each.state is State.PRESENT}
    return present, present | {each.finding for each in mentions if each.state is State.UNCERTAIN}


def share(hits: int, total: int) -> str:
    interval = wilson(hits, total)
    return f"{hits / total:.3f} ({hits}/{total}, 95% interval {interval.low:.3f} to {interval.high:.3f})"


def against_coders(rows: list[dict[str, str]]) -> str:
    right = said = found = coded = 0
    for row in rows:
        codes, (present, seen) = coded_findings(row), read_findings(row)
        right, said = right + len(present & codes), said + len(present)
        found, coded = found + len(seen & codes), coded + len(codes)
    return f"{len(rows)} reports, precision {share(right, said)}, recall {share(found, coded)}"


def outcome(sentence: str, labels: str) -> str:
    """Wrong if it says anything that the labels do not; incomplete if it only says less."""
    expected = {frozenset(each.split()) for each in labels.split(";")}
    found = {
        frozenset(filter(None, (each.finding, each.side, each.state, each.change)))
        for each in read_report(sentence)
    }
    if found == expected:
        return "right"
    return "incomplete" if all(any(each <= label for label in expected) for each in found) else "wrong"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coded", type=Path, help="the coded reports")
    options = parser.parse_args()
    if options.coded:
        for name, rows in halves(options.coded).items():
            print(f"{name}: {against_coders(rows)}")
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()[1:]
    print("model-labelled sentences:", dict(Counter(outcome(*line.split(" | ")) for line in lines)))
