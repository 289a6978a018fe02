"""Every measure of the runner, and the words that mean accessibility errors."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording
from validate_runners.frontend import bundle_measures, page_measures

#: Each count of axe-core's violations, with the tags of its rules.
AXE_TAGS = {
    "a11y_errors": "wcag2a, wcag2aa, wcag21a, wcag21aa, wcag22aa",
    "wcag21_errors": "wcag2a, wcag2aa, wcag21a, wcag21aa",
    "wcag20_errors": "wcag2a, wcag2aa",
}


def _select_level(wording: Wording) -> list[str]:
    if wording.limit != "none" or "aa" not in wording.words:
        return []
    if "1" in wording.words:
        return ["wcag21_errors"]
    return ["wcag20_errors" if "0" in wording.words else "a11y_errors"]


_ACCESSIBILITY = Topic(
    "accessibility",
    qualifiers="wcag 2 1 0 aa core page unattended",
    requires="finding error scan",
    synonyms={"accessibility": ("a11y",)},
    priority=110,
)
#: A level alone asks for more than a tool can tell, so the row must say that a tool decides.
_WCAG_LEVEL = Topic(
    "unattended",
    qualifiers="accessibility wcag 2 1 0 aa core page scan audit pass compliant compliance "
    "conformance conformant conform lighthouse",
    synonyms={
        "audit unattended": ("automated audit", "automated audits"),
        "scan unattended": ("automated scan", "automated scans"),
    },
    select=_select_level,
    headings="",
    priority=109,
)

MEASURES = (
    *page_measures.MEASURES,
    Measure("a11y_errors", kind="findings", topic=_ACCESSIBILITY),
    Measure("wcag21_errors", kind="findings", topic=_WCAG_LEVEL, is_fallback=True),
    Measure("wcag20_errors", kind="findings", topic=_WCAG_LEVEL, is_fallback=True),
    *bundle_measures.MEASURES,
)
