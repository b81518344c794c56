"""Reads a large question file in a second process, while this one checks and stores what has come."""

import os
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.formats.questions.reading import ConvertedBatch, ImportOptions, converted_batches
from medreview.runtime.worker_process import WorkerDied, WorkerProcess

_LARGE_FILE_BYTES = 8 * 1024**2  # A smaller one is read in about the time that a process takes to start.


def converted_in_background(
    path: Path, options: ImportOptions, file_name: str | None, size: int
) -> Generator[ConvertedBatch, None, None]:
    if not _is_large_and_readable(path):
        yield from converted_batches(path, options, file_name, size)
        return
    with closing(WorkerProcess()) as worker:
        try:
            yield from worker.stream(converted_batches, path, options, file_name, size)
        except WorkerDied as error:
            raise MedReviewError(
                f"Reading {path} stopped before its end. Memory may have run out."
            ) from error


def _is_large_and_readable(path: Path) -> bool:
    is_readable = path.is_file() and os.access(path, os.R_OK)
    return is_readable and path.stat().st_size >= _LARGE_FILE_BYTES
