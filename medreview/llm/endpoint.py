"""The address that the user named, and the credentials that must go nowhere but there."""

import json
import os
import re
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from medreview.domain.errors import MedReviewError

KEYRING_SERVICE = "MedReview"
SHORTEST_REAL_KEY = 8  # A shorter one is a placeholder, such as "none", and may well be a word of a reply.
# It does not repeat the address, which may hold a password.
_NOT_AN_ADDRESS = "Name the server by its address, such as http://127.0.0.1:8000/v1."


@dataclass(frozen=True)
class Endpoint:
    origin: str  # Scheme, host and port.
    host: str
    path: str = field(repr=False)
    login: str = field(default="", repr=False)  # From `user:password@`.
    query: str = field(default="", repr=False)

    @classmethod
    def named(cls, url: str) -> "Endpoint":
        try:
            parts = urlsplit(url.strip())
            host, port = parts.hostname or "", parts.port
            if re.fullmatch(r"[\d.]+", host):
                ip_address(host)
        except ValueError:
            raise MedReviewError(_NOT_AN_ADDRESS) from None
        is_plain = re.fullmatch(r"[\w.:-]+", host, re.ASCII) and re.fullmatch(r"[!-?A-~]*", parts.path)
        if parts.scheme not in ("http", "https") or not is_plain or "@" in parts.query + parts.fragment:
            raise MedReviewError(_NOT_AN_ADDRESS)
        # Built again from its parts, so that the host that is judged here is the one that is called.
        origin = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{f':{port}' if port else ''}"
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        return cls(origin, host, path, unquote(parts.netloc.rpartition("@")[0]), parts.query)

    @property
    def is_local(self) -> bool:
        """No name is looked up: one that leads here today may lead elsewhere tomorrow."""
        try:
            address = ip_address(self.host)
        except ValueError:
            return self.host == "localhost"
        return address.is_loopback or address.is_unspecified


class Credentials:
    def __init__(self, endpoint: Endpoint) -> None:
        key = _key_for(endpoint)
        if not re.fullmatch(r"[ -~]*", key):
            raise MedReviewError("The API key holds a character that cannot be sent. Set it again.")
        basic = b64encode(endpoint.login.encode()).decode()
        self.authorization = f"Basic {basic}" if basic else f"Bearer {key}" if key else ""
        user, _, password = endpoint.login.partition(":")
        in_query = [value or name for name, value in parse_qsl(endpoint.query, keep_blank_values=True)]
        self._secrets = _spellings([key, basic, password or user, *in_query])
        self.address = self.removed_from(endpoint.origin + endpoint.path, SHORTEST_REAL_KEY)  # Fit to store.
        # That key is rarely meant for the server at hand, so the user is told before it goes there.
        self.is_openais = bool(key) and not basic and key == os.environ.get("OPENAI_API_KEY", "").strip()

    def removed_from(self, text: str, shortest: int = 1) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***") if len(secret) >= shortest else text
        return text


def save_key(endpoint: Endpoint, key: str) -> None:
    import keyring

    try:
        keyring.set_password(KEYRING_SERVICE, endpoint.origin, key.strip())
    except Exception:  # Each backend has errors of its own.
        raise MedReviewError(
            "This system has no keyring that takes the key. Set MEDREVIEW_API_KEY instead."
        ) from None


def _key_for(endpoint: Endpoint) -> str:
    import keyring

    key = os.environ.get("MEDREVIEW_API_KEY")
    with suppress(Exception):  # No keyring, or a locked one.
        key = key or keyring.get_password(KEYRING_SERVICE, endpoint.origin)
    return (key or os.environ.get("OPENAI_API_KEY", "")).strip()


def _spellings(secrets: Iterable[str]) -> list[str]:
    """As a server may echo them, the longest first."""
    found = set()
    for secret in filter(None, secrets):
        in_json = json.dumps(secret)[1:-1]
        found |= {secret, quote(secret), quote(secret, safe=""), in_json, in_json.replace("/", "\\/")}
    return sorted(found, key=len, reverse=True)
