"""Keeping the values of secret-looking environment variables out of all that we write."""

from __future__ import annotations

import functools
import os
import re
from pathlib import Path

MASK = "***"
_SECRET_NAME = re.compile(
    r"TOKEN(?!IZER)|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY"
    r"|(^|_)(KEY|PASS|PAT|AUTH|DSN)$|(API|ACCESS|PRIVATE)_KEY",
    re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
# Shorter values, such as "true" or "test", would mask ordinary words.
_SHORTEST = 8
_PIECE = 1 << 20


@functools.cache
def _secrets() -> tuple[str, ...]:
    found: set[str] = set()
    for name, value in os.environ.items():
        found.update(_URL_PASSWORD.findall(value))
        if _SECRET_NAME.search(name) and not (value.startswith("/") and os.path.exists(value)):
            found.update((value, *value.splitlines()))
    # CI images set passwords such as "postgres", which are also words in commands and paths.
    kept = (s for s in found if len(s) >= _SHORTEST and not re.fullmatch("[a-z]{,10}", s))
    spellings = {spelling for secret in kept for spelling in _spellings(secret)}
    return tuple(sorted(spellings, key=len, reverse=True))


def _spellings(secret: str) -> list[str]:
    """As it is, and as a tool may print it: in a header, JSON, an address or a page."""
    import base64
    import json
    import urllib.parse

    raw = os.fsencode(secret)
    spellings = [secret, base64.b64encode(raw).decode().rstrip("="), json.dumps(secret)[1:-1]]
    spellings.append(urllib.parse.quote(raw, safe=""))
    if re.search("[&<>\"']", secret):
        import html

        spellings += (html.escape(secret), html.escape(secret, quote=False))
    return spellings


def mask(text: str) -> str:
    for secret in _secrets():
        text = text.replace(secret, MASK)
    return text


def mask_file(path: Path) -> None:
    """Overwrite each secret in place, reading a bounded piece at a time."""
    secrets = [os.fsencode(secret) for secret in _secrets()]
    if not secrets:
        return
    overlap = max(map(len, secrets))
    with path.open("r+b") as file:
        for offset in range(0, path.stat().st_size, _PIECE):
            file.seek(offset)
            piece = masked = file.read(_PIECE + overlap)
            for secret in secrets:
                masked = masked.replace(secret, b"*" * len(secret))
            if masked != piece:
                file.seek(offset)
                file.write(masked)
