"""A domain profile, with its base merged in."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from validate_core.api import InputError, Location

GateType = Literal["automated", "manual", "requires-proprietary-tooling"]
GATE_NAMES = ("Dependencies", "Scaffold", "Feature", "Tests", "Final")


class LocatedText(NamedTuple):
    """A value as a person wrote it."""

    text: str
    place: Location

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.place.path, self.place.line)


@dataclass(frozen=True)
class ProfileGate:
    number: int
    type: GateType
    #: For a manual gate, what the person is to do.
    command: str
    place: Location
    expected: str = ""
    coverage_command: str = ""

    @property
    def id(self) -> str:
        return f"gate-{self.number}"

    @property
    def title(self) -> str:
        return f"Gate {self.number}: {GATE_NAMES[self.number]}"


@dataclass(frozen=True)
class Probe:
    """The command of an Automated Check or a Detection, and the prose that says what is good."""

    name: str
    command: str
    expected: str
    place: Location
    is_detection: bool = False


@dataclass(frozen=True)
class Pitfall:
    #: Its heading.
    name: str
    place: Location
    fields: Mapping[str, LocatedText]
    probes: tuple[Probe, ...]


@dataclass(frozen=True)
class Profile:
    name: str
    path: str
    metadata: Mapping[str, LocatedText] = field(default_factory=dict)
    gates: tuple[ProfileGate, ...] = ()
    checks: tuple[Probe, ...] = ()
    pitfalls: tuple[Pitfall, ...] = ()

    @property
    def probes(self) -> tuple[Probe, ...]:
        return self.checks + tuple(probe for pitfall in self.pitfalls for probe in pitfall.probes)

    def metadata_text(self, label: str) -> str:
        return self.metadata[label].text if label in self.metadata else ""
