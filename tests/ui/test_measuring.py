"""The tools by key and mouse, and what becomes of a measurement."""

import numpy as np
import phantom
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor
from pytest import approx
from small_projects import phantom_record, write_picture, write_project
from window_driver import LEFT, at, pixels_of, wait_until

from medreview.rounds.assigning import assign
from medreview.rounds.planning import Panellist, Plan
from medreview.store.errors import StoreError
from medreview.store.measurements import MeasurementStore
from medreview.store.project import Project
from medreview.ui.widgets import theme

CALIPER = QColor(theme.CALIPER).getRgb()[:3]


@pytest.fixture
def films(tmp_path):
    """Two questions on one film, and one on another."""
    first, other = write_picture(tmp_path / "1.png", 60), write_picture(tmp_path / "2.png", 90)
    asked = enumerate((first, first, other))
    records = [{"id": f"s{n}", "question": f"{n}?", "answer": "x", "images": [each]} for n, each in asked]
    return write_project(tmp_path, records)


@pytest.fixture
def ct(open_window, tmp_path):
    record = phantom_record(tmp_path)
    record["images"] = [{"path": phantom.write_nifti(tmp_path / "plain.nii.gz").name}]
    return open_window(write_project(tmp_path, [record]))


def drag(app, start, end):
    app.drag(app.panes[0], at(app.panes[0], *start), at(app.panes[0], *end))


def click(app, *voxels):
    pane = app.panes[0]
    for voxel in voxels:
        app.mouse(pane, QEvent.Type.MouseButtonPress, at(pane, *voxel), LEFT, LEFT)
        app.mouse(pane, QEvent.Type.MouseButtonRelease, at(pane, *voxel), LEFT)


def points(app):
    return [caliper.points[:, :2].round(3).tolist() for _, caliper in app.measured]


def is_drawn(app):
    return bool((pixels_of(app.panes[0]) == CALIPER).all(axis=-1).any())


def answer_from_it(app):
    app.press("Ctrl+M")
    return app.review.edited.answer


def test_pan_zoom_and_scroll_are_tools_until_esc(ct):
    pane = ct.panes[0]
    before = pane.content
    ct.press("Ctrl+Shift+S")
    ct.drag(pane, (200, 200), (200, 200 - 3 * 12))
    assert pane.content.slice_index == before.slice_index + 3
    ct.press("Ctrl+Shift+G")
    ct.drag(pane, (200, 300), (200, 150))
    assert pane.content.viewport.zoom == approx(2 * before.viewport.zoom)
    ct.press("Ctrl+Shift+P")
    start = at(pane, 5, 5)
    for _ in range(2):
        ct.drag(pane, (200, 200), (230, 210))
    assert at(pane, 5, 5) - start == approx((60, 20))
    assert pane.content.look.window == before.look.window
    ct.press("Esc")
    ct.drag(pane, (200, 200), (230, 210))
    assert pane.content.look.window != before.look.window


def test_a_ruler_has_handles_moves_and_is_deleted_alone(open_window, films):
    app = open_window(films)
    window = app.panes[0].content.look.window
    app.press("L")
    drag(app, (20, 20), (50, 20))
    drag(app, (20, 100), (80, 100))
    app.press("Esc")
    drag(app, (50, 20), (50, 60))
    assert answer_from_it(app) == "50.0 px"
    drag(app, (35, 40), (5, 50))  # It meets the border, and keeps its length.
    assert points(app) == [[[0, 30], [30, 70]], [[20, 100], [80, 100]]]
    assert app.panes[0].content.look.window == window
    click(app, (50, 100))
    app.press("Del")
    assert points(app) == [[[0, 30], [30, 70]]]
    app.press("Ctrl+Z", "Ctrl+Z")
    assert points(app) == [[[20, 20], [50, 60]], [[20, 100], [80, 100]]]
    assert app.review.edited.answer == "50.0 px"
    app.press("Ctrl+Z")
    assert app.review.edited.answer == "x"


