"""A round of evidence from plan to ruling, and a blind read, with each person at the window."""

import pytest
from evidence_helpers import MASKS, TUMOURS, Study
from PySide6.QtWidgets import QFileDialog, QMessageBox
from round_helpers import hand_out, judge
from test_evidence_tab import has_near
from test_rounds_in_the_window import answer_folder_dialogs, curate
from window_driver import wait_until

from medreview.domain.decision import Kind
from medreview.domain.item_outcome import standing_decisions
from medreview.rounds.merging import merge_packets
from medreview.ui.widgets import theme


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path)
    yield study
    study.project.close()


def rest(app, *keys):
    for key in (None, *keys):
        if key:
            app.press(key)
        app.settle()
        wait_until(
            lambda: app.page.is_settled and (app.review.items.is_shown or not app.review.items.is_active)
        )


def test_a_reader_checks_a_packet_and_finish_leads_to_what_is_left(open_window, study, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, title, suggestion, kinds: (suggestion, ""))
    lead = open_window(study.project.path, reader="Lead")
    plan = curate(lead, "plan")
    plan.readers.fill([("A", "", "")])
    plan.answer_first.setChecked(True)  # It is put out of sight, and must not count.
    plan.asks.setCurrentIndex(1)
    plan.with_images.setChecked(True)
    answer_folder_dialogs(monkeypatch, study.folder / "packets")
    lead.click(plan.write_button)
    lead.choose("Choose a folder…")
    assert "4 items of evidence in 1 case" in lead.dismiss_message()
    lead.close()

    app = open_window(study.folder / "packets" / "A.medreview", reader=None)
    assert "Evidence tab" in app.dismiss_message()
    rest(app)
    skipped = app.review.items.current
    app.review.items.move_on()
    rest(app, "Y", "Y")
    app.press("Ctrl+Return", settle=False)
    (box,) = (each for each in app.window.findChildren(QMessageBox) if each.isVisible())
    assert "Evidence not yet checked (2)" in box.text() and "No verdict" not in box.text()
    box.defaultButton().click()
    app.window.activateWindow()
    wait_until(app.window.isActiveWindow)
    assert not app.review.items.work.standing(skipped.id)
    rest(app, "Y", "Y")
    app.press("Ctrl+Return", settle=False)
    assert "Send this file" in app.dismiss_message()
    merge_packets(study.project, [study.folder / "packets" / "A.medreturn"])
    assert study.export()["count"] == ("3", "evidence")


def test_an_adjudicator_sees_the_outlines_and_takes_one_or_their_majority(open_window, study):
    study.approve(*MASKS)
    versions = {"Ana": TUMOURS[:1], "Bo": TUMOURS[:2], "Cy": [TUMOURS[0], *TUMOURS[1:]]}
    study.take(
        *(
            ("liver_tumor", name, "edited", study.write_mask(f"{name}.nii.gz", each))
            for name, each in versions.items()
        )
    )
    app = open_window(study.project.path, reader="Lead")
    step = curate(app, "adjudication")
    wait_until(lambda: step.items_button.text() == "Adjudicate 1 item")
    app.click(step.items_button)
    rest(app)
    card = app.page.evidence.readers
    rows = {
        name: at
        for name in versions
        for at, row in enumerate(card.rows.shown)
        if f">{name}<" in row.heading.text()
    }
    joined = [each.name for each in app.review.work.project.decisions.readers()]
    colours = dict(zip(joined, theme.READERS_OUTLINES, strict=False))
    assert all(colours[name] in card.rows.shown[at].heading.text() for name, at in rows.items())
    assert card.rows.shown[rows["Bo"]].details.text().endswith(" 2")
    app.viewer.show_point(0, app.viewing.views[0].image.grid.to_lps([45, 8.5, 30.5]))
    rest(app)
    assert has_near(app, tuple(bytes.fromhex(colours["Cy"][1:])), 43, 8.5, 30.5)
    assert not has_near(app, tuple(bytes.fromhex(colours["Bo"][1:])), 43, 8.5, 30.5)

    rest(app, f"Alt+{rows['Ana'] + 1}")
    assert study.export()["count"] == ("1", "evidence")
    rest(app, "Ctrl+Z")
    assert "count" not in study.export()
    app.click(card.rows.shown[rows["Ana"]].draft)
    rest(app)
    assert app.viewing.views[0].structures_of("liver_tumor")[0].voxels.sum() == 500
    app.click(card.majority_button)
    rest(app, "Y")
    assert study.export()["count"] == ("2", "evidence")

    app.review.items.step(1)  # To one that the readers agreed on.
    rest(app, "N", "Ctrl+Z")
    rulings = [
        each for each in standing_decisions(study.project.evidence.log()) if each.kind is Kind.ADJUDICATION
    ]
    assert [len(each.settles) for each in rulings] == [3]


def test_two_readers_outlines_that_add_up_to_the_file_are_an_approval(open_window, study):
    study.approve(*MASKS)
    versions = {"Ana": TUMOURS[:1], "Bo": TUMOURS[1:]}
    study.take(
        *(
            ("liver_tumor", name, "edited", study.write_mask(f"{name}.nii.gz", each))
            for name, each in versions.items()
        )
    )
    app = open_window(study.project.path, reader="Lead")
    step = curate(app, "adjudication")
    wait_until(lambda: step.items_button.text() == "Adjudicate 1 item")
    app.click(step.items_button)
    rest(app)
    card = app.page.evidence.readers
    assert {row.details.text().splitlines()[0][-2:] for row in card.rows.shown} == {" 1", " 2"}
    assert card.majority_button.text() == "Combine both"
    app.click(card.majority_button)
    assert "the mask as it came" in app.review.message
    rest(app, "Y")
    assert study.project.evidence.log()[-1].verdict == "approved"


def test_a_blind_read_against_an_edit_is_ruled_on_with_the_edit_in_view(open_window, study):
    study.approve(*MASKS)
    study.take(("liver_tumor", "Ana", "edited", study.write_mask("new.nii.gz", TUMOURS[:2])))
    (packet,) = hand_out(study.project.path, "B", blind_share=1)
    judge(packet, only=["count"])
    app = open_window(packet, reader=None)
    app.settle()
    assert not app.review.items.is_offered
    app.close()
    merge_packets(study.project, [packet])

    app = open_window(study.project.path, reader="Lead")
    agreement = curate(app, "agreement")
    wait_until(lambda: "disagreed with the evidence in 1 of 1" in agreement.evidence.blind.text())
    step = curate(app, "adjudication")
    wait_until(lambda: step.start_button.text() == "Adjudicate 1")
    app.click(step.start_button)
    rest(app)
    wait_until(lambda: "With the edit the answer is “2”" in app.panel.by_evidence.text.text())
    assert app.viewing.views[0].structures_of("liver_tumor")[0].voxels.sum() == 600
    assert app.review.progress.settled == 0
