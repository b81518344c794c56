"""A worker that streams does not run far ahead of whoever reads."""

import io
import time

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
