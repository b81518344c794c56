"""format_2/ holds the project of format_1/, upgraded and added to. Every later version must open it."""

import shutil
from pathlib import Path

from medreview import api
from medreview.store.project import Project


def test_a_project_opens_whole(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("format_2") / "study.medreview", tmp_path))
    with Project.open(path) as project:
        (run,), third = project.runs.all(), project.samples.get(3).uid
        (mark,), (grade,) = project.runs.marks(run.id), project.runs.grades(run.id)
        assert (mark.sample_uid, mark.tags, mark.steps, mark.note) == (third, ("side",), {0: False}, "Größe")
        assert (grade.judge, grade.correct) == ("judge", False)
        assert [(each.check, each.evidence.region) for each in project.flags.about(third)] == [
            ("wrong side", 0)
        ]
        assert [each.check for each in project.flags.findings(1)] == ["key position"]
        assert [each.label["structured_signs"]["shape"] for each in project.slice_labels.of(1)] == ["round"]
        assert (len(project.decisions.log()), project.releases.names()) == (8, ["v1"])
    with api.Project(path) as project:
        assert project.scores("tiny").status.tolist() == ["right", "wrong", "wrong", "missing"]
        assert project.scores("tiny", against="v1").status.tolist()[:3] == ["right", "right", "wrong"]
