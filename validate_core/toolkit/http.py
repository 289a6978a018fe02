"""One HTTP request. A redirect is never followed, since it could carry a token to any host."""

from __future__ import annotations

import contextlib
import http.client
import ipaddress
import json
import re
import socket
import ssl
import urllib.error
import urllib.request
from collections.abc import Mapping
from email.message import Message
from typing import Any, NamedTuple
from urllib.parse import urlsplit

__all__ = ["NoResponse", "Response", "connect_locally", "request", "request_locally"]

_NEVER_PROXIED = ("localhost", "127.0.0.1", "::1")


class NoResponse(OSError):
    """No HTTP response came. The request may still have been carried out."""

    def __init__(self, reason: object) -> None:
        super().__init__(str(reason))
        #: The underlying error, such as a `TimeoutError`.
        self.reason = reason

    @property
    def is_untrusted(self) -> bool:
        """Whether the server's certificate was refused."""
        return "CERTIFICATE_VERIFY_FAILED" in str(self.reason)


class Response(NamedTuple):
    status: int
    headers: Message
    body: bytes

    def json(self) -> Any:
        """Return the body's JSON, or None if it is not JSON."""
        # Safe: no caller takes None for a result.
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(self.body)
        return None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def request(
    method: str,
    url: str,
    *,
    timeout: float,
    limit: int,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
) -> Response:
    """Send a request to a service, and return its response with at most `limit` bytes of body.

    Certificates are verified, and the environment's proxy is used for all but this machine.
    """
    is_local = urlsplit(url).hostname in _NEVER_PROXIED
    proxies = urllib.request.ProxyHandler({} if is_local else None)
    opener = urllib.request.build_opener(proxies, _NoRedirects)
    outgoing = urllib.request.Request(url, body, dict(headers or {}), method=method)
    try:
        try:
            response = opener.open(outgoing, timeout=timeout)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return Response(response.status, response.headers, response.read(limit))
    except (OSError, http.client.HTTPException) as error:
        raise NoResponse(getattr(error, "reason", error)) from None


def request_locally(
    method: str,
    url: str,
    *,
    timeout: float,
    limit: int,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
) -> Response:
    """Send a request to a server on loopback, with no proxy and no look-up of a name.

    A response may stream for ever, so only a failure's body is read: its first piece, to `limit`.
    """
    parts = urlsplit(url)
    is_secure = parts.scheme == "https"
    host, port = parts.hostname or "", parts.port or (443 if is_secure else 80)
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    try:
        with contextlib.closing(http.client.HTTPConnection(host, port)) as connection:
            connection.sock = connect_locally(host, port, timeout)
            if is_secure:
                connection.sock = _trusting_context().wrap_socket(connection.sock)
            connection.request(method, target, body, {"Host": parts.netloc, **(headers or {})})
            response = connection.getresponse()
            content = response.read1(limit) if response.status >= 400 else b""
            return Response(response.status, response.headers, content)
    except (OSError, http.client.HTTPException) as error:
        raise NoResponse(error) from None


def connect_locally(host: str, port: int, timeout: float) -> socket.socket:
    """Open a connection on loopback. Raise ValueError for any other host, by its spelling alone."""
    if not re.fullmatch(r"([a-z0-9-]+\.)*localhost", host):
        if not ipaddress.ip_address(host).is_loopback:
            raise ValueError(f"{host} is not on loopback")
        return socket.create_connection((host, port), timeout)
    # A server that was told "localhost" may listen on either of its two addresses.
    try:
        return socket.create_connection(("127.0.0.1", port), timeout)
    except ConnectionRefusedError as refused:
        try:
            return socket.create_connection(("::1", port), timeout)
        except OSError:
            raise refused from None


def _trusting_context() -> ssl.SSLContext:
    # A development certificate is self-signed, and the peer is the process that we started.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False  # nosemgrep: python-tls-unverified
    context.verify_mode = ssl.CERT_NONE  # nosemgrep: python-tls-unverified
    return context
