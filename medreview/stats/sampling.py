"""Seeded choices. They rest on hashes, so they are the same on every machine and version of Python."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def shuffled(items: Iterable[T], seed: object, name: Callable[[T], object] = str) -> list[T]:
    return sorted(items, key=lambda item: hashlib.blake2s(f"{seed}\0{name(item)}".encode()).digest())


def grouped_by(items: Iterable[T], key: Callable[[T], K]) -> defaultdict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    return list(grouped_by(items, key).values())


def stratified_draw(strata: Sequence[Sequence[T]], size: int, seed: object) -> list[T]:
    """Each stratum gives its share, by largest remainder, so a rate over the draw needs no weights."""
    strata = shuffled(strata, seed, lambda stratum: stratum[0])
    total = sum(map(len, strata))
    shares = [divmod(size * len(stratum), total) for stratum in strata]
    spare = size - sum(whole for whole, _ in shares)
    rounded_up = set(sorted(range(len(strata)), key=lambda at: -shares[at][1])[:spare])
    return [
        item
        for at, stratum in enumerate(strata)
        for item in shuffled(stratum, seed)[: shares[at][0] + (at in rounded_up)]
    ]
