"""Planning the analyses. Each stands in the plan as a check, so that a bar can bind to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.errors import InputError
from validate_core.host.analyses import ANALYSIS_RUNNER, is_analysis, without_analyses
from validate_core.host.interfaces import PlanContext
from validate_core.host.registry import PLUGIN_FAULTS, Host, describe_fault
from validate_core.inputs.text import did_you_mean
from validate_core.plan.needs import error_at
from validate_core.records.check import Check


def declared_analyses(declared: Sequence[Check], host: Host) -> list[Check]:
    """Return the declared checks that have `runner: analysis`, completed."""
    checks = [check for check in declared if is_analysis(check)]
    ids = {check.check_id for check in checks}
    for check in without_analyses(declared):
        for name in sorted(ids.intersection(check.needs)):
            cause = f"`{check.check_id}` can't need `{name}`: an analysis runs after all checks"
            raise error_at(check, cause)
    known = host.analyses
    if host.broken:
        # Safe: an unknown one may be the broken plugin's, whose own error record blocks.
        checks = [check for check in checks if (check.tool or check.check_id) in known]
    return [_complete(check, host) for check in checks]


def wanted_analyses(context: PlanContext, host: Host, declared: Sequence[Check]) -> list[Check]:
    """Return a check for each analysis that asks to run and is not among `declared`."""
    taken = {check.tool for check in declared}
    checks = []
    for name, analysis in host.analyses.items():
        try:
            if name in taken or not analysis.is_wanted(context):
                continue
        except InputError:
            raise
        except PLUGIN_FAULTS as error:
            host.broken[name] = describe_fault(error)
            continue
        asked = ", ".join(sorted(context.wanted.intersection(analysis.provides)))
        reason = f"a bar asks for {asked}" if asked else "its plugin asks for it"
        provides = tuple(analysis.provides)
        checks.append(Check(name, ANALYSIS_RUNNER, tool=name, reason=reason, provides=provides))
    return checks


def with_required_measures(
    context: PlanContext, analyses: Sequence[Check], host: Host
) -> PlanContext:
    """Return `context`, with the measures that `analyses` need from the checks as wanted."""
    required = [name for check in analyses for name in host.analyses[check.tool].requires]
    return replace(context, wanted=context.wanted.union(required))


def _complete(check: Check, host: Host) -> Check:
    name = check.tool or check.check_id
    analysis = host.analyses.get(name)
    if analysis is None:
        raise error_at(check, f"unknown analysis `{name}`; {did_you_mean(name, host.analyses)}")
    if check.command or check.reports or check.check_class != "gate":
        raise error_at(check, f"the analysis `{name}` takes no `command`, `reports` or `class`")
    for key in sorted(check.options.keys() - set(analysis.options)):
        hint = did_you_mean(key, analysis.options) if analysis.options else "it takes none"
        raise error_at(check, f"the analysis `{name}` has no option `{key}`; {hint}")
    return replace(check, tool=name, provides=tuple(analysis.provides))
