import shutil

import pytest
from served_helpers import command, served, server  # noqa: F401

from medreview.store.database import Database


@pytest.fixture(scope="session")
def empty_project(tmp_path_factory):
    Database.create(path := tmp_path_factory.mktemp("empty") / "empty.medreview").close()
    return path


@pytest.fixture(autouse=True)
def copied_projects(empty_project, monkeypatch):
    """Migrating a new file takes longer than most of these tests."""
    monkeypatch.setattr(Database, "create", lambda path: Database.open(shutil.copy(empty_project, path)))
