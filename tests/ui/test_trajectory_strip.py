from PySide6.QtGui import QTextDocument
from small_projects import write_picture, write_project


def test_the_strip_follows_the_sample_and_opens_its_sentences(tmp_path, open_window, monkeypatch):
    reports = ["No effusion. <b>Tube</b> & line.", "New small left effusion <i>here</i>."]
    images = [
        write_picture(tmp_path / f"{n}.png") | {"day": n, "report": each} for n, each in enumerate(reports)
    ]
    records = [
        {"images": images, "question": "And the effusion?"},
        {"images": images[:1], "question": "What?"},
    ]
    driver = open_window(write_project(tmp_path, records))
    strip, rows = driver.viewer.strip.trajectories, driver.panel.reports.reports.shown
    assert strip.isVisible()
    assert [text for text, _ in strip.lines[1]] == ["Left pleural effusion", "○ absent", "+ new, small"]
    assert "underline'>No effusion.<" in rows[0].text()
    driver.click(strip, strip.cell_rect(1, 2).center().toTuple())
    assert "bold'>New small" in rows[1].text()
    for row, report in zip(rows, reports, strict=True):
        document = QTextDocument()
        document.setHtml(row.text())
        assert document.toPlainText().endswith(report)
    driver.press("Right")
    assert not strip.isVisible()
    driver.press("Left")
    assert strip.isVisible()
    monkeypatch.setattr(type(driver.review), "is_blind", True)
    driver.viewer.open_sample()
    assert not strip.isVisible()
