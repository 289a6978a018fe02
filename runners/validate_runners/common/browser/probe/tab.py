"""One browser tab: it loads, clicks, waits until the page is idle, and records errors."""

from __future__ import annotations

import contextlib
import dataclasses
import re
import signal
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import ConsoleMessage, ElementHandle, Error, Page, Request, Response

from validate_runners.common.browser.probe.messages import ScriptLine
from validate_runners.common.browser.probe.snapshot import Control, PageSnapshot
from validate_runners.common.browser.probe.source_maps import original_line
from validate_runners.common.serving import addresses

_SNAPSHOT_SCRIPT = Path(__file__).with_name("snapshot.js").read_text(encoding="utf-8")
_SHOWN_PARENT = """(element) => {
  while (element && !element.checkVisibility({ checkVisibilityCSS: true, checkOpacity: true }))
    element = element.parentElement;
  return element;
}"""
_LOAD_MS = 60_000
_FROZEN_S = 120
_CLICK_MS = 10_000
#: A page is idle when it has not changed or fetched for this long: on the way to another page,
#: before it is judged, and on a second try.
SHORT_IDLE_S, NORMAL_IDLE_S, LONG_IDLE_S = 0.2, 0.5, 2.0
#: A page with a clock or a long poll is never idle; one that is blank gets longer to draw.
_BUSY_LIMIT_S = 4
_BLANK_LIMIT_S = 10
_FRAME = re.compile(r"(https?://[^\s()]+?):(\d+):(\d+)")
_STACK_OR_FORMAT = re.compile(r"^ +at .*|%[sOoc]\b", re.M)
_BLOCKED = ("net::ERR_NAME_NOT_RESOLVED", "net::ERR_NAME_RESOLUTION_FAILED")
_NEEDED = ("script", "stylesheet", "fetch", "xhr")
_FAVICON = re.compile(r"/favicon\.ico$")


@dataclass
class PageEvents:
    """What happened since the last step began."""

    #: Why the step itself failed.
    failure: str | None = None
    #: The status of the page's own document, if one was loaded.
    status: int | None = None
    #: Where the tab was sent that is not on loopback.
    external_url: str | None = None
    thrown: list[Error] = field(default_factory=list)
    server_errors: list[str] = field(default_factory=list)
    #: The console's errors, with their stacks.
    logged: list[str] = field(default_factory=list)
    network_errors: list[str] = field(default_factory=list)
    unserved: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)

    @property
    def console_errors(self) -> list[str]:
        return [" ".join(_STACK_OR_FORMAT.sub("", text).split())[:300] for text in self.logged]


