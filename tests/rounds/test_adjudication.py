from round_helpers import NO, UNSURE, YES, command, hand_out, judge, lines, queue, study

from medreview.demo.project import write_demo
from medreview.domain.decision import Kind
from medreview.review.loop import Images, Review
from medreview.review.second_look import SecondLook
from medreview.rounds.adjudicating import cases_to_adjudicate
from medreview.store.project import Project


class AtOnce:
    def write(self, work, done, failed):
        done(work())


def test_open_samples_are_queued_settled_and_reopened(tmp_path, capsys):
    path = study(tmp_path, 4)
    first, second = hand_out(path, "AB")
    judge(first, lambda sample: UNSURE if sample.id == "s2" else YES)
    judge(second, only={"s0", "s2"})
    judge(second, NO, only={"s1"}, correction={"answer": "no"})
    command(capsys, "merge", path, first, second)
    with Project.open(path) as project:
        lead = project.decisions.reader_named("Lead")
        corrected, doubted = cases = cases_to_adjudicate(project)
        assert [case.number for case in cases] == [2, 3]  # The fourth still waits for a read.
        read = next(read for read in corrected.reads if read.reader.name == "B")
        review = Review(SecondLook(project, lead, AtOnce(), cases, Kind.ADJUDICATION, ""))
        review.listeners.append(lambda _: review.images_are(Images.SHOWN, review.current.number))
        review.say("")
        review.take(read.decision)
        assert review.current.number == doubted.number
        review.accept()
        assert cases_to_adjudicate(project) == []
        review.undo()
        assert [case.number for case in cases_to_adjudicate(project)] == [3]
    command(capsys, "export", path, tmp_path / "out")
    answers = {name: each["answer"] for name, each in lines(tmp_path / "out/test.jsonl").items()}
    assert answers == {"s0": "yes", "s1": "no"}
    assert command(capsys, "agreement", path)["observed"]["value"] == 1 / 3
    judge(first, NO, only={"s1"})
    command(capsys, "merge", path, first)
    with Project.open(path) as project:
        assert [case.number for case in cases_to_adjudicate(project)] == [2, 3]


def test_the_demo_has_a_simulated_round_and_keeps_its_files_order(tmp_path):
    path = tmp_path / "demo.medreview"
    for _ in range(2):
        write_demo(path)
    assert [each.sample.id for each in queue(path)] == [f"demo-{n:02}" for n in range(1, 37)]
    with Project.open(path) as project:
        assert [reader.simulated for reader in project.decisions.readers()] == [True] * 3
        assert len(project.decisions.log()) == 3 * 28
        assert [case.number for case in cases_to_adjudicate(project)] == [10, 11, 14, 23, 25, 30]
