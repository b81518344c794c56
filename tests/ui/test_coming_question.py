"""The coming question's pictures are rendered ahead, and show only where they are the right ones."""

import shutil
from functools import partial

import numpy as np
import pytest
from small_projects import phantom_record, picture_records, write_project
from window_driver import pixels_of, wait_until

from medreview.rounds.assigning import assign
from medreview.rounds.planning import Panellist, Plan
from medreview.store.project import Project
from medreview.ui.viewer.pane_picture import _Buffer


@pytest.fixture
def rendered(monkeypatch):
    """The image of each picture rendered for a pane."""
    images, render = [], _Buffer.render

    def noted(buffer, recipe):
        images.append(recipe.image)
        render(buffer, recipe)

    monkeypatch.setattr(_Buffer, "render", noted)
    return images


def two_cases(folder):
    first = phantom_record(folder)
    shutil.copy(folder / "ct.nii.gz", folder / "b.nii.gz")
    return [first, first | {"id": "b", "images": [first["images"][0] | {"path": "b.nii.gz"}]}]


def wait_for_those_ahead(app, rendered):
    shown = app.panes[0].content.image
    wait_until(lambda: sum(image is not shown for image in rendered) >= len(app.panes))
    rendered.clear()


def wait_for_the_guess(app):
    coming = app.review.coming_question()
    guess = partial(app.viewer.coming_question.guess_at, coming.sample, coming.case)
    wait_until(guess)
    return guess()


def test_the_next_case_opens_with_no_rendering_and_looks_as_it_would_with(open_window, tmp_path, rendered):
    app = open_window(write_project(tmp_path, two_cases(tmp_path)))
    wait_for_those_ahead(app, rendered)
    app.press("Y")
    ahead = [pixels_of(pane) for pane in app.panes]
    assert (app.sample_id, len(ahead), rendered) == ("b", 3, [])
    for pane, pixels in zip(app.panes, ahead, strict=True):
        pane.picture.clear()
        assert np.array_equal(pixels_of(pane), pixels)
    assert len(rendered) == 3


def test_a_reader_who_goes_elsewhere_sees_that_case(open_window, tmp_path, rendered):
    app = open_window(write_project(tmp_path, picture_records(tmp_path)))
    wait_for_those_ahead(app, rendered)
    app.review.go_to(2)
    app.settle()
    pane = app.panes[0]
    assert pixels_of(pane)[pane.height() // 2, pane.width() // 2, 0] == 3 * 40


def test_the_next_question_is_rendered_ahead_and_moves_nothing_until_it_opens(
    open_window, tmp_path, rendered
):
    record = phantom_record(tmp_path)
    boxed = record | {"id": "boxed", "regions": [{"id": "r", "image": 0, "box": [1, 1, 1, 4, 4, 4]}]}
    app = open_window(write_project(tmp_path, [record, boxed]))
    app.viewer.coming_question.expect(None)
    before = [pixels_of(pane) for pane in app.panes]
    rendered.clear()
    app.viewer.coming_question.expect(app.review.coming_question())
    wait_until(lambda: len(rendered) == 3)
    app.viewer.refresh()
    assert np.array_equal(pixels_of(app.panes[0]), before[0])
    app.press("Y")
    assert (app.sample_id, len(rendered)) == ("boxed", 3)
    assert app.panes[0].content.boxes
    assert not np.array_equal(pixels_of(app.panes[0]), before[0])


def test_a_foreseen_case_opens_where_it_would_unforeseen(open_window, tmp_path, rendered):
    app = open_window(write_project(tmp_path, two_cases(tmp_path)))
    wait_until(lambda: app.window.cache.is_idle)
    wait_for_those_ahead(app, rendered)
    app.press("Down", "Down", "Z", "Z")
    guess = wait_for_the_guess(app)
    app.press("Right")
    assert app.viewing is guess
    foreseen = [pixels_of(pane) for pane in app.panes]
    app.press("Left")
    wait_until(lambda: app.window.is_settled)
    app.viewer.coming_question.expect(None)
    app.press("Right")
    assert app.sample_id == "b" and app.viewing is not guess
    for pane, pixels in zip(app.panes, foreseen, strict=True):
        assert np.array_equal(pixels_of(pane), pixels)


def test_a_foreseen_case_shows_the_box_that_the_reader_left_on_it(open_window, tmp_path):
    records = two_cases(tmp_path)
    records[1] |= {"regions": [{"id": "r", "image": 0, "box": [1, 1, 1, 4, 4, 4]}]}
    app = open_window(write_project(tmp_path, records))
    app.press("Right")
    app.review.edit(lambda sample: sample.replace(regions=()))
    app.press("Left")
    wait_for_the_guess(app)
    app.press("Right")
    assert (app.sample_id, app.viewing.sample.regions) == ("b", ())


def test_a_hidden_repeat_takes_nothing_over_from_its_first_showing(open_window, tmp_path):
    with Project.open(write_project(tmp_path, picture_records(tmp_path, 1))) as project:
        assign(project, Plan([Panellist("B")], repeats=1), tmp_path)
    app = open_window(tmp_path / "B.medreview")
    app.dismiss_message()
    first = app.viewing.views[0]
    app.viewing.toggle_invert(first)
    app.viewer.state.content_changed.emit()
    wait_for_the_guess(app)
    app.press("Y")
    again = app.viewing.views[0]
    assert again.image is first.image and first.invert and not again.invert


def test_the_toolbar_follows_a_question_on_the_same_images(open_window, tmp_path):
    first = phantom_record(tmp_path)
    app = open_window(write_project(tmp_path, [first, first | {"id": "b", "question": "Another?"}]))
    outlines = app.window.services.actions["overlays"]
    outlines.trigger()
    assert outlines.isChecked() and not app.viewer.display.overlays
    app.press("Y")
    wait_until(lambda: app.window.is_settled)
    assert app.viewer.display.overlays and not outlines.isChecked()
