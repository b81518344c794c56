from audit_helpers import closed
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton
from small_projects import write_project
from window_driver import wait_until

from medreview.ui.curate.fix_forms import DropForm, RewordForm
from medreview.ui.curate.fix_preview import FixPreview


def audit_step(open_window, folder):
    options = "Glioma", "Abscess", "None of the above"
    records = [closed(name, *options, key="C", true_answer="glioma", task=name) for name in ("one", "two")]
    driver = open_window(write_project(folder, records))
    pages = driver.window.commands.pages
    pages.show_curate()
    step = pages.curate.audit
    pages.curate.show_step(step)
    driver.click(step.run_button)
    wait_until(lambda: button(step.flags, "Preview 2 fixes"))
    return driver, pages, step


def button(within, text):
    return next((b for b in within.findChildren(QPushButton) if b.text() == text and b.isVisible()), None)


def dialog(step, kind):
    wait_until(lambda: any(each.isVisible() for each in step.window().findChildren(kind)))
    return next(each for each in step.window().findChildren(kind) if each.isVisible())


def stored(step):
    return [each.sample for each in step.project.samples.each(step.project.samples.numbers())]


def test_a_check_is_previewed_applied_in_part_shown_to_the_reader_and_undone(open_window, tmp_path):
    driver, pages, step = audit_step(open_window, tmp_path)
    driver.click(button(step.flags, "Preview 2 fixes"))
    preview = dialog(step, FixPreview)
    shown = [preview.rows.index(0, place).data() for place in (2, 3)]
    assert shown == ["Answer C: None of the above", "Answer A: Glioma"]
    second = preview.table.visualRect(preview.rows.index(1, 0)).center()
    QTest.mouseClick(preview.table.viewport(), Qt.MouseButton.LeftButton, pos=second)
    driver.click(button(preview, "Mend 1 sample"))
    wait_until(lambda: button(step.flags, "Preview 1 fix"))
    assert [each.key for each in stored(step)] == ["A", "C"]
    assert step.fixes.table.texts()[0][2].startswith("Reader A, ")
    driver.click(step.review_button)
    wait_until(lambda: driver.review and driver.review.current and not pages.curate.isVisible())
    driver.settle()
    assert sorted(driver.review.work.sample(n).sample.key for n in driver.review.queue.numbers) == ["A", "C"]
    pages.show_curate()
    wait_until(lambda: not step.reading.is_running and button(step.fixes, "Undo"))
    driver.click(button(step.fixes, "Undo"))
    wait_until(lambda: button(step.flags, "Preview 2 fixes"))
    assert ([each.key for each in stored(step)], driver.log()) == (["C", "C"], [])


def test_a_template_is_reworded_after_a_slip_and_everything_can_be_dropped(open_window, tmp_path):
    driver, pages, step = audit_step(open_window, tmp_path)
    driver.click(step.fixes.reword_button)
    form = dialog(step, RewordForm)
    form.old.setText("Which, in {x}")
    form.new.setText("In {case}, <b>which</b>?")
    driver.click(form.preview_button)
    wait_until(form.problem.isVisible)
    form.old.setText("Which, in case {case}?")
    driver.click(form.preview_button)
    driver.click(dialog(step, FixPreview).apply_button)
    wait_until(lambda: step.fixes.table.rowCount() == 1)
    assert stored(step)[0].question == "In one, <b>which</b>?"
    driver.click(step.fixes.drop_button)
    form = dialog(step, DropForm)
    form.words.setText("glioma")
    driver.click(form.preview_button)
    driver.click(dialog(step, FixPreview).apply_button)
    wait_until(lambda: step.fixes.table.rowCount() == 2)
    pages.show_review()
    wait_until(lambda: driver.review and not driver.review.queue.numbers)
    assert driver.review.current is None
