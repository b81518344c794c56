"""An OpenAI-compatible server on 127.0.0.1, with the faults of real ones."""

import base64
import io
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import PIL.Image


@dataclass(frozen=True)
class Raw:
    """A response as it goes on the wire. Status 0 drops the connection."""

    status: int = 200
    body: str = ""
    headers: dict = field(default_factory=dict)
    seconds: float = 0.0


def completion(content, finish="stop", seconds=0.0, **more):
    message = {"role": "assistant", "content": content, **more}
    return Raw(body=json.dumps({"choices": [{"message": message, "finish_reason": finish}]}), seconds=seconds)


def tool_call(name, **arguments):
    call = {"id": "c1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return completion(None, "tool_calls", tool_calls=[call])


FAULTS = {
    "time-out": completion("A", seconds=60),
    "429": Raw(429, '{"error": {"message": "slow down"}}', {"Retry-After": "0"}),
    "500": Raw(500, "Internal Server Error"),
    "503": Raw(503),
    "dropped": Raw(0),
    "empty": completion(""),
    "null": completion(None),
    "only thoughts": completion("<think>It is A"),
    "aborted": completion("A, or rather", "abort"),
    "half a body": Raw(body=completion("A").body[:30]),
    "a web page": Raw(body="<html>A</html>", headers={"Content-Type": "text/html"}),
    "no choices": Raw(body='{"choices": []}'),
}


def refused(message, param=None, code=None):
    error = {"message": message, "type": "invalid_request_error", "param": param, "code": code}
    return Raw(400, json.dumps({"error": error}))


def _as_raw(reply):
    if isinstance(reply, Raw):
        return reply
    return completion(reply if isinstance(reply, str) else json.dumps(reply))


def counted(reply, prompt_tokens, completion_tokens=1, **more):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return Raw(body=json.dumps(json.loads(_as_raw(reply).body) | {"usage": usage} | more))


def like_a_reasoning_model(answer):
    """OpenAI's name one refused setting at a time."""

    def respond(request):
        if "max_tokens" in request.body:
            words = "Unsupported parameter: 'max_tokens' is not supported with this model."
            return refused(
                f"{words} Use 'max_completion_tokens' instead.", "max_tokens", "unsupported_parameter"
            )
        if request.body.get("temperature", 1) != 1:
            words = "Unsupported value: 'temperature' does not support 0 with this model."
            return refused(
                f"{words} Only the default (1) value is supported.", "temperature", "unsupported_value"
            )
        return answer(request)

    return respond


def like_ollama(answer, window, halving=False, fingerprint="fp_ollama"):
    """Each part of a turn is a message. The earliest are dropped until the rest fit, but never the last or a
    system message. What is still too long is cut to the window or, in newer versions, to half of it.

    Here a word is one token, and a picture 768.
    """

    def respond(request):
        kept, sizes = 0, []
        for turn in request.body["messages"]:
            parts = turn["content"]
            for part in [{"text": parts}] if isinstance(parts, str) else parts:
                size = len(part["text"].split()) if "text" in part else 768
                if turn["role"] == "system":
                    kept += size
                else:
                    sizes.append(size)
        while len(sizes) > 1 and kept + sum(sizes) > window:
            del sizes[0]
        tokens = kept + sum(sizes)
        if tokens > window:
            tokens = window // 2 + 2 if halving else window
        reply = completion("I", "length") if request.body.get("max_tokens") == 1 else answer(request)
        return counted(reply, tokens, system_fingerprint=fingerprint)

    return respond


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    def _parts(self, kind):
        contents = (turn["content"] for turn in self.body["messages"])
        lists = ([{"type": "text", "text": each}] if isinstance(each, str) else each for each in contents)
        return [part[kind] for parts in lists for part in parts if part["type"] == kind]

    @property
    def text(self):
        return "\n".join(self._parts("text"))

    @property
    def files(self):
        return [base64.b64decode(part["url"].partition(",")[2]) for part in self._parts("image_url")]

    @property
    def pictures(self):
        return [np.array(PIL.Image.open(io.BytesIO(file)).convert("RGB")).astype(int) for file in self.files]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        reply = _as_raw(self.server.answer(request))
        if self.server.closing.wait(reply.seconds) or not reply.status:
            self.close_connection = True
            return
        self.send_response(reply.status)
        data = reply.body.encode()
        for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # A cancelled job hangs up.
            super().handle()

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    """`answer` turns a request into text, a JSON object or a `Raw` response."""

    request_queue_size = 128
    daemon_threads = False

    def __init__(self, answer=lambda request: "A"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests, self.closing = answer, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self._thread = threading.Thread(target=self.serve_forever, args=(0.01,))
        self._thread.start()

    def replies_in_turn(self, *replies):
        """The last is repeated."""
        waiting = list(replies)
        self.answer = lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self._thread.join()
        self.server_close()
