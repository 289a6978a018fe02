"""When a page has not opened."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_runners.common.browser.probe.snapshot import Control, PageSnapshot, is_name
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


def page_errors(tab: Tab) -> Iterator[str]:
    """What is wrong with the page in the tab, however it was reached."""
    events, snapshot = tab.events, tab.snapshot
    if events.external_url:
        yield f"it leads to {events.external_url}, which is not on loopback and was not contacted"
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
    if snapshot.overlay:
        yield f"the development server shows an error: {snapshot.overlay}"
    yield from (f"its request {said}" for said in events.server_errors[:3])
    texts = (*snapshot.headings[:2], snapshot.main, snapshot.text[:200])
    if screen := next(filter(_ERROR_SCREEN.fullmatch, texts), None):
        yield f'it shows an error screen: "{screen}"'
        yield from (f"console error: {said}" for said in events.console_errors[:1])
    if snapshot.blank_reason:
        yield snapshot.blank_reason
        yield from events.network_errors[:3]


def empty_main(tab: Tab, name: str | None) -> Iterator[str]:
    """The site's frame around nothing. For the first page, which has no name, any heading does."""
    snapshot = tab.snapshot
    has_heading = snapshot.mentions(name) if name else snapshot.headings
    if snapshot.main_is_empty and not (has_heading or snapshot.blank_reason):
        yield "the page is blank: its <main> is empty"


def wrong_redirect(tab: Tab, asked: str, name: str, *, may_sign_in: bool = False) -> Iterator[str]:
    """A redirect is fine if it ends on the page asked for, or on a part of it."""
    snapshot = tab.snapshot
    # The first page may have a heading for each of the others.
    headings = snapshot.headings if addresses.route(snapshot.url) else snapshot.headings[:1]
    is_named = addresses.is_same_site(asked, snapshot.url) and any(
        is_name(h, name) for h in headings
    )
    has_arrived = is_named or addresses.is_acceptable_redirect(
        asked, snapshot.url, may_sign_in=may_sign_in
    )
    if snapshot.url.startswith("http") and not has_arrived:
        yield f"it redirects to {tab.shown(snapshot.url)}"


def dead_click(tab: Tab, before: PageSnapshot, control: Control, name: str) -> Iterator[str]:
    """A click that changed nothing on the screen opened nothing, unless it was already open."""
    snapshot = tab.snapshot
    if (
        snapshot.text != before.text
        or snapshot.has_heading(name)
        or snapshot.at_anchor
        or control.current
    ):
        return
    is_here = addresses.is_same_page(control.url, before.url) and "#" not in control.url[-1:]
    # A link back to the first page is how an unbuilt page is often stubbed.
    is_repeated = snapshot.text.lower().count(control.label.lower()) > 1
    is_its_name = is_repeated or _HOME.search(name) or addresses.route(control.url)
    if not (control.url and is_here and is_its_name and _query(control.url) == _query(before.url)):
        yield f'clicking "{control.label}" opens nothing: the screen stays the same'


def _query(url: str) -> str:
    """What follows the path, but for a route behind `#/`."""
    return re.sub(r"^[^?#]*|#!?/[^?]*", "", url)
