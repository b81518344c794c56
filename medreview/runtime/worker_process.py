"""Runs functions in a process of their own.

Decoders and OpenGL hold Python's lock for hundreds of milliseconds, and crash outright on a damaged file
or a missing driver. In another process, neither reaches the window. It also gives long work in Python a
second core.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import is_dataclass
from typing import Any, BinaryIO, TypeVar, TypeVarTuple

from medreview.domain.errors import MedReviewError

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

_MOST_AHEAD = 10
_Reply = tuple[str | None, Any]  # A problem, or a result.


class WorkerDied(MedReviewError):
    pass


class _SharedPickler(pickle.Pickler):
    """Other threads run while it waits for the pipe, and may fill a cached property of what it is sending."""

    def reducer_override(self, value: Any) -> Any:
        if not is_dataclass(type(value)):
            return NotImplemented
        return tuple(part.copy() if isinstance(part, dict) else part for part in value.__reduce_ex__(5))


class WorkerProcess:
    """Starts when first used, and again after a crash. One call runs at a time."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._starting = threading.Lock()

    def call(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """`function` is at a module's top level. What it raises comes back as a MedReviewError."""
        result: Result = self._reply(self._ask(function, arguments, is_stream=False))
        return result

    def stream(
        self, function: Callable[[*Arguments], Iterator[Result]], *arguments: *Arguments
    ) -> Iterator[Result]:
        """What a generator yields (never None) as it works ahead. Read to its end, or close the worker."""
        process = self._ask(function, arguments, is_stream=True)
        while (item := self._reply(process)) is not None:
            yield item

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _ask(self, function: object, arguments: tuple[Any, ...], is_stream: bool) -> subprocess.Popen[bytes]:
        # Pickled apart, so that a failure to import it is reported, and does not end the worker.
        pickled = pickle.dumps(function)
        process = self._running()
        assert process.stdin
        with self._noticing_its_death():
            _SharedPickler(process.stdin, protocol=5).dump((pickled, arguments, is_stream))
            process.stdin.flush()
        return process

    def _reply(self, process: subprocess.Popen[bytes]) -> Any:
        assert process.stdout
        with self._noticing_its_death():
            problem, result = pickle.load(process.stdout)
        if problem is not None:
            raise MedReviewError(problem)
        return result

    @contextmanager
    def _noticing_its_death(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, EOFError, pickle.UnpicklingError) as error:
            self._stop()
            raise WorkerDied("The work stopped without a result.") from error

    def _running(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._closed:
                raise WorkerDied("The window is closing.")
            if self._process is None:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, str(self._niceness)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    pipesize=1 << 20,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            return self._process

    def _stop(self) -> None:
        with self._starting:
            process, self._process = self._process, None
        if process is not None:
            process.kill()
            with suppress(OSError), process:  # Leaving it closes the pipes and waits.
                pass


def _serve(niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(niceness)
    elif niceness:
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the replies.
    with suppress(EOFError):
        while True:
            function, arguments, is_stream = pickle.load(sys.stdin.buffer)
            if is_stream:
                _send_ahead(_attempt_each(function, arguments), replies)
            else:
                pickle.dump(_attempt(function, arguments), replies, protocol=5)
                replies.flush()


def _send_ahead(items: Iterator[_Reply], replies: BinaryIO) -> None:
    """A pipe holds little. Without a queue, each side would wait out the other's every pause."""

    def send(data: bytes) -> None:
        replies.write(data)
        replies.flush()

    waiting: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as sender:
        for item in items:
            waiting.append(sender.submit(send, pickle.dumps(item, protocol=5)))
            if len(waiting) > _MOST_AHEAD:
                waiting.popleft().result()


def _attempt(function: bytes, arguments: tuple[Any, ...]) -> _Reply:
    try:
        return None, pickle.loads(function)(*arguments)
    except Exception as error:
        return _problem(error), None


def _attempt_each(function: bytes, arguments: tuple[Any, ...]) -> Iterator[_Reply]:
    try:
        for item in pickle.loads(function)(*arguments):
            yield None, item
        yield None, None
    except Exception as error:
        yield _problem(error), None


def _problem(error: Exception) -> str:
    return str(error) if isinstance(error, MedReviewError) else f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
