import json

import numpy as np
from PySide6.QtGui import QColor
from small_projects import write_picture, write_project
from window_driver import pixels_of, wait_until

from medreview.domain.run import Reply, Run
from medreview.ui.models.frame_dialog import FrameDialog
from medreview.ui.models.load_dialog import LoadDialog, choose_runs
from medreview.ui.widgets import theme


def open_study(open_window, folder):
    image = write_picture(folder / "a.png", size=(200, 100))
    regions = [{"box": [10, 10, 50, 50], "role": "answer"}]
    records = [
        {"id": name, "question": f"Where is {name}?", "images": [image], "regions": regions} for name in "ab"
    ]
    return open_window(write_project(folder, records))


def settled_dialog(driver):
    def shown():
        return [
            each for each in driver.window.findChildren(LoadDialog) if each.isVisible() and each.is_settled
        ]

    wait_until(shown)
    return shown()[0]


def test_an_unknown_table_is_mapped_previewed_and_loaded(open_window, tmp_path):
    driver, loaded = open_study(open_window, tmp_path), []
    project, path = driver.window.commands.project, tmp_path / "run.jsonl"
    path.write_text("\n".join(json.dumps({"id": name, "said": "[0, 500, 1000, 750]"}) for name in "abz"))
    choose_runs(
        driver.window.services, driver.window.commands.opened, lambda: loaded.append(True), [path, path]
    )
    dialog = settled_dialog(driver)
    assert not dialog.load_button.isEnabled()
    dialog.fields["response"].setCurrentText("said")
    view = settled_dialog(driver).view
    assert view.headline.text().startswith("2 of 3 rows")
    assert "Line 3" in view.left_out.toPlainText()
    view.boxes.frames.setCurrentIndex(view.boxes.frames.findData("gemini"))
    wait_until(lambda: not view.boxes.is_waiting)
    pixels = pixels_of(view.boxes.picture)
    ys, xs = np.nonzero((pixels == QColor(theme.READERS[0]).getRgb()[:3]).all(axis=2))
    # The picture is half as high as wide, so it fills the middle half of the square.
    shares = np.array([xs.min(), xs.max(), ys.min(), ys.max()]) / len(pixels)
    assert np.allclose(shares, [0.5, 0.75, 0.25, 0.75], atol=0.02)
    assert project.runs.all() == []
    driver.click(dialog.load_button)
    wait_until(lambda: loaded)
    assert [(run.name, run.settings["boxes"]) for run in project.runs.all()] == [("run", "gemini")]

    again = settled_dialog(driver)
    again.fields["response"].setCurrentText("said")
    assert "has this name" in settled_dialog(driver).obstacle.text()
    assert not again.load_button.isEnabled()
    again.reject()


def test_a_stored_runs_frame_is_changed(open_window, tmp_path):
    driver = open_study(open_window, tmp_path)
    project, stored = driver.window.commands.project, driver.review.current
    run = Run("m", stored.dataset.id, "file", {"boxes": "qwen2.5-vl:280x140", "text_only": False})
    project.runs.add(run, [Reply(stored.uid, "[1, 2, 30, 40]")])
    driver.press("Ctrl+3", settle=False)
    page = driver.window.commands.pages.models
    driver.click(page.buttons["Box coordinates…"])
    wait_until(lambda: driver.window.findChild(FrameDialog))
    dialog = driver.window.findChild(FrameDialog)
    assert dialog.boxes.frame == "qwen2.5-vl:280x140"
    dialog.boxes.choose("gemini")
    dialog.accept()
    wait_until(lambda: page.analysis and page.analysis.runs[0].settings["boxes"] == "gemini")
    assert project.runs.all()[0].settings == {"boxes": "gemini", "text_only": False}
