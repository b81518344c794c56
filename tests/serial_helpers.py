"""A project on one patient's three drawn films, with generated and imported questions."""

import csv
import json

from small_projects import read_export, write_picture, write_project

from medreview.checking.listing import list_evidence
from medreview.checking.tables import take_table
from medreview.checking.worker_functions import contents_of
from medreview.domain.evidence import ItemDecision, ItemVerdict
from medreview.evidence.reports.course_edits import edit_of, version_of, with_word
from medreview.generate.generator import GenerateOptions
from medreview.generate.longitudinal.questions import generate
from medreview.generate.longitudinal.report_table import units
from medreview.release.exporting import export_test_set
from medreview.settling.items import ItemIndex
from medreview.store.project import Project

DAYS = (0, 9, 24)
REPORTS = (
    "No effusion. Right upper lobe nodule.",
    "New moderate left effusion. The nodule is unchanged.",
    "The left effusion has decreased. Stable nodule. No pneumothorax.",
)
BOX = [120, 90, 180, 150]
EFFUSION, NODULE = "left pleural effusion", "right lung nodule"
IMPORTED = {  # All on the last two films.
    "class": ("PC", "How has the left effusion changed?", "improved"),
    "yes": ("", "Has the left effusion worsened?", "No"),
    "prose": ("PD", "Describe the course of the effusion.", "The left effusion has decreased."),
}


def generated(folder, reports=REPORTS, boxes=("", "", "")):
    with (folder / "r.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [("7", day, f"{n}.png", reports[n], boxes[n]) for n, day in enumerate(DAYS)]
        csv.writer(file).writerows([("patient", "day", "image", "report", "boxes"), *rows])
    options = GenerateOptions(span=3, findings=2)
    return generate(units(folder / "r.csv", options)[0], options).samples


class SerialStudy:
    def __init__(self, folder):
        self.folder = folder
        for n in range(3):
            write_picture(folder / f"{n}.png", grey=60 + 50 * n)
        samples = generated(folder, boxes=("", "", json.dumps({"left effusion": BOX})))
        records = [each.to_record() for each in samples]
        images = next(each["images"] for each in records if each["id"].startswith("7-2-3"))
        records += [
            {"id": name, "patient": "7", "task": task, "images": images, "question": asked, "answer": answer}
            for name, (task, asked, answer) in IMPORTED.items()
        ]
        self.path = write_project(folder, records)

    def items(self):
        with Project.open(self.path) as project:
            return {each["name"]: each for each in list_evidence(project).items}

    def take(self, verdict, *names):
        rows = "".join(f"{self.items()[name]['id']},Ana,{verdict}\n" for name in names)
        (self.folder / "table.csv").write_text(f"item,reader,verdict\n{rows}", encoding="utf-8")
        with Project.open(self.path) as project:
            take_table(project, self.folder / "table.csv")

    def change(self, name, visit, word, reader="Ana"):
        item_id = self.items()[name]["id"]
        with Project.open(self.path) as project:
            index = ItemIndex(project)
            item = index.find([item_id])[item_id]
            chart, key = index.chart_of(item), item.place.key
            edit = edit_of(chart, key, with_word(version_of(chart, key), chart.courses[key], visit, word))
            reader, (content,) = project.decisions.reader_named(reader), contents_of([item], chart)
            project.evidence.append([ItemDecision(item.id, reader.id, ItemVerdict.EDITED, content, edit)])

    def export(self, name="out"):
        with Project.open(self.path) as project:
            export_test_set(project, self.folder / name)
        return read_export(self.folder / name)
