"""The two questions that a verdict may raise, by the real keys."""

import pytest
from small_projects import picture_records, read_export, write_picture, write_project

from medreview.release.exporting import export_test_set


def export(driver, folder):
    export_test_set(driver.review.work.project, folder / "out")
    return read_export(folder / "out")


def with_masks(folder, names):
    masks = {name: write_picture(folder / f"{name}.png", grey=0)["path"] for name in names}
    records = picture_records(folder, 2)
    records[0]["images"][0]["masks"] = masks
    records[0]["question"] = "Where is the spleen?"
    return write_project(folder, records)


@pytest.mark.parametrize(("key", "steps"), [("D", 0), ("K", 3)])
def test_one_key_drops_or_keeps_the_trace(tmp_path, open_window, key, steps):
    driver = open_window(write_project(tmp_path, picture_records(tmp_path)))
    driver.press("Shift+B", "N", "Return", "Return")
    assert (driver.log(), driver.page.follow_up_bar.detail.text()) == ([], "Step 3: “So, left.”")
    driver.press(key)
    (decision,) = driver.log()
    assert (driver.sample_id, decision.reasons) == ("s2", ())  # K is a reason's key too.
    assert len(export(driver, tmp_path)["s1"].get("trace", ())) == steps
    driver.press("Left", "N", "K", "Return")  # The keys are back, and it does not ask twice.
    assert driver.log()[-1].reasons == ("wrong mask",)


def test_esc_loses_nothing_and_e_opens_the_step(tmp_path, open_window):
    driver = open_window(write_project(tmp_path, picture_records(tmp_path)))
    driver.press("Shift+B", "N", "S", "Tab")
    driver.type("my note")
    driver.press("Return", "Esc")
    form = driver.review.form
    assert (form.reasons, form.note, driver.review.edited.key) == (("wrong side",), "my note", "B")
    driver.press("Return", "E", "Ctrl+A")
    driver.type("So, right.")
    driver.press("Return", "Return")
    assert [step["text"] for step in export(driver, tmp_path)["s1"]["trace"]][1:] == [
        "Then the spot.",
        "So, right.",
    ]


def test_moving_on_takes_the_question_away(tmp_path, open_window):
    driver = open_window(write_project(tmp_path, picture_records(tmp_path)))
    driver.press("Shift+B", "N", "Return", "Right", "K")
    assert (driver.log(), driver.page.follow_up_bar.isVisible()) == ([], False)


@pytest.mark.parametrize(
    ("keys", "named"), [(["1"], ["spleen"]), (["2"], ["a"]), (["M", "2"], ["g"]), (["A"], [])]
)
def test_one_key_names_the_mask(tmp_path, open_window, keys, named):
    driver = open_window(with_masks(tmp_path, [*"abcdefg", "spleen"]))
    driver.press("N", "K", "Return", "Esc", "Return")
    assert driver.log() == []
    driver.press(*keys)
    masks = tuple((0, name) for name in named)
    assert [each.masks for each in driver.log()] == [masks]
    driver.press("Left", "Y", "Y", "Ctrl+Z")
    assert driver.log()[-1].masks == masks


def test_the_only_mask_needs_no_question(tmp_path, open_window):
    driver = open_window(with_masks(tmp_path, ["spleen"]))
    driver.press("N", "K", "Return")
    assert [each.masks for each in driver.log()] == [((0, "spleen"),)]


def test_nor_does_one_mask_that_several_images_share(tmp_path, open_window):
    (record,) = picture_records(tmp_path, 1)
    record["images"] = [record["images"][0] | {"masks": {"tumour": "1.png"}}] * 2
    driver = open_window(write_project(tmp_path, [record]))
    driver.press("N", "K", "Return")
    assert [each.masks for each in driver.log()] == [((0, "tumour"),)]


def test_an_option_chosen_without_the_image_is_not_exported_even_once_it_is_found(tmp_path, open_window):
    path = write_project(tmp_path, picture_records(tmp_path))
    (tmp_path / "1.png").rename(tmp_path / "away.png")
    driver = open_window(path)
    driver.press("Shift+B", "U", "Return")
    assert "cannot be exported" in driver.message
    (tmp_path / "away.png").rename(tmp_path / "1.png")
    assert export(driver, tmp_path) == {}
