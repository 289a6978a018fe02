"""Finding pages by their names, by clicking through the site from its first page."""

from __future__ import annotations

import difflib
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_runners.common.browser.probe.snapshot import Control, PageSnapshot
from validate_runners.common.browser.probe.tab import NORMAL_IDLE_S, SHORT_IDLE_S, Tab
from validate_runners.common.serving import addresses

_MOST_CLICKS = 4
_UNSAFE_TO_CLICK = re.compile(
    r"\b(log|sign)[ _-]?(out|off)\b|\b(delete|remove|destroy|reset|clear|cancel|shut ?down)\b"
    r"|\.(pdf|zip|csv|gz|xlsx?|png|jpe?g)$",
    re.I,
)
Clicks = tuple[Control, ...]


@dataclass(frozen=True)
class ClickPath:
    """The clicks that lead to a page. The last is the link of its name, if it has one."""

    clicks: Clicks
    by_link: bool
    #: How long its screen must be idle before it is judged.
    idle_s: float = NORMAL_IDLE_S


class PageFinder:
    """Searches breadth first, so that a path is short. All names share the screens seen."""

    def __init__(self, tab: Tab, home: str, idle_s: float, most_screens: int) -> None:
        self._idle_s = idle_s
        self._most_screens = most_screens
        self._tab = tab
        self._home = home
        self._screens: list[tuple[Clicks, PageSnapshot]] = []
        self._queue: deque[Clicks] = deque([()])
        self._tried: set[object] = {home}
        self._opened = 0

    @property
    def found_controls(self) -> bool:
        return any(snapshot.controls for _, snapshot in self._screens)

    def paths_to(self, name: str) -> Iterator[ClickPath]:
        """Yield the paths to try. Links come before a heading, which may only announce the page."""
        for clicks, snapshot in self._each_screen():
            named = [control for control in snapshot.controls if control.has_name(name)]
            named.sort(key=lambda control: (not control.shown, not control.url))
            has_heading = snapshot.has_heading(name)
            for control in named[:3]:
                # Under the heading "Checkout", the button "Checkout" places an order.
                if control.url or control.navigates or not has_heading:
                    yield ClickPath((*clicks, control), by_link=True)
            if has_heading:
                yield ClickPath(clicks, by_link=False, idle_s=max(self._idle_s, NORMAL_IDLE_S))

    def walk(self, clicks: Sequence[Control], idle_s: float) -> PageSnapshot | None:
        """Make the clicks. Return the screen before the last, or None if one can't be made."""
        self._tab.go(self._home, SHORT_IDLE_S if clicks else idle_s)
        for number, control in enumerate(clicks, 1):
            if not self._tab.click(control, idle_s if number == len(clicks) else SHORT_IDLE_S):
                return None
        return self._tab.before_click

    def why_not_found(self, name: str) -> str:
        count = len(self._screens)
        searched = "1 screen searched" if count == 1 else f"{count} screens searched"
        if self._queue:
            searched += ", which is the limit: give its path"
        home = self._tab.shown(self._home)
        message = f'no link or heading "{name}" can be reached from {home} ({searched})'
        seen = dict.fromkeys(text for _, snapshot in self._screens for text in _names_on(snapshot))
        if similar := difflib.get_close_matches(name, list(seen), 8, 0):
            message += "\nthere are: " + ", ".join(f'"{text:.40}"' for text in similar)
        return message

    def _each_screen(self) -> Iterator[tuple[Clicks, PageSnapshot]]:
        index = 0
        while index < len(self._screens) or self._open_next_screen():
            yield self._screens[index]
            index += 1

    def _open_next_screen(self) -> bool:
        while self._queue and self._opened < self._most_screens:
            clicks = self._queue.popleft()
            self._opened += 1
            followed = self.walk(clicks, self._idle_s)
            snapshot = self._tab.snapshot
            if followed and addresses.is_same_site(snapshot.url, self._home):
                self._screens.append((clicks, snapshot))
                if len(clicks) + 1 < _MOST_CLICKS:
                    self._queue.extend((*clicks, step) for step in self._next_steps(snapshot))
                return True
        return False

    def _next_steps(self, snapshot: PageSnapshot) -> Iterator[Control]:
        """Yield the untried links within the site, menus and tabs; never a form's buttons."""
        for control in sorted(snapshot.controls, key=lambda c: not (c.navigates or c.opens)):
            if _UNSAFE_TO_CLICK.search(control.label) or _UNSAFE_TO_CLICK.search(control.url):
                continue
            if control.url:
                is_reachable = control.shown or control.navigates
                leads_on = is_reachable and addresses.is_same_site(control.url, self._home)
                # The rows of a table lead to pages of one kind: one of them is enough.
                path = control.url.partition("://")[2].partition("/")[2]
                kind = re.sub(r"(?<=[/=])\d+\b", "0", path)
            else:
                leads_on = control.shown and (control.opens or control.navigates)
                kind = control.label
            identity = (kind, control.shown, bool(control.url))
            if leads_on and identity not in self._tried and control.url not in self._tried:
                self._tried.add(identity)
                yield control


def _names_on(snapshot: PageSnapshot) -> Iterator[str]:
    yield from snapshot.headings
    yield from (control.label for control in snapshot.controls if control.shown and control.names)
