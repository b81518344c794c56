import numpy as np
import PIL.Image
from small_projects import write_project

from medreview.audit.job import audit
from medreview.audit.report import audit_record
from medreview.store.project import Project


def audited(folder, records):
    with Project.open(write_project(folder, records)) as project:
        audit(project)
        return audit_record(project)


def flagged(record):
    return sorted((flag["sample"], flag["check"], flag["severity"]) for flag in record["flags"])


def closed(sample_id, *options, key="A", **more):
    lettered = dict(zip("ABCDE", options, strict=False))
    return {
        "id": sample_id,
        "question": f"Which, in case {sample_id}?",
        "options": lettered,
        "key": key,
    } | more


def write_body(path, columns=(20, 180), size=(200, 160)):
    """A bright body between those columns, on black."""
    pixels = np.zeros(size[::-1], np.uint8)
    pixels[10:-10, slice(*columns)] = 150
    PIL.Image.fromarray(pixels).save(path)
    return {"path": path.name}


def masked_records(folder):
    """Two questions on a tumour's mask, and one on the liver's."""
    masks = {}
    for name, columns in (("liver", (30, 90)), ("liver_tumor", (40, 60))):
        masks[name] = write_body(folder / f"{name}.png", columns)["path"]
    images = [write_body(folder / "slice.png") | {"masks": masks}]
    questions = {
        "wide": "How wide is the liver tumour?",
        "round": "Is the hepatic lesion smooth?",
        "organ": "Is the liver smooth?",
    }
    return [
        {"id": name, "images": images, "question": text, "answer": "as drawn"}
        for name, text in questions.items()
    ]
