"""Finds the functions that other packages offer through entry points. Listing runs none of their code."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import EntryPoint, distributions
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled


class PluginError(MedReviewError):
    pass


@dataclass(frozen=True)
class Plugin:
    name: str
    package: str
    entry_point: EntryPoint

    def __str__(self) -> str:
        return f"The plug-in “{self.name}” of the package {self.package}"

    def load(self) -> Callable[..., Any]:
        with self.blamed("could not be loaded"):
            function = self.entry_point.load()
            if not callable(function):
                raise TypeError(f"{self.entry_point.value} is not a function")
        return function

    @contextmanager
    def blamed(self, what: str) -> Iterator[None]:
        """Whatever goes wrong inside becomes a PluginError that names this plug-in."""
        try:
            yield
        except Cancelled:
            raise
        except (Exception, SystemExit) as error:
            raise PluginError(f"{self} {what} ({type(error).__name__}: {error}).") from error


def find_plugins(group: str, taken: Container[str] = ()) -> tuple[dict[str, Plugin], list[str]]:
    """Those that can be used, by name in lower case, and a sentence about each of the others."""
    offers: dict[str, list[Plugin]] = {}
    problems, seen = [], set()
    # Not `entry_points()`, which fails altogether on one package's damaged list.
    for package in distributions():
        try:
            if group not in (package.read_text("entry_points.txt") or "") or package.name in seen:
                continue
            seen.add(package.name)  # Of two copies on the path, Python imports the first.
            for point in package.entry_points.select(group=group):
                name = point.name.casefold()
                offers.setdefault(name, []).append(Plugin(name, package.name, point))
        except (TypeError, ValueError):
            problems.append(f"The package {package.name} has a damaged list of plug-ins, so none is used.")
    usable = {}
    for name, plugins in sorted(offers.items()):
        if name in taken:
            problems += [f"{each} is not used, because MedReview has that name itself." for each in plugins]
        elif len(plugins) > 1:
            packages = " and ".join(sorted(each.package for each in plugins))
            problems.append(f"The packages {packages} each have a plug-in “{name}”, so none of them is used.")
        else:
            usable[name] = plugins[0]
    return usable, problems
