"""Rules that share one reading of the change, which is imported when it is first needed."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence

from validate_core.api import Finding, GuardContext, GuardRule


class FamilyRule(GuardRule):
    """`module` has a function `findings(review)`, which gives those of all its rules."""

    def __init__(self, name: str, module: str) -> None:
        self.name = name
        self._module = module

    def review(self, context: GuardContext) -> Iterator[Finding]:
        found: Sequence[Finding] = context.shared(importlib.import_module(self._module).findings)
        return (finding for finding in found if finding.rule == self.name)


def rules_of(package: str, modules: dict[str, str]) -> list[GuardRule]:
    """`modules` gives each rule's id the name of its module in `package`."""
    return [FamilyRule(name, f"{package}.{module}") for name, module in modules.items()]
