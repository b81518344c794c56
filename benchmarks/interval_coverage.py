"""How often the estimate's 95% intervals hold the truth: python benchmarks/interval_coverage.py [--runs N]"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from simulated_reading import ERRORS, WAYS, trial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    for errors in ERRORS:
        for way in WAYS:
            came, left, bias, width = trial(errors, way, runs, seed=1)
            held = f"{came:.1%} as they came, {left:.1%} remaining"
            print(f"{errors} errors, {way}: {held}; bias {bias:+.2%}, width {width:.1%}", flush=True)


if __name__ == "__main__":
    main()
