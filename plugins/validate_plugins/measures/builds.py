"""Whether the build succeeds, and how long it or the tests take."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording


def _select_failures(wording: Wording) -> list[str]:
    words = wording.words
    if "warning" in words:
        return []
    if wording.limit == "zero":
        fits = bool(words & {"fail", "error"})
    else:
        # "Build | compiles" says all in one word.
        fits = wording.limit == "none" and words.isdisjoint({"fail", "error"})
        # "Completes" and "finishes" have become "duration", as "build time" has.
        fits = fits and ("pass" in words or "duration" not in words)
    return ["build_failures"] if fits else []


_DURATION = Topic(
    "test build",
    qualifiers="unit duration wall clock speed",
    synonyms={
        "duration": ("time", "runtime", "takes", "finishes", "completes", "finish", "complete")
    },
    priority=40,
)
_BUILD = Topic(
    "build",
    qualifiers="pass fail error production release duration work correctly app application",
    synonyms={
        "build": ("builds", "built", "compile", "compiles", "compiled", "compilation", "compiler")
    },
    select=_select_failures,
    priority=140,
)

MEASURES = (
    Measure("duration_s", unit="s", topic=_DURATION),
    # What a bar's own command takes. The gates tell from its words whether it means these.
    Measure("command_time_s", unit="s", direction="lower"),
    Measure("peak_memory", unit="B", direction="lower"),
    Measure("build_failures", kind="count", direction="lower", topic=_BUILD),
)
