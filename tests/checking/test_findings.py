import pytest
from serial_helpers import EFFUSION, NODULE, SerialStudy
from small_projects import write_picture

from medreview.evidence.reports import Change


@pytest.fixture
def study(tmp_path):
    return SerialStudy(tmp_path)


def by_evidence(rows):
    return {name: row for name, row in rows.items() if row.get("verified_by") == "evidence"}


def test_a_finding_is_one_item_over_all_visits_and_is_listed_without_its_films(study):
    for film in study.folder.glob("*.png"):
        film.unlink()
    items = study.items()
    assert {each["kind"] for each in items.values()} == {"finding"}
    effusion, nodule = (set(items[name]["samples"]) for name in (EFFUSION, NODULE))
    assert {"class", "yes", "prose", "7-2-3-DRG-1"} <= effusion - nodule
    assert {"7-1-2-PRG-1", "7-1-3-PD-1"} <= effusion & nodule
    assert items["pneumothorax"]["samples"] == []


def test_a_description_waits_for_all_its_findings_and_prose_for_a_reader(study):
    study.take("approved", EFFUSION)
    passed = by_evidence(study.export("one"))
    assert {"class", "yes"} <= passed.keys()
    assert "7-1-3-PD-1" not in passed
    study.take("approved", NODULE, "right pleural effusion")
    passed = by_evidence(study.export("both"))
    assert {"7-1-3-PD-1", "7-1-3-PRG-1", "7-2-3-DRG-1"} <= passed.keys()
    assert "7-1-2-DRG-1" in study.items()[EFFUSION]["samples"] and "7-1-2-DRG-1" not in passed  # No box.
    assert "prose" not in passed


def test_answers_follow_a_changed_visit_into_an_export(study):
    study.take("approved", NODULE)
    study.change(EFFUSION, 2, Change.WORSENED)
    rows = study.export()
    passed = by_evidence(rows)
    assert passed["class"]["options"][passed["class"]["key"]] == "worsened"
    assert passed["yes"]["answer"] == "Yes"
    assert "effusion has increased in size" in passed["7-1-3-PRG-1"]["answer"]
    assert all("decreased" not in step["text"] for row in passed.values() for step in row.get("trace", ()))
    assert "prose" not in rows


def test_a_rejected_finding_holds_its_questions_back(study):
    study.take("approved", NODULE)
    study.take("rejected", EFFUSION)
    assert study.export().keys().isdisjoint(study.items()[EFFUSION]["samples"])


def test_a_decision_lapses_when_a_film_changes(study):
    study.take("approved", EFFUSION)
    write_picture(study.folder / "0.png", grey=3)
    assert study.items()[EFFUSION]["status"] == "lapsed"
