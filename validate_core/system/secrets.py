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
    return tuple(sorted(kept, key=len, reverse=True))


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
