"""What a guard rule may look at, and the running of those rules."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from validate_core.errors import InputError
from validate_core.host.registry import PLUGIN_FAULTS, describe_fault
from validate_core.lazy import lazy_imports
from validate_core.records.finding import Finding, fingerprint

with lazy_imports():
    from validate_core.plan import planner

if TYPE_CHECKING:
    from validate_core.execute.scratch import ScratchRunner
    from validate_core.host.interfaces import GuardRule
    from validate_core.records.bar import Bar
    from validate_core.records.check import Config
    from validate_core.records.result import Result
    from validate_core.records.run import Plan
    from validate_core.session import Session

_Shared = TypeVar("_Shared")


class GuardContext:
    """The change, and in a run also what the checks found and the means to run them again."""

    def __init__(
        self,
        session: Session,
        plan: Plan | None = None,
        results: Sequence[Result] = (),
        scratch: ScratchRunner | None = None,
        previous: Sequence[Finding] = (),
    ) -> None:
        self._session = session
        self._plan = plan
        self._shared: dict[object, Any] = {}
        self.change = session.change
        self.config = session.config
        self.results = results
        #: None in `validate guard`, which runs none of the project's code.
        self.scratch = scratch
        #: The findings of the last report.
        self.previous = previous

    @property
    def lab(self) -> ScratchRunner | None:
        """The first release's name for `scratch`."""
        return self.scratch

    @property
    def strict(self) -> bool:
        """True if `guard: strict` is set, now or at the base."""
        return "strict" in (self.config.guard, self.base_config and self.base_config.guard)

    @functools.cached_property
    def plan(self) -> Plan:
        return self._plan or planner.plan_for(self._session, self.change.tree, self.config)

    @functools.cached_property
    def bars(self) -> Sequence[Bar]:
        return self._session.workspace.bars(self.config, self.change.tree)

    @functools.cached_property
    def base_config(self) -> Config | None:
        """The base's config, or None if it can't be read: a change must be able to fix it."""
        try:
            return self._session.config_of(self.change.base_tree)
        except InputError:
            # Safe: no run could pass under such a base, so it has no rules that the change could
            # ease.
            return None

    @functools.cached_property
    def base_bars(self) -> Sequence[Bar]:
        try:
            config = self.base_config or self.config
            return self._session.workspace.bars(config, self.change.base_tree)
        except InputError:
            # Safe: as with its config, and the change is still held to its own bars.
            return ()

    @functools.cached_property
    def base_plan(self) -> Plan | None:
        """The plan for the base's config, lenses and files, or None if they can't be read."""
        try:
            config = self.base_config
            return (
                planner.plan_for(self._session, self.change.base_tree, config) if config else None
            )
        except InputError:
            # Safe: as with its config. The rules that read tests need no plan of the base.
            return None

    def shared(self, compute: Callable[[GuardContext], _Shared]) -> _Shared:
        """Return `compute(self)`, worked out once however many rules ask."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        value: _Shared = self._shared[compute]
        return value


def apply_rules(rules: Sequence[GuardRule], context: GuardContext) -> list[Finding]:
    findings: list[Finding] = []
    for rule in rules if context.change.files else ():
        try:
            for finding in rule.review(context):
                if not (finding.citation.strip() and finding.location.strip()):
                    raise ValueError("it gave a finding with no citation or no location")
                findings.append(finding)
        except InputError:
            raise
        except PLUGIN_FAULTS as error:
            findings.append(plugin_failure(f"guard rule `{rule.name}`", describe_fault(error)))
    return findings


def plugin_failure(name: str, why: str) -> Finding:
    return Finding(
        kind="check-errored",
        id="guard",
        citation=f"the {name} failed: {why}",
        location=".",
        fingerprint=fingerprint("plugin", name),
        owner="environment",
    )
