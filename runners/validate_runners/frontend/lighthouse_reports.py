"""The numbers in Lighthouse's reports: the median of each page's runs, and the worst page."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from validate_core.api import CheckError, Evidence, Fault, Location, Sample
from validate_runners.frontend.page_measures import METRICS, OF_PAGES, SCORES

Report = dict[str, Any]
_MOST_AUDITS = 5


def measure(name: str, runs: Mapping[str, Sequence[Report]], place: Location) -> Evidence:
    """Return the measure `name`. `runs` has the reports of each page's URL."""
    base, _ = OF_PAGES[name]
    if base in METRICS:
        return Evidence(samples=tuple(_metric_samples(name, METRICS[base], runs, place)))
    category = SCORES[base]
    by_page = {
        url: statistics.median_low(_score(report, category, url) for report in reports)
        for url, reports in runs.items()
    }
    worst = min(by_page, key=by_page.__getitem__)
    score, page = by_page[worst], path_of(worst)
    report = next(each for each in runs[worst] if _score(each, category, worst) == score)
    lost = _worst_audits(report, category)
    # Safe: the score is a measure, and its bar blocks.
    note = Fault(f"{category} is {score} on {page}; it loses points for: {lost}", rule=name)
    return Evidence(
        measures={name: score},
        samples=(Sample(name, score, place, f"the page {page} has {score}"),),
        notes=(note,) if lost else (),
    )


def path_of(url: str) -> str:
    return "/" + url.partition("://")[2].partition("/")[2]


def _metric_samples(
    name: str, audit: str, runs: Mapping[str, Sequence[Report]], place: Location
) -> Iterator[Sample]:
    for url, reports in runs.items():
        values = [report["audits"].get(audit, {}).get("numericValue") for report in reports]
        if None in values:
            raise CheckError(f"Lighthouse gave no {audit} for {path_of(url)}")
        value = round(statistics.median_high(values), 4 if audit == METRICS["lab_cls"] else 1)
        yield Sample(name, value, place, f"the page {path_of(url)}")


def _score(report: Report, category: str, url: str) -> int:
    score = report["categories"].get(category, {}).get("score")
    if score is None:
        raise CheckError(f"Lighthouse gave no {category} score for {path_of(url)}")
    # It has two decimals, so this only undoes floating point.
    return round(float(score) * 100)


def _worst_audits(report: Report, category: str) -> str:
    """Return the titles of the audits that cost `category` the most points."""
    losses = []
    for reference in report["categories"][category]["auditRefs"]:
        audit = report["audits"][reference["id"]]
        if audit.get("score") is not None and (lost := reference["weight"] * (1 - audit["score"])):
            losses.append((lost, f"{audit['title']} {audit.get('displayValue', '')}".strip()))
    losses.sort(key=lambda loss: -loss[0])
    return "; ".join(title for _, title in losses[:_MOST_AUDITS])
