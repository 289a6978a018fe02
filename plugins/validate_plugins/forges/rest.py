"""A JSON API client, with the paging, waiting and retrying that both services ask for."""

from __future__ import annotations

import email.utils
import json
import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import urljoin, urlsplit

from validate_core.api import http

logger = logging.getLogger(__name__)

_MAX_ATTEMPTS = 4
_TIMEOUT_S = 20
#: The total that one client waits between attempts, before it gives up.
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


class RestClient:
    def __init__(
        self, api_url: str, headers: Mapping[str, str], sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self._api_url = api_url.rstrip("/")
        self._headers = {"User-Agent": "validate-runner", **headers}
        self._sleep = sleep
        self._waited = 0.0

    def request(self, method: str, path: str, data: Any = None) -> Any:
        """Return the response's JSON. A POST whose outcome is unknown is not repeated."""
        return self._send_with_retries(method, self._api_url + path, data).json()

    def items(self, path: str) -> Iterator[Any]:
        """Yield the entries of a list, through all its pages."""
        url = self._api_url + path
        for _ in range(_MAX_PAGES):
            response = self._send_with_retries("GET", url, None)
            entries = response.json()
            if not isinstance(entries, list):
                raise ForgeError(f"{urlsplit(url).netloc} did not answer with a list")
            yield from entries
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
        logger.info("trying again in %.0f s: %s", seconds, error)
        self._waited += seconds
        self._sleep(seconds)

    def _send_with_retries(
        self, method: str, url: str, data: Any, attempt: int = 1
    ) -> http.Response:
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

    def _send_with_redirects(self, method: str, url: str, data: Any) -> http.Response:
        for _ in range(_MAX_REDIRECTS):
            response = self._send(method, url, data)
            if response.status >= 500:
                raise UnknownOutcome(_describe(url, response), response.status)
            if response.status not in (301, 302, 307, 308) or "Location" not in response.headers:
                return response
            url = self._require_same_host(urljoin(url, response.headers["Location"]))
        raise ForgeError(f"{urlsplit(url).netloc} keeps redirecting")

    def _send(self, method: str, url: str, data: Any) -> http.Response:
        body = None if data is None else json.dumps(data).encode()
        headers = self._headers | ({"Content-Type": "application/json"} if body else {})
        try:
            return http.request(
                method,
                url,
                timeout=_TIMEOUT_S,
                limit=_MAX_RESPONSE_BYTES,
                headers=headers,
                body=body,
            )
        except http.NoResponse as error:
            raise UnknownOutcome(f"no answer from {urlsplit(url).netloc}: {error}") from None

    def _require_same_host(self, url: str) -> str:
        if urlsplit(url)[:2] != urlsplit(self._api_url)[:2]:
            raise ForgeError(f"it points to {urlsplit(url).netloc}, which the token is not for")
        return url


def _describe(url: str, response: http.Response) -> str:
    data = response.json()
    if not isinstance(data, dict):
        data = {}
    message = str(data.get("message") or data.get("error") or "")[:200]
    return f"{urlsplit(url).netloc} answered {response.status} {message}".strip()


def _rate_limit_wait(response: http.Response) -> float | None:
    """Return the seconds that a rate limit asks for, or None if the refusal is no rate limit."""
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
    is_limit = response.status == 429 or "rate limit" in str(response.json()).lower()
    return _DEFAULT_RATE_LIMIT_WAIT_S if is_limit else None
