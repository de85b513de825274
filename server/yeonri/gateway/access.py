"""Who gets in: API keys, and the sites whose pages may call the HTTP port."""

import hmac
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from yeonri.errors import InputError
from yeonri.gateway.config import Config
from yeonri.gateway.failures import Failure

DEFAULT_PORTS = {"http": 80, "https": 443}
_comment = re.compile(r"(?:^|\s)#.*")


def keys_listed(values: Iterable[str]) -> list[str]:
    """The keys in flags or a variable, where commas and white space part them: `a,b  # the team` holds a and b."""
    lines = (line for value in values for line in value.splitlines())
    return [key for line in lines for key in _comment.sub("", line).replace(",", " ").split()]


def keys_in_file(text: str) -> list[str]:
    """One key a line: `abc123  # alice` holds abc123."""
    keys = []
    for number, line in enumerate(text.splitlines(), 1):
        words = _comment.sub("", line).split()
        if len(words) > 1:
            raise InputError(f"line {number} of the file of keys has a space: give one key a line, and a note after #")
        keys += words
    return keys


def check_key(authorization: str, keys: Sequence[str]) -> None:
    """Check the value of an `authorization` header."""
    scheme, _, key = authorization.partition(" ")
    given = key.strip().encode(errors="replace") if scheme.lower() == "bearer" else b""
    if keys and not any(hmac.compare_digest(given, known.encode()) for known in keys):
        problem = "the API key is not valid" if given else "this gateway needs an API key"
        raise Failure("unauthenticated", f"{problem}: send it as `authorization: Bearer KEY`")


class Site(NamedTuple):
    """An `Origin`, a `Host`, or a value of `--allow-origin`."""

    scheme: str
    """Empty if none was written."""
    host: str
    port: int | None

    @classmethod
    def read(cls, text: str) -> "Site | None":
        with suppress(ValueError):
            parts = urlsplit(text if "://" in text else f"//{text}")
            plain = parts.path in ("", "/") and not (parts.query or parts.fragment or set(parts.netloc) & set("@*"))
            if plain and parts.hostname:
                host = parts.hostname.rstrip(".").encode("idna").decode()
                return cls(parts.scheme, host, parts.port or DEFAULT_PORTS.get(parts.scheme))
        return None

    def covers(self, origin: "Site") -> bool:
        """Without a scheme it stands for any, and then without a port for any port."""
        return self.host == origin.host and self.scheme in ("", origin.scheme) and self.port in (None, origin.port)


class Sites:
    """Any page in a browser can send us requests, and by renaming itself to a loopback address can read the answers."""

    def __init__(self, config: Config) -> None:
        self._on_loopback = _is_loopback(config.host)
        self._name = config.host_name.lower()
        self._allowed = []
        for text in config.allow_origin:
            if not (site := Site.read(text)):
                raise InputError(f"--allow-origin takes a site such as https://nlp.example.com, not {text!r}")
            self._allowed.append(site)

    def names(self, origin: str) -> bool:
        """Whether the operator named this origin."""
        site = Site.read(origin)
        return bool(site and site.scheme and any(allowed.covers(site) for allowed in self._allowed))

    def refusal(self, host: str | None, origin: str | None) -> str | None:
        """Why a request with these headers is refused, if it is."""
        if self._on_loopback and host is not None:
            name = site.host if (site := Site.read(host)) else ""
            if not (_is_loopback(name) or name == self._name or any(name == allowed.host for allowed in self._allowed)):
                return "this gateway does not answer to that Host: name the proxy with --allow-origin"
        if origin is not None and not self.names(origin):
            site = Site.read(origin)
            if not (site and site.scheme and site == Site.read(f"{site.scheme}://{host}")):
                return "pages of another site may not call this gateway: name the site with --allow-origin"
        return None


def _is_loopback(name: str) -> bool:
    if name == "localhost" or name.endswith(".localhost"):
        return True
    with suppress(ValueError):
        return ip_address(name).is_loopback
    return False
