"""How the built-in reader does on sentences that it was not tuned on."""

from collections import Counter
from pathlib import Path

from medreview.evidence.reports import read_report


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
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()[1:]
    print(dict(Counter(outcome(*line.split(" | ")) for line in lines)))
