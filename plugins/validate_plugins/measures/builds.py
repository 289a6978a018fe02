"""Whether the build succeeds, and how long it or the tests take."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording


def _select_failures(wording: Wording) -> list[str]:
    if wording.limit == "zero":
        fits = bool(wording.words & {"fail", "error"})
    else:
        fits = wording.limit == "none" and "pass" in wording.words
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
    qualifiers="pass fail error production release",
    synonyms={"build": ("builds", "compile", "compiles", "compilation")},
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
