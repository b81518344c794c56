"""Where data may go, and where a key may not."""

import io
import socket
from base64 import b64encode

import keyring
import pytest
from loopback_server import LoopbackServer, Raw
from served_helpers import questions, replies_in, runs_in
from small_projects import write_project

from medreview.__main__ import main
from medreview.domain.errors import MedReviewError
from medreview.llm.chat import Chat
from medreview.llm.completion import Message
from medreview.llm.endpoint import Endpoint

KEY = "sk-7Qm/plover+93117"
REMOTE = "https://models.invalid/v1"


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path, questions(2))


@pytest.fixture
def sent(server, monkeypatch):
    """Stands in for the network, which no test of a remote address may touch."""
    requests = []

    async def send(self, request):
        requests.append(request)
        return Message(content="A")

    monkeypatch.setattr(Chat, "_send", send)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("A name was looked up."))
    return requests


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:80", "u:p@127.0.0.1"])
def test_loopback_is_local(host):
    assert Endpoint.named(f"http://{host}/v1").is_local


@pytest.mark.parametrize(
    "host",
    ["192.0.2.7", "localhost.invalid", "127.0.0.1.invalid", "localhost@a.invalid", "a.invalid/localhost"],
)
def test_all_else_is_not(host):
    assert not Endpoint.named(f"http://{host}").is_local


@pytest.mark.parametrize(
    "url",
    [
        "",
        "localhost:8000",
        "ftp://u:hunter2@h",
        "http://u:hunter2@h:x",
        "http://u:1/hunter2@h",
        "http://[hunter2",
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(MedReviewError) as refusal:
        Endpoint.named(url)
    assert "hunter2" not in str(refusal.value)


def test_there_is_no_default_endpoint(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(SystemExit):
        main(["ask", str(project), "--model", "m"])
    assert not server.requests


def test_a_remote_endpoint_needs_consent(project, command, sent):
    ask = ("ask", project, "--model", "m", "--endpoint", REMOTE, "--hint", "reports")
    refused = command(*ask)
    assert refused["status"] == 1 and not sent and not runs_in(project)
    assert all(words in refused["printed"] for words in ("models.invalid", "2 samples", "images", "reports"))
    assert command(*ask, "--allow-remote")["done"] == len(sent) == 2


def test_the_question_says_when_openais_key_would_go_along(project, command, sent, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask = ("ask", project, "--model", "m", "--endpoint", REMOTE)
    assert "OPENAI_API_KEY" in command(*ask)["printed"]
    monkeypatch.setenv("MEDREVIEW_API_KEY", "its own key")
    assert "OPENAI_API_KEY" not in command(*ask)["printed"] and not sent


@pytest.mark.parametrize(("typed", "requests"), [("\n", 0), ("", 0), ("no\n", 0), ("y\n", 2)])
def test_a_terminal_is_asked(project, command, sent, monkeypatch, typed, requests):
    monkeypatch.setattr("sys.stdin", type("Terminal", (io.StringIO,), {"isatty": lambda _: True})(typed))
    assert "Send it?" in command("ask", project, "--model", "m", "--endpoint", REMOTE)["printed"]
    assert len(sent) == requests


def test_the_environment_sends_nothing_elsewhere(project, server, served, monkeypatch):
    with LoopbackServer() as other:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("OPENAI_ORG_ID", "OPENAI_ADMIN_KEY"):
            monkeypatch.setenv(name, "for-another")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: for-another\nHost: for-another")
        assert served("ask", project)["done"] == 2
    assert not other.requests
    assert "for-another" not in str(server.requests) and "authorization" not in server.requests[0].headers


def test_a_redirect_is_not_followed(project, server, served):
    with LoopbackServer() as other:
        server.replies_in_turn(Raw(307, headers={"Location": f"{other.url}/chat/completions"}))
        assert "redirects" in served("ask", project)["printed"]
    assert not other.requests and not runs_in(project)


@pytest.mark.parametrize("status", [200, 400, 401, 404, 500])
@pytest.mark.parametrize("source", ["environment", "keyring", "password", "query"])
def test_an_echoed_key_is_neither_stored_nor_printed(project, server, command, monkeypatch, source, status):
    url, expected = server.url, f"Bearer {KEY}"
    if source == "environment":
        monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    elif source == "keyring":
        monkeypatch.setattr(keyring, "get_password", lambda _, name: KEY if url.startswith(name) else None)
    elif source == "password":
        url = url.replace("//", "//me:sk-7Qm%2Fplover+93117@")
        expected = "Basic " + b64encode(f"me:{KEY}".encode()).decode()
    else:
        url, expected = url + "?key=sk-7Qm%2Fplover%2B93117", None

    def echo(request):
        words = f"{request.path} {request.headers.get('authorization')} {KEY}"
        return words if status == 200 else Raw(status, words)

    server.answer = echo
    printed = command("ask", project, "--model", "m", "--endpoint", url, "--retries", 0)["printed"]
    assert server.requests[0].headers.get("authorization") == expected
    assert ("plover" in server.requests[0].path) == (source == "query")
    written = printed.encode() + b"".join(file.read_bytes() for file in project.parent.iterdir())
    assert b"plover" not in written and (expected or KEY).split()[-1].encode() not in written


def test_a_placeholder_key_leaves_replies_whole(project, server, served, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    server.replies_in_turn("none of them")
    served("ask", project)
    assert replies_in(project)["q0"].text == "none of them"


def test_a_key_goes_from_standard_input_to_the_keyring(command, monkeypatch):
    stored = []
    monkeypatch.setattr(keyring, "set_password", lambda *entry: stored.append(entry))
    monkeypatch.setattr("sys.stdin", io.StringIO(KEY + "\n"))
    assert KEY not in command("store-key", REMOTE)["printed"]
    assert stored == [("MedReview", "https://models.invalid", KEY)]
