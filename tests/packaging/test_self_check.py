import os
import subprocess
import sys

_WITH_A_FAULT = """
import sys
from medreview.__main__ import main
from medreview.ui.shell.main_window import MainWindow

show = MainWindow.show
MainWindow.show = lambda window: (show(window), window.services.main_thread.post(lambda: 1 / 0))
sys.exit(main(["self-check", "--without-3d"]))
"""


def test_an_error_that_the_window_survives_fails_the_self_check():
    settings = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    ran = subprocess.run([sys.executable, "-c", _WITH_A_FAULT], env=settings, capture_output=True, text=True)
    assert "A decision is saved." in ran.stdout
    assert ran.returncode == 1 and "ZeroDivisionError" in ran.stderr
