import subprocess
import sys

import pytest
from round_helpers import command, judge, study

KILLED_BEFORE_THE_FIRST_MOVE = """
import os, pathlib, sys
from medreview.__main__ import main
pathlib.Path.replace = lambda *_: os._exit(9)
main(sys.argv[1:])
"""


@pytest.mark.parametrize("flags", [[], ["--release", "v1"]])
def test_a_killed_export_hides_nothing_and_the_next_clears_up(tmp_path, capsys, flags):
    path, folder = study(tmp_path), tmp_path / "out"
    judge(path)
    job = ["export", path, folder, *flags]
    assert subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_FIRST_MOVE, *job]).returncode == 9
    (left,) = folder.iterdir()
    assert left.name.startswith("unfinished-do-not-send-") and (left / "test.jsonl").is_file()
    command(capsys, *job)
    assert (folder / "test.jsonl").is_file() and not left.exists()
