"""format_2/released/ holds a project whose release commit 09c516b froze, and the checksums that it wrote."""

import hashlib
import shutil
from pathlib import Path

from medreview.__main__ import main


def test_every_file_is_written_again_byte_for_byte(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_2") / "released", tmp_path / "study")
    assert main(["export", str(folder / "study.medreview"), str(folder / "out"), "--release", "v1"]) == 0
    then = dict(line.split("  ")[::-1] for line in (folder / "SHA256SUMS").read_text().splitlines())
    written = {file.name: file.read_bytes() for file in (folder / "out").iterdir()}
    assert written.pop("SHA256SUMS").decode() == (folder / "SHA256SUMS").read_text()
    assert {name: hashlib.sha256(data).hexdigest() for name, data in written.items()} == then
