from queue import Queue

from medreview.runtime.jobs import JobRunner
from medreview.ui.widgets.latest_job import LatestJob


def test_an_earlier_answer_is_dropped_even_if_it_arrives_last():
    posted, shown = Queue(), []
    jobs = JobRunner(posted.put)
    reading = LatestJob(jobs)
    reading.start(lambda _: "old", shown.append, shown.append)
    deliver_old = posted.get(timeout=60)
    reading.start(lambda _: "new", shown.append, shown.append)
    assert reading.is_running
    posted.get(timeout=60)()
    deliver_old()
    jobs.close()
    assert shown == ["new"]
    assert not reading.is_running
