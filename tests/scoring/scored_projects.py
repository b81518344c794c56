"""Small projects with runs, whose scores can be worked out by hand."""

from contextlib import contextmanager

from small_projects import write_project

from medreview.domain.decision import Decision
from medreview.domain.run import Reply, Run
from medreview.store.project import Project


def choice(sample_id, key="A", **more):
    options = {"A": "liver", "B": "spleen", "C": "kidney"}
    return {
        "id": sample_id,
        "question": f"Which organ is {sample_id}?",
        "options": options,
        "key": key,
        **more,
    }


@contextmanager
def project_of(folder, records, **runs):
    with Project.open(write_project(folder, records)) as project:
        for name, replies in runs.items():
            add_run(project, name, replies)
        yield project


def uids(project, dataset=None):
    return {
        each.id: each.uid for each in project.samples.places(project.samples.numbers_as_imported(dataset))
    }


def add_run(project, name, replies, dataset="samples", **settings):
    """`replies` holds each id's text, or the fields of its reply."""
    uid = uids(project, dataset)
    made = [Reply(uid[key], **({"text": r} if isinstance(r, str) else r)) for key, r in replies.items()]
    dataset_id = next(each.id for each in project.samples.datasets() if each.name == dataset)
    return project.runs.add(Run(name, dataset_id, "a test", settings), made)


def decide(project, sample_id, verdict, reasons=(), **correction):
    reader = project.decisions.reader_named("Ada")
    project.decisions.append(Decision(uids(project)[sample_id], reader.id, verdict, reasons, "", correction))


def statuses(analysis, run="m"):
    return {item.sample.id: analysis.result(run, number).status for number, item in analysis.items.items()}


def figure(analysis, title):
    return next(each for topic in analysis.topics for each in topic.figures if each.title == title)


def cell(analysis, title, row, column):
    grid = figure(analysis, title)
    return grid.cells[grid.rows.index(row)][grid.columns.index(column)]


def opened(analysis, chosen):
    return [analysis.items[number].sample.id for number in chosen.samples]
