"""One HTTP request to the product: no proxy, no name look-up, no redirect followed."""

from __future__ import annotations

import http.client
import socket
import ssl
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from validate_runners.common.serving.addresses import Address

_QUOTED_BYTES = 2000
#: What a request raises when no HTTP response comes.
NO_ANSWER = (OSError, http.client.HTTPException)


@dataclass(frozen=True)
class Answer:
    status: int
    location: str
    #: The start of the body, for an answer that is no success.
    text: str
    seconds: float


def call(target: Address, method: str, path: str, body: str | None, timeout: float) -> Answer:
    began = time.monotonic()
    url = urlsplit(target.url(path))
    headers = {"Accept": "application/json, */*", "Host": url.netloc}
    headers |= {"Content-Type": "application/json"} if body is not None else {}
    connection = http.client.HTTPConnection(target.host, target.port)
    connection.sock = _secured(connect(target, timeout), target)
    try:
        asked = url.path + (f"?{url.query}" if url.query else "")
        connection.request(method, asked, body and body.encode(), headers)
        response = connection.getresponse()
        text = response.read1(_QUOTED_BYTES) if response.status >= 400 else b""
        location = response.getheader("Location", "")
    finally:
        connection.close()
    return Answer(
        response.status, location, text.decode(errors="replace"), time.monotonic() - began
    )


def connect(target: Address, timeout: float) -> socket.socket:
    """A server that was told "localhost" may listen on either of its two addresses."""
    first = "127.0.0.1" if target.host.endswith("localhost") else target.host
    try:
        return socket.create_connection((first, target.port), timeout)
    except ConnectionRefusedError as refused:
        if first == target.host:
            raise
        try:
            return socket.create_connection(("::1", target.port), timeout)
        except OSError:
            raise refused from None


def _secured(plain: socket.socket, target: Address) -> socket.socket:
    if target.scheme != "https":
        return plain
    # A development certificate is self-signed, and the peer is the process that we started.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False  # nosemgrep: python-tls-unverified
    context.verify_mode = ssl.CERT_NONE  # nosemgrep: python-tls-unverified
    return context.wrap_socket(plain)
