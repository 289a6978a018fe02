"""Which code spans of a line are commands."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import split_code_spans

BRACKETS = re.compile(r"[(（][^()（）]*[)）]")
#: All that may stand between the spans of one list.
LISTED = re.compile(r"[\s,;&+、]*(?:and\b)?\s*(?:then\b)?\s*(?:run\b)?\s*", re.IGNORECASE)
#: A label such as "Lint" or "Backend tests", under which a command is a check.
_CHECK_LABEL = re.compile(
    r"\b(?:lint(?:er|ing)?|tests?|unit|integration|e2e|smoke|build|types?|type-?check|format(?:ting)?"
    r"|checks?|coverage|security|regression|backend|frontend|client|server|also|then|step \d+)\b",
    re.IGNORECASE,
)
REMARK_LABEL = re.compile(
    r"\b(?:expect\w*|should|notes?|outputs?|results?|prints?|examples?|rollback|fix|files?|data"
    r"|never|not|don't|optional|manual)\b",
    re.IGNORECASE,
)
#: A number, a folder, a test's id, or a file that is no script of the shell.
_NO_COMMAND = re.compile(r"\d.*|(?!\./)\S*(?:/|::\S+|\.(?!sh$)\w+)")
_OPENING_SPAN = re.compile(r"(?:run:? )?`+ ?([^`]+?) ?`+ *(.?)", re.IGNORECASE)


def listed_commands(text: str) -> Iterator[str]:
    """Its first span and those listed with it. In "`make` prints `ok`" only one is a command."""
    parts = split_code_spans(text)
    gap, is_first, is_listing = "", True, True
    for prose, code in zip(parts[::2], parts[1::2], strict=False):
        gap = BRACKETS.sub("", gap + prose)
        if not is_first and re.search("[(（]", gap):
            continue
        is_listing = is_first or _is_next(gap, code, is_listing)
        if is_listing:
            yield code.removeprefix("$ ")
        gap, is_first = "", False


def names_check(label: str) -> bool:
    return bool(_CHECK_LABEL.search(label)) and not REMARK_LABEL.search(label)


def opens_with_command(text: str) -> bool:
    """Not as "`token` stays secret" or "`tests/test_cart.py`" do."""
    found = _OPENING_SPAN.match(text)
    if not found or _NO_COMMAND.fullmatch(found[1]):
        return False
    return " " in found[1] or not found[2].isalnum()


def is_labelled_check(text: str) -> bool:
    """As "Lint: `ruff check`" is."""
    found = re.match(r"([^`:：]+)[:：] *(.*)", text)
    return bool(found and names_check(found[1]) and opens_with_command(found[2]))


def _is_next(gap: str, code: str, after_command: bool) -> bool:
    if LISTED.fullmatch(gap) and after_command:
        return True
    clause = re.split(r"[;,.]", gap)[-1].strip()
    if REMARK_LABEL.search(clause) or _NO_COMMAND.fullmatch(code):
        return False
    if clause.endswith((":", "：")):
        return names_check(clause)
    is_joined = after_command and " " in code and not REMARK_LABEL.search(gap)
    ends = "then|run|and" if is_joined else "then|run"
    return re.search(rf"\b({ends})$", clause, re.IGNORECASE) is not None
