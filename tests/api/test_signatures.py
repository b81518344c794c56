"""What is public stays for good. A line here may gain a keyword or be added, and must never lose anything."""

import dataclasses
import inspect
import re
import typing

from medreview import api

PUBLIC = """
read_image(image)
read_report(text)
Project.__init__(path, *, create=False)
Project.samples(*, dataset=None, corrected=False, rule='unanimous')
Project.image(id, index=0, *, dataset=None)
Project.decisions(*, dataset=None, history=False)
Project.flags(*, dataset=None)
Project.runs(*, dataset=None)
Project.scores(model, *, dataset=None, against='original')
Project.protocol_scores(protocol, *, dataset=None, against='original', radgraph=None)
Project.figures(models=None, *, dataset=None, against='original', by=None)
Project.publish(folder, models=None, *, dataset=None, against='original', by='task', protocol=None,
    radgraph=None)
Project.change_run(model, *, name=None, size=None)
Project.merge_tasks(tasks, into)
Project.import_reply_columns(path, columns=(), *, mapping=None, dataset=None)
Project.import_questions(path, *, images=None, format=None, mapping=None, dataset=None, replaces=None)
Project.versions(dataset=None)
Project.import_replies(path, model, *, mapping=None, dataset=None, boxes=None)
Project.import_grades(path, reader, *, dataset=None, against='original')
Project.generate(kind, source, *, dataset=None, seed=0, none_of_the_above=False, traps=None, workers=None,
    phase=None, sequence=None, pathology=None, span=2, findings=1, radgraph=None, tasks=(), preview=False,
    modality=None, anatomy=None, vocabulary=None, replace_vocabulary=False)
Project.audit(*, dataset=None, skip_image_text=False)
Project.assign(readers, folder, *, dataset=None, size=None, stratify=None, seed=0, reads=None, repeats=0.0,
    practice=(), instructions='', answer_first=False, show_flags=False, with_images=False, evidence=False,
    blind_share=None, suspects=0, task=None, whole_cases=False, planted=0.0, one_file=False)
Project.merge(packets)
Project.rounds()
Project.agreement(*, dataset=None)
Project.estimate(*, dataset=None, limit=None)
Project.export(folder, *, format='medreview', rule='unanimous', dataset=None, unreviewed=False)
Project.release(folder, *, name=None, format='medreview', rule=None, dataset=None, size=None,
    per_patient=None, seed=None, training=None, without_source_training=None, real_names=None,
    with_images=None, licence=None, citation=None, source=None, ethics=None, preview=False)
Project.train(base, folder, *, name=None, **settings)
Project.close()
"""
FUNCTIONS = {"read_image": api.read_image, "read_report": api.read_report} | {
    f"Project.{name}": method
    for name, method in vars(api.Project).items()
    if name == "__init__" or not name.startswith("_")
}


def untyped(function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def test_the_names_and_signatures_are_those_promised():
    assert api.__all__ == ["Image", "MedReviewError", "Mention", "Project", "read_image", "read_report"]
    found = {f"{name}{untyped(function)}" for name, function in FUNCTIONS.items()}
    assert found == set(PUBLIC.replace("\n    ", " ").strip().splitlines())
    assert [each.name for each in dataclasses.fields(api.Image)] == [
        *("pixels", "masks", "spacing_mm", "direction_lps", "slice_origins_lps"),
        *("inverted", "frames", "warnings"),
    ]


def test_no_annotation_names_a_private_class():
    hints = str([typing.get_type_hints(each) for each in (*FUNCTIONS.values(), api.Image)])
    assert set(re.findall(r"medreview\.[\w.]+", hints)) == {
        "medreview.api.images.Image",
        "medreview.api.reports.Mention",
    }
