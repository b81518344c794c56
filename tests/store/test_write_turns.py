import time
from concurrent.futures import ThreadPoolExecutor

from medreview.store import project_file
from medreview.store.database import Database
from medreview.store.settings import read_setting, save_setting


def test_a_waiting_writer_goes_between_a_jobs_transactions(tmp_path, monkeypatch):
    monkeypatch.setattr(project_file, "LOCK_WAIT_SECONDS", 0)  # Any collision in SQLite now fails at once.
    job = Database.create(tmp_path / "p.medreview")
    window = Database.open(job.path)
    with ThreadPoolExecutor(1) as pool:
        with job.writing():
            verdict = pool.submit(save_setting, window, "verdict", "saved")
            while not (verdict.done() or window.file._next_in_line.locked()):
                time.sleep(0.001)
        with job.writing():
            assert read_setting(job, "verdict") == "saved"
    job.close()
    window.close()
