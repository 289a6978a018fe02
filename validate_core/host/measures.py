"""What a plugin says about a number that bars can ask for. See docs/api/measures.md."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, get_args

from validate_core.records.check import CheckClass

MeasureKind = Literal["value", "count", "findings", "score", "status", "each", "share"]
HAS_NEW_TWIN = ("findings", "each", "share")


@dataclass(frozen=True)
class Wording:
    """One clause of a bar, as a topic's `select` sees it."""

    #: Its words and those of the row's title: singular, with synonyms replaced and no filler.
    words: frozenset[str]
    #: "none" if it states no limit, "zero" for a ceiling of 0, else "number".
    limit: Literal["none", "zero", "number"]
    #: Of the limit's unit, such as "time", "size" or "percent". Empty for a plain number.
    dimension: str = ""


@dataclass(frozen=True, eq=False)
class Topic:
    """The words that mean a measure. Measures that are told apart by `select` share one topic."""

    #: A row must have one of these words. Spaces separate them.
    keywords: str
    _: KW_ONLY
    #: The other words that a row may have. With any further word it asks for something else.
    qualifiers: str = ""
    #: A row must also have one of these words, if any are given.
    requires: str = ""
    #: For a word, the words and phrases that mean the same.
    synonyms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: Returns the names of the measures that a clause asks for. By default those are all of the
    #: topic's measures whose kind and unit fit the clause's limit.
    select: Callable[[Wording], Sequence[str]] | None = None
    #: Of the topics that fit a clause, the lowest number wins. Equals all apply.
    priority: int = 1000
    #: The words of other topics that may be the row's title. With None, all may.
    headings: str | None = None

    def __post_init__(self) -> None:
        if not all(isinstance(s, str) for s in (self.keywords, self.qualifiers, self.requires)):
            raise TypeError("a topic's words are one string, with spaces between them")
        for word, synonyms in self.synonyms.items():
            if isinstance(synonyms, str):
                raise TypeError(f"the synonyms of `{word}` must be a list of strings")


@dataclass(frozen=True)
class Measure:
    """A number or status that checks report under `name`, and that bars can ask for."""

    name: str
    _: KW_ONLY
    #: The unit of a value that is reported without one, such as "%", "B" or "ms".
    unit: str = ""
    #: Which way is better. For a measure in "%", it makes a bare "3%" a floor or a ceiling.
    direction: Literal["higher", "lower"] = "higher"
    #: "value": each check's must meet the bar. "count": the checks' values are added up.
    #: "findings": a count of a check's diagnostics, which has a twin `new_<name>`.
    #: "score": a value from 0 to 100. "status": a word, which must be OK, pass or passed.
    #: "each": every `Sample` must meet the bar. "share": the samples' values over their wholes,
    #: in percent. Both have a twin `new_<name>`, whose samples are those of the change.
    kind: MeasureKind = "value"
    #: With none, a bar can ask for it only by name.
    topic: Topic | None = None
    #: The measures that it is worked out from. A count is their sum.
    parts: tuple[str, ...] = ()
    #: A user's command of this class is expected to report it.
    check_class: CheckClass | None = None
    #: The checks that provide this other measure are expected to report it too.
    reported_with: str | None = None
    #: A bar that states no number asks for at least this many. By default it asks for none.
    default_floor: int | None = None
    #: It stands in for a team's own tool, so a row with a check of its own is not held to it.
    is_fallback: bool = False
    #: The highest value of each grade from A on, where bars may ask for it by a letter. If
    #: higher is better, it is the highest that misses the grade.
    grades: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if self.kind not in get_args(MeasureKind):
            kinds = ", ".join(get_args(MeasureKind))
            raise ValueError(f"the kind of the measure `{self.name}` must be one of {kinds}")
        if self.direction not in ("higher", "lower"):
            raise ValueError(f"the direction of the measure `{self.name}` must be higher or lower")
