"""The demo opens audited, and its simulated readers give way to the newcomer."""

import csv
from dataclasses import replace

import pytest

from medreview.demo.project import add_simulated_round, import_samples, write_demo
from medreview.demo.stored_audit import AUDIT_FILE, audit_afresh
from medreview.domain.decision import Decision, Kind
from medreview.domain.flag import AUDIT
from medreview.domain.outcome import AWAITING_READS, Rule
from medreview.domain.verdict import Reason, Verdict
from medreview.release.exporting import export_test_set
from medreview.rounds.adjudicating import cases_to_adjudicate
from medreview.rounds.agreement.job import measure_agreement
from medreview.rounds.estimating.standing import standing_of
from medreview.rounds.ledger import Ledger
from medreview.rounds.planning import Panellist, Plan, plan_round
from medreview.store.project import Project

EVERY_SAMPLE = range(1, 37)
DISPUTED = [10, 11, 14, 23, 25, 30]


@pytest.fixture
def demo(tmp_path):
    write_demo(tmp_path / "demo.medreview")
    with Project.open(tmp_path / "demo.medreview") as project:
        yield project


def judge(project, numbers, verdict, name="Newcomer", **more):
    reader = project.decisions.reader_named(name)
    made = [
        Decision(each.uid, reader.id, verdict, saw_images=True, **more)
        for each in project.samples.each(list(numbers))
    ]
    project.rounds.take_in(made)
    return made


def exported(project):
    folder = project.path.parent / "export"
    export_test_set(project, folder)
    with (folder / "outcomes.csv").open(encoding="utf-8-sig", newline="") as file:
        return {int(row["id"][-2:]): row["outcome"] for row in csv.DictReader(file)}


def to_adjudicate(project):
    return sorted(case.number for case in cases_to_adjudicate(project))


def test_the_stored_audit_is_what_an_audit_finds(tmp_path):
    import_samples(tmp_path / "fresh.medreview")
    with Project.open(tmp_path / "fresh.medreview") as project:
        fresh = audit_afresh(project).to_json().decode()
    assert AUDIT_FILE.read_text(encoding="utf-8") == fresh, "Run packaging/audit_demo.py."


def test_the_demo_has_an_estimate_and_disputes_before_and_after_the_newcomers_verdicts(demo):
    assert to_adjudicate(demo) == DISPUTED
    for numbers in ([], [1, 19, 25]):
        judge(demo, numbers, Verdict.CONSISTENT)
        standing = standing_of(Ledger(demo), Rule.UNANIMOUS)
        assert standing.to_adjudicate and standing.estimates.overall.wrong.value > 0


def test_an_earlier_demo_gains_the_audit_and_keeps_its_work_and_an_audit_of_its_own(tmp_path):
    path = tmp_path / "demo.medreview"
    import_samples(path)
    with Project.open(path) as project:
        add_simulated_round(project, list(EVERY_SAMPLE))
        judge(project, [25], Verdict.CONSISTENT)
    write_demo(path)
    with Project.open(path) as project:
        (dataset,) = project.samples.datasets()
        errors = [each for each in project.flags.tallies(dataset.id) if each.source == AUDIT]
        assert {number for each in errors for number in each.numbers} == {8, 9, 10, 11, 25}
        assert exported(project)[25] == "accepted"
        project.flags.replace(AUDIT, dataset.id, [])
    write_demo(path)
    with Project.open(path) as project:
        assert not project.flags.of(dataset.id, AUDIT)


@pytest.mark.parametrize("kind", [Kind.INDEPENDENT, Kind.UNBLINDED])
@pytest.mark.parametrize(
    ("verdict", "more", "outcome"),
    [
        (Verdict.CONSISTENT, {}, "accepted"),
        (Verdict.CONTRADICTORY, {}, "rejected"),
        (
            Verdict.CONSISTENT,
            {"reasons": (Reason.WRONG_ANSWER,), "correction": {"question": "?"}},
            "corrected",
        ),
    ],
)
def test_every_sample_is_exported_as_the_newcomer_decided(demo, kind, verdict, more, outcome):
    for number in EVERY_SAMPLE:
        own = more | {"correction": {"question": f"Is it {number}?"}} if more else {}
        judge(demo, [number], verdict, kind=kind, **own)
    assert exported(demo) == dict.fromkeys(EVERY_SAMPLE, outcome)
    assert len(measure_agreement(demo).agreement.observed.samples) == 28
    assert {Ledger(demo).final_verdict(number) for number in (1, 10, 19)} == {verdict}


def test_the_newcomers_last_verdict_decides_and_an_undone_one_leaves_it_to_the_simulated_readers(demo):
    (first,) = judge(demo, [25], Verdict.CONSISTENT)
    assert to_adjudicate(demo) == [10, 11, 14, 23, 30]
    (second,) = judge(demo, [25], Verdict.CONTRADICTORY, kind=Kind.UNBLINDED)
    assert exported(demo)[25] == "rejected"
    demo.rounds.take_in([replace(each.again(), verdict=None, replaces=each.id) for each in (first, second)])
    assert to_adjudicate(demo) == DISPUTED


def test_people_in_the_demo_keep_the_usual_rules_among_themselves(demo):
    planned = plan_round(demo, Plan([Panellist("A"), Panellist("B")]), [1, 2, 3])
    demo.rounds.add(planned.round, planned.readers, planned.assignments)
    judge(demo, [1, 2, 3], Verdict.CONSISTENT, "A")
    judge(demo, [1], Verdict.CONSISTENT, "B")
    judge(demo, [2], Verdict.CONTRADICTORY, "B")
    outcomes = Ledger(demo).outcomes(Rule.UNANIMOUS)
    assert outcomes[1].is_passed
    assert (outcomes[2].why, outcomes[3]) == ("the readers disagree", AWAITING_READS)
