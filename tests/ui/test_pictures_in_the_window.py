"""The lead rules on similar images and blacks areas out, by key and mouse."""

import pytest
from picture_helpers import pictured, textured
from PySide6.QtWidgets import QApplication
from small_projects import write_project
from test_rounds_in_the_window import curate
from window_driver import pixels_of, wait_until

from medreview.audit.pictures.shown import shown_pictures
from medreview.domain.pictures import PictureText, Ruling, TextKind, TextMark
from medreview.store.project import Project

MARK = (0.1, 0.1, 0.4, 0.2)


def saved(app):
    wait_until(lambda: not app.window.job_status.is_busy)


def press(app, key):
    """The Curate page has no review to settle."""
    app.press(key, settle=False)
    saved(app)


def opened_by(app, button):
    app.click(button)
    wait_until(QApplication.activeModalWidget)
    dialog = QApplication.activeModalWidget()
    dialog.activateWindow()
    wait_until(lambda: dialog.is_shown and dialog.isActiveWindow())
    return dialog


def test_pairs_are_ruled_on_and_areas_blacked_out(tmp_path, open_window):
    records = [pictured(tmp_path, f"t{n}.png", textured(n), "train") for n in range(2)]
    records += [pictured(tmp_path, f"c{n}.jpg", textured(n), "test") for n in range(2)]
    path = write_project(tmp_path, records)
    with Project.open(path) as project:
        shown = shown_pictures(project, lambda file: file.endswith("t0.png"))[str(tmp_path / "t0.png")]
        project.pictures.save_text(PictureText(shown.identified(), "", (TextMark(MARK, TextKind.NAME),)))
    app = open_window(path)
    step = curate(app, "audit")
    store = step.project.pictures
    app.click(step.run_button)
    wait_until(lambda: "2 of 2" in step.pictures.pairs.text() and "3 of 4" in step.summary.text())

    dialog = opened_by(app, step.pictures.compare_button)
    first, second = (each.pair.subject for each in dialog.entries)
    for key in ("N", "Ctrl+Z", "Y"):
        press(app, key)
        wait_until(lambda: dialog.is_shown)
    assert store.rulings() == {first: Ruling.CONFIRMED} and dialog.place == 1
    app.click(dialog.decisions[1])
    press(app, "Esc")  # While that is being saved.
    wait_until(lambda: "2 of 4" in step.summary.text())
    assert store.rulings()[second] is Ruling.DISMISSED

    dialog = opened_by(app, step.pictures.black_button)
    view = dialog.view
    drawn = view.place_of((0.5, 0.5, 0.75, 0.875))
    app.drag(view, drawn.bottomRight().toTuple(), drawn.topLeft().toTuple())
    saved(app)
    assert [each.area for _, each in store.blackouts()] == [pytest.approx((0.5, 0.5, 0.75, 0.875))]
    assert not pixels_of(view)[int(drawn.center().y()), int(drawn.center().x())].any()
    press(app, "Ctrl+Z")
    assert store.blackouts() == []
    app.click(view, view.place_of(MARK).center().toTuple())
    saved(app)
    assert [each.area for _, each in store.blackouts()] == [MARK]
    press(app, "Esc")
    wait_until(lambda: "1 of 4" in step.summary.text())
