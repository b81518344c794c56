import json
from dataclasses import replace
from itertools import product

import pytest
from serial_helpers import BOX, REPORTS, generated

from medreview.domain.correction import corrected
from medreview.domain.evidence import FindingEdit, FindingPlace, Item
from medreview.domain.followed import Follows
from medreview.domain.sample import Sample
from medreview.evidence.reports import Change, State
from medreview.evidence.reports.chart import FilmBox, chart_of
from medreview.evidence.reports.course_edits import ImpossibleCourse, edit_of, version_of, with_word
from medreview.evidence.reports.resting_findings import with_boxes
from medreview.generate.longitudinal.following import follow_findings

BOXES = ("", "", json.dumps({"left effusion": BOX}))
WORDS = (State.ABSENT, State.PRESENT, *Change)


class Patient:
    def __init__(self, folder, reports=REPORTS, boxes=BOXES):
        self.samples = {each.id: each for each in generated(folder, reports, boxes)}
        self.chart = with_boxes(
            chart_of([each.images for each in self.samples.values()]), self.samples.values()
        )
        self.key = next(key for key in self.chart.courses if "effusion" in key[0] and key[1] == "left")
        self.version = version_of(self.chart, self.key)

    def changed(self, visit, word, version=None):
        return with_word(version or self.version, self.chart.courses[self.key], visit, word)

    def follow(self, version=None, edit=None):
        edit = edit or (version and edit_of(self.chart, self.key, version))
        item = Item("id", "case", "name", FindingPlace(*self.key))
        return follow_findings(self.chart, self.samples, [(item, edit)] if edit else [])

    def find(self, start, words):
        return next(
            uid for uid, each in self.samples.items() if uid.startswith(start) and words in each.question
        )


@pytest.fixture
def patient(tmp_path):
    return Patient(tmp_path)


def test_every_generated_answer_holds_as_it_came_but_one_that_lacks_its_box(patient):
    followed = patient.follow()
    assert {each.task for each in patient.samples.values()} == {"PC", "PD", "PRG", "DRG", "DRD"}
    wanted = dict.fromkeys(patient.samples, (Follows.HOLDS, {})) | {"7-1-2-DRG-1": (Follows.NEEDS_A_READ, {})}
    assert {uid: (each.state, each.correction) for uid, each in followed.items()} == wanted
    boxed = patient.follow(replace(patient.version, boxes=(FilmBox(1, tuple(BOX)),)))
    assert boxed["7-1-2-DRG-1"].state is Follows.CHANGES
    assert "has no box" in boxed["7-2-3-DRG-1"].why


def test_an_edit_gives_what_the_generator_makes_of_reports_that_say_so(patient, tmp_path):
    reports = (*REPORTS[:2], REPORTS[2].replace("decreased", "increased"))
    wanted = {(each.id[:5], each.question): each for each in generated(tmp_path, reports, BOXES)}
    followed = patient.follow(patient.changed(2, Change.WORSENED))
    for uid, sample in patient.samples.items():
        remade, right = corrected(sample, followed[uid].correction), wanted[uid[:5], sample.question]
        assert (remade.given_answer, remade.trace, remade.regions) == (
            right.answer,
            right.trace,
            right.regions,
        )
    assert not any(each.is_moved for uid, each in followed.items() if uid.startswith("7-1-2"))


def test_the_options_stay_and_the_key_moves(patient):
    uid = patient.find("7-2-3-PC", "effusion")
    correction = patient.follow(patient.changed(2, Change.STABLE))[uid].correction
    assert "options" not in correction
    assert patient.samples[uid].options[correction["key"]] == "stable"


def test_a_question_on_a_change_that_is_gone_goes_to_a_reader(patient):
    followed = patient.follow(patient.changed(2, Change.STABLE))["7-2-3-DRG-1"]
    assert (followed.state, followed.is_moved) == (Follows.NEEDS_A_READ, True)


def test_a_wrong_side_moves_the_place_and_leaves_questions_on_the_old_side_to_a_reader(patient):
    followed = patient.follow(replace(patient.version, side="right"))
    assert followed["7-2-3-DRG-1"].new == "The right hemithorax."
    assert followed[patient.find("7-2-3-PC", "left")].state is Follows.NEEDS_A_READ
    assert "left" not in followed["7-1-3-PRG-1"].new


def test_a_side_cannot_have_two_courses(tmp_path):
    reports = ("Bilateral effusions.", "Left effusion has increased. Right effusion has decreased.", "")
    patient = Patient(tmp_path, reports, ("", "", ""))
    followed = patient.follow(replace(patient.version, side="right"))
    assert "two courses" in followed[patient.find("7-1-2-PC", "right")].why


def test_placed_boxes_become_the_answer_and_unsettle_a_question_on_the_old_box(patient):
    followed = patient.follow(replace(patient.version, boxes=(FilmBox(2, (10, 20, 30, 40)),)))
    grounding = followed["7-2-3-DRG-1"]
    assert grounding.state is Follows.CHANGES
    assert [(each["image"], each["box"], each["role"]) for each in grounding.correction["regions"]] == [
        (1, [10, 20, 30, 40], "answer")
    ]
    assert followed[patient.find("7-2-3-DRD", "marked")].state is Follows.NEEDS_A_READ
    elsewhere = patient.follow(replace(patient.version, boxes=(FilmBox(2, (50, 20, 70, 40)),)))
    assert not grounding.gives_same_answer(elsewhere["7-2-3-DRG-1"])


def test_no_two_changes_make_an_impossible_course(patient):
    there, gone = {"present", "new", "improved", "stable", "worsened"}, {"absent", "resolved"}
    possible = {*product(there, there - {"new"} | {"resolved"}), *product(gone, ("absent", "new"))}
    refused = 0
    for first, second in product(product(range(3), WORDS), repeat=2):
        try:
            words = patient.changed(*second, patient.changed(*first)).words
        except ImpossibleCourse:
            refused += 1
            continue
        assert words[0] in ("absent", "present")
        assert {words[:2], words[1:]} <= possible
    assert refused


def test_an_imported_question_on_a_finding_that_was_never_there_goes_to_a_reader(patient):
    images = patient.samples["7-2-3-DRG-1"].images
    asked = Sample(id="own", images=images, question="How has the effusion changed?", answer="improved")
    patient.samples = {"own": asked}
    never = patient.changed(2, State.ABSENT, patient.changed(1, State.ABSENT))
    assert patient.follow()["own"].state is Follows.HOLDS
    assert patient.follow(never)["own"].state is Follows.NEEDS_A_READ


@pytest.mark.parametrize("course", [{}, {"side": "left", "words": ["present"], "boxes": []}])
def test_a_damaged_edit_passes_nothing(patient, course):
    followed = patient.follow(edit=FindingEdit(course))
    assert followed[patient.find("7-2-3-PC", "effusion")].state is Follows.NEEDS_A_READ
