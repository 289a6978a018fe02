"""The sizes of a bundle and of its parts, with their words in bars."""

from __future__ import annotations

import itertools
from typing import NamedTuple

from validate_core.api import Measure, Topic, Wording


class Size(NamedTuple):
    #: "initial" for what a page loads at once, "chunk" for the largest file, or "" for all.
    part: str
    #: "js", "css", or "" for both.
    language: str
    #: "gzip" or "".
    encoding: str

    @property
    def name(self) -> str:
        return "_".join(filter(None, ("bundle", *self, "size")))


SIZES = tuple(
    itertools.starmap(
        Size, itertools.product(("", "initial", "chunk"), ("", "js", "css"), ("", "gzip"))
    )
)


def _select(wording: Wording) -> list[str]:
    words = wording.words
    is_js, is_css = bool(words & {"js", "javascript"}), "css" in words
    if wording.dimension != "size" or not (is_js or is_css or words & {"bundle", "chunk"}):
        return []
    part = ""
    if "initial" in words:
        part = "initial"
    elif words & {"largest", "singly"} or ("chunk" in words and "overall" not in words):
        part = "chunk"
    language = "" if is_js == is_css else "js" if is_js else "css"
    return [Size(part, language, "gzip" if "gzipped" in words else "").name]


_QUALIFIERS = "size gzipped js javascript production performance minified weight"
_BUNDLE = Topic(
    "bundle",
    qualifiers=_QUALIFIERS,
    synonyms={"gzipped": ("gzip", "gz", "compressed")},
    select=_select,
    priority=130,
)
# "js" is no keyword, since it ends the name of many a script in "How checked".
_PARTS = Topic(
    "bundle chunk css javascript initial gzipped",
    qualifiers=f"{_QUALIFIERS} largest single individual singly load payload uncompressed raw",
    synonyms={
        "js bundle": ("js size", "js budget", "js payload", "total js", "js total"),
        # As Next.js reports it.
        "initial js gzipped": (
            "first load js",
            "first load js per route",
            "first load js per page",
        ),
        "initial js": ("initial js per route", "initial js per page"),
        "largest": ("biggest",),
    },
    select=_select,
    headings="frontend front end web app client build asset",
    priority=131,
)

MEASURES = tuple(
    Measure(size.name, unit="B", topic=_PARTS, is_fallback=True)
    if size.part or size.language
    else Measure(size.name, unit="B", topic=_BUNDLE)
    for size in SIZES
)
