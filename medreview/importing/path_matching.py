"""Which file under a folder a missing path stands for. A wrong scan is worse than none."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

Ending = tuple[str, ...]  # The last parts of a path, in lower case.


class Wanted(NamedTuple):
    name: str  # The same wherever the same image is meant.
    place: str  # Where it is, or was expected.
    stated: Ending | None  # What the source says of its path, unless that starts on another machine.
    is_missing: bool


def matches(wanted: Sequence[Wanted], files: dict[Ending, list[str]], folder: Path) -> dict[str, str]:
    """By name, the one file that ends most like the path, unless it ends as much like another's."""
    names = {ending[-1] for ending in files}
    places = [(each, parts) for each in wanted if (parts := parts_of(each.place)) and parts[-1] in names]
    inside: dict[Ending, set[str]] = defaultdict(set)
    claims: dict[str, dict[str, float]] = defaultdict(dict)  # By file and name: how many parts agree.
    for each, parts in places:
        for index in range(len(parts) if each.stated is None else 0):
            inside[parts[:index]].add(parts[index])
        if not each.is_missing:
            claims[os.path.realpath(each.place)][each.name] = float("inf")
    fitting: dict[str, set[str]] = defaultdict(set)
    direct = {
        ending: [file for file in some if _depth(file) <= len(ending)] for ending, some in files.items()
    }
    for each, parts in places:
        if not each.is_missing or not (ending := next(filter(files.get, endings(parts)), None)):
            continue
        candidates = files[ending] if _says_enough(each, parts, ending, inside) else direct[ending]
        if len(candidates) > 1:
            candidates = direct[ending]
        for file in candidates if len(candidates) == 1 else ():
            fitting[each.name].add(file)
            rivals = claims[os.path.realpath(folder / file)]
            rivals[each.name] = max(len(ending), rivals.get(each.name, 0))
    found = {}
    for name, (file, *others) in fitting.items():
        rivals = claims[os.path.realpath(folder / file)]
        if not others and all(rivals[name] > length for other, length in rivals.items() if other != name):
            found[name] = file
    return found


def parts_of(path: str) -> Ending:
    path = path.partition("?")[0] or path  # A web address's query is no part of a file's name.
    return tuple(part for part in re.split(r"[\\/]", path.casefold()) if part not in ("", ".", ".."))


def endings(parts: Ending) -> Iterator[Ending]:
    """Longest first."""
    return (parts[start:] for start in range(len(parts)))


def _depth(file: str) -> int:
    return file.count("/") + 1


def _says_enough(each: Wanted, parts: Ending, ending: Ending, inside: dict[Ending, set[str]]) -> bool:
    """Whether the folders that differ may be passed over: never one that may be a patient's or a study's."""
    if each.stated is not None:
        return ending[-len(each.stated) :] == each.stated
    if not (rest := parts[: -len(ending)]):
        return True
    return (
        len(ending) > 1 and not (rest[:-1] and len(inside[rest[:-1]]) > 1) and not re.search(r"\d", rest[-1])
    )
