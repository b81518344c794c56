"""A worker runs the function that it is given, and does not stream far ahead of whoever reads."""

import io
import math
import operator
import os
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import psutil
import pytest

from medreview.domain.errors import MedReviewError
from medreview.imaging.grid import Grid
from medreview.runtime import worker_process


def test_no_more_is_made_while_the_queue_is_full():
    made, ahead = [], []

    class SlowPipe(io.BytesIO):
        def write(self, data):
            time.sleep(0.002)
            ahead.append(len(made) - len(ahead))

    def items():
        for number in range(40):
            made.append(number)
            yield None, number

    worker_process._send_ahead(items(), SlowPipe())
    assert len(ahead) == 40
    assert max(ahead) <= worker_process._MOST_AHEAD + 1


def test_a_worker_outlives_an_error_and_starts_again_after_a_crash():
    with closing(worker_process.WorkerProcess()) as worker:
        first = worker.call(os.getpid)
        with pytest.raises(MedReviewError, match="ValueError"):
            worker.call(math.sqrt, -1)
        assert worker.call(os.getpid) == first != os.getpid()
        with pytest.raises(worker_process.WorkerDied):
            worker.call(os._exit, 1)
        assert worker.call(math.hypot, 3, 4) == 5


def test_naming_a_workers_function_loads_none_of_its_libraries():
    script = (
        "import sys, medreview.viewing.image_cache, medreview.served.worker_functions; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "SimpleITK", "vtkmodules", "pydicom", "nibabel"} & set(loaded)


def test_a_background_worker_gives_way_to_the_window():
    lower = psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else min(os.nice(0) + 5, 19)
    with closing(worker_process.WorkerProcess(niceness=5)) as worker:
        assert psutil.Process(worker.call(os.getpid)).nice() == lower


class Interruption:
    """Stands for the moment at which sending waits for the pipe, and another thread runs."""

    def __init__(self, meanwhile):
        self.meanwhile = meanwhile

    def __reduce__(self):
        self.meanwhile()
        return int, (7,)


def test_an_argument_is_sent_whole_though_a_cached_property_of_it_is_filled_meanwhile():
    grid = Grid((2, 3, 4), Interruption(lambda: grid.normal(0)), np.eye(3))
    with closing(worker_process.WorkerProcess()) as worker:
        assert worker.call(operator.attrgetter("size", "corner"), grid) == ((2, 3, 4), 7)
