"""Reviews of a few questions on a few pictures."""

from contextlib import contextmanager

from small_projects import write_picture, write_project
from test_review_loop import SteppedWrites

from medreview.review.answer_first import review_of
from medreview.review.loop import Images
from medreview.store.project import Project


def question(folder, name, picture, **more):
    image = write_picture(folder / f"{picture}.png", grey=ord(picture[0]))
    return {"id": name, "images": [image], "question": f"What of {name}?", "answer": f"{name}!"} | more


def on_pictures(folder, names):
    """Each is on the picture of its first letter."""
    return write_project(folder, [question(folder, name, name[0]) for name in names.split()])


@contextmanager
def reviewing(path, reader="A"):
    with Project.open(path) as project:
        yield showing_images(review_of(project, reader, SteppedWrites()))


def showing_images(review):
    def shown(_):
        if review.current:
            review.images_are(Images.SHOWN, review.current.number)

    review.listeners.append(shown)
    shown(None)
    return review


def do(review, *moves):
    """Returns the id of the sample that is open after each."""
    opened = []
    for move in moves:
        getattr(review, move)()
        review.work.jobs.run()
        opened.append(review.current.sample.id)
    return opened


def listed(review):
    """The ids of the questions that are shown, case by case."""
    queue = review.queue
    return [
        [review.work.sample(queue.numbers[at]).sample.id for at in queue.questions_in(case)]
        for case in range(queue.case_count)
    ]


def rows(review):
    return [review.case_row(case) for case in range(review.queue.case_count)]
