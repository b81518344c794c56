"""Small studies, and readers who work in their packets as the window does."""

import json

from small_projects import write_project

from medreview.__main__ import main
from medreview.checking import handing_out
from medreview.domain.decision import Decision
from medreview.domain.verdict import Verdict
from medreview.rounds.assigning import Panellist, Plan
from medreview.store.project import Project

YES, NO, UNSURE = Verdict


def study(folder, count=12, **more):
    """Two samples to a patient and scan. A field given as a function gets the sample's index."""
    folder.mkdir(parents=True, exist_ok=True)
    records = []
    for n in range(count):
        record = {"id": f"s{n}", "patient": f"p{n // 2}", "task": "even" if n % 2 == 0 else "odd"}
        record |= {"images": [f"{n // 2}.png"], "question": f"Question {n}?", "answer": "yes"}
        records.append(
            record | {name: value(n) if callable(value) else value for name, value in more.items()}
        )
    return write_project(folder, records)


def hand_out(path, names="ABC", out="packets", with_images=False, **plan):
    with Project.open(path) as project:
        report = handing_out.hand_out(
            project, Plan([Panellist(name) for name in names], **plan), path.parent / out, with_images
        )
    return [path.parent / out / f"{name}.medreview" for name in report.packets]


def queue(path):
    with Project.open(path) as project:
        return list(project.samples.each(project.samples.numbers()))


def judge(path, verdict=YES, only=None, reader="anyone", **more):
    """`verdict` may be a function of the sample."""
    with Project.open(path) as project:
        reader_id = project.decisions.reader_named(reader).id
        newest = {each.sample_uid: each.id for each in project.decisions.log(reader_id)}
        for stored in project.samples.each(project.samples.numbers()):
            if only is None or stored.sample.id in only:
                given = verdict(stored.sample) if callable(verdict) else verdict
                earlier = newest.get(stored.uid)
                project.decisions.append(Decision(stored.uid, reader_id, given, replaces=earlier, **more))


def log_of(path):
    with Project.open(path) as project:
        return sorted(project.decisions.log(), key=lambda each: each.id)


def command(capsys, *arguments):
    """The result, or the refusal's message."""
    code = main([*map(str, arguments), "--json"])
    out, err = capsys.readouterr()
    return err if code else json.loads(out)


def lines(path):
    return {each["id"]: each for each in map(json.loads, path.read_text(encoding="utf-8").splitlines())}
