"""When a page has not opened."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_runners.surface import addresses
from validate_runners.surface.probe.sight import Control, Sight
from validate_runners.surface.probe.tab import Tab

# A single-page app answers 200 for every path, and only its screen tells.
_ERROR_SCREEN = re.compile(
    r"\W*((error )?(404|500)\W*)?(404|500|(page )?not found|internal server error"
    r"|something went wrong|(unexpected )?application error\b.*"
    r"|(this )?page (could not be found|does not exist|doesn.t exist))\W*",
    re.I,
)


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
    if sight.emptiness:
        yield sight.emptiness
        yield from events.network_errors[:3]


def redirection(tab: Tab, asked: str, name: str, *, may_sign_in: bool = False) -> Iterator[str]:
    """A redirect is fine if it ends on the page asked for, or on a part of it."""
    sight = tab.sight
    is_named = addresses.is_same_site(asked, sight.url) and sight.is_headed(name)
    has_arrived = is_named or addresses.is_arrival(asked, sight.url, may_sign_in=may_sign_in)
    if sight.url.startswith("http") and not has_arrived:
        yield f"it redirects to {tab.shown(sight.url)}"


def standstill(tab: Tab, before: Sight, control: Control, name: str) -> Iterator[str]:
    """A click that changed nothing on the screen opened nothing, unless it was already open."""
    sight = tab.sight
    if sight.text != before.text or sight.is_headed(name) or sight.at_anchor or control.current:
        return
    is_here = addresses.is_same_page(control.url, before.url) and "#" not in control.url[-1:]
    if not (control.url and is_here and _query(control.url) == _query(before.url)):
        yield f'clicking "{control.label}" opens nothing: the screen stays the same'


def _query(url: str) -> str:
    """What follows the path, but for a route behind `#/`."""
    return re.sub(r"^[^?#]*|#!?/[^?]*", "", url)
