"""The one way to declare a command: `@command` on the function that runs it.

Each such function imports its own job, so that no command, and not the window, waits for another's libraries.
"""

from argparse import ArgumentTypeError, Namespace, _ActionsContainer
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

Argument = Callable[[_ActionsContainer], object]  # Adds itself to a parser, or to a group of flags.


class OpenWindow(NamedTuple):
    project: Path | None = None
    demo: bool = False


class RunSelfCheck(NamedTuple):
    as_json: bool
    with_3d: bool


# A command that needs the window returns what it wants, and `__main__` starts it: `cli` knows nothing of Qt.
Handler = Callable[[Namespace], OpenWindow | RunSelfCheck | None]


class Command(NamedTuple):
    name: str
    does: str
    arguments: tuple[Argument, ...]
    run: Handler


def command(name: str, does: str, *arguments: Argument, prints: bool = True) -> Callable[[Handler], Command]:
    """Every command that prints a result takes --json."""
    if prints:
        arguments = (switch("--json", "print the result as JSON"), *arguments)
    return lambda run: Command(name, does, arguments, run)


def argument(name: str, **how: Any) -> Argument:
    """Takes what argparse's `add_argument` does."""
    return lambda parser: parser.add_argument(name, **how)


def path(name: str) -> Argument:
    return argument(name, type=Path, metavar=name.upper())


def switch(name: str, does: str) -> Argument:
    return argument(name, action="store_true", help=does)


def number(
    name: str, does: str | None = None, least: int | None = None, default: int | None = None
) -> Argument:
    return argument(name, type=partial(_whole_number, least=least), default=default, metavar="N", help=does)


def dataset(does: str | None = "only this dataset") -> Argument:
    return argument("--dataset", metavar="NAME", help=does)


def mapping(does: str) -> Argument:
    return argument("--map", type=_pair, action="append", default=[], metavar="KEY=FIELD", help=does)


def group(title: str, about: str, *flags: Argument) -> Argument:
    """Flags under a heading of their own in the help."""
    return lambda parser: add_all(parser.add_argument_group(title, about), *flags)


def at_most_one(*flags: Argument) -> Argument:
    return lambda parser: add_all(parser.add_mutually_exclusive_group(), *flags)


def add_all(parser: _ActionsContainer, *arguments: Argument) -> None:
    for add in arguments:
        add(parser)


def from_flags(kind: Any, options: Namespace, **more: object) -> Any:
    """A dataclass from the flags of its fields' names. One that was not given keeps the class's default."""
    values = {each.name: getattr(options, each.name, None) for each in fields(kind)} | more
    return kind(**{name: value for name, value in values.items() if value is not None})


def _whole_number(text: str, least: int | None = None) -> int:
    with suppress(ValueError):
        if least is None or int(text) >= least:
            return int(text)
    wanted = "a whole number" if least is None else f"a whole number of {least} or more"
    raise ArgumentTypeError(f"{text!r} is not {wanted}")


def any_number(text: str) -> float:
    with suppress(ValueError):
        return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number such as 0.1")


def _pair(text: str) -> tuple[str, str]:
    key, equals, field = text.partition("=")
    if not key or not equals:
        raise ArgumentTypeError(f"{text!r} is not KEY=FIELD")
    return key, field


PROJECT = path("project")
