import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medreview.domain.errors import MedReviewError
from medreview.evidence.reports import read_report, trajectories, with_sides_joined
from medreview.evidence.reports.radgraph import RadGraph
from medreview.evidence.rules import rules_folder

LINES = Path(__file__).with_name("report_sentences.txt").read_text(encoding="utf-8").splitlines()[1:]


def reading(mentions):
    return "; ".join(" ".join(filter(None, (m.finding, m.side, m.state, m.change))) for m in mentions)


def courses(*reports):
    found = with_sides_joined(trajectories([read_report(each) for each in reports]))
    return {each.name: [point.change or point.state for point in each.points] for each in found}


@pytest.mark.parametrize("line", LINES)
def test_sentences(line):
    sentence, expected = line.split("|")
    assert reading(read_report(sentence)) == expected.strip()


@pytest.mark.parametrize(
    "report",
    [
        "INDICATION: Pneumonia. Known mass.\nCOMPARISON: None.\nFINDINGS: Small left\n effusion.",
        "History: pneumothorax Findings: Small left effusion.",
        "CLINICAL HISTORY\nEdema?\n\nSmall left effusion.",
        "Comparison: CT for mass. Small left effusion.\r\nRECOMMENDATION(S): CT for nodule.",
    ],
)
def test_only_the_findings_are_read(report):
    (mention,) = read_report(report)
    assert reading([mention]) == "effusion left present"
    assert report[slice(*mention.span)].split() == ["Small", "left", "effusion."]


def test_new_and_resolved_are_changes_and_silence_is_unknown():
    assert courses("No effusion.", "Left effusion.", "No effusion.", "Stable tube.") == {
        "left pleural effusion": ["absent", "new", "resolved", "unknown"],
        "right pleural effusion": ["absent", "unknown", "absent", "unknown"],
    }


def test_the_effusion_is_the_one_that_was_placed():
    assert courses("Right effusion.", "The effusion is smaller.") == {
        "right pleural effusion": ["present", "improved"]
    }


def test_better_here_and_worse_there_is_no_one_change():
    later = "Right upper opacity has improved. Right basal opacity is worse."
    assert courses("Right lung opacity.", later) == {"right lung opacity": ["present", "present"]}


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ("Left upper and lower lobe opacity.", "The left upper lobe opacity has resolved.", "unknown"),
        ("Left lower lobe opacity.", "The left lower lobe opacity has resolved.", "resolved"),
        ("Minimal left opacity.", "Extensive left opacity is unchanged.", "present"),
        ("No left opacity.", "FINDINGS: No left opacity. IMPRESSION: Left opacity.", "uncertain"),
        ("Left opacity. The right opacity has resolved.", "The opacity is smaller.", "improved"),
    ],
)
def test_a_change_needs_the_whole_of_both_reports(earlier, later, expected):
    assert courses(earlier, later)["left lung opacity"][1] == expected


@given(st.lists(st.sampled_from([*" ".join(LINES).split(), "\n", "HISTORY:", "Lungs:"]), max_size=40))
def test_any_text_is_read_and_its_spans_hold(words):
    text = " ".join(words)
    assert all(text[slice(*each.span)] == each.sentence for each in read_report(text))


def test_a_user_can_add_a_finding():
    rules_folder().mkdir(parents=True)
    own = rules_folder() / "reports.toml"
    own.write_text('[findings.hernia]\nname = "hiatal hernia"\nwords = ["hiatal/hiatus hernia"]')
    assert reading(read_report("No hiatus hernia.")) == "hernia absent"
    own.write_text('[findings.hernia]\nname = "hiatal hernia"')
    with pytest.raises(MedReviewError, match=r"reports\.toml.*words"):
        read_report("No hiatus hernia.")


@pytest.mark.parametrize(
    "labels",
    [
        ("ANAT-DP", "OBS-DP", "OBS-DA", "OBS-U"),
        (
            "Anatomy::definitely present",
            "Observation::definitely present",
            "Observation::definitely absent",
            "Observation::uncertain",
        ),
    ],
)
def test_radgraph_decides_the_state(tmp_path, labels):
    anatomy, present, absent, uncertain = labels
    text = "Larger left effusion . Pneumothorax , nil . Edema , arguably ."
    entities = [
        (0, present, [["modify", "2"]]),
        (1, anatomy, []),
        (2, present, [["located_at", "1"]]),
        (4, absent, []),
        (8, uncertain, []),
    ]
    graph = {
        str(at): {
            "tokens": text.split()[at],
            "label": label,
            "start_ix": at,
            "end_ix": at,
            "relations": links,
        }
        for at, label, links in entities
    }
    (tmp_path / "g.json").write_text(json.dumps([{"0": {"text": text, "entities": graph}}]))
    _, found = RadGraph(tmp_path / "g.json").read(
        "Larger left effusion. Pneumothorax, nil.\nEdema, arguably.", ""
    )
    assert reading(found) == "effusion left present worsened; pneumothorax absent; edema uncertain"
    assert found[1].sentence == "Pneumothorax, nil."
