"""Reviews on a disk that fills up and turns read-only: sudo python benchmarks/hard_conditions.py

It mounts a small file system of its own, so it needs Linux and root.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QApplication

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from small_projects import picture_records, write_project
from window_driver import Driver


def full_disk(project: Path) -> None:
    app, filler = Driver(project), project.with_name("filler")
    app.press("Y")
    with suppress(OSError):
        filler.write_bytes(bytes(8 << 20))
    app.press("Y")
    print(f"Full disk: {app.message}")
    assert app.sample_id == "s2" and app.review.save_failed
    filler.unlink()
    app.press("Y")
    app.close()
    assert len(app.log()) == 2


def read_only(project: Path) -> None:
    subprocess.run(["mount", "-o", "remount,ro", project.parent], check=True)
    app = Driver(project)
    app.press("Y")
    print(f"Read-only folder: {app.message}")
    assert app.sample_id == "s3" and app.review.save_failed and len(app.log()) == 2


if __name__ == "__main__":
    with TemporaryDirectory() as home, TemporaryDirectory() as disk:
        os.environ |= {"MEDREVIEW_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
        application = QApplication([])
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], check=True)
        try:
            path = write_project(Path(disk), picture_records(Path(disk)))
            full_disk(path)
            read_only(path)
        finally:
            subprocess.run(["umount", "--lazy", disk], check=True)
