"""Times a new version against an import: python benchmarks/versions.py [--questions N]

The questions are those of `scale.py`. Each version replaces the first import, in a copy of its project.
"""

import argparse
import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scale import records, run

Records = Iterator[dict[str, Any]]


def mended(count: int, every: int = 100) -> Records:
    """One in so many gets another key, and one in a thousand goes."""
    for number, record in enumerate(records(count)):
        if number % every == 0:
            record["correct_option"] = "A" if record["correct_option"] != "A" else "B"
            record["answer"] = record["mc_question"].split(f"{record['correct_option']}: ")[1].split()[0]
        if number % 1000 != 1:
            yield record


def renumbered(count: int) -> Records:
    return (record | {"qid": f"q{number:06}"} for number, record in enumerate(mended(count)))


_VERSIONS: dict[str, Callable[[int], Records]] = {
    "1% changed": mended,
    "1% changed, and renumbered": renumbered,
    "all changed": lambda count: mended(count, every=1),
}


def written(path: Path, some: Records) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in some)
    return path


def main(folder: Path, count: int) -> None:
    first, copy = folder / "first.medreview", folder / "copy.medreview"
    seconds, base, peak = run(
        "-m", "medreview", "import", first, written(folder / "set.jsonl", records(count))
    )
    print(f"import of {count}: {seconds:.1f} s ({base:.1f} on the processor), {peak:.0f} MB", flush=True)
    for name, version in _VERSIONS.items():
        shutil.copyfile(first, copy)
        file = written(folder / "next.jsonl", version(count))
        seconds, processor, peak = run("-m", "medreview", "import", copy, file, "--replaces", "set")
        cost = f"{processor:.1f} on the processor, {processor / base:.2f} imports"
        print(f"{name}: {seconds:.1f} s ({cost}), {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=476_000)
    with TemporaryDirectory() as name:
        main(Path(name), parser.parse_args().questions)
