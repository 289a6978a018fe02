"""Writes state files atomically, reads them back, and locks them."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from validate_core.errors import InputError
from validate_core.masking.secrets import mask
from validate_core.records.codec import SCHEMA_VERSION, from_data, stored
from validate_core.system.yaml_text import dump_yaml

_Record = TypeVar("_Record")


def write_bytes(path: Path, content: bytes) -> None:
    """Replace `path` atomically, keeping its mode. A symbolic link is replaced, not followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".validate-{os.getpid()}-{threading.get_ident()}.draft")
    try:
        temporary.write_bytes(content)
        # Safe: a new file has no mode to keep.
        with contextlib.suppress(FileNotFoundError):
            temporary.chmod(path.stat().st_mode)
        temporary.replace(path)
    except BaseException as error:
        # Safe: the error that matters is raised below.
        with contextlib.suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise


def write_text(path: Path, text: str) -> None:
    """Write text of our own, with secrets masked. For a person's file use `write_bytes`."""
    write_bytes(path, mask(text).encode("utf-8", "backslashreplace"))


def write_json(path: Path, record: Any) -> None:
    """Write a record, or a mapping that holds records, with its `schema_version`."""
    write_bytes(path, as_json(record))


def as_json(record: Any) -> bytes:
    return json.dumps(stored(record)).encode() + b"\n"


def write_yaml(path: Path, record: Any) -> None:
    """Do as `write_json`, in YAML."""
    write_text(path, dump_yaml(stored(record)))


def read_record(path: Path, kind: type[_Record]) -> _Record:
    """Read back what `write_json` wrote."""
    try:
        data = json.loads(path.read_bytes())
        if isinstance(data, dict) and data.get("schema_version", 1) != SCHEMA_VERSION:
            raise ValueError("it was written by another version of validate; upgrade to read it")
        return from_data(kind, data)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", str(path), error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"can't be read: {error}", str(path)) from None
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", str(path)) from None


@contextlib.contextmanager
def locked(path: Path, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """Hold the lock at `path`, waiting for whoever has it. A killed holder releases it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if on_wait:
                on_wait()
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
