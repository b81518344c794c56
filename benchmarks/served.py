"""Times `ask` against a server that takes 200 ms a reply: python benchmarks/served.py [--samples N]"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from loopback_server import LoopbackServer, completion
from small_projects import write_picture, write_project

from medreview.llm.endpoint import Endpoint
from medreview.llm.server import Server
from medreview.served.asking import ask_job
from medreview.served.prompting import AskOptions
from medreview.served.selection import Scope
from medreview.store.project import Project

SECONDS_A_REPLY = 0.2
AT_A_TIME, TARGET = 16, 12


def rate(project: Project, url: str, concurrency: int, samples: int, ask_options: AskOptions) -> float:
    """Replies a second, from planning the job to storing its run."""
    server = Server(Endpoint.named(url), f"{concurrency} at a time, {samples}", concurrency=concurrency)
    start = time.perf_counter()
    outcome = ask_job(project, server, Scope(limit=samples), ask_options).run()
    seconds = time.perf_counter() - start
    assert outcome.done == outcome.requests == samples
    return samples / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1600, help="the serial pass takes a sixteenth of them")
    samples = parser.parse_args().samples
    reply = completion("A", seconds=SECONDS_A_REPLY)
    with tempfile.TemporaryDirectory() as name, LoopbackServer(lambda _: reply) as server:
        folder = Path(name)
        images = [write_picture(folder / f"{n}.png", n % 256, (512, 512)) for n in range(samples // 4 + 1)]
        records = [{"question": f"Question {n}?", "images": [images[n // 4]]} for n in range(samples)]
        with Project.open(write_project(folder, records)) as project:
            rate(project, server.url, 2, 2, AskOptions(text_only=True))  # Loads the libraries.
            for way, ask_options in (
                ("Text only", AskOptions(text_only=True)),
                ("With a picture", AskOptions()),
            ):
                serial = rate(project, server.url, 1, max(samples // AT_A_TIME, 1), ask_options)
                together = rate(project, server.url, AT_A_TIME, samples, ask_options)
                print(
                    f"{way}: {serial:.1f} replies a second one at a time, {together:.1f} with {AT_A_TIME}: "
                    f"{together / serial:.1f}× (target {TARGET}×)"
                )


if __name__ == "__main__":
    main()
