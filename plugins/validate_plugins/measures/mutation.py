"""How many small faults, put into the code on purpose, the tests detect."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording

#: With one of these, a percentage is of the other mutants, or of only some.
_OTHER_SHARES = ("survivor", "uncovered", "strength", "branch", "timeout", "equivalent")


def _select(wording: Wording) -> list[str]:
    words = wording.words
    # "All mutants are killed" allows none.
    counted = "killed" if wording.limit == "none" else "survivor"
    # With any other word, "no mutations" may be about state.
    is_bare_zero = wording.limit == "zero" and words <= {"mutation", "mutant", "test"}
    if (counted in words or is_bare_zero) and not wording.dimension:
        return [] if "new" in words else ["surviving_mutants"]
    if wording.limit != "number" or wording.dimension not in ("", "percent"):
        return []
    # "At least 50 mutants" is a count.
    is_share = bool(wording.dimension) or "score" in words
    says_which = not words.isdisjoint(("mutation", "killed", "score"))
    if not (is_share and says_which and words.isdisjoint(_OTHER_SHARES)):
        return []
    if "new" in words:
        return ["new_mutation_score"]
    # Mutation testers report the coverage of lines too.
    return [] if "line" in words else ["mutation_score"]


_MUTATION = Topic(
    "mutation mutant",
    qualifiers="score test unit coverage killed rate ratio analysis effectiveness survivor line "
    "file singly",
    synonyms={
        "mutation score": ("msi", "mutation score indicator"),
        "killed": ("kill", "kills"),
        "survivor": ("survive", "survives", "survived", "surviving", "survival", "undetected"),
        "survivor mutant": ("missed mutants", "escaped mutants", "live mutants"),
    },
    select=_select,
    priority=2000,
)

# As fallbacks, they leave a row to its own script that prints the number.
MEASURES = (
    Measure("mutation_score", kind="share", unit="%", topic=_MUTATION, is_fallback=True),
    Measure(
        "surviving_mutants", kind="count", direction="lower", topic=_MUTATION, is_fallback=True
    ),
)
