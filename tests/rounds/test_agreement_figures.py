import pytest
from round_helpers import NO, UNSURE, YES, command, hand_out, judge, study

from medreview.domain.flag import AUDIT, Flag, Severity
from medreview.rounds.agreement.job import measure_agreement
from medreview.stats.box_overlap import iou
from medreview.store.project import Project

OVERALL = ("observed", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1")


def test_two_readers_worked_by_hand(tmp_path, capsys):
    # Both yes on 6, both no on 2, and one disagreement each way: 14 of 20 verdicts are yes.
    path = study(tmp_path, 10)
    judge(path, lambda sample: NO if sample.id in ("s0", "s2", "s4") else YES, reader="A")
    judge(path, lambda sample: NO if sample.id in ("s0", "s2", "s6") else YES, reader="B")
    found = command(capsys, "agreement", path)
    expected = (0.8, (0.8 - 0.58) / 0.42, 1 - 19 * 2 / (14 * 6), (0.8 - 0.21) / 0.79)
    assert [found[name]["value"] for name in OVERALL] == pytest.approx(expected)
    assert found["cohen_kappa"][0]["value"] == pytest.approx(expected[1])
    assert [each["value"] for each in found["per_verdict"].values()] == pytest.approx([12 / 14, 4 / 6, None])
    assert found["error_rates"] == []  # No random draw was planned.
    with Project.open(path) as project:
        flags = [Flag(each.uid, "check", Severity.WARNING, "") for each in project.samples.places([1, 3, 5])]
        project.flags.replace(AUDIT, 1, flags)
        figures = measure_agreement(project)
    assert figures.agreement.disagreements == [5, 7]
    assert figures.agreement.pairs[0].table[1] == [[5], [1, 3], []]
    assert [each.against_check.value for each in figures.readers] == [1.0, 0.8]


@pytest.mark.parametrize(
    ("readers", "expected"), [("", [None] * 4), ("A", [None] * 4), ("AB", [1.0, None, None, 1.0])]
)
def test_what_is_undefined_says_so(tmp_path, capsys, readers, expected):
    path = study(tmp_path, 4)
    for reader in readers:
        judge(path, reader=reader)
    found = command(capsys, "agreement", path)
    assert [found[name]["value"] for name in OVERALL] == expected
    with Project.open(path) as project:
        assert "Fleiss’ kappa: undefined" in str(measure_agreement(project))


def test_only_boxes_that_readers_drew_are_compared(tmp_path):
    given = {"box": [50, 50, 60, 60]}
    path = study(tmp_path, 2, regions=[given])
    for reader, box in (("A", [0, 0, 10, 10]), ("B", [5, 0, 15, 10])):
        judge(path, only={"s0"}, reader=reader, correction={"regions": [given, {"box": box}]})
    with Project.open(path) as project:
        figure = measure_agreement(project).agreement.box_iou
    assert (figure.value, figure.samples) == (pytest.approx(50 / 150), [1])
    assert iou((0, 0, 0, 2, 2, 2), (1, 1, 1, 3, 3, 3)) == 1 / 15


@pytest.mark.parametrize("among", [None, range(1, 13)])
def test_error_rates_come_from_unfiltered_rounds_only(tmp_path, capsys, among):
    path = study(tmp_path)
    for packet in hand_out(path, among=among):
        judge(packet, lambda sample: {"s0": NO, "s2": NO, "s1": UNSURE}.get(sample.id, YES))
        command(capsys, "merge", path, packet)
    rates = {each["task"]: each["value"] for each in command(capsys, "agreement", path)["error_rates"]}
    assert rates == ({} if among else {"All tasks": 2 / 11, "even": 2 / 6, "odd": 0})
