"""What a page shows, and whether a string is the name that was asked for."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from validate_core.api import slug
from validate_runners.common.serving import addresses

_LOADING = re.compile(r"\W*(loading|please wait)( \w+){0,2}\W*", re.I)
_FILLER_WORDS = re.compile(r"^the-|-(page|view|screen|tab|section|panel)$")
_COUNT = re.compile(r"\s*(\(\d+\+?\)|\[\d+\])\s*$|(?<=\D)\s*\d+\+?$")


@dataclass(frozen=True)
class Control:
    """A link, a button or the like."""

    #: Its text, then what else names it.
    names: tuple[str, ...]
    #: Empty if it is no link to an address.
    url: str
    shown: bool
    #: It unfolds a menu.
    opens: bool
    #: It stands in the site's navigation.
    navigates: bool
    #: It is marked as the page or tab that is open.
    current: bool

    @property
    def label(self) -> str:
        return self.names[0] if self.names else self.url

    def has_name(self, name: str) -> bool:
        if any(is_name(text, name) for text in self.names):
            return True
        # "All orders" that leads to /orders is the link to Orders.
        last = addresses.route(self.url)[-1:]
        return bool(last) and is_name(last[0], name) and has_words(self.label, name)


@dataclass(frozen=True)
class PageSnapshot:
    url: str = ""
    text: str = ""
    #: The start of the text in its main part.
    main: str = ""
    main_is_empty: bool = False
    has_media: bool = False
    asks_password: bool = False
    #: The URL's fragment names an element.
    at_anchor: bool = False
    #: A development server's error message.
    overlay: str = ""
    headings: tuple[str, ...] = ()
    controls: tuple[Control, ...] = ()

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> PageSnapshot:
        """Build it from the result of snapshot.js."""
        controls = tuple(
            Control(**{**control, "names": tuple(control["names"])}) for control in data["controls"]
        )
        return replace(cls(**data), headings=tuple(data["headings"]), controls=controls)

    @property
    def blank_reason(self) -> str | None:
        """The problem to report if the page is blank, else None."""
        if not (self.text or self.has_media):
            return "the page is blank"
        if loading := _LOADING.fullmatch(self.text) or _LOADING.fullmatch(self.main):
            return f'the page is blank: it shows only "{loading[0]}"'
        return None

    def has_heading(self, name: str) -> bool:
        return any(is_name(heading, name) for heading in self.headings)

    def mentions(self, name: str) -> bool:
        return any(has_words(heading, name) for heading in self.headings)


def is_name(text: str, name: str) -> bool:
    """Compare, ignoring letter case, icons, a count such as "(3)" and words such as "page"."""
    if not _normalized(name):
        return text.strip() == name.strip()
    return _normalized(name) in (_normalized(text), _normalized(_COUNT.sub("", text)))


def has_words(text: str, name: str) -> bool:
    return f"-{_normalized(name)}-" in f"-{_normalized(text)}-"


def _normalized(text: str) -> str:
    return _FILLER_WORDS.sub("", slug(text.replace("&", " and ")))
