"""Runs the slower parts of mask editing in a worker process, for one job's thread at a time."""

import threading
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from medreview.domain.progress import Progress
from medreview.runtime.worker_process import WorkerProcess

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class MaskWorker:
    def __init__(self) -> None:
        self._process, self._in_use = WorkerProcess(niceness=5), threading.Lock()

    def call(
        self, progress: Progress, function: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        with self._in_use:
            progress("Editing a mask", 0, 1)  # A job that was cancelled while it waited ends here.
            return self._process.call(function, *arguments)

    def close(self) -> None:
        self._process.close()
