"""Whether a bar is about the time or the memory that its own command takes."""

from __future__ import annotations

from validate_core.gates.patterns import word_set, words_of
from validate_core.gates.quantities import dimension
from validate_core.gates.requirements import Requirement
from validate_core.gates.vocabulary import FILLER, HEADINGS
from validate_core.records.measures import COMMAND_TIME, PEAK_MEMORY

_VERBS = word_set("takes take finishes finish completes complete starts runs uses use needs")
_OF_A_RUN = word_set(
    "start starts startup up cold warm launch boot import imports command cli execution runtime "
    "help median average mean performance speed resource resources"
)
_TIME = word_set("time duration elapsed wall clock")
_MEMORY = word_set("memory ram rss resident peak footprint usage set")


def timed_measure(requirement: Requirement, title: str) -> str | None:
    """Return the measure of the command itself that `requirement` asks for, if it asks for one.

    A benchmark's own time is no answer for the latency that it measures, so any other word rules
    this out. With a verb such as "takes", the title only says what the command does.
    """
    if requirement.exact or not requirement.limits:
        return requirement.measure if requirement.measure in (COMMAND_TIME, PEAK_MEMORY) else None
    typed, limit = set(requirement.clause.words), requirement.limits[0]
    words, heading = typed - FILLER, set(words_of(title)) - FILLER - HEADINGS
    kind = dimension(limit.quantity.unit)
    if requirement.clause.is_relative and kind in ("", "percent"):
        kind = "size" if (words | heading) & _MEMORY else "time"
    if kind not in ("time", "size"):
        return None
    own = _TIME if kind == "time" else _MEMORY
    if not words <= own | _OF_A_RUN | _VERBS:
        return None
    is_said = typed & _VERBS or (kind == "size" and (words | heading) & (_MEMORY - {"set"}))
    # "Performance | under 200 ms" doesn't say of what.
    is_titled = heading <= _TIME | _MEMORY | _OF_A_RUN and (heading | words) - {"performance"}
    if not (is_said or is_titled):
        return None
    return COMMAND_TIME if kind == "time" else PEAK_MEMORY
