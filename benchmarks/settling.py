"""Times settling by evidence at DeepTumorVQA's size: python benchmarks/settling.py [--scans N]

A scan has 30 masks, 10 of them approved, and 51 or 52 questions. The files are empty, and the stored results
are made up, with a tenth of the answers corrected. So this times their use, and not the measuring.
"""

import argparse
import json
import resource
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from medreview.checking.deciding import settle_case
from medreview.checking.updating import current_ledger
from medreview.domain.evidence import ItemDecision, ItemVerdict
from medreview.domain.followed import Followed, Follows
from medreview.domain.outcome import Rule
from medreview.importing.job import import_files
from medreview.runtime.thread_tuning import as_background_work
from medreview.settling.items import ItemIndex
from medreview.settling.results import Results
from medreview.store.project import Project

QUESTIONS_PER_SCAN = 476_000 / 9262
ORGANS = (
    "liver",
    "spleen",
    "pancreas",
    "kidney_left",
    "kidney_right",
    "colon",
    "stomach",
    "aorta",
    "gallbladder",
    "duodenum",
)
MASKS = (*ORGANS, *(f"vertebra_{number}" for number in range(20)))


@contextmanager
def timed(what: str) -> Iterator[None]:
    clock, processor = time.perf_counter(), time.process_time()
    with as_background_work():
        yield
    print(
        f"{what}: {time.perf_counter() - clock:.2f} s, {time.process_time() - processor:.2f} s of processor",
        flush=True,
    )


def write_questions(folder: Path, scans: int) -> Path:
    with (folder / "questions.jsonl").open("w", encoding="utf-8") as file:
        for scan in range(scans):
            (folder / str(scan)).mkdir()
            masks = {name: f"{scan}/{name}.nii.gz" for name in MASKS}
            for path in (f"{scan}/ct.nii.gz", *masks.values()):
                (folder / path).touch()
            shared = {"patient": f"p{scan}", "task": "organ volume measurement", "answer": "100"}
            images = [{"path": f"{scan}/ct.nii.gz", "masks": masks}]
            for number in range(round(scan * QUESTIONS_PER_SCAN), round((scan + 1) * QUESTIONS_PER_SCAN)):
                question = f"What is the volume of the {ORGANS[number % 10].replace('_', ' ')} in cm³?"
                file.write(json.dumps(shared | {"id": number, "images": images, "question": question}) + "\n")
    return folder / "questions.jsonl"


def approve_and_store_results(project: Project) -> None:
    index, reader = ItemIndex(project), project.decisions.reader_named("Reader")
    results, approvals = Results(index), []
    changed = {"answer": "90", "trace": [{"text": "The mask's voxels add up to 90 cm³. " * 3}] * 4}
    for scan in index.every_scan():
        items = [index.items_on(scan)[0, name] for name in ORGANS]
        approvals += [ItemDecision(item.id, reader.id, ItemVerdict.APPROVED, item.id) for item in items]
        results.contents(items)
        results.followed(scan, {})
        contents, (slot,) = results.take_wanted()
        for its_slot, item in contents.items():
            results.keep_content(its_slot, item.id)
        holds = [
            Followed(Follows.HOLDS, masks, old="100", new="100", title="Volume")
            for masks in results.masks_under(scan)
        ]
        holds[::10] = [Followed(Follows.CHANGES, each.masks, changed, "100", "90") for each in holds[::10]]
        results.keep_followed(slot, holds)
    results.save()
    project.evidence.take_in(approvals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=9262)
    with TemporaryDirectory() as name:
        path = Path(name) / "study.medreview"
        with timed("Writing and importing the questions"):
            import_files(path, [write_questions(Path(name), parser.parse_args().scans)])
        with Project.open(path) as project, timed("Finding what each rests on, and storing results"):
            approve_and_store_results(project)
        with Project.open(path) as project:
            with timed("Settling every sample"):
                outcomes = current_ledger(project, Rule.UNANIMOUS).outcomes(Rule.UNANIMOUS)
            print(dict(Counter(each.status.value for each in outcomes.values())))
            index, middle = ItemIndex(project), len(outcomes) // 2
            with timed("Listing the first case's items"):
                index.of_case(project.samples.get(1))
            with timed("Listing another's"):
                index.of_case(project.samples.get(middle))
            with timed("Settling that case"):
                settle_case(index, project.samples.get(middle))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