def test_angle_ratio_and_area_go_into_the_answer_and_the_trace(ct):
    ct.press("Ctrl+Shift+A")
    click(ct, (35, 5), (5, 5), (5, 5), (14, 12))  # 6.3 mm across and 6.3 mm down.
    assert answer_from_it(ct) == "45.0 degrees"
    ct.press("Ctrl+Shift+R")
    drag(ct, (5, 20), (23, 20))
    assert not ct.window.services.actions["measure.answer"].isEnabled()
    drag(ct, (38, 15), (38, 43))
    assert answer_from_it(ct) == "0.50"
    ct.press("Ctrl+Shift+O")
    click(ct, (5, 30), (15, 30), (30, 48))
    ct.press("Ctrl+Z")
    click(ct, (15, 40), (5, 40), (5, 30))
    ct.press("Ctrl+Shift+M")
    (step,) = ct.review.edited.trace
    assert (step.text, step.tool["result"]) == ("Measured: 63.0 mm².", {"area_mm2": 63.0})


def test_an_outline_is_drawn_freely_and_esc_drops_only_the_unfinished(open_window, films):
    app = open_window(films)
    pane, turns = app.panes[0], np.linspace(0, 2 * np.pi, 90)
    path = [at(pane, 100 + 40 * np.cos(turn), 80 + 40 * np.sin(turn)) for turn in turns]
    app.press("Ctrl+Shift+O")
    app.mouse(pane, QEvent.Type.MouseButtonPress, path[0], LEFT, LEFT)
    for point in path:
        app.mouse(pane, QEvent.Type.MouseMove, point, held=LEFT)
    app.mouse(pane, QEvent.Type.MouseButtonRelease, path[-1], LEFT)
    assert float(answer_from_it(app).removesuffix(" px²")) == approx(np.pi * 40**2, rel=0.005)
    click(app, (10, 10), (30, 10), (30, 30))
    app.press("Esc")
    assert (len(app.measured), app.viewer.state.tool) == (1, "tool.area")


def test_it_stays_with_its_image_and_its_reader_through_a_restart(open_window, films):
    app = open_window(films)
    app.press("L")
    drag(app, (20, 20), (50, 60))
    app.press("Y")
    assert (app.sample_id, is_drawn(app)) == ("s1", True)
    assert answer_from_it(app) == "x"  # Not until it is chosen for this question.
    app.press("Ctrl+Shift+N")
    assert answer_from_it(app) == "50.0 px"
    app.press("Right")
    assert (app.sample_id, is_drawn(app), app.viewer.state.tool) == ("s2", False, "tool.ruler")
    app.press("Left")
    app.close()
    app = open_window(films, reader="Reader B")
    assert not is_drawn(app)
    app.close()
    app = open_window(films)
    assert points(app) == [[[20, 20], [50, 60]]] and is_drawn(app)
    app.close()
    write_picture(films.with_name("1.png"), 200)
    assert not is_drawn(open_window(films))


def test_a_hidden_repeat_starts_afresh(open_window, films):
    with Project.open(films) as project:
        assign(project, Plan([Panellist("B")], repeats=1), films.parent)
    app = open_window(films.with_name("B.medreview"))
    app.dismiss_message()
    app.press("L")
    found = {}
    for _ in range(6):
        found.setdefault(app.review.current.sample.question, []).append(len(app.measured))
        drag(app, (20, 20 * len(app.measured) + 20), (80, 20 * len(app.measured) + 20))
        assert is_drawn(app)
        app.press("Y")
    assert found == {"0?": [0, 0], "1?": [1, 0], "2?": [0, 0]}


def test_it_shows_only_on_its_slice_and_a_key_leads_back(ct):
    ct.press("L")
    drag(ct, (5, 10), (35, 30))
    ct.press("Up", "Up")
    assert not is_drawn(ct)
    ct.press("Shift+O", "Ctrl+Shift+N")
    assert is_drawn(ct)
    ct.press("Backspace")
    assert ct.measured == []
    ct.press("Ctrl+Z")
    assert is_drawn(ct)


def test_a_write_that_fails_is_told_and_tried_again(open_window, films, monkeypatch):
    def refuse(*_):
        raise StoreError("The disk is full.")

    app = open_window(films)
    work = app.review.work
    with monkeypatch.context() as patch:
        patch.setattr(MeasurementStore, "replace", refuse)
        app.press("L")
        drag(app, (20, 20), (50, 60))
        wait_until(lambda: work.problem)
        assert not work.all_written
    wait_until(lambda: work.all_written)
    assert len(work.project.measurements.of(work.reader.id)) == 1
