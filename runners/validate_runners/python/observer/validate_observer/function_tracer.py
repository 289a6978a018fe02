"""Which of the repository's functions each test enters. It needs `sys.monitoring`, of 3.12."""

from __future__ import annotations

import os
import sys
from os.path import abspath

from .plan import PLAN, is_project_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

#: Stands for all that runs outside a single test: imports, collection and shared fixtures.
SHARED = ""
PROCESS = "<process>"
_STARTS_PROCESS = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.posix_spawn"}
_AUDITED = frozenset({"open", "sqlite3.connect", *_STARTS_PROCESS})
# Python keeps 0, 1, 2 and 5 for debuggers, coverage, profilers and optimizers.
_FINDING, _WATCHING = 3, 4

tracer: FunctionTracer | None = None
_is_watched: dict[str, bool] = {}


class FunctionTracer:
    """One monitoring tool sees each function once. A second sees ours once for each test."""

    def __init__(self, monitoring: Any) -> None:
        self._monitoring = monitoring
        self._start = monitoring.events.PY_START
        self._names: dict[str, int] = {}
        #: By `id`, as equal functions in two files are equal code.
        self._watched: dict[int, tuple[CodeType, int]] = {}
        self._silent: list[CodeType] = []
        self._reached: dict[str, set[int]] = {SHARED: set()}
        self._current = self._reached[SHARED]
        self.owner = SHARED
        for tool, callback in ((_FINDING, self._on_first_call), (_WATCHING, self._on_call)):
            monitoring.use_tool_id(tool, "validate")
            monitoring.register_callback(tool, self._start, callback)
        monitoring.set_events(_FINDING, self._start)
        sys.addaudithook(self._audit_hook())

    def switch(self, owner: str) -> None:
        """Attribute the functions that are entered from now on to `owner`."""
        self.owner = owner
        self._current = self._reached.setdefault(owner, set())
        silent, self._silent = self._silent, []
        for code in silent:
            self._monitoring.set_local_events(_WATCHING, code, 0)
            self._monitoring.set_local_events(_WATCHING, code, self._start)

    def result(self) -> dict[str, Any]:
        reached = {owner: list(numbers) for owner, numbers in list(self._reached.items())}
        return {"names": list(self._names), "reached": reached}

    def _on_first_call(self, code: CodeType, _: int) -> object:
        if name := _name_of(code):
            self._watched[id(code)] = code, self._note(name)
            self._silent.append(code)
        return self._monitoring.DISABLE

    def _on_call(self, code: CodeType, _: int) -> object:
        self._current.add(self._watched[id(code)][1])
        self._silent.append(code)
        return self._monitoring.DISABLE

    def _note(self, name: str) -> int:
        number = self._names.setdefault(name, len(self._names))
        self._current.add(number)
        return number

    def _audit_hook(self) -> Any:
        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _AUDITED:
                try:
                    self._audited(event, arguments)
                except Exception:
                    # Safe: the test then always runs. It may have patched `os`.
                    self._note(PROCESS)

        return hook

    def _audited(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _STARTS_PROCESS:
            self._note(PROCESS)
        elif not isinstance(arguments[0], int) and not (event == "open" and arguments[2] & 3):
            path = abspath(os.fsdecode(arguments[0]))
            if is_project_file(path) and "/__pycache__/" not in path:
                self._note(_relative(path) + "::<read>")


def start() -> None:
    global tracer
    monitoring = getattr(sys, "monitoring", None)
    if monitoring and not (monitoring.get_tool(_FINDING) or monitoring.get_tool(_WATCHING)):
        tracer = FunctionTracer(monitoring)


def _name_of(code: CodeType) -> str | None:
    """Return "path::function" for the project's code. A nested function has the outermost name."""
    path = code.co_filename
    if path not in _is_watched:
        _is_watched[path] = is_project_file(path) and "/validate_observer/" not in path
    if _is_watched[path]:
        return f"{_relative(path)}::{code.co_qualname.partition('.<locals>')[0]}"
    starts_process = code.co_name == "start" and path.endswith("/multiprocessing/process.py")
    return PROCESS if starts_process else None


def _relative(path: str) -> str:
    return path[len(PLAN["root"]) + 1 :]
