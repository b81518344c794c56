import hashlib
import json
from collections import Counter

import pytest
from round_helpers import NO, UNSURE, YES, command, judge, lines, study

from medreview.domain.progress import Cancelled
from medreview.domain.verdict import Reason
from medreview.importing.job import ImportOptions, import_files
from medreview.release.freezing import release
from medreview.store.project import Project


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_target_size_is_balanced_capped_and_seeded(tmp_path, capsys):
    fields = {"task": lambda n: "rare" if n % 4 == 0 else "common", "patient": lambda n: f"p{n // 4}"}
    path = study(tmp_path, 240, answer=lambda n: "no" if n % 5 == 0 else "yes", **fields)
    judge(path)
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        command(capsys, "export", path, tmp_path / out, "--size", 20, "--per-patient", 1, "--seed", seed)
    first, same, other = (lines(tmp_path / out / "test.jsonl") for out in "abc")
    assert first == same != other
    assert list(Counter((each["task"], each["answer"]) for each in first.values()).values()) == [5] * 4
    assert len({each["patient"] for each in first.values()}) == 20


def test_no_patient_or_image_is_in_two_splits(tmp_path, capsys):
    path = study(tmp_path, 14)
    for scan, data in enumerate(("same", "same", "2...", "3...", "4...", "5...", "6...")):
        (tmp_path / f"{scan}.png").write_text(data)
    judge(
        path, lambda s: {"s4": NO, "s6": UNSURE}.get(s.id, YES), only={"s0", "s4", "s6", "s8", "s10", "s12"}
    )
    judge(path, only={"s13"}, reasons=(Reason.IDENTIFIER_VISIBLE,))
    (tmp_path / "copy.png").write_text("5...")
    training = [{"question": "?", "patient": "p4"}, {"question": "?", "images": ["copy.png"]}]
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, training)))
    report = command(capsys, "export", path, tmp_path / "out", "--training", tmp_path / "train.jsonl")
    assert list(lines(tmp_path / "out/test.jsonl")) == ["s0"]
    development = lines(tmp_path / "out/development.jsonl")
    assert {name: each["review_status"] for name, each in development.items()} == {
        **dict.fromkeys(("s5", "s7", "s9", "s11"), "unreviewed"),
        **{"s6": "unresolved", "s8": "accepted", "s10": "accepted"},
    }
    assert development["s5"]["images"] == [{"path": "../2.png"}]
    assert "Patient ids are missing for 1 of 2 scans in the training set" in report["warnings"][0]


def test_the_development_split_has_corrections_and_unique_ids_and_imports(tmp_path, capsys):
    path = study(tmp_path, 4)
    judge(path, NO, only={"s0", "s2"}, correction={"answer": "no"})
    import_files(path, [tmp_path / "samples.jsonl"], ImportOptions(dataset="second"))
    command(capsys, "export", path, tmp_path / "out", "--size", 1)
    development = lines(tmp_path / "out/development.jsonl")
    # The second import's copy of the corrected question still has the wrong answer, and is held back.
    assert sorted(each["answer"] for each in development.values()) == ["no", "yes", "yes"]
    assert import_files(tmp_path / "new.medreview", [tmp_path / "out/development.jsonl"])[0].added == 3


def test_a_release_is_frozen_checksummed_and_comparable(tmp_path, capsys):
    path = study(tmp_path, 8)
    judge(path, only={"s0", "s1", "s2"})
    command(capsys, "export", path, tmp_path / "a", "--release", "first")
    judge(path, NO, only={"s0"})
    judge(path, NO, only={"s1", "s4"}, correction={"answer": "no"})
    command(capsys, "export", path, tmp_path / "b", "--release", "first")
    files = contents(tmp_path / "a")
    assert files == contents(tmp_path / "b")
    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    described = {each["name"]: each["sha256"] for each in json.loads(files["croissant.json"])["distribution"]}
    assert described == {name: sums[name] for name in sums if name.endswith((".jsonl", ".parquet"))}
    assert len(described) == 4
    changes = command(capsys, "export", path, tmp_path / "c", "--compare", "first")["comparison"]
    assert changes == {"added": ["s4"], "removed": ["s0"], "changed": ["s1"], "same": 1}
    assert "other settings" in command(
        capsys, "export", path, tmp_path / "d", "--release", "first", "--size", 1
    )


def test_the_report_hides_names_and_keeps_text_as_text(tmp_path, capsys):
    path = study(tmp_path, 2, task="<script>x</script>{{ 7 * 7 }}")
    for reader in ("Ann <b>", "Bea"):
        judge(path, reader=reader)
    command(capsys, "export", path, tmp_path / "a", "--release", "<i>")
    command(capsys, "export", path, tmp_path / "b", "--real-names")
    hidden, named = ((tmp_path / out / "report.html").read_text(encoding="utf-8") for out in "ab")
    assert not any(b"Bea" in data for data in contents(tmp_path / "a").values())
    assert ("&lt;script&gt;x&lt;/script&gt;{{ 7 * 7 }}" in hidden, "<i>" in hidden) == (True, False)
    assert "Ann &lt;b&gt;" in named
    assert "Blinding was not enforced by the software for 4 reads" in hidden


def test_an_interrupted_or_empty_release_changes_nothing(tmp_path, capsys):
    path = study(tmp_path, 4)
    assert "4 not reviewed" in command(capsys, "export", path, tmp_path / "out", "--size", 2)
    judge(path, only={"s0"})
    command(capsys, "export", path, tmp_path / "out", "--size", 2)
    before = contents(tmp_path / "out")
    judge(path, only={"s1"})

    def cancel(doing, done, total):
        if doing == "Writing the development split":
            raise Cancelled

    with Project.open(path) as project:
        with pytest.raises(Cancelled):
            release(project, tmp_path / "out", progress=cancel)
        assert project.releases.names() == ["v1"]
    assert contents(tmp_path / "out") == before


def test_the_methods_say_how_the_round_ran_and_do_not_call_scans_patients(tmp_path, capsys):
    path, out = study(tmp_path, 8, patient=None), tmp_path / "packets"
    (tmp_path / "how.txt").write_text("Look <twice>.")
    flags = ("--answer-first", "--instructions", tmp_path / "how.txt", "--out", out)
    command(capsys, "assign", path, "--readers", "A:radiologist:12,B:resident:3", *flags)
    for packet in out.iterdir():
        judge(packet)
        command(capsys, "merge", path, packet)
    command(capsys, "export", path, tmp_path / "out", "--release", "v1")
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    for words in (
        "2 readers (radiologist, resident; 3 to 12 years of experience), with 2 reads per sample",
        "blind to the other readers",
        "8 samples (0 corrected) from 4 scans",
        "Patient ids are missing for 4 of 4 scans",
        "Look &lt;twice&gt;.",
    ):
        assert words in report
