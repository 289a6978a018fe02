"""Which tools a plan needs and the machine lacks."""

from __future__ import annotations

from dataclasses import dataclass

from validate_core.errors import CheckError
from validate_core.execute.context import RunContext
from validate_core.host.analyses import is_analysis
from validate_core.host.interfaces import MissingTool
from validate_core.host.registry import PLUGIN_FAULTS, describe_fault
from validate_core.records.check import Check
from validate_core.records.run import Plan
from validate_core.session import Session


@dataclass(frozen=True)
class CheckTools:
    check_id: str
    tool: str
    missing: tuple[MissingTool, ...]


def tools_of(session: Session, plan: Plan) -> list[CheckTools]:
    context = RunContext(session, plan)
    return [
        CheckTools(check.check_id, check.tool or check.runner, _missing(check, context))
        for check in plan.checks
    ]


def _missing(check: Check, context: RunContext) -> tuple[MissingTool, ...]:
    host, name = context.session.host, check.tool or check.runner
    owner = host.analyses[check.tool] if is_analysis(check) else host.runners.get(check.runner)
    if owner is None:
        return (MissingTool(name, f"fix or uninstall it: {check.reason}"),)
    try:
        job = context.job(check, context.settings, context.session.temp_dir / "doctor.log")
        return tuple(owner.missing_tools(job))
    except PLUGIN_FAULTS as error:
        why = str(error) if isinstance(error, CheckError) else describe_fault(error)
        return (MissingTool(name, why),)
