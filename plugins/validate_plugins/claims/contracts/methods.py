"""What a criterion's Verification Method asks for, beyond what a lens row can."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from validate_core.api import split_code_spans
from validate_plugins.claims.contracts.parser import Criterion

_PART = r"(?:^|[,;:+/&(]|\band\b|\bthen\b)\W*"
_WORDS = {
    "build": _PART + r"builds?(?![\w.-])",
    "browser": r"(?<![\w.-])(?:playwright|dev ?tools)(?!\w|[.-]\w)",
    "visual": _PART + r"(?:manual )?(?:visual(?:ly)?|screenshots?)\b(?![ -]regression)",
    "manual": r"(?<![\w.-])(?<!no )(?<!not )(?<!without )(?:manual(?:ly)?|review(?:ed)?)\b",
}
_SPELT_AS_CODE = ("build", "playwright", "devtools", "visual", "manual")
_NAMED_BUILD = re.compile(r"\bbuild[\s:(—–-]*(?:run:? )?`", re.IGNORECASE)
_LOOPBACK = r"https?://(?:localhost|127\.0\.0\.1)(?::[\w{}<>]+)?"
_PATH_AS_CODE = re.compile(rf"(?:GET )?(?:{_LOOPBACK}(/\S*)?|(/\S*))")
_PATH_IN_PROSE = re.compile(
    rf"(?<![\w/.<`)\]-])(?:{_LOOPBACK}(/[!-~]*)?|(/[\w#?][\w/.#?=&%~+:@-]*)|/(?=\)|$))", re.ASCII
)


@dataclass(frozen=True)
class VerificationMethod:
    #: Those of "build", "browser", "visual" and "manual" that it names.
    asks: frozenset[str]
    #: The pages that the row names.
    paths: tuple[str, ...]
    #: As a lens row would have it under "How checked".
    how: str
    #: As in "build: run `make`", where the code span is the build.
    names_build: bool


def method_of(criterion: Criterion, check_ids: Collection[str] = ()) -> VerificationMethod:
    how = criterion.method
    for word in _SPELT_AS_CODE:
        if word not in check_ids or word == "build":
            how = re.sub(rf"(?<!run )`({word})`", r"\1", how, flags=re.IGNORECASE)
    prose = " ; ".join(split_code_spans(how)[::2])
    asks = frozenset(name for name, word in _WORDS.items() if re.search(word, prose, re.IGNORECASE))
    paths = tuple(dict.fromkeys(_paths(criterion.method) or _paths(criterion.text)))
    cells = " — ".join(filter(None, (how, _code_references(criterion.text))))
    return VerificationMethod(asks, paths, cells, _NAMED_BUILD.search(how) is not None)


def _paths(text: str) -> list[str]:
    return list(_each_path(split_code_spans(text)))


def _each_path(parts: list[str]) -> Iterator[str]:
    for prose, code in zip(parts[::2], [*parts[1::2], ""], strict=True):
        for found in _PATH_IN_PROSE.finditer(prose):
            yield (found[1] or found[2] or "/").rstrip(".,:;?)\"'")
        is_command = re.search(r"\brun:?\s*$", prose, re.IGNORECASE)
        if not is_command and (span := _PATH_AS_CODE.fullmatch(code)):
            yield span[1] or span[2] or "/"


def _code_references(text: str) -> str:
    """A criterion up to its last code span. A "review" in it is the product's, not a method."""
    parts = split_code_spans(text)
    pairs = zip(parts[::2], parts[1::2], strict=False)
    people = re.compile(r"manual\w*|review\w*", re.IGNORECASE)
    return "".join(people.sub("…", prose) + _as_code(code) for prose, code in pairs)


def _as_code(code: str) -> str:
    if code.lower() in ("manual", "review"):
        return "…"
    return f"``` {code} ```" if "`" in code else f"`{code}`"
