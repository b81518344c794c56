"""Projects of a few samples, on the phantom and on drawn pictures."""

import json

import numpy as np
import phantom
import PIL.Image

from medreview.importing.job import import_files


def write_project(folder, records):
    source = folder / "samples.jsonl"
    source.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    import_files(folder / "study.medreview", [source])
    return folder / "study.medreview"


def write_picture(path, grey=120, size=(200, 160)):
    PIL.Image.fromarray(np.full(size[::-1], grey, np.uint8)).save(path)
    return {"path": path.name}


def picture_records(folder, count=4):
    """Sample n shows a flat picture of grey 40 n, so one pixel tells which is on screen."""
    return [
        {
            "id": f"s{n}",
            "task": "odd" if n % 2 else "even",
            "images": [write_picture(folder / f"{n}.png", grey=40 * n)],
            "question": f"Question {n}?",
            "options": {"A": "left", "B": "right", "C": "both"},
            "key": "A",
            "answer": "left",
            "regions": [{"id": "r", "image": 0, "box": [50.25, 40.5, 110, 100.75], "label": "spot"}],
            "trace": [
                {"text": "First look."},
                {"text": "Then the spot.", "region": "r"},
                {"text": "So, left."},
            ],
        }
        for n in range(1, count + 1)
    ]


def phantom_record(folder, **more):
    phantom.write_nifti(folder / "ct.nii.gz", order=(2, 0, 1), flips=(True, False, True))
    phantom.write_nifti(folder / "cube.nii.gz", mask=True)
    return {
        "id": "ct",
        "images": [{"path": "ct.nii.gz", "masks": {"cube": "cube.nii.gz"}}],
        "question": "Where?",
        "answer": "left",
    } | more


def read_export(folder):
    lines = (folder / "test.jsonl").read_text(encoding="utf-8").splitlines()
    return {record["id"]: record for record in map(json.loads, lines)}


def case_record(folder):
    """Two pictures, with a reference for each stage on the way to the diagnosis."""
    trace = [
        {"stage": "Image", "image": 0, "text": "A dense right base."},
        {"stage": "Image", "image": 1, "text": "An air bronchogram."},
        {"stage": "Findings", "text": "Lobar consolidation."},
        {"stage": "Discussion", "text": "Fever favours infection."},
    ]
    images = [record["images"][0] for record in picture_records(folder, 2)]
    asked = {"question": "What is the diagnosis?", "options": {"A": "pneumonia", "B": "tumour"}, "key": "A"}
    return {"id": "case", "task": "diagnosis", "images": images, "trace": trace} | asked
