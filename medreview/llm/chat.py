"""The only code that talks to a server."""

import asyncio
import hashlib
import json
import random
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Protocol, TypeVar

import openai
from pydantic import ValidationError

from medreview.domain.errors import MedReviewError
from medreview.llm.completion import (
    Completion,
    Message,
    NoReply,
    Turn,
    Unusable,
    cut_off,
    message_in,
    shortened,
)
from medreview.llm.endpoint import SHORTEST_REAL_KEY, Credentials
from medreview.llm.server import Server, Settings, changes_after
from medreview.llm.truncation import PROMPT_CUT, may_be_cut, probe_for, was_cut

T = TypeVar("T")

FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0
_LIMIT_REACHED = "model output limit was reached"  # OpenAI's error when reasoning took every token.
_OWN_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "user-agent"}


class ServerUnusable(MedReviewError):
    """No request can succeed, so the job stops."""


class Memory(Protocol):
    def get(self, job: str, key: str) -> Any: ...
    def keep(self, job: str, key: str, result: Any) -> None: ...


class Chat:
    def __init__(self, server: Server, memory: Memory, job: str) -> None:
        self.server, self._memory, self._job = server, memory, job
        self._credentials = Credentials(server.endpoint)
        self.address, url = self._credentials.address, server.endpoint.origin + server.endpoint.path
        self.sent = self.reused = 0
        self.changes: dict[str, Settings] = {}  # By `about`: how its settings differed from those requested.
        self._needed: Settings = {}  # The changes that this server has called for so far.
        # Left to itself, the package follows redirects and takes a proxy from the environment.
        http = openai.DefaultAsyncHttpxClient(
            trust_env=False,
            follow_redirects=False,
            event_hooks={"request": [self._sign]},
            # Certificates load slowly, and plain HTTP needs none. The empty context trusts nobody.
            verify=url.startswith("https:") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )
        self._client = openai.AsyncOpenAI(
            base_url=url, api_key="set by _sign", http_client=http, max_retries=0, timeout=None
        )

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, about: str, turns: Sequence[Turn], read: Callable[[Message], T], **more: Any) -> T:
        """A reply that `read` took is kept, so the same request to the same server is paid for once."""
        request = self.server.sampling | more | {"messages": list(turns)}
        key = hashlib.sha256(json.dumps([self.address, about, request], sort_keys=True).encode()).hexdigest()
        if (kept := self._memory.get(self._job, key)) is not None:
            with suppress(Unusable):
                result = read(Message.model_validate(kept))
                self.count_reused(about, kept.get("changed_settings", {}))
                return result
        for attempt in range(self.server.retries + 1):
            pause, message = FIRST_PAUSE * 2**attempt * random.uniform(0.75, 1), None
            problem: MedReviewError
            try:
                message = await self._send_as_accepted(about, request)
                result = read(message)
            except Unusable as error:
                problem = NoReply(str(error))
                if message:  # At temperature 0, the same request would get the same reply.
                    again = {"role": "user", "content": f"That cannot be used: {error}. Reply again."}
                    said = {"role": "assistant", "content": message.said or "(a tool call)"}
                    request["messages"] = [*turns, said, again]
            except TimeoutError:
                problem = NoReply(f"no reply came in {self.server.timeout:g} s")
            except openai.APIStatusError as error:
                problem = self._problem(error)
                with suppress(ValueError):
                    pause = max(pause, float(error.response.headers.get("retry-after", "")))
            except openai.APIError as error:
                problem = NoReply("the connection broke")
                if type(error.__cause__).__name__ == "ConnectError":
                    problem = ServerUnusable(f"No server answers at {self.address}, or it cannot be trusted.")
            else:
                kept = message.model_dump(exclude_defaults=True) | {"changed_settings": self.changes[about]}
                self._memory.keep(self._job, key, kept)
                return result
            if attempt < self.server.retries:
                await asyncio.sleep(min(pause, _LONGEST_PAUSE))
        raise problem

    def count_reused(self, about: str, changes: Settings) -> None:
        """Of a reply from an earlier pass, which has the settings of that pass."""
        self.reused += 1
        self.changes[about] = changes

    async def ask_for_json(self, about: str, turn: Turn, read: Callable[[Message], T]) -> T:
        """Some servers ignore the format, so the prompt asks for it too, and `read` checks it."""
        return await self.ask(about, [turn], read, response_format={"type": "json_object"})

    async def _send_as_accepted(self, about: str, requested: Settings) -> Message:
        """Mending a refused setting is no retry. Each is mended once, so the loop ends."""
        while True:
            self.changes[about] = self._needed
            request = {name: value for name, value in (requested | self._needed).items() if value is not None}
            try:
                return await self._send(request)
            except openai.BadRequestError as error:
                changes = changes_after(error.body, request)
                if not changes:
                    raise
                self._needed = self._needed | changes

    async def _send(self, request: Settings) -> Message:
        completion = await self._post(request)
        if may_be_cut(request, completion) and was_cut(completion, await self._post(probe_for(request))):
            raise NoReply(PROMPT_CUT)
        return message_in(completion, self.server.max_tokens, "tools" in request)

    async def _post(self, request: Settings) -> Completion:
        self.sent += 1
        async with asyncio.timeout(self.server.timeout):  # For the whole reply, however slowly it drips.
            # As text, because the package's own types take a malformed reply without a word.
            body = await self._client.post("/chat/completions", body=request, cast_to=str)
        body = self._credentials.removed_from(body or "", SHORTEST_REAL_KEY)
        try:
            return Completion.model_validate_json(body)
        except ValidationError:
            raise Unusable("the server's reply was not a chat completion") from None

    async def _sign(self, request: Any) -> None:
        """OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and the like were meant for another server."""
        for name in set(request.headers) - _OWN_HEADERS:
            del request.headers[name]
        request.headers["host"] = request.url.netloc.decode()
        if self._credentials.authorization:
            request.headers["authorization"] = self._credentials.authorization
        if self.server.endpoint.query:
            request.url = request.url.copy_with(params=self.server.endpoint.query)

    def _problem(self, error: openai.APIStatusError) -> NoReply:
        """Raises what another try would not mend."""
        status = error.status_code
        if status in (401, 403):  # Such a message often quotes a part of the key.
            raise ServerUnusable(
                f"{self.address} refused the key ({status}). Set MEDREVIEW_API_KEY, or use the keyring."
            ) from None
        if 300 <= status < 400:
            raise ServerUnusable(
                f"{self.address} redirects elsewhere, and is not followed. Name the final address."
            ) from None
        if status == 400 and _LIMIT_REACHED in error.response.text:
            raise cut_off(self.server.max_tokens) from None
        words = shortened(self._credentials.removed_from(error.response.text))
        if status in (404, 405):
            raise ServerUnusable(f"{self.address} serves no model {self.server.model!r}: {words}") from None
        problem = NoReply(f"the server said {status}: {words}".rstrip(": "))
        if status < 500 and status not in (408, 409, 429):
            raise problem from None
        return problem
