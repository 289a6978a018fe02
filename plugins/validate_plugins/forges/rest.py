"""JSON over HTTP, with the paging, waiting and retrying that both services ask for."""

from __future__ import annotations

import contextlib
import email.utils
import http.client
import json
import re
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from email.message import Message
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

_MAX_ATTEMPTS = 4
_TIMEOUT_S = 20
#: All the waiting of one client. Past it, the caller would rather hear that it didn't work.
_MAX_TOTAL_WAIT_S = 90
_DEFAULT_RATE_LIMIT_WAIT_S = 60
_MAX_PAGES = 200
_MAX_REDIRECTS = 5
_MAX_RESPONSE_BYTES = 120_000_000
_NEXT_LINK = re.compile(r'<([^<>]+)>\s*;\s*rel="?next\b')


class ForgeError(Exception):
    """The request was not carried out. `status` is the HTTP status, if there was one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class UnknownOutcome(ForgeError):
    """The service failed or the connection broke: the request may have been carried out."""


class Answer(NamedTuple):
    status: int
    headers: Message
    data: Any


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would hand the token to any host, and turn a POST into a GET."""

    def redirect_request(self, *arguments: Any, **named: Any) -> None:
        return None


class RestClient:
    def __init__(
        self, api_url: str, headers: Mapping[str, str], sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self._api_url = api_url.rstrip("/")
        self._headers = {"User-Agent": "validate-runner", **headers}
        self._sleep = sleep
        self._waited = 0.0
        is_local = urlsplit(api_url).hostname in ("localhost", "127.0.0.1", "::1")
        proxies = urllib.request.ProxyHandler({} if is_local else None)
        self._opener = urllib.request.build_opener(_NoRedirects, proxies)

    def request(self, method: str, path: str, data: Any = None) -> Any:
        """The answer's JSON. A POST that got no answer is not repeated: see `NoAnswer`."""
        return self._send_with_retries(method, self._api_url + path, data).data

    def items(self, path: str) -> Iterator[Any]:
        """The entries of a list, through all its pages."""
        url = self._api_url + path
        for _ in range(_MAX_PAGES):
            response = self._send_with_retries("GET", url, None)
            if not isinstance(response.data, list):
                raise ForgeError(f"{urlsplit(url).netloc} did not answer with a list")
            yield from response.data
            if link := _NEXT_LINK.search(response.headers.get("Link", "")):
                url = self._require_same_host(urljoin(url, link[1]))
            elif (page := response.headers.get("X-Next-Page", "")).isdigit():
                url = f"{self._api_url}{path}{'&' if '?' in path else '?'}page={page}"
            else:
                return
        raise ForgeError(f"the list has more than {_MAX_PAGES} pages")

    def back_off(self, attempt: int, error: ForgeError) -> None:
        """Wait before the next attempt, or raise `error` if `attempt` was the last."""
        self._wait(attempt, 2 ** (attempt - 1), error)

    def _wait(self, attempt: int, seconds: float, error: ForgeError) -> None:
        if attempt >= _MAX_ATTEMPTS or self._waited + seconds > _MAX_TOTAL_WAIT_S:
            raise error
        self._waited += seconds
        self._sleep(seconds)

    def _send_with_retries(self, method: str, url: str, data: Any, attempt: int = 1) -> Answer:
        try:
            response = self._send_with_redirects(method, url, data)
        except UnknownOutcome as error:
            if method == "POST":
                raise
            self.back_off(attempt, error)
        else:
            if response.status < 300:
                return response
            message = _describe(url, response)
            seconds = _rate_limit_wait(response)
            if seconds is None:
                raise ForgeError(message, response.status)
            limited = ForgeError(f"{message}; its rate limit lifts in {seconds:.0f} s", 429)
            self._wait(attempt, seconds, limited)
        return self._send_with_retries(method, url, data, attempt + 1)

    def _send_with_redirects(self, method: str, url: str, data: Any) -> Answer:
        for _ in range(_MAX_REDIRECTS):
            response = self._send(method, url, data)
            if response.status >= 500:
                raise UnknownOutcome(_describe(url, response), response.status)
            if response.status not in (301, 302, 307, 308) or "Location" not in response.headers:
                return response
            url = self._require_same_host(urljoin(url, response.headers["Location"]))
        raise ForgeError(f"{urlsplit(url).netloc} keeps redirecting")

    def _send(self, method: str, url: str, data: Any) -> Answer:
        body = None if data is None else json.dumps(data).encode()
        headers = self._headers | ({"Content-Type": "application/json"} if body else {})
        request = urllib.request.Request(url, body, headers, method=method)
        try:
            try:
                response = self._opener.open(request, timeout=_TIMEOUT_S)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                content = response.read(_MAX_RESPONSE_BYTES)
        except (OSError, http.client.HTTPException) as error:
            reason = getattr(error, "reason", error)
            raise UnknownOutcome(f"no answer from {urlsplit(url).netloc}: {reason}") from None
        parsed = None
        # Safe: no caller takes None for a list, a comment or a permission.
        with contextlib.suppress(ValueError, RecursionError):
            parsed = json.loads(content)
        return Answer(response.status, response.headers, parsed)

    def _require_same_host(self, url: str) -> str:
        if urlsplit(url)[:2] != urlsplit(self._api_url)[:2]:
            raise ForgeError(f"it points to {urlsplit(url).netloc}, which the token is not for")
        return url


def _describe(url: str, response: Answer) -> str:
    data = response.data if isinstance(response.data, dict) else {}
    message = str(data.get("message") or data.get("error") or "")[:200]
    return f"{urlsplit(url).netloc} answered {response.status} {message}".strip()


def _rate_limit_wait(response: Answer) -> float | None:
    """The seconds that a rate limit asks for; None if the refusal is no rate limit."""
    if response.status not in (403, 429):
        return None
    headers = response.headers
    if (stated := headers.get("Retry-After", "").strip()).isdigit():
        return int(stated)
    if date := email.utils.parsedate_tz(stated):
        return max(email.utils.mktime_tz(date) - time.time(), 1)
    for prefix in ("X-RateLimit", "RateLimit"):
        reset = headers.get(f"{prefix}-Reset", "")
        if headers.get(f"{prefix}-Remaining") == "0" and reset.isdigit():
            return max(int(reset) - time.time(), 1)
    is_limit = response.status == 429 or "rate limit" in str(response.data).lower()
    return _DEFAULT_RATE_LIMIT_WAIT_S if is_limit else None
