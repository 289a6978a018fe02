"""The rules that say when a page has not opened."""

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
    """Yield what is wrong with the page in the tab, however it was reached."""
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
        message = ": ".join(filter(None, (error.name, error.message)))
        yield f"uncaught script error: {message[:300]}"
    if snapshot.overlay:
        yield f"the development server shows an error: {snapshot.overlay}"
    for message in events.server_errors[:3]:
        yield f"its request {message}"
    texts = (*snapshot.headings[:2], snapshot.main, snapshot.text[:200])
    if screen := next(filter(_ERROR_SCREEN.fullmatch, texts), None):
        yield f'it shows an error screen: "{screen}"'
        if events.console_errors:
            yield f"console error: {events.console_errors[0]}"
    if snapshot.blank_reason:
        yield snapshot.blank_reason
        yield from events.network_errors[:3]


def empty_main(tab: Tab, name: str | None) -> Iterator[str]:
    """Yield a problem if only the site's frame shows. With no `name`, any heading is content."""
    snapshot = tab.snapshot
    has_heading = snapshot.mentions(name) if name else bool(snapshot.headings)
    if snapshot.main_is_empty and not (has_heading or snapshot.blank_reason):
        yield "the page is blank: its <main> is empty"


def wrong_redirect(tab: Tab, asked: str, name: str, *, may_sign_in: bool = False) -> Iterator[str]:
    """Yield a problem unless the tab ended on the page asked for, or on a part of it."""
    url, headings = tab.snapshot.url, tab.snapshot.headings
    if not addresses.route(url):
        # The first page may have a heading for each of the others.
        headings = headings[:1]
    if addresses.is_same_site(asked, url) and any(is_name(text, name) for text in headings):
        return
    if addresses.is_acceptable_redirect(asked, url, may_sign_in=may_sign_in):
        return
    if url.startswith("http"):
        yield f"it redirects to {tab.shown(url)}"


def dead_click(tab: Tab, before: PageSnapshot, control: Control, name: str) -> Iterator[str]:
    """Yield a problem if a click changed nothing, unless its page was already open."""
    after = tab.snapshot
    if after.text != before.text or after.has_heading(name) or after.at_anchor or control.current:
        return
    links_to_this_page = (
        control.url
        and not control.url.endswith("#")
        and addresses.is_same_page(control.url, before.url)
        and _query(control.url) == _query(before.url)
    )
    # A link back to the first page is how an unbuilt page is often stubbed.
    is_repeated = after.text.lower().count(control.label.lower()) > 1
    names_this_page = is_repeated or _HOME.search(name) or addresses.route(control.url)
    if not (links_to_this_page and names_this_page):
        yield f'clicking "{control.label}" opens nothing: the screen stays the same'


def _query(url: str) -> str:
    """Return what follows the path, less a route behind `#/`."""
    return re.sub(r"^[^?#]*|#!?/[^?]*", "", url)
