"""The marks by which a row says that it doesn't block, or is for a person after release."""

from __future__ import annotations

import re
from dataclasses import replace

from validate_core.gates.evidence_refs import is_manual
from validate_core.records.bar import Bar, Card
from validate_core.records.check import slug

_ADVISORY = (
    r"advisory(?: only)?|non-? ?blocking|not blocking|does(?: not|n['’]t) block|informational"
    r"|(?:warn(?:ing)?|report|info)[- ]only"
)
_IN_BRACKETS = re.compile(rf"\s*[(\[](?:{_ADVISORY})[)\]]", re.IGNORECASE)
#: In "How checked" it may also stand between marks. In a bar, "non-blocking" may be what it asks.
_APART = re.compile(
    rf"(?:^|\s*(?:[;,]| [-–—])\s*)(?:{_ADVISORY})\s*(?:$|[;,:]| [-–—] )", re.IGNORECASE
)
_DOES_NOT_BLOCK = re.compile(
    rf"\W*(?:{_ADVISORY}|optional|warn(?:ing|s)?|info|soft(?: gate)?)\W*", re.I
)
_AFTER_RELEASE = re.compile(
    r"\b(?:after|post|at)[- ](?:the )?(?:release|launch|go-live|roll-?out)\b", re.IGNORECASE
)
_PERSON = re.compile(r"\b(?:person|human|owner|by hand)\b", re.IGNORECASE)


def says_advisory(cell: str, is_yes_or_no: bool) -> bool:
    """Return whether a cell of a column such as "Blocking" or "Severity" says that it doesn't."""
    cell = cell.partition(" (")[0]
    is_no = is_yes_or_no and (slug(cell) in ("no", "n", "false") or cell.strip() in ("❌", "✗"))
    return is_no or bool(_DOES_NOT_BLOCK.fullmatch(cell))


def with_marks(bar: Bar) -> Bar:
    """Return the bar with its marks taken out of its cells, and put into its fields."""
    title = _IN_BRACKETS.sub("", bar.title).strip() or bar.title
    how = _APART.sub(" ", _IN_BRACKETS.sub("", bar.how)).strip()
    # Beside several clauses, it may be about only one of them.
    text = bar.text if re.search(r";|, ", bar.text) else _IN_BRACKETS.sub("", bar.text).strip()
    if slug(text) in ("advisory", "informational"):
        text = "passes"
    if (title, text, how) != (bar.title, bar.text, bar.how):
        bar = replace(bar, id=slug(title), title=title, text=text, how=how, advisory=True)
    is_for_person = is_manual(bar.how) or _PERSON.search(bar.how)
    if bar.kind == "metric" and is_for_person and _AFTER_RELEASE.search(bar.how):
        bar = replace(bar, card=Card(bar.id, bar.location, "human", review=bar.how))
    return bar
