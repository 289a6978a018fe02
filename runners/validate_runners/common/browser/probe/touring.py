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
from validate_runners.common.browser.probe.messages import Order, Stop, Violation, Visit
from validate_runners.common.browser.probe.search import Search
from validate_runners.common.browser.probe.tab import GLANCE_S, STARE_S, Tab
from validate_runners.common.serving import addresses

_MOST_SCREENS = 60
_NO_SUCH_PAGE = "validate-no-such-page"
_RUN_AXE = "(tags) => axe.run(document, { runOnly: tags, resultTypes: ['violations'] })"


class Guide:
    def __init__(self, tab: Tab, order: Order) -> None:
        self._tab = tab
        self._order = order
        self._search = Search(tab, order.home, GLANCE_S, _MOST_SCREENS)
        # For a link that a timer draws late, which no request announces.
        self._second_look = Search(tab, order.home, STARE_S, 1)
        self._stand_in = functools.cache(self._shown_for_unknown)
        self._count = 0

    def visit_all(self) -> tuple[Visit, ...]:
        visits: list[Visit] = []
        for stop in self._order.stops:
            visit = self._visit(stop)
            # Vite answers 504 and reloads when it meets a dependency for the first time.
            if any("/.vite/deps/" in said for said in visit.network_errors):
                visit = self._visit(stop)
            # Where the way in is broken, that is the one cause of every name not being found.
            if visit.url or not (self._order.stops[0].is_home and self._is_shut(visits[0])):
                visits.append(visit)
        return tuple(visits)

    def _visit(self, stop: Stop) -> Visit:
        return self._by_url(stop, stop.url) if stop.url else self._by_name(stop.name)

    def _is_shut(self, home: Visit) -> bool:
        return bool(home.problems) and not self._search.found_controls

    def _by_url(self, stop: Stop, url: str) -> Visit:
        tab = self._tab
        tab.go(url)
        last = "".join(addresses.route(url)[-1:])
        leads_on = stop.is_home and len(self._order.stops) > 1
        sight = tab.sight
        moved = rules.redirection(tab, url, last, may_sign_in=leads_on)
        hollow = () if leads_on else rules.hollowness(tab, None if stop.is_home else last)
        visit = self._record(stop.name, moved, hollow)
        is_inner = last not in ("", "home") and not addresses.is_same_page(url, self._order.home)
        if is_inner and not visit.problems and not sight.mentions(last):
            unknown = self._stand_in("/#/" if "#/" in url else "/")
            if sight.text and sight.text == unknown:
                said = "it shows the same as a path that does not exist"
                return replace(visit, problems=(said,))
        return visit

    def _shown_for_unknown(self, root: str) -> str:
        self._tab.go(urljoin(self._order.home, root + _NO_SUCH_PAGE))
        return self._tab.sight.text

    def _by_name(self, name: str) -> Visit:
        tab = self._tab
        for way in itertools.chain(self._search.ways_to(name), self._second_look.ways_to(name)):
            if (before := self._search.walk(way.trail, way.still_s)) is None:
                continue
            if not way.by_link:
                if tab.sight.is_headed(name):
                    return self._record(name, ())
                continue
            link = way.trail[-1]
            if link.url and not addresses.is_same_site(link.url, self._order.home):
                return self._record(name, [f"its link leads out of the product, to {link.url}"])
            if link.opens and not tab.sight.is_headed(name):
                continue
            moved = rules.redirection(tab, link.url or tab.sight.url, name)
            still = rules.standstill(tab, before, link, name)
            return self._record(name, moved, rules.hollowness(tab, name), still)
        return Visit(name, problems=(self._search.why_not_found(name),))

    def _record(self, name: str, astray: Iterable[str], *symptoms: Iterable[str]) -> Visit:
        """`symptoms` are told only where no cause is known."""
        tab, events = self._tab, self._tab.events
        problems = (*astray, *rules.breakage(tab)) or tuple(itertools.chain(*symptoms))[:1]
        visit = Visit(
            name,
            url=tab.sight.url,
            problems=problems[-1:] if events.sent_away else problems,
            thrown_at=tab.thrown_at() if problems else None,
            server_failed=bool(events.server_errors) or (events.status or 0) >= 500,
            console_errors=tuple(events.console_errors),
            network_errors=tuple(events.network_errors),
            unserved=tuple(dict.fromkeys(events.unserved)),
            blocked=() if events.sent_away else tuple(dict.fromkeys(events.blocked)),
            screenshot=self._screenshot(name) if tab.sight.url.startswith("http") else None,
        )
        if self._order.axe and not problems:
            return self._with_violations(visit, Path(self._order.axe))
        return visit

    def _screenshot(self, name: str) -> str | None:
        self._count += 1
        file = f"{self._count}-{slug(name)[:40] or 'home'}.png"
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
        results = page.evaluate(_RUN_AXE, list(self._order.axe_tags))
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