class Tab:
    def __init__(self, page: Page, home: str) -> None:
        self.page = page
        self.events = PageEvents()
        self.snapshot = PageSnapshot()
        #: The screen as it was just before the last click.
        self.before_click = PageSnapshot()
        self._home = home
        self._pending: set[Request] = set()
        self._scripts: dict[str, Response] = {}
        page.on("pageerror", lambda error: self.events.thrown.append(error))
        page.on("console", self._on_console)
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", self._on_failure)

    def go(self, url: str, idle_s: float = NORMAL_IDLE_S) -> None:
        # Without this, a URL that differs only in its fragment would not be loaded afresh.
        if self.page.url != "about:blank" and ("#" in url or self.events.failure):
            # Safe: if the tab is stuck, the load below fails too.
            with contextlib.suppress(Error):
                self.page.goto("about:blank")
        self._reset_events()
        self._load(url)
        self._wait_until_idle(idle_s)

    def click(self, control: Control, idle_s: float = NORMAL_IDLE_S) -> bool:
        """Click, hovering over a menu first if need be. Return False if it is out of reach."""
        if not (element := self._reveal(control)):
            return False
        self.before_click = self._take_snapshot()
        self._reset_events()
        try:
            element.evaluate("(element) => element.removeAttribute('target')")
            element.click(timeout=_CLICK_MS, no_wait_after=True)
        except Error as error:
            covered = re.search(r"(<.*) intercepts pointer events", error.message)
            why = f"{covered[1][:200]} covers it" if covered else _headline(error)
            self.events.failure = f'"{control.label}" can\'t be clicked: {why}'
        self._wait_until_idle(idle_s)
        for popup in [page for page in self.page.context.pages if page is not self.page]:
            url = popup.url
            popup.close()
            if addresses.is_same_site(url, self._home):
                self.go(url)
        return True

    def shown(self, url: str) -> str:
        """Return `url` for a citation, without the port that changes from run to run."""
        if not addresses.is_same_site(url, self._home):
            return url[:200]
        return urlsplit(url)._replace(scheme="", netloc="").geturl()[:200]

    def thrown_at(self) -> ScriptLine | None:
        """Return the line of the first error: an uncaught one, else one that was logged."""
        stacks = [error.stack or "" for error in self.events.thrown[:1]] or self.events.logged[:3]
        for url, line, column in _FRAME.findall("\n".join(stacks)):
            if url in self._scripts and "/node_modules/" not in url:
                written, text = original_line(self._source(url), int(line), int(column))
                return ScriptLine(url, written, text[:1000])
        return None

    def _reveal(self, control: Control) -> ElementHandle | None:
        """Return the control's element once it is visible, or None."""
        wanted = dataclasses.asdict(control)
        # Safe: a control that can't be reached opens no page, which is a finding.
        with contextlib.suppress(Error):
            deadline = time.monotonic() + _BUSY_LIMIT_S
            while not (element := self.page.evaluate_handle(_SNAPSHOT_SCRIPT, wanted).as_element()):
                if time.monotonic() > deadline:
                    return None
                self.page.wait_for_timeout(100)
            for _ in range(3):
                if not element.is_visible():
                    parent = element.evaluate_handle(_SHOWN_PARENT).as_element()
                    if parent and parent.is_visible():
                        parent.hover(timeout=2000)
                        self.page.wait_for_timeout(100)
            return element if element.is_visible() else None
        return None

    def _source(self, url: str) -> str:
        # Safe: the text only serves to cite an error.
        with contextlib.suppress(Error, UnicodeError):
            if text := self._scripts[url].text():
                return text
        # The browser had it in its cache.
        with contextlib.suppress(Error):
            return str(self.page.evaluate("(url) => fetch(url).then((got) => got.text())", url))
        return ""

    def _reset_events(self) -> None:
        self.events = PageEvents()
        self._pending.clear()

    def _load(self, url: str) -> None:
        try:
            self.page.goto(url, wait_until="commit", timeout=_LOAD_MS)
        except Error as error:
            # Safe: a page that sends the browser on at once is judged by where it ends up.
            if "interrupted by another navigation" not in error.message:
                self.events.failure = f"it did not load: {_headline(error)}"

    def _wait_until_idle(self, idle_s: float) -> None:
        began = changed = loaded = time.monotonic()
        while True:
            before, self.snapshot = self.snapshot, self._take_snapshot()
            now = time.monotonic()
            if self._pending or self.snapshot != before:
                changed = now
            if any(r.resource_type == "script" or self._is_page(r) for r in self._pending):
                loaded = now
            if now - began > _LOAD_MS / 1000:
                if not self.events.failure:
                    self.events.failure = f"it did not load within {_LOAD_MS // 1000} s"
                return
            expects_content = self._expects_content(idle_s)
            is_blank = expects_content and self.snapshot.blank_reason
            if now - loaded > (_BLANK_LIMIT_S if is_blank else _BUSY_LIMIT_S):
                return
            if not expects_content and now - changed >= idle_s:
                return
            self.page.wait_for_timeout(100)

    def _expects_content(self, idle_s: float) -> bool:
        """Return whether the page is empty, and no error says that it will stay so."""
        events, snapshot = self.events, self.snapshot
        if events.failure or events.thrown or events.external_url or (events.status or 0) >= 400:
            return False
        return bool(snapshot.blank_reason) or (snapshot.main_is_empty and idle_s > SHORT_IDLE_S)

    def _take_snapshot(self) -> PageSnapshot:
        # Playwright waits for ever on a page whose script never returns.
        signal.alarm(_FROZEN_S)
        try:
            return PageSnapshot.from_json(self.page.evaluate(_SNAPSHOT_SCRIPT, None))
        except Error:
            # Safe: it is between two documents. An empty snapshot that stays is a blank page.
            return PageSnapshot(self.page.url)

    def _is_page(self, request: Request) -> bool:
        try:
            return request.is_navigation_request() and request.frame == self.page.main_frame
        except Error:
            # Safe: a worker's request has no frame, and is not the page's own.
            return False

    def _on_console(self, message: ConsoleMessage) -> None:
        # Chromium repeats each failed request on the console.
        is_echo = message.text.startswith("Failed to load resource") or _BLOCKED[0] in message.text
        if message.type == "error" and not is_echo:
            self.events.logged.append(message.text[:5000])

    def _on_request(self, request: Request) -> None:
        if request.resource_type not in ("eventsource", "websocket", "media"):
            self._pending.add(request)

    def _on_response(self, response: Response) -> None:
        request = response.request
        if request.resource_type in ("script", "document"):
            self._scripts[response.url] = response
        if self._is_page(request):
            self.events.status = response.status
        elif response.status >= 400 and not _FAVICON.search(response.url):
            summary = f"{request.method} {self.shown(response.url)} answered {response.status}"
            self.events.network_errors.append(summary)
            if not addresses.is_same_site(response.url, self._home):
                return
            if response.status >= 500:
                self.events.server_errors.append(summary)
            elif response.status in (404, 405) and request.resource_type in _NEEDED:
                self.events.unserved.append(urlsplit(response.url).path)

    def _on_failure(self, request: Request) -> None:
        self._pending.discard(request)
        if request.failure in _BLOCKED:
            self.events.blocked.append(request.url[:200])
            if self._is_page(request):
                self.events.external_url = request.url[:200]
        elif request.failure != "net::ERR_ABORTED":
            summary = f"{request.method} {self.shown(request.url)} failed: {request.failure}"
            if self._is_page(request):
                self.events.failure = f"it did not load: {summary}"
            else:
                self.events.network_errors.append(summary)


def _headline(error: Error) -> str:
    return re.sub(r"^\w+\.\w+: | at http\S+", "", error.message.partition("\n")[0])
