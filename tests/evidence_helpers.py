"""A project of questions on the CT phantom, and ways to check its masks."""

import csv

from ct_phantom import ABDOMEN, only, painted, write_scan, write_volume
from small_projects import read_export, write_project

from medreview.checking.listing import list_evidence
from medreview.checking.tables import take_table
from medreview.domain.decision import Decision
from medreview.domain.verdict import Verdict
from medreview.release.exporting import export_test_set
from medreview.store.project import Project

MASKS = ("liver", "spleen", "liver_tumor", "colon_lesion")
TUMOURS = [block for block, _ in ABDOMEN["liver_tumor"]]  # 10, 2 and 1 cm³.
QUESTIONS = {
    "spleen": ("organ volume measurement", "What is the volume of the spleen in cm³?", "420"),
    "liver": ("organ volume measurement", "What is the volume of the liver in cm³?", "900"),  # It is 1,536.
    "count": ("lesion counting", "How many tumors are in the liver?", "3"),
    "colon": ("colon lesion existence", "Is there a lesion in the colon?", "No"),
    "prose": ("", "What does the spleen look like?", "Smooth"),
}


class Study:
    def __init__(self, folder):
        self.folder = folder
        write_scan(folder / "scan", only(*MASKS))
        images = [{"path": "scan/ct.nii.gz", "masks": {name: self.mask_path(name) for name in MASKS}}]
        records = [
            {
                "id": name,
                "patient": "p1",
                "task": task,
                "images": images,
                "question": question,
                "answer": answer,
            }
            for name, (task, question, answer) in QUESTIONS.items()
        ]
        self.project = Project.open(write_project(folder, records))

    @staticmethod
    def mask_path(name):
        return f"scan/segmentations/{name}.nii.gz"

    def write_mask(self, path, blocks):
        write_volume(self.folder / path, painted([(block, 1) for block in blocks]))
        return path

    def items(self):
        return {each["name"]: each for each in list_evidence(self.project).items}

    def table(self, *rows):
        """A row is a mask's name, a reader, a verdict and perhaps a file."""
        ids = {name: each["id"] for name, each in self.items().items()}
        with (self.folder / "table.csv").open("w", newline="", encoding="utf-8-sig") as file:
            writer = csv.writer(file, delimiter=";")
            writer.writerow(["Item", "Reader", "Verdict", "File"])
            writer.writerows([ids.get(name, name), *rest, ""][:4] for name, *rest in rows)
        return self.folder / "table.csv"

    def take(self, *rows):
        return take_table(self.project, self.table(*rows))

    def approve(self, *names):
        return self.take(*((name, "Ana", "Approved") for name in names))

    def stored(self, name):
        return self.project.samples.get(list(QUESTIONS).index(name) + 1)

    def read(self, name, verdict=Verdict.CONSISTENT, year=2000, **more):
        reader = self.project.decisions.reader_named(f"Reader of {year}")
        made_at = f"{year}-01-01T00:00:00+00:00"
        self.project.decisions.append(
            Decision(self.stored(name).uid, reader.id, verdict, made_at=made_at, **more)
        )

    def export(self, **options):
        """By id, the answer and what verified it."""
        self.report = export_test_set(self.project, self.folder / "out", **options)
        return {
            name: (row["answer"], row.get("verified_by"))
            for name, row in read_export(self.folder / "out").items()
        }
