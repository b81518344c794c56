"""Walks the window at random for some minutes, one seed after another. It needs no display.

A walk with no haste waits for the window after each input, so its seed mostly gives the same moves again.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from random_walk import walk


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="no new walk starts after this")
    parser.add_argument("--seed", type=int, default=1, help="of the first walk")
    parser.add_argument("--moves", type=int, default=200, help="from each starting place")
    parser.add_argument("--haste", type=float, default=0.4, help="the share of moves that wait for nothing")
    options = parser.parse_args()
    end = time.monotonic() + 60 * options.minutes
    reached: dict[str, set[str]] = defaultdict(set)
    checked: Counter[str] = Counter()
    moves = findings = 0
    for seed in count(options.seed):
        with tempfile.TemporaryDirectory(prefix="walk-") as folder:
            report = walk(Path(folder), seed, options.moves, haste=options.haste)
        print(f"Seed {seed}: {len(report.moves):,} moves, {len(report.findings)} findings", flush=True)
        for finding in report.findings:
            print(finding, end="\n\n", flush=True)
        for kind, names in report.reached.items():
            reached[kind] |= names
        checked.update(report.checked)
        moves, findings = moves + len(report.moves), findings + len(report.findings)
        if time.monotonic() > end:
            break
    missed = reached["known action"] - reached["action"]
    print(f"{moves:,} moves, {findings} findings. Stored decisions, by what was compared: {dict(checked)}")
    print(f"Actions: {len(reached['action'])} of {len(reached['known action'])}. Missed: {sorted(missed)}")
    for kind in ("page", "dialog", "held back"):
        print(f"{kind.capitalize()} ({len(reached[kind])}): {'; '.join(sorted(reached[kind]))}")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
