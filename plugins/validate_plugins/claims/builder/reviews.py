"""Blocking review findings that are still open."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import Bullet, Document, Finding, Location, Section, Table, slug
from validate_plugins.claims.builder.blocks import is_nothing
from validate_plugins.claims.builder.findings import finding

_BLOCKING = re.compile(r"(?<!non-)(?<!not-)\b(?:blocking|blocker)\b")
_LEADS = re.compile(
    r"\W*(?:\w{0,8} ?#?\d+\W+)?(?:severity\W+)?(?:blocking|blocker)\s*(?:[:：\])(–—-]|$)(.*)",
    re.IGNORECASE | re.DOTALL,
)
_CLOSED = re.compile(r"\b(?:fixed|resolved|closed|done|addressed|reject(?:ed)?|withdrawn)\b|✅")
_OPEN = re.compile(
    r"\b(?:open|reopened|unresolved|pending|todo)\b"
    r"|(?:\b(?:not|never|be|until|partly|partially)|n't)\W+(?:\w+ )?(?:fixed|resolved|closed|done)"
)
_ALL_CLOSED = re.compile(r"(?<!not )\ball blocking findings (?:are |were )?(?:resolved|fixed)\.?$")
_OUTCOMES = ("Status", "State", "Resolution", "Outcome", "Disposition", "Action")


def open_findings(document: Document, path: str) -> Iterator[Finding]:
    reviews = [s for s in document.walk() if re.search(r"review|finding", s.title, re.IGNORECASE)]
    for section in document.walk():
        found = [each for table in section.tables() for each in _in_table(table, section)]
        if any(review.line <= section.line <= review.end_line for review in reviews):
            found += _in_list(section)
        for text, line in found:
            message = f"a Blocking review finding is still open: {text:.200}"
            advice = "Fix it, then mark it Fixed."
            yield finding("review-open", "review", Location(path, line), message, advice)


def _is_closed(text: str) -> bool:
    return bool(_CLOSED.search(text.lower())) and not _OPEN.search(text.lower())


def _in_table(table: Table, section: Section) -> Iterator[tuple[str, int]]:
    severity = table.column("Severity", "Priority", "Level")
    flag = table.column("Blocking")
    says_closed = any(_ALL_CLOSED.search(line.text.lower()) for line in section.lines)
    for row in table.rows() if (severity, flag) != (None, None) else ():
        if not (_BLOCKING.search(slug(row.cell(severity))) or slug(row.cell(flag)) == "yes"):
            continue
        outcome = "; ".join(filter(None, (row.cell(table.column(name)) for name in _OUTCOMES)))
        remark = row.cell(table.column("Rationale", "Notes"))
        is_fixed = slug(row.cell(table.column("Fixed", "Resolved"))) == "yes"
        # "Fix now" only says what is to happen. That it did stands beside it, or below the table.
        if slug(outcome) == "fix-now":
            is_fixed = is_fixed or says_closed or _is_closed(remark)
        if not (is_fixed or _is_closed(outcome)):
            yield row.cell(table.column("Finding")) or " | ".join(row.cells), row.line


def _in_list(section: Section) -> Iterator[tuple[str, int]]:
    fields = {slug(line.label): line for line in section.lines if line.label and line.depth < 2}
    if "severity" in fields and sum(slug(x.label) == "severity" for x in section.lines) == 1:
        outcome = "; ".join(fields[key].value for key in map(slug, _OUTCOMES) if key in fields)
        if _BLOCKING.search(slug(fields["severity"].value)) and not _is_closed(outcome):
            yield section.title, fields["severity"].line
        return
    is_all_blocking = re.match(r"\W*blocking\b", section.title, re.IGNORECASE)
    for bullet in section.bullets:
        texts = [bullet.text, *(child.text for child in bullet.children)]
        lead = next(filter(None, map(_LEADS.match, texts)), None)
        rest = lead[1] if lead and lead[1].strip() else " ".join(texts)
        is_empty = is_nothing(rest) or slug(rest) == "0"
        if (lead or is_all_blocking) and not is_empty and not _is_ticked_off(bullet):
            yield bullet.text, bullet.line


def _is_ticked_off(bullet: Bullet) -> bool:
    """By a word that begins a remark: "the handle is closed twice" is the finding itself."""
    if bullet.checked is not None:
        return bullet.checked
    text = "; ".join([bullet.text, *(child.text for child in bullet.children)])
    remarks = [each.strip().lower() for each in re.split(r"[(\[;:.,–—→]| - ", text)]
    return any(_CLOSED.match(each) for each in remarks) and not any(map(_OPEN.match, remarks))
