"""What the modules that declare commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Protocol


class Declare(Protocol):
    def __call__(self, name: str, does: str, *positional: str) -> ArgumentParser:
        """Adds a command with `--json`, and these paths as its first arguments."""


def add_map_flag(command: ArgumentParser, does: str) -> None:
    command.add_argument("--map", type=_pair, action="append", default=[], metavar="KEY=FIELD", help=does)


def _pair(text: str) -> tuple[str, str]:
    key, equals, field = text.partition("=")
    if not key or not equals:
        raise ArgumentTypeError(f"{text!r} is not KEY=FIELD")
    return key, field
