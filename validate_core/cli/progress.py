"""The checks as they run, on standard error."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from validate_core.cli.screen import Row, Screen, Terminal, screen_for
from validate_core.lazy import lazy_imports
from validate_core.listener import Listener
from validate_core.outline import Outline

with lazy_imports():
    from rich import live

if TYPE_CHECKING:
    from rich.table import Table

    from validate_core.records.check import Check
    from validate_core.records.result import Result

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


def result_row(result: Result, screen: Screen) -> Row:
    return [
        screen.mark(result.status),
        (result.check_id, "bold"),
        ("cached" if result.cached else Outline.duration(result.duration_s), "dim"),
        (Outline.text(result.summary, 200).partition("\n")[0], ""),
    ]


class TerminalListener(Listener):
    """Live on a terminal, where it leaves no trace; else one line for each finished check."""

    def __init__(self) -> None:
        self._planned: list[str] = []
        self._started: dict[str, float] = {}
        self._steps: dict[str, str] = {}
        self._finished: dict[str, Result] = {}
        self._lock = threading.Lock()
        self._screen = screen_for(sys.stderr)

    def waiting(self) -> None:
        print("Waiting for another run in this work tree to end.", file=sys.stderr, flush=True)

    @contextlib.contextmanager
    def running(self, checks: Sequence[Check]) -> Iterator[None]:
        self._planned = [check.check_id for check in checks]
        screen = self._screen
        if not isinstance(screen, Terminal):
            yield
            return
        display = live.Live(
            console=screen.console,
            get_renderable=lambda: self._table(screen),
            refresh_per_second=8,
            transient=True,
            redirect_stdout=False,
        )
        display.start()
        try:
            yield
        finally:
            display.stop()

    def started(self, check: Check) -> None:
        with self._lock:
            self._started[check.check_id] = time.monotonic()

    def working(self, check: Check, step: str) -> None:
        with self._lock:
            self._steps[check.check_id] = step
            if not isinstance(self._screen, Terminal):
                self._screen.line((f"{check.check_id}: {step}", ""))

    def finished(self, result: Result) -> None:
        with self._lock:
            self._finished[result.check_id] = result
            if not isinstance(self._screen, Terminal):
                done = len(self._finished)
                status, name, took, said = (text for text, _ in result_row(result, self._screen))
                count = f"[{done}/{max(done, len(self._planned))}]"
                self._screen.line((f"{count} {status:5} {name} ({took}): {said}", ""))

    def _table(self, screen: Terminal) -> Table:
        with self._lock:
            names = list(dict.fromkeys([*self._planned, *self._started, *self._finished]))
            room = max(1, screen.console.height // 2 - 1)
            shown = set(sorted(names, key=self._urgency)[:room])
            rows = [self._row(name, screen) for name in names if name in shown]
            if len(names) > room:
                done = f"{len(self._finished)} of {len(names)} done"
                rows.append([("", ""), (done, "dim"), ("", ""), ("", "")])
        return screen.grid(rows)

    def _urgency(self, name: str) -> int:
        if result := self._finished.get(name):
            return 3 if result.status == "pass" else 1
        return 0 if name in self._started else 2

    def _row(self, name: str, screen: Screen) -> Row:
        if result := self._finished.get(name):
            return result_row(result, screen)
        if name not in self._started:
            return [("·", "dim"), (name, "dim"), ("", ""), ("waiting", "dim")]
        seconds = time.monotonic() - self._started[name]
        spinner = _SPINNER[int(seconds * 8) % len(_SPINNER)]
        step = (self._steps.get(name, ""), "dim")
        return [(spinner, "cyan"), (name, "bold"), (Outline.duration(seconds), "dim"), step]
