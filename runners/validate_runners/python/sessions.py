"""Reads the events that the observer wrote."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Event = dict[str, Any]


@dataclass
class ObservedSession:
    """One run of pytest or unittest, with all its workers."""

    _events: defaultdict[str, list[Event]] = field(default_factory=lambda: defaultdict(list))

    def add(self, event: Event) -> None:
        self._events[event["event"]].append(event)

    def all(self, kind: str) -> list[Event]:
        return self._events[kind]

    def first(self, kind: str) -> Event:
        """Return the first event of a kind, or an empty one."""
        return next(iter(self._events[kind]), {})

    @property
    def is_complete(self) -> bool:
        """Whether every collected test has a result."""
        collected = {row[0] for event in self.all("collected") for row in event["tests"]}
        return bool(collected) and collected <= self.by_test("result").keys()

    def by_test(self, kind: str) -> dict[str, list[Event]]:
        """Return the events of a kind, by the tool's own id for the test."""
        grouped = defaultdict(list)
        for event in self._events[kind]:
            grouped[event["test"]].append(event)
        return grouped


def read_sessions(folder: Path) -> list[ObservedSession]:
    """Return the sessions in the order in which they ended."""
    sessions: dict[str, ObservedSession] = defaultdict(ObservedSession)
    for path in sorted(folder.glob("*.jsonl"), key=lambda path: path.stat().st_mtime_ns):
        for event in _events(path):
            sessions[path.name.partition(".")[0]].add(event)
    return list(sessions.values())


def _events(path: Path) -> Iterator[Event]:
    with path.open("rb") as lines:
        for line in lines:
            try:
                event = json.loads(line)
            except ValueError:
                # Safe: a killed process leaves half a line, and its result counts as missing.
                continue
            if isinstance(event, dict) and "event" in event:
                yield event
