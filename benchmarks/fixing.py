"""Times a fix of 50,000 samples: python benchmarks/fixing.py [--questions N] [--fixed N]

The questions are those of `scale.py`. The first of them get a key that is none of their options.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from scale import records, run

_FIXES = {
    "mend": ("--check", "key not among the options"),
    "undo": ("--undo",),
    "reword": ("--reword", "How large is the lesion in the {organ}?", "What is the {organ} lesion's volume?"),
    "drop": ("--check", "key not among the options", "--drop"),
}


def write_questions(path: Path, count: int, faulty: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for number, record in enumerate(records(count)):
            options = {letter: f"{number + step} cm³" for step, letter in enumerate("ABCD")}
            sample = {"id": record["qid"], "images": [f"{record['image_id']}.nii.gz"], "options": options}
            sample |= {"question": record["question"], "answer": options["B"], "key": "B"}
            if number < faulty:
                sample |= {"question": f"How large is the lesion in the {record['organ']}?", "key": "F"}
            file.write(json.dumps(sample) + "\n")
    return path


def main(folder: Path, count: int, fixed: int) -> None:
    path = folder / "large.medreview"
    run("-m", "medreview", "import", path, write_questions(folder / "large.jsonl", count, fixed))
    run("-m", "medreview", "audit", path)
    for name, flags in _FIXES.items():
        seconds, processor, peak = run("-m", "medreview", "fix", path, *flags)
        print(f"{name} {fixed} of {count}: {seconds:.1f} s ({processor:.1f} on the processor), {peak:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=476_000)
    parser.add_argument("--fixed", type=int, default=50_000)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        main(Path(name), options.questions, options.fixed)
