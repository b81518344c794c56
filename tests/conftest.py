import os
import threading

import psutil
import pytest
from hypothesis import settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.register_profile("long", deadline=None, database=None, max_examples=3000)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the preferences of whoever runs it."""
    monkeypatch.setenv("MEDREVIEW_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def no_text_reader(monkeypatch):
    """An audit is the same with the optional extra and without. Tests of that extra turn it on."""
    monkeypatch.setattr("medreview.imaging.burnt_in_text.is_installed", lambda: False)


@pytest.fixture
def open_window(qtbot):
    """Opens real windows, and checks that closing them leaves no thread or process behind."""
    from window_driver import Driver

    threads, children = set(threading.enumerate()), set(psutil.Process().children())
    drivers = []

    def start(*arguments, **options):
        drivers.append(Driver(*arguments, **options))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.close()
    assert set(threading.enumerate()) <= threads
    assert set(psutil.Process().children()) <= children


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """A project, with ways to import files into it and read them back."""
    from question_files import Bench

    monkeypatch.setattr("medreview.store.dataset.user_cache_path", lambda *_, **__: tmp_path / "cache")
    made = Bench(tmp_path / "Müller 肺 (1)")
    yield made
    made.project.close()
