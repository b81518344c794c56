"""Imports a library without some of its optional parts."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Refusal:
    def __init__(self, modules: tuple[str, ...]) -> None:
        self._modules, self._thread = modules, threading.get_ident()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._modules and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(name=name)


@contextmanager
def without(*modules: str) -> Iterator[None]:
    """Unless they are already loaded, they seem not to be installed; to this thread only."""
    refusal = _Refusal(modules)
    # New lists, because another thread may be going through the old one.
    sys.meta_path = [refusal, *sys.meta_path]
    try:
        yield
    finally:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not refusal]
