"""Times the overview's figures at full size: python benchmarks/overview.py [--questions N] [--round N]"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from curation import read_all, timed
from scale import write_questions

from medreview.domain.outcome import Rule
from medreview.rounds.estimating.standing import standing_of
from medreview.rounds.ledger import Ledger
from medreview.store.project import Project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=476_000)
    parser.add_argument("--round", type=int, default=2500)
    sizes = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        path, packets = folder / "study.medreview", [folder / f"{each}.medreview" for each in "ABC"]
        timed("import", "import", path, write_questions(folder / "questions.json", sizes.questions))
        timed("assign", "assign", path, "--readers", "A,B,C", "--size", sizes.round, "--out", folder)
        for packet in packets:
            read_all(packet)
        timed("merge", "merge", path, *packets)
        with Project.open(path) as project:
            start = time.process_time()
            standing_of(Ledger(project), Rule.UNANIMOUS)
            print(f"overview: {time.process_time() - start:.1f} s of processor")


if __name__ == "__main__":
    main()
