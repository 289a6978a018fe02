"""Guard rules whose findings come from one function, which runs once for all of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from validate_core.api import Finding, GuardContext, GuardRule


class RuleModule(Protocol):
    """A module that implements one or more rules. It may be a lazy import."""

    def findings(self, context: GuardContext) -> Sequence[Finding]:
        """Return the findings of all its rules."""


class SharedRule(GuardRule):
    """One rule of a module, which is not imported until there is a change to review."""

    def __init__(self, name: str, module: RuleModule) -> None:
        self.name = name
        self._module = module

    def review(self, context: GuardContext) -> Iterator[Finding]:
        found = context.shared(self._module.findings)
        return (finding for finding in found if finding.rule == self.name)


def shared_rules(modules: Mapping[str, RuleModule]) -> list[GuardRule]:
    """Return a rule for each id in `modules`."""
    return [SharedRule(name, module) for name, module in modules.items()]
