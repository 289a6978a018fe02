"""One process's record of a test session: a line of JSON for each event, written at once."""

from __future__ import annotations

import linecache
import os
import sys
import traceback
from json import JSONEncoder
from os import getpid, write
from types import FrameType
from typing import Any, Iterable, NoReturn

from .plan import PLAN, is_project_file

_MAX_LENGTH = 4000
_encode = JSONEncoder(default=str).encode


class EventLog:
    """Writes the events. It keeps its own references, since tests patch `os` and `json`."""

    def __init__(self, session: str | None = None) -> None:
        self._pid = getpid()
        name = f"{self._pid}-{os.urandom(4).hex()}"
        #: Shared by the workers of one parallel run.
        self.session = session or name
        path = os.path.join(PLAN["events"], f"{self.session}.{name}.jsonl")
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.add("start", cwd=os.getcwd(), python=sys.executable, optimized=sys.flags.optimize)
        self._watch_exit()

    def add(self, event: str, **fields: object) -> None:
        write(self._file, _encode({"event": event, **fields}).encode() + b"\n")

    def add_coverage(self) -> None:
        """Record where the project's own coverage run writes, since it suspends ours."""
        coverage = getattr(sys.modules.get("coverage"), "Coverage", None)
        running = getattr(coverage, "current", lambda: None)()
        if running is not None and PLAN["coverage"]:
            config = running.config
            if (data := os.path.abspath(config.data_file)) != PLAN["coverage"]["data"]:
                self.add("coverage", data=data, source=config.source, settings=config.config_file)

    def _watch_exit(self) -> None:
        real_exit = os._exit

        def _exit(status: int) -> NoReturn:
            if getpid() == self._pid:
                frames = _frames(traceback.walk_stack(sys._getframe(1)))
                self.add("stopped", message=f"os._exit({status}) was called", frames=frames)
            real_exit(status)

        os._exit = _exit


def describe(error: BaseException) -> dict[str, Any]:
    """Return an exception's message, its frames from the innermost, and a short trace."""
    error = _root_cause(error)
    frames = _frames(reversed(list(traceback.walk_tb(error.__traceback__))))
    message = "".join(traceback.format_exception_only(type(error), error)).strip()
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.insert(0, (os.path.abspath(error.filename), error.lineno))
        message = f"{type(error).__name__}: {error.msg}"
    if message.startswith("AssertionError: assert "):
        message = message[len("AssertionError: ") :]
    trace = [
        f"{path[len(PLAN['root']) + 1 :]}:{line}: {linecache.getline(path, line).strip()}"
        for path, line in frames
        if is_project_file(path)
    ]
    return {
        "message": message[:_MAX_LENGTH],
        "frames": frames,
        "detail": "\n".join(reversed(trace[:8]))[:_MAX_LENGTH],
        "assertion": isinstance(error, AssertionError) or type(error).__name__ == "Failed",
    }


def _root_cause(error: BaseException) -> BaseException:
    """Return the exception inside the wrappers of pytest, doctest and task groups."""
    for _ in range(20):
        kind = type(error).__name__
        inner = None
        if kind in ("CollectError", "ConftestImportFailure"):
            inner = error.__cause__ or error.__context__
        elif kind == "UnexpectedException":
            inner = getattr(error, "exc_info", (None, None))[1]
        elif kind.endswith("ExceptionGroup"):
            inner = getattr(error, "exceptions", (None,))[0]
        if inner is None:
            break
        error = inner
    return error


def _frames(stack: Iterable[tuple[FrameType, int]]) -> list[tuple[str, int]]:
    """Return the repository's frames, less those of helpers that ask to be hidden."""
    frames: dict[tuple[str, int], None] = {}
    for frame, line in stack:
        path = frame.f_code.co_filename
        # Cached code names the place where it was compiled, which may be another checkout.
        file = frame.f_globals.get("__file__")
        if isinstance(file, str) and os.path.basename(file) == os.path.basename(path):
            path = file
        hidden = "__tracebackhide__" in frame.f_code.co_varnames or "__unittest" in frame.f_globals
        if line and not hidden and not path.startswith("<"):
            path = os.path.abspath(path)
            if is_project_file(path) or is_project_file(path := os.path.realpath(path)):
                frames[path, line] = None
    return list(frames)[:30]
