"""A job for a served model: what it will send, the consent that it needs, and its requests side by side."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled, Progress, no_progress
from medreview.llm.completion import NoReply
from medreview.llm.endpoint import Credentials
from medreview.llm.prompts import Prompt
from medreview.llm.server import Server, Settings, as_used, notes_on
from medreview.runtime.thread_tuning import as_background_work
from medreview.runtime.worker_process import Arguments, Result, WorkerProcess
from medreview.store.project import Project

Item = TypeVar("Item")
_SECONDS_BETWEEN_REPORTS = 0.1


class Stopped(Cancelled):
    def __str__(self) -> str:
        return "Stopped. The replies so far are kept: start it again to go on from there."


@dataclass(frozen=True)
class JobReport:
    """What every job reports."""

    summary: str
    done: int
    failed: int
    failures: dict[str, int]  # How often each cause came up.
    requests: int
    reused: int  # Replies that an earlier pass had paid for.
    figures: dict[str, Any]
    settings: Settings  # As they were used.
    notes: list[str]  # Where those differ from the ones requested.

    def __str__(self) -> str:
        lines = [self.summary, *self.notes]
        if self.reused:
            lines.append(f"Replies kept from before, and not asked for again: {self.reused:,}.")
        if self.failed:
            lines.append(f"Failed: {self.failed:,}. They are tried again the next time.")
            commonest = list(self.failures.items())[:5]
            lines += [f"  {count:,} × {cause}" for cause, count in commonest]
            others = self.failed - sum(count for _, count in commonest)
            if others:
                lines.append(f"  {others:,} × another cause")
        return "\n".join(lines)


class Session:
    """What the work of one job has to hand."""

    def __init__(self, project: Project, server: Server, job: str, progress: Progress) -> None:
        from medreview.imaging.outgoing.blackouts import Blackouts
        from medreview.llm.chat import Chat  # The openai package loads slowly, so not with the Curate page.

        self.chat = Chat(server, project.kept, job)
        self.blackouts = Blackouts(project.pictures.blackouts())
        self.progress = progress
        self.failures: list[str] = []  # The cause of each.
        self._tried = 0
        self._project = project
        self._kept_prompts: set[str] = set()
        self._worker, self._turns = WorkerProcess(niceness=5), ThreadPoolExecutor(1, "pixels")

    @property
    def done(self) -> int:
        return self._tried - len(self.failures)

    def made_by(self, prompt: Prompt, about: str) -> Settings:
        """To be called once `about` has been asked: only then is it known which settings the server took."""
        if prompt.version not in self._kept_prompts:
            self._project.kept.keep("prompt", prompt.version, prompt.text)
            self._kept_prompts.add(prompt.version)
        used = as_used(self.chat.server.sampling, [self.chat.changes.get(about, {})])
        return used | {"endpoint": self.chat.address, "prompt": prompt.version}

    async def in_worker(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Images are read in another process. One that cannot be read fails its own sample alone."""
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._turns, lambda: self._worker.call(function, *arguments))
        except MedReviewError as error:
            raise NoReply(str(error)) from error

    async def each(
        self, doing: str, items: Iterable[Item], count: int, work: Callable[[Item], Awaitable[object]]
    ) -> None:
        remaining = iter(items)

        async def take_turns() -> None:
            for item in remaining:
                await work(item)
                self._tried += 1
                await asyncio.sleep(0)  # Kept replies wait for nothing, and would leave no turn for a cancel.

        self.progress(doing, 0, count)
        tasks = [asyncio.create_task(take_turns()) for _ in range(self.chat.server.concurrency)]
        try:
            pending = set(tasks)
            while pending:
                ended, pending = await asyncio.wait(pending, timeout=_SECONDS_BETWEEN_REPORTS)
                for task in ended:
                    task.result()
                self.progress(f"{doing}: {self._tried:,} of {count:,}", self._tried, count)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def report(self, summary: str, **figures: Any) -> JobReport:
        chat, changes = self.chat, list(self.chat.changes.values())
        failed, causes = len(self.failures), dict(Counter(self.failures).most_common())
        used, notes = as_used(chat.server.sampling, changes), notes_on(chat.server.sampling, changes)
        return JobReport(summary, self.done, failed, causes, chat.sent, chat.reused, figures, used, notes)

    async def close(self) -> None:
        await self.chat.close()
        self._worker.close()
        self._turns.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class ModelJob:
    project: Project
    server: Server
    job: str  # Its kept replies go by this name.
    sends: str
    work: Callable[[Session], Awaitable[JobReport]]

    def __post_init__(self) -> None:
        if self.project.packet:
            raise MedReviewError(f"{self.project.path.name} is a reader's packet, which no model may see.")

    @property
    def consent_question(self) -> str | None:
        """None where nothing leaves the machine."""
        endpoint = self.server.endpoint
        if endpoint.is_local:
            return None
        in_clear = " The connection is not encrypted." if endpoint.origin.startswith("http:") else ""
        key = " It will also get the key in OPENAI_API_KEY." if Credentials(endpoint).is_openais else ""
        return f"{endpoint.origin} is not this computer. It will be sent {self.sends}.{key}{in_clear}"

    def run(self, progress: Progress = no_progress, consented: bool = False) -> JobReport:
        if self.consent_question and not consented:
            raise MedReviewError(f"{self.consent_question} Nothing was sent, because you have not agreed.")

        async def in_session() -> JobReport:
            session = Session(self.project, self.server, self.job, progress)
            try:
                return await self.work(session)
            finally:
                await session.close()

        try:
            with as_background_work():
                return asyncio.run(in_session())
        except Cancelled:
            raise Stopped from None
