"""The probe's request and its report."""

from __future__ import annotations

from dataclasses import dataclass

#: The probe's exit code when a page has frozen the browser.
FROZEN = 3


@dataclass(frozen=True)
class PageSpec:
    """A page to open: by its URL or, with none, by looking for its name."""

    name: str
    url: str | None = None
    #: It is only opened as the entry page, so it may lead on to another page of the site.
    is_home: bool = False


@dataclass(frozen=True)
class ProbeRequest:
    home: str
    pages: tuple[PageSpec, ...]
    #: The path of axe-core's script, to run it on each page with the rules of `axe_tags`.
    axe: str | None = None
    axe_tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class ScriptLine:
    """A line of a served script, as its author wrote it."""

    url: str
    line: int
    text: str


@dataclass(frozen=True)
class Violation:
    """One element that breaks one rule of axe-core."""

    rule: str
    impact: str
    help: str
    selector: str
    html: str


@dataclass(frozen=True)
class Visit:
    """What the browser found on one page."""

    name: str
    #: Where the browser ended up; empty if the page was not found.
    url: str = ""
    #: Why it did not open, the likeliest cause first.
    problems: tuple[str, ...] = ()
    thrown_at: ScriptLine | None = None
    server_failed: bool = False
    console_errors: tuple[str, ...] = ()
    network_errors: tuple[str, ...] = ()
    #: The paths of scripts, styles and data that the page requested and did not get.
    unserved: tuple[str, ...] = ()
    #: The requests that were kept from leaving loopback.
    blocked: tuple[str, ...] = ()
    screenshot: str | None = None
    violations: tuple[Violation, ...] = ()
    #: How many of axe-core's rules found something to judge.
    rules_applied: int = 0


@dataclass(frozen=True)
class ProbeReport:
    visits: tuple[Visit, ...]
