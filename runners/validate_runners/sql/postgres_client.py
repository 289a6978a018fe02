"""The simple query flow of PostgreSQL's protocol, for our own server.

psql won't do: a script can switch off its stop on errors and run shell commands, and it cites the
last line of a statement rather than the place of the error.
"""

from __future__ import annotations

import socket
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from validate_core.api import CheckError
from validate_runners.sql.postgres import USER, Server

_PROTOCOL = 3 << 16
_POLL_SECONDS = 0.1


@dataclass
class Reply:
    rows: list[list[str]] = field(default_factory=list)
    #: An error's fields by their letters: C is its code, M its message, P its position.
    error: dict[str, str] = field(default_factory=dict)


class Connection:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._received = bytearray()
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(_POLL_SECONDS)
        self.in_transaction = False

    def __enter__(self) -> Connection:
        self._socket.connect(self._server.socket)
        self._send(b"", struct.pack("!i", _PROTOCOL) + f"user\0{USER}\0\0".encode())
        self._reply("")
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def query(self, text: str, rows: str = "") -> Reply:
        """`rows` is the data for a `COPY ... FROM stdin`."""
        self._server.wait(0)
        self._send(b"Q", text.replace("\0", "\1").encode(errors="replace") + b"\0")
        return self._reply(rows)

    def _reply(self, rows: str) -> Reply:
        reply = Reply()
        while True:
            kind, length = struct.unpack("!ci", self._receive(5, reply))
            body = self._receive(length - 4, reply)
            if kind == b"D":
                reply.rows.append(list(_columns(body)))
            elif kind == b"E":
                fields = body.decode(errors="replace").split("\0")
                reply.error = {each[0]: each[1:] for each in fields if each}
            elif kind == b"G":
                self._send(b"d", rows.encode(errors="replace"))
                self._send(b"c", b"")
            elif kind == b"Z":
                self.in_transaction = body != b"I"
                return reply

    def _send(self, kind: bytes, body: bytes) -> None:
        left = memoryview(kind + struct.pack("!i", len(body) + 4) + body)
        while left:
            try:
                left = left[self._socket.send(left) :]
            except TimeoutError:
                self._server.wait(0)

    def _receive(self, size: int, reply: Reply) -> bytes:
        while len(self._received) < size:
            self._server.wait(0)
            try:
                piece = self._socket.recv(1 << 16)
            except TimeoutError:
                continue
            if not piece:
                raise CheckError(f"PostgreSQL closed the session\n{reply.error.get('M', '')}")
            self._received += piece
        taken = bytes(self._received[:size])
        del self._received[:size]
        return taken


def _columns(row: bytes) -> Iterator[str]:
    position = 2
    while position < len(row):
        size = max(struct.unpack_from("!i", row, position)[0], 0)
        position += 4 + size
        yield row[position - size : position].decode(errors="replace")
