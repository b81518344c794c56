"""Reads the command line. It imports nothing heavy, because the window starts after it."""

import argparse
import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from medreview.cli import (
    audit,
    evidence,
    fixes,
    generate,
    grades,
    images,
    inbox,
    installation,
    rounds,
    runs,
    samples,
    served,
    train,
    window,
)
from medreview.cli.declaring import Command, add_all

# In the order of the help.
_MODULES = (
    window,
    samples,
    rounds,
    inbox,
    evidence,
    generate,
    audit,
    fixes,
    runs,
    grades,
    served,
    train,
    installation,
    images,
)
COMMANDS = {
    each.name: each for module in _MODULES for each in vars(module).values() if isinstance(each, Command)
}


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="medreview",
        usage="medreview [PROJECT] | medreview COMMAND ...",
        description="Review medical VQA samples beside their images. With no command, opens the window.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="medreview")
    arguments = _join_negative_points(arguments)
    if not arguments or (arguments[0] not in COMMANDS and _looks_like_a_file(arguments[0])):
        arguments.insert(0, "open")
    elif arguments[0] not in COMMANDS and not arguments[0].startswith("-"):
        nearest = get_close_matches(arguments[0], COMMANDS, n=1)
        advice = f"Did you mean {nearest[0]!r}?" if nearest else "medreview --help lists them."
        parser.error(f"there is no command {arguments[0]!r}. {advice}")
    # Describing them all takes a hundredth of a second, and only the help needs that.
    for each in [COMMANDS[arguments[0]]] if arguments[0] in COMMANDS else COMMANDS.values():
        add_all(commands.add_parser(each.name, help=each.does, description=each.does), *each.arguments)
    return parser.parse_args(arguments)


def _looks_like_a_file(word: str) -> bool:
    return not word.startswith("-") and (bool(Path(word).suffix) or Path(word).exists())


def _join_negative_points(arguments: Sequence[str]) -> list[str]:
    """argparse takes "-12,5,8" for a flag unless it is joined to its own."""
    joined: list[str] = []
    for word in arguments:
        if joined[-1:] == ["--at"] and re.match(r"-[\d.]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
