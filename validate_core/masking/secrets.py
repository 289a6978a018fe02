"""Masks the environment's secrets in all that we write."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from validate_core.lazy import lazy_imports
from validate_core.masking.secret_values import (
    MIN_SECRET_LENGTH,
    reads_as_words,
    secrets_in,
    spellings,
)

with lazy_imports():
    from validate_core.masking import fragments

MASK = "***"
_CHUNK_BYTES = 1 << 16
# Room for the line breaks and indents of a secret that was wrapped.
_SLACK = 256
_configured_secrets: set[str] = set()


def mask_variables(patterns: Iterable[str], *, trusted: bool) -> None:
    """From now on, also mask the variables that `secrets:` names.

    A change could name one whose value is the text of a finding. So unless the base has the
    pattern, and it is `trusted`, a value that reads as words stays in view.
    """
    found: set[str] = set()
    for pattern in patterns:
        for name in (name for name in os.environ if fnmatchcase(name, pattern)):
            values = secrets_in(name, os.environ[name], is_named=True)
            found.update(value for value in values if trusted or not reads_as_words(value))
    if not found <= _configured_secrets:
        _configured_secrets.update(found)
        _finder.cache_clear()


@functools.cache
def _finder() -> fragments.SecretFinder | None:
    secrets = _configured_secrets.union(
        *(secrets_in(name, value) for name, value in os.environ.items())
    )
    if not secrets:
        return None
    return fragments.SecretFinder(
        {spelling for secret in secrets for spelling in spellings(secret)}
    )


def mask(text: str) -> str:
    """Return `text` with each secret, or recognizable part of one, replaced by `***`."""
    finder = _finder()
    if finder is None or len(text) < MIN_SECRET_LENGTH:
        return text
    raw = text.encode("utf-8", "surrogatepass")
    kept, position = [], 0
    for start, end in finder.spans(raw):
        kept.append(raw[position:start])
        position = end
    if not kept:
        return text
    return MASK.encode().join([*kept, raw[position:]]).decode("utf-8", "surrogatepass")


def mask_file(path: Path) -> None:
    """Overwrite each secret in place, reading a bounded chunk at a time."""
    finder = _finder()
    if finder is None:
        return
    with path.open("r+b") as file:
        for offset in range(0, path.stat().st_size, _CHUNK_BYTES):
            file.seek(offset)
            chunk = file.read(_CHUNK_BYTES + 2 * finder.longest + _SLACK)
            # One that starts in the next chunk may be cut short in this one.
            if spans := [span for span in finder.spans(chunk) if span[0] < _CHUNK_BYTES]:
                masked = bytearray(chunk)
                for start, end in spans:
                    masked[start:end] = b"*" * (end - start)
                file.seek(offset)
                file.write(masked)
