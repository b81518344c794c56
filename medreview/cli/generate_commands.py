from argparse import Namespace
from collections.abc import Callable

from medreview.cli.declaring import Declare


def declare(command: Declare) -> None:
    pass


COMMANDS: dict[str, Callable[[Namespace], None]] = {}
