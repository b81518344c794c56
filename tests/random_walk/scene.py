"""What the walk finds on its disk: a lead's project, a packet, and files for the dialogs."""

import json
import shutil
from pathlib import Path

import nibabel
import numpy as np
import phantom

from medreview.demo.project import add_simulated_round, add_simulated_runs
from medreview.importing.job import ImportOptions, import_files
from medreview.rounds.assigning import Panellist, Plan, assign
from medreview.runtime.resource_files import RESOURCES
from medreview.store.project import Project

TABLE_READER = "From a table"


def write_scene(folder: Path) -> tuple[Path, Path]:
    """The project is a copy of the demo, with its round and runs, and a few awkward samples."""
    shutil.copytree(RESOURCES / "demo", folder / "demo")
    phantom.write_dicom_series(folder / "series")
    (folder / "scans" / "one" / "segmentations").mkdir(parents=True)
    phantom.write_nifti(folder / "scans" / "one" / "ct.nii.gz")
    phantom.write_nifti(folder / "scans" / "one" / "segmentations" / "liver.nii.gz", mask=True)
    frames = np.random.default_rng(0).integers(0, 500, (40, 36, 6, 3), np.int16)
    nibabel.save(nibabel.Nifti1Image(frames, np.eye(4)), folder / "cine.nii.gz")
    images = {
        "cine": [{"path": "cine.nii.gz"}],
        "series": [{"path": "series"}],
        "missing": [{"path": "gone.png"}],
        "no-image": [],
    }
    awkward = [
        {"id": name, "question": f"<b>{name}</b>?", "answer": "No", "images": images[name]} for name in images
    ]
    _write_lines(folder / "awkward.jsonl", awkward)
    picture = [{"path": "demo/images/ct/slice_chest.png"}]
    _write_lines(
        folder / "more.jsonl", [{"id": "more", "question": "CT?", "answer": "Yes", "images": picture}]
    )
    _write_lines(folder / "replies.jsonl", [{"id": f"demo-{n:02}", "response": "A"} for n in range(1, 9)])
    (folder / "verdicts.csv").write_text(f"id,reader,verdict\ndemo-02,{TABLE_READER},contradictory\n")

    path = folder / "study.medreview"
    import_files(path, [folder / "demo" / "samples.jsonl"], ImportOptions(dataset="demo"))
    with Project.open(path) as project:
        add_simulated_round(project, project.samples.numbers_as_imported())
        add_simulated_runs(project)
    import_files(path, [folder / "awkward.jsonl"], ImportOptions(dataset="awkward"))
    with Project.open(path) as project:
        assign(project, Plan([Panellist("A")], "demo", size=8, answer_first=True), folder / "packets")
    return path, folder / "packets" / "A.medreview"


def _write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
