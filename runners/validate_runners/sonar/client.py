"""Sonar's web API, on one host. A redirect is never followed, as it would carry the token."""

from __future__ import annotations

import base64
import urllib.parse
from typing import Any

from validate_core.api import CheckError, Job, http

_MAX_RESPONSE_BYTES = 50_000_000
_RESPONSE_TIMEOUT_S = 30
_RETRY_PAUSES_S = (0.2, 1.0)


class SonarClient:
    def __init__(self, job: Job, host: str, token: str) -> None:
        self.host = host
        self._job = job
        basic = base64.b64encode(f"{token}:".encode()).decode()
        # Servers before 10.0 take the token only as a user name.
        self._authorizations = [f"Bearer {token}", f"Basic {basic}"] if token else [""]

    def get(self, path: str, **query: str | int) -> dict[str, Any]:
        """Return the JSON at `path`. A CheckError has the cause "service" if the server is down."""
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
        # An interrupt ends a process, but not a thread's sleep.
        self._job.ask(["sleep", f"{seconds:g}"])

    def _get(self, target: str) -> dict[str, Any]:
        response = self._send(target)
        if response.status == 401 and len(self._authorizations) > 1:
            del self._authorizations[0]
            response = self._send(target)
        status, data = response.status, response.json()
        self._job.log(f"GET {target}: {status}")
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
        raise CheckError(f"{message}: {response.body[:300].decode(errors='replace')}")

    def _send(self, target: str) -> http.Response:
        authorization = self._authorizations[0]
        try:
            return http.request(
                "GET",
                f"{self.host}/{target}",
                timeout=min(max(self._job.seconds_left, 1), _RESPONSE_TIMEOUT_S),
                limit=_MAX_RESPONSE_BYTES,
                headers={"Authorization": authorization} if authorization else {},
            )
        except http.NoResponse as error:
            if error.is_untrusted:
                hint = "name its authority in SSL_CERT_FILE"
                raise CheckError(f"{self.host} is not trusted; {hint}\n{error}") from None
            raise CheckError(f"{self.host} gave no answer: {error}", cause="service") from None
