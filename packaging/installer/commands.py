"""The commands: set up what is missing, then hand over."""

import os
import subprocess
import sys
from pathlib import Path

from installer import system_packages
from installer.environment import Environment
from installer.messages import SetupError, say
from installer.pins import require_wheels

ROOT = Path(__file__).resolve().parents[2]
USAGE = """\
usage: python3 packaging/bootstrap.py demo                install MedReview and open the demo
       python3 packaging/bootstrap.py test [ARGUMENT...]  add the test tools and run pytest
       python3 packaging/bootstrap.py app                 build the self-contained app in dist/"""
_RUNS = {
    "demo": ["-m", "medreview", "demo"],
    "test": ["-m", "pytest"],
    "app": [str(ROOT / "packaging" / "build_app.py")],
}


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    if arguments[:1] not in (["demo"], ["test"], ["app"]):
        say(USAGE)
        return 2
    testing = arguments[0] == "test"
    environment = Environment(ROOT)
    try:
        require_wheels(ROOT, f"3.{sys.version_info.minor}")
        system_packages.install_missing(building=arguments[0] == "app")
        environment.prepare(dev=testing)
        if testing:
            os.chdir(ROOT)
        if arguments[0] == "app":
            environment.add("app")
        return _hand_over([str(environment.python), *_RUNS[arguments[0]], *arguments[1:]])
    except (SetupError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130


def _hand_over(command: list[str]) -> int:
    if sys.platform != "win32":  # There, exec returns to the prompt at once and loses the exit code.
        os.execv(command[0], command)
    return subprocess.call(command)
