"""Sonar's web API, on one host. A redirect is never followed, as it would carry the token."""

from __future__ import annotations

import base64
import http.client
import json
import urllib.error
import urllib.parse
import urllib.request
from typing import Any

from validate_core.api import CheckError, Job
from validate_runners.sonar.settings import is_loopback

_MAX_RESPONSE_BYTES = 50_000_000
_RESPONSE_TIMEOUT_S = 30
_RETRY_PAUSES_S = (0.2, 1.0)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class SonarClient:
    def __init__(self, job: Job, host: str, token: str) -> None:
        self.host = host
        self._job = job
        basic = base64.b64encode(f"{token}:".encode()).decode()
        # Servers before 10.0 take the token only as a user name.
        self._authorizations = [f"Bearer {token}", f"Basic {basic}"] if token else [""]
        proxies = urllib.request.ProxyHandler({} if is_loopback(host) else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)

    def get(self, path: str, **query: str | int) -> dict[str, Any]:
        """Raises CheckError, whose cause is "service" if the server is down."""
        target = f"{path}?{urllib.parse.urlencode(query)}".removesuffix("?")
        for seconds in _RETRY_PAUSES_S:
            try:
                return self._get(target)
            except CheckError as error:
                if error.cause != "service":
                    raise
            self.pause(seconds)
        return self._get(target)

    def pause(self, seconds: float) -> None:
        # A process, since that is what an interrupt ends.
        self._job.ask(["sleep", f"{seconds:g}"])

    def _get(self, target: str) -> dict[str, Any]:
        status, body = self._send(target)
        if status == 401 and len(self._authorizations) > 1:
            del self._authorizations[0]
            status, body = self._send(target)
        self._job.log(f"GET {target}: {status}")
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            data = None
        if status == 200 and isinstance(data, dict):
            return data
        message = f"{self.host} answered {target.partition('?')[0]} with HTTP {status}"
        if status == 200:
            raise CheckError(f"{message}, but not with JSON", cause="service")
        if status >= 500 or status in (408, 429):
            raise CheckError(message, cause="service")
        if status in (401, 403):
            raise CheckError(f"{message}: SONAR_TOKEN is missing, wrong or lacks the permission")
        if status < 400:
            raise CheckError(
                f"{message}: a redirect is not followed, so name the server's own address"
            )
        raise CheckError(f"{message}: {body[:300].decode(errors='replace')}")

    def _send(self, target: str) -> tuple[int, bytes]:
        headers = {"Authorization": self._authorizations[0]} if self._authorizations[0] else {}
        request = urllib.request.Request(f"{self.host}/{target}", headers=headers)
        timeout = min(max(self._job.seconds_left, 1), _RESPONSE_TIMEOUT_S)
        try:
            try:
                response = self._opener.open(request, timeout=timeout)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                return response.status, response.read(_MAX_RESPONSE_BYTES)
        except (OSError, http.client.HTTPException) as error:
            reason = getattr(error, "reason", error)
            if "CERTIFICATE_VERIFY_FAILED" in str(reason):
                hint = "name its authority in SSL_CERT_FILE"
                raise CheckError(f"{self.host} is not trusted; {hint}\n{reason}") from None
            raise CheckError(f"{self.host} gave no answer: {reason}", cause="service") from None
