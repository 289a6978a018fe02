"""When a page has not opened."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_runners.common.browser.probe.sight import Control, Sight, is_name
from validate_runners.common.browser.probe.tab import Tab
from validate_runners.common.serving import addresses

# A single-page app answers 200 for every path, and only its screen tells.
_ERROR_SCREEN = re.compile(
    r"\W*((error )?(404|500)\W*)?(404|500|(page )?not found|internal server error"
    r"|something went wrong|(unexpected )?application error\b.*"
    r"|(this )?page (could not be found|does not exist|doesn.t exist))\W*",
    re.I,
)
_HOME = re.compile(r"\b(home|dashboard|overview|start|index|main)", re.I)


def breakage(tab: Tab) -> Iterator[str]:
    """What is wrong with the page in the tab, however it was reached."""
    events, sight = tab.events, tab.sight
    if events.sent_away:
        yield f"it leads to {events.sent_away}, which is not on loopback and was not contacted"
        return
    if (events.status or 0) >= 400:
        yield f"it answered with status {events.status}"
        return
    if events.failure:
        yield events.failure
        return
    for error in events.thrown[:3]:
        said = ": ".join(filter(None, (error.name, error.message)))
        yield f"uncaught script error: {said[:300]}"
    if sight.overlay:
        yield f"the development server shows an error: {sight.overlay}"
    yield from (f"its request {said}" for said in events.server_errors[:3])
    texts = (*sight.headings[:2], sight.main, sight.text[:200])
    if screen := next(filter(_ERROR_SCREEN.fullmatch, texts), None):
        yield f'it shows an error screen: "{screen}"'
        yield from (f"console error: {said}" for said in events.console_errors[:1])
    if sight.emptiness:
        yield sight.emptiness
        yield from events.network_errors[:3]


def hollowness(tab: Tab, name: str | None) -> Iterator[str]:
    """The site's frame around nothing. For the first page, which has no name, any heading does."""
    sight = tab.sight
    is_headed = sight.mentions(name) if name else sight.headings
    if sight.main_is_empty and not (is_headed or sight.emptiness):
        yield "the page is blank: its <main> is empty"


def redirection(tab: Tab, asked: str, name: str, *, may_sign_in: bool = False) -> Iterator[str]:
    """A redirect is fine if it ends on the page asked for, or on a part of it."""
    sight = tab.sight
    # The first page may have a heading for each of the others.
    headings = sight.headings if addresses.route(sight.url) else sight.headings[:1]
    is_named = addresses.is_same_site(asked, sight.url) and any(is_name(h, name) for h in headings)
    has_arrived = is_named or addresses.is_arrival(asked, sight.url, may_sign_in=may_sign_in)
    if sight.url.startswith("http") and not has_arrived:
        yield f"it redirects to {tab.shown(sight.url)}"


def standstill(tab: Tab, before: Sight, control: Control, name: str) -> Iterator[str]:
    """A click that changed nothing on the screen opened nothing, unless it was already open."""
    sight = tab.sight
    if sight.text != before.text or sight.is_headed(name) or sight.at_anchor or control.current:
        return
    is_here = addresses.is_same_page(control.url, before.url) and "#" not in control.url[-1:]
    # A link back to the first page is how an unbuilt page is often stubbed.
    is_repeated = sight.text.lower().count(control.label.lower()) > 1
    is_its_name = is_repeated or _HOME.search(name) or addresses.route(control.url)
    if not (control.url and is_here and is_its_name and _query(control.url) == _query(before.url)):
        yield f'clicking "{control.label}" opens nothing: the screen stays the same'


def _query(url: str) -> str:
    """What follows the path, but for a route behind `#/`."""
    return re.sub(r"^[^?#]*|#!?/[^?]*", "", url)
