"""Bars: as written, as understood, and as measured."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from validate_core.records.evidence import Value


@dataclass(frozen=True)
class Card:
    """A row's card in `quality-gates.yaml`."""

    id: str
    location: str
    owner: Literal["machine", "human"] = "machine"
    command: str | None = None
    tool: str = ""
    tool_bins: tuple[str, ...] = ()
    install: str | None = None
    measure: str | None = None
    threshold: str | None = None
    timeout: float = 1800
    review: str | None = None


@dataclass(frozen=True)
class Bar:
    """One row of a lens. Its cells are plain text, with code spans kept in backticks."""

    id: str
    kind: Literal["gate", "metric"]
    #: The Dimension or Metric.
    title: str
    #: The Bar or Target.
    text: str
    #: `path:line`
    location: str
    #: How checked, or Proof.
    how: str = ""
    baseline: str = ""
    card: Card | None = None
    #: Missing it is shown, and doesn't block. Kept out of `repr`, which fingerprints are made of.
    advisory: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class Threshold:
    """One comparison that a bar states."""

    operator: Literal["<", "<=", ">", ">=", "=="]
    number: float
    unit: str = ""
    #: None until a check reports a measure that it applies to.
    measure: str | None = None


class BindingRule(IntEnum):
    """What answers for a bar. The first rule that fits binds it."""

    #: A declared check that has the row's id, or lists the row under `gates`.
    CHECK = 1
    #: Its card in `quality-gates.yaml`.
    CARD = 2
    #: The checks, tests, measures or commands in its code spans.
    REFERENCE = 3
    #: The registered measure that its words mean.
    MEASURE = 4
    #: A person's sign-off.
    MANUAL = 5


@dataclass(frozen=True)
class Binding:
    """How a bar was understood."""

    bar: Bar
    #: The `BindingRule` that fitted, stored as its number; None if the bar is bound to nothing yet.
    rule: int | None
    #: One sentence, for `validate plan`.
    explanation: str
    #: Every planned check that it depends on.
    checks: tuple[str, ...] = ()
    #: Test files or test ids.
    tests: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    thresholds: tuple[Threshold, ...] = ()
    #: The checks that the row is bound to by name. Each must pass.
    answering: tuple[str, ...] = ()
    #: Code spans that name no check. A check may yet report a measure or a test of that name.
    names: tuple[str, ...] = ()
    #: For each registered measure that it may need, the planned checks that report it.
    providers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: Those among them that are commands with no report, and so have only an exit code.
    unreported: tuple[str, ...] = ()
    #: The row as it is held, once its commands, tools and folders are looked up. None: as written.
    plain: Bar | None = None
    #: The answering checks that stand for its commands, tools and suites. No other may answer.
    resolved: tuple[str, ...] = ()
    #: Those among them whose exit code must be 0, and the checks that answer for no other row.
    must_succeed: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    #: The folders to which its command limits coverage.
    paths: tuple[str, ...] = ()
    #: The numbers that its command is given as limits, and so holds by its exit code.
    enforced: tuple[str, ...] = ()
    #: Why something that it names can't be had here. With any, it is unmeasured.
    obstacles: tuple[str, ...] = ()
    #: It compares with the base, so its checks are run there too.
    needs_base: bool = False
    #: For `validate plan`: rows with the likeliest evidence, if it has none.
    suggestions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    """One threshold against its measured value, in the threshold's unit."""

    measure: str
    value: Value
    met: bool
    threshold: Threshold | None = None


@dataclass(frozen=True)
class Gate:
    """An entry of `gates-map.json`: one bar against the evidence."""

    id: str
    bar: Bar
    #: "waiting" is for a person's sign-off; "deferred" is a `human` card, which is only listed.
    status: Literal["met", "failed", "unmeasured", "waiting", "deferred"]
    #: A few words for a table, such as "79.5% (159 of 200 lines)".
    measured: str
    checks: tuple[str, ...] = ()
    readings: tuple[Reading, ...] = ()
    #: The ids of the tests that the row names and that did not pass.
    unproven_tests: tuple[str, ...] = ()
