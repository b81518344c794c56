"""The project that a job adds samples to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from medreview.store.project import Project


@contextmanager
def target_project(project: Project | Path, removed_on: type[BaseException]) -> Iterator[Project]:
    """One given by path is created if need be, and goes again if it is new and that error ends the job."""
    if isinstance(project, Project):
        yield project
        return
    is_new = not project.exists()
    opened = Project.create(project) if is_new else Project.open(project)
    try:
        with opened:
            yield opened
    except removed_on:
        if is_new:
            project.unlink()
        raise
