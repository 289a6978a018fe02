"""Opening each page that was asked for, and recording what was seen there."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from playwright.sync_api import Error

from validate_core.api import slug
from validate_runners.common.browser.probe import rules
from validate_runners.common.browser.probe.messages import PageSpec, ProbeRequest, Violation, Visit
from validate_runners.common.browser.probe.search import PageFinder
from validate_runners.common.browser.probe.tab import LONG_IDLE_S, SHORT_IDLE_S, Tab
from validate_runners.common.serving import addresses

_MOST_SCREENS = 60
_NO_SUCH_PAGE = "validate-no-such-page"
_RUN_AXE = "(tags) => axe.run(document, { runOnly: tags, resultTypes: ['violations'] })"


class Crawler:
    """Visits each page of a request, by its URL or by searching for its name."""

    def __init__(self, tab: Tab, request: ProbeRequest) -> None:
        self._tab = tab
        self._request = request
        self._finder = PageFinder(tab, request.home, SHORT_IDLE_S, _MOST_SCREENS)
        # For a link that a timer draws late, which no request announces.
        self._slow_finder = PageFinder(tab, request.home, LONG_IDLE_S, 1)
        self._not_found_text = functools.cache(self._load_not_found_text)
        self._screenshots = 0

    def visit_all(self) -> tuple[Visit, ...]:
        visits: list[Visit] = []
        for page in self._request.pages:
            visit = self._visit(page)
            # Vite answers 504 and reloads when it meets a dependency for the first time.
            if any("/.vite/deps/" in message for message in visit.network_errors):
                visit = self._visit(page)
            # Where the entry page is broken, that is the one cause of every name not being found.
            if visit.url or not (self._request.pages[0].is_home and self._is_dead_end(visits[0])):
                visits.append(visit)
        return tuple(visits)

    def _visit(self, page: PageSpec) -> Visit:
        return self._by_url(page, page.url) if page.url else self._by_name(page.name)

    def _is_dead_end(self, home: Visit) -> bool:
        return bool(home.problems) and not self._finder.found_controls

    def _by_url(self, page: PageSpec, url: str) -> Visit:
        tab = self._tab
        tab.go(url)
        last = "".join(addresses.route(url)[-1:])
        leads_on = page.is_home and len(self._request.pages) > 1
        snapshot = tab.snapshot
        moved = rules.wrong_redirect(tab, url, last, may_sign_in=leads_on)
        empty = () if leads_on else rules.empty_main(tab, None if page.is_home else last)
        visit = self._record(page.name, moved, empty)
        is_inner = last not in ("", "home") and not addresses.is_same_page(url, self._request.home)
        if is_inner and not visit.problems and not snapshot.mentions(last):
            unknown = self._not_found_text("/#/" if "#/" in url else "/")
            if snapshot.text and snapshot.text == unknown:
                message = "it shows the same as a path that does not exist"
                return replace(visit, problems=(message,))
        return visit

    def _load_not_found_text(self, root: str) -> str:
        self._tab.go(urljoin(self._request.home, root + _NO_SUCH_PAGE))
        return self._tab.snapshot.text

    def _by_name(self, name: str) -> Visit:
        tab = self._tab
        for path in itertools.chain(self._finder.paths_to(name), self._slow_finder.paths_to(name)):
            if (before := self._finder.walk(path.clicks, path.idle_s)) is None:
                continue
            if not path.by_link:
                if tab.snapshot.has_heading(name):
                    return self._record(name, ())
                continue
            link = path.clicks[-1]
            if link.url and not addresses.is_same_site(link.url, self._request.home):
                return self._record(name, [f"its link leads out of the product, to {link.url}"])
            if link.opens and not tab.snapshot.has_heading(name):
                continue
            moved = rules.wrong_redirect(tab, link.url or tab.snapshot.url, name)
            unchanged = rules.dead_click(tab, before, link, name)
            return self._record(name, moved, rules.empty_main(tab, name), unchanged)
        return Visit(name, problems=(self._finder.why_not_found(name),))

    def _record(
        self, name: str, redirect_problems: Iterable[str], *symptoms: Iterable[str]
    ) -> Visit:
        """Describe the page in the tab. A symptom is reported only where no cause is known."""
        tab, events = self._tab, self._tab.events
        problems = (*redirect_problems, *rules.page_errors(tab))
        if not problems:
            problems = tuple(itertools.chain(*symptoms))[:1]
        visit = Visit(
            name,
            url=tab.snapshot.url,
            problems=problems[-1:] if events.external_url else problems,
            thrown_at=tab.thrown_at() if problems else None,
            server_failed=bool(events.server_errors) or (events.status or 0) >= 500,
            console_errors=tuple(events.console_errors),
            network_errors=tuple(events.network_errors),
            unserved=tuple(dict.fromkeys(events.unserved)),
            blocked=() if events.external_url else tuple(dict.fromkeys(events.blocked)),
            screenshot=self._screenshot(name) if tab.snapshot.url.startswith("http") else None,
        )
        if self._request.axe and not problems:
            return self._with_violations(visit, Path(self._request.axe))
        return visit

    def _screenshot(self, name: str) -> str | None:
        self._screenshots += 1
        file = f"{self._screenshots}-{slug(name)[:40] or 'home'}.png"
        # Safe: only the mode `screenshot` needs one, and fails without it.
        with contextlib.suppress(Error):
            clip = {"x": 0, "y": 0, "width": 1280, "height": 4000}
            self._tab.page.screenshot(path=file, full_page=True, clip=clip)  # type: ignore[arg-type]
            return file
        return None

    def _with_violations(self, visit: Visit, axe: Path) -> Visit:
        # Evaluated, because a page's content security policy would refuse a script tag.
        page, source = self._tab.page, axe.read_text(encoding="utf-8") + "\n;0"
        for frame in page.frames[1:]:
            # Safe: such a frame is gone, or is another site's. The page itself is judged.
            with contextlib.suppress(Error):
                frame.evaluate(source)
        page.evaluate(source)
        results = page.evaluate(_RUN_AXE, list(self._request.axe_tags))
        violations = tuple(
            Violation(
                rule["id"],
                node["impact"] or "",
                rule["help"],
                " ".join(map(str, node["target"])),
                node["html"],
            )
            for rule in results["violations"]
            for node in rule["nodes"]
        )
        applied = len(results["violations"]) + len(results["passes"])
        return replace(visit, violations=violations, rules_applied=applied)
