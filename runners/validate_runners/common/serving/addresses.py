"""Parsing the addresses that people write, and the rule that they stay on loopback."""

from __future__ import annotations

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from validate_core.api import InputError

#: How people leave the port open: {port}, <port>, $PORT, ${PORT}.
_PORT = r"\{port\}|<port>"
_ANY_PORT = re.compile(rf"\$\{{port\}}|\$port\b|{_PORT}|(?<=:)port\b", re.I)
_TAIL = r"(?:<port>|[^\s`\"'<>])"
_HOST = r"(?:localhost|\d+(?:\.\d+){3}|\[[\da-f:.]+\]|[a-z][\w.-]*(?=:(?:\d{2,5}\b|[<{$])))"
_URL = re.compile(rf"https?://{_TAIL}+|(?<![\w./:@-]){_HOST}(?![\w-]|\.\w){_TAIL}*", re.I)
_BARE_HOST = re.compile(r"(//)?[\w-]+(\.[\w-]+)+(/\S*)?|//\S+")
_PATH = re.compile(r"(?<![^\s`\"'(])(?:/|#/)[^\s`\"']*")
_LOCAL_NAME = re.compile(r"([a-z0-9-]+\.)*localhost")
_SIGN_IN = re.compile(
    r"(log|sign)[-_]?(in|on)|o?auth2?|authenticate|authorize|sso|unauthori[sz]ed|forbidden"
)
_SAFE = "/?#%&=:@!$'()*+,;[]~"
_PAGE_FILE = re.compile(r"[\w./-]+\.(html?|php|aspx?|jsp|json)", re.I)


@dataclass(frozen=True)
class Address:
    """Where the product answers."""

    scheme: str = "http"
    host: str = "127.0.0.1"
    #: None leaves the choice to us.
    port: int | None = None
    #: With its query and fragment. None if the target named no address.
    path: str | None = None

    def url(self, path: str) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}{quote(path, safe=_SAFE)}"


def is_loopback(host: str) -> bool:
    """Decide by the spelling alone: no name is looked up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        # Safe: any other name is refused.
        return bool(_LOCAL_NAME.fullmatch(host))


def with_port(command: str, port: int) -> str:
    """Fill in `{port}` and `<port>`."""
    return re.sub(rf"(?<!\$)(?:{_PORT})", str(port), command, flags=re.I)


def takes_port(command: str) -> bool:
    return with_port(command, 0) != command


def parse_address(text: str | None) -> Address:
    """Return the address in a target, which may be prose. Raise InputError if it is remote."""
    text = (text or "").strip().strip("`")
    if _BARE_HOST.fullmatch(text) and not _PAGE_FILE.fullmatch(text):
        return _parse_url(text.removeprefix("//"))
    # All are parsed, so that a remote one is refused wherever it stands.
    found = [_parse_url(_strip_punctuation(url)) for url in _URL.findall(text)]
    if found:
        return found[0]
    stated = re.search(r"\bport (\d{2,5})\b", text, re.I)
    port = int(stated[1]) if stated and int(stated[1]) < 65536 else None
    return Address(port=port, path=path_in(text))


def path_in(item: str) -> str | None:
    """Return the path in a `must_open` item, or None if the item is a page's name."""
    item = item.partition(" {")[0].partition(" [")[0].strip().strip("`")
    if found := re.search(rf"(?:https?:|^)//{_TAIL}+", item, re.I):
        return _parse_url(_strip_punctuation(found[0]).removeprefix("//")).path
    if _PAGE_FILE.fullmatch(item):
        return "/" + item.removeprefix("./").lstrip("/")
    for path in _PATH.findall(item):
        # The slash in "Import / Export" is no path.
        if path != "/" or re.fullmatch(r"([A-Z]+ +)?/( +\d{3})?|.*\(/\)", item):
            return "/" + _strip_punctuation(path).lstrip("/")
    return None


def is_same_page(asked: str, shown: str) -> bool:
    """Return whether two URLs are spellings of one page."""
    return is_same_site(asked, shown) and route(asked) == route(shown)


def is_acceptable_redirect(asked: str, shown: str, *, may_sign_in: bool = False) -> bool:
    """Return whether it stays with the page, as from /orders to /orders/open or /en/orders."""
    if is_sign_in(shown) and not (may_sign_in or is_sign_in(asked)):
        return False
    wanted, reached = route(asked), route(shown)
    is_part = wanted in (reached[: len(wanted)], reached[1 : len(wanted) + 1])
    return is_part and is_same_site(asked, shown)


def is_same_site(first: str, second: str) -> bool:
    try:
        one, other = urlsplit(first), urlsplit(second)
        hosts = {one.hostname, other.hostname}
        return (one.scheme, one.port) == (other.scheme, other.port) and (
            len(hosts) == 1 or hosts <= {"localhost", "127.0.0.1", "::1"}
        )
    except ValueError:
        # Safe: an address that can't be read is not followed.
        return False


def is_sign_in(url: str) -> bool:
    return any(map(_SIGN_IN.fullmatch, route(url)))


def route(url: str) -> tuple[str, ...]:
    """Return the segments of a page's path, and of its route behind `#/`."""
    parts = urlsplit(url)
    path, fragment = parts.path, parts.fragment.lstrip("!").partition("?")[0]
    if fragment.startswith("/"):
        path += fragment
    segments = (re.sub(r"\.(html?|php)$", "", each) for each in unquote(path).lower().split("/"))
    return tuple(segment for segment in segments if segment not in ("", "index"))


def _strip_punctuation(text: str) -> str:
    return text.rstrip(".,;:!)*") or text


def _parse_url(url: str) -> Address:
    normalized = _ANY_PORT.sub("0", url if "://" in url else f"http://{url}")
    try:
        parts = urlsplit(normalized)
        host, port = parts.hostname or "", parts.port
    except ValueError as error:
        raise InputError(f"`{url}` is no address: {error}") from None
    # A browser reads "\" and "@" in a host differently from Python.
    if not is_loopback(host) or re.search(r"[\\@]", parts.netloc):
        raise InputError(
            f"`{url}` is not on loopback, and surface checks go nowhere else: "
            "use http://127.0.0.1:{port}/"
        )
    rest = normalized.partition("://")[2][len(parts.netloc) :]
    return Address(parts.scheme, host, port or None, "/" + rest.lstrip("/"))
