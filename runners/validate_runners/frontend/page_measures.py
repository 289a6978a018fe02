"""Lighthouse's scores and metrics, with their words in bars."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording

#: Each score, with its category.
SCORES = {
    "performance_score": "performance",
    "accessibility_score": "accessibility",
    "best_practices_score": "best-practices",
    "seo_score": "seo",
}
#: Each metric, with its audit. A name like a row's title would answer for field data too.
METRICS = {
    "lab_lcp": "largest-contentful-paint",
    "lab_fcp": "first-contentful-paint",
    "lab_cls": "cumulative-layout-shift",
    "lab_tbt": "total-blocking-time",
    "lab_tti": "interactive",
    "lab_ttfb": "server-response-time",
    "lab_speed_index": "speed-index",
}
DEVICES = ("mobile", "desktop")
#: For each measure of a page: its score or metric, and its device, or "" for the project's own.
OF_PAGES = {
    f"{name}_{device}".rstrip("_"): (name, device)
    for device in ("", *DEVICES)
    for name in (*SCORES, *METRICS)
}
ASSERTIONS = "lhci_failures"
OF_LIGHTHOUSE = (*OF_PAGES, ASSERTIONS)
#: These take a person's input, which a page load has none of.
OF_USERS = {"field_fid": "fid", "field_inp": "inp"}

_WORDS = {name: name.removeprefix("lab_").replace("_", "") for name in METRICS}
_ANY_PAGE = "lighthouse mobile desktop lighthousedesktop page url route lab"
_HEADINGS = "frontend front end web site website app ui ux build"


def _on_devices(names: list[str], wording: Wording) -> list[str]:
    words = {word.removeprefix("lighthouse") for word in wording.words}
    devices = [f"_{device}" for device in DEVICES if device in words]
    return [name + device for device in devices or [""] for name in names]


def _select_scores(wording: Wording) -> list[str]:
    named = [name for name in SCORES if name.partition("_")[0] in wording.words]
    is_named = "lighthouse" in wording.words
    if wording.limit != "number":
        # The assertions may have nothing on a category, or on a device.
        is_narrow = _on_devices(named or ["performance_score"], wording) != ["performance_score"]
        says_so = "pass" in wording.words or (wording.limit == "zero" and "fail" in wording.words)
        return [ASSERTIONS] if is_named and says_so and not is_narrow else []
    if wording.dimension not in ("", "percent") or wording.words & {"fail", "assertion"}:
        return []
    return _on_devices(named or list(SCORES) * is_named, wording)


def _select_metrics(wording: Wording) -> list[str]:
    if wording.limit == "none" or "new" in wording.words:
        return []
    if "p75" in wording.words and "lighthouse" not in wording.words:
        # That is how field data is summed up.
        return []
    named = [name for name, word in _WORDS.items() if word in wording.words]
    times = [name for name in named if name != "lab_cls"]
    # A bare "2.5s" has no dimension until its direction is known.
    fitting = {"time": times, "": ["lab_cls"] if "lab_cls" in named else times}
    return _on_devices(fitting.get(wording.dimension, []), wording)


def _select_of_users(wording: Wording) -> list[str]:
    named = [name for name, word in OF_USERS.items() if word in wording.words]
    return named if wording.dimension == "time" else []


_LIGHTHOUSE = Topic(
    "score lighthouse lighthousedesktop",
    qualifiers=f"{_ANY_PAGE} performance accessibility best practice seo category categories four "
    "audit test pass fail assertion",
    synonyms={
        "performance": ("perf",),
        "lighthouse": ("lhci", "lighthouse ci"),
        # One word, so that it reaches the bar from "How checked" as a tool's name does.
        "lighthouse lighthousedesktop": ("lighthouse desktop", "lighthouse ci desktop"),
    },
    select=_select_scores,
    headings=_HEADINGS,
    priority=100,
)
_METRICS = Topic(
    " ".join(_WORDS.values()),
    qualifiers=f"{_ANY_PAGE} performance cwv score si time p75",
    synonyms={
        "lcp": ("largest contentful paint",),
        "fcp": ("first contentful paint",),
        "cls": ("cumulative layout shift", "layout shift"),
        "tbt": ("total blocking time",),
        "tti": ("time to interactive",),
        "ttfb": ("time to first byte",),
        "speedindex": ("speed index",),
        "cwv": ("core web vitals", "core web vital"),
    },
    select=_select_metrics,
    # Only in a title: in "How checked", Web Vitals is the library that reports from the field.
    headings=f"{_HEADINGS} vitals load loading speed visual interactivity seo",
    priority=101,
)
#: What no run here gives. In "How checked", its keywords keep the other topics from answering.
_BY_PEOPLE = Topic(
    f"{' '.join(OF_USERS.values())} monitoring manual",
    qualifiers="performance cwv pwa",
    synonyms={
        "fid": ("first input delay",),
        "inp": ("interaction to next paint",),
        "monitoring": (
            *("rum", "crux", "analytics", "telemetry", "real user", "real users"),
            *("field data", "field metrics", "in the field", "chrome ux report", "search console"),
        ),
    },
    select=_select_of_users,
    headings="web vitals",
    priority=102,
)


def _measure(name: str, base: str) -> Measure:
    if base in SCORES:
        return Measure(name, kind="score", topic=_LIGHTHOUSE)
    unit = "" if base == "lab_cls" else "ms"
    return Measure(
        name, kind="each", unit=unit, direction="lower", topic=_METRICS, is_fallback=True
    )


MEASURES = (
    *(_measure(name, base) for name, (base, _) in OF_PAGES.items()),
    Measure(ASSERTIONS, kind="count", direction="lower"),
    *(
        Measure(name, unit="ms", direction="lower", topic=_BY_PEOPLE, is_fallback=True)
        for name in OF_USERS
    ),
)
