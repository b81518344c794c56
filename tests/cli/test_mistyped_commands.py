"""What a command says to a slip of the hand."""

import pytest
from round_helpers import study

from medreview.__main__ import main

ASSIGN = "assign PROJECT --readers A,B"
SLIPS = {
    "scor PROJECT": "there is no command 'scor'. Did you mean 'score'?",
    "xyz": "medreview --help lists them",
    f"{ASSIGN} --out packets --size ten": "'ten' is not a whole number",
    f"{ASSIGN} --out packets --repeats 10%": "'10%' is not a number such as 0.1",
    "generate ct PROJECT scans --workers 0": "'0' is not a whole number of 1 or more",
    f"{ASSIGN} --out packets --instructions lost.txt": "There is no file or folder at lost.txt.",
    f"{ASSIGN} --out notes.txt": "There is already a file at notes.txt.",
    "merge PROJECT inbox": "inbox is a folder. Name the readers' files in it. Nothing was merged.",
    "agreement inbox": "inbox is a folder. A project is a file",
}


@pytest.mark.parametrize("typed", SLIPS)
def test_a_slip_is_refused_in_plain_words(tmp_path, monkeypatch, capsys, typed):
    project = study(tmp_path, 4)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inbox").mkdir()
    (tmp_path / "notes.txt").write_text("Mine.")
    try:
        code = main([str(project) if word == "PROJECT" else word for word in typed.split()])
    except SystemExit as refusal:
        code = refusal.code
    assert code
    assert SLIPS[typed] in capsys.readouterr().err
    assert (tmp_path / "notes.txt").read_text() == "Mine."
