"""Bundle sizes, Lighthouse's scores and accessibility errors, with their words in bars."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording

_SCORES = ("performance_score", "accessibility_score", "best_practices_score", "seo_score")


def _select_scores(wording: Wording) -> list[str]:
    if wording.limit != "number" or wording.dimension not in ("", "percent"):
        return []
    if named := [name for name in _SCORES if name.partition("_")[0] in wording.words]:
        return named
    return list(_SCORES) if "lighthouse" in wording.words else []


def _select_size(wording: Wording) -> list[str]:
    if wording.dimension != "size":
        return []
    return ["bundle_gzip_size" if "gzip" in wording.words else "bundle_size"]


_LIGHTHOUSE = Topic(
    "score lighthouse",
    qualifiers="performance accessibility best practice seo category",
    synonyms={"performance": ("perf",)},
    select=_select_scores,
    priority=100,
)
_ACCESSIBILITY = Topic(
    "accessibility",
    qualifiers="wcag 2 1 0 aa core page",
    requires="finding error scan",
    synonyms={"accessibility": ("a11y",)},
    priority=110,
)
_BUNDLE = Topic(
    "bundle",
    qualifiers="size gzip js javascript production performance minified weight",
    synonyms={"gzip": ("gzipped", "gz", "compressed")},
    select=_select_size,
    priority=130,
)

MEASURES = (
    *(Measure(name, kind="score", topic=_LIGHTHOUSE) for name in _SCORES),
    Measure("a11y_errors", kind="findings", topic=_ACCESSIBILITY),
    Measure("bundle_size", unit="B", topic=_BUNDLE),
    Measure("bundle_gzip_size", unit="B", topic=_BUNDLE),
)
