"""`plan/check-choices.yaml`: what each pick of a tool rests on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from validate_core.host.registry import learnings
from validate_core.records.check import Check


@dataclass(frozen=True)
class Ground:
    #: A learning's id, the path of a proposal to write one, or the line that declares the check.
    source_type: Literal["kb", "proposal", "declared"]
    source: str


@dataclass(frozen=True)
class Choice:
    aspect: str
    value: str
    check_id: str
    grounds: tuple[Ground, ...]


@dataclass(frozen=True)
class Choices:
    choices: tuple[Choice, ...]


def choices_of(checks: Sequence[Check]) -> Choices:
    """Return what each pick rests on. An epic writes its own choices over these."""
    known = learnings()

    def grounds(check: Check) -> tuple[Ground, ...]:
        if check.declared_at:
            return (Ground("declared", check.declared_at),)
        return (Ground("kb", check.tool),) if check.tool in known else ()

    return Choices(tuple(Choice(c.check_class, c.tool, c.check_id, grounds(c)) for c in checks))
