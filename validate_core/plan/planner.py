"""Makes the plan from the config, the bars and what the runners detect."""

from __future__ import annotations

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from validate_core.bars import bind, checks_for, interpret, measures_in_force, wanted_measures
from validate_core.change.tree import Tree
from validate_core.config.validate_yaml import read_manifest
from validate_core.errors import InputError
from validate_core.host.analyses import without_analyses
from validate_core.host.interfaces import PlanContext
from validate_core.host.registry import PLUGIN_FAULTS, Host, describe_fault
from validate_core.inputs.text import did_you_mean
from validate_core.lazy import lazy_imports
from validate_core.plan import affected, analyses, needs, surface
from validate_core.plan.conflicts import conflicts
from validate_core.records.bar import Bar, Binding
from validate_core.records.check import Check, Config
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.measures import COVERAGE_MEASURES, LINT_MEASURES, TEST_MEASURES
from validate_core.records.run import NotRun, Plan
from validate_core.session import Session

with lazy_imports():
    from validate_core.plan import mentions, row_checks

_log = logging.getLogger(__name__)

#: The runner of a check that stands for a broken plugin; its `reason` says what broke.
BROKEN_PLUGIN = "broken-plugin"

_PROVIDED_BY_CLASS = {
    "tests": TEST_MEASURES,
    "coverage": COVERAGE_MEASURES,
    "lint": LINT_MEASURES,
    "scan": ("findings_total", "security_findings"),
    "audit": ("findings_total", "vulnerabilities"),
}


def make_plan(session: Session) -> Plan:
    """Return the plan for the work tree, narrowed to what the change affects."""
    tree, request = session.snapshot.tree, session.request
    plan = plan_for(session, tree, session.config)
    # A plugin's command may have nothing but manual gates, or findings of its own.
    if not without_analyses(plan.checks) and session.workspace.sets_status:
        raise InputError(
            "the manifest has no checks"
            if request.manifest
            else "nothing to check: no known stack was detected and no check is declared. Add a "
            "`checks` list to validate.yaml (`validate init` writes a starter)"
        )
    plan = replace(
        plan, notes=(*session.notes, *plan.notes), findings=(*session.findings, *plan.findings)
    )
    if not session.whole:
        touched = session.change.paths.union(session.workspace.claimed())
        plan = affected.narrow(plan, touched, keep=request.only)
    plan = replace(plan, findings=(*plan.findings, *conflicts(session.snapshot)))
    ids = [check.check_id for check in plan.checks]
    for name in request.only:
        if name not in ids:
            raise InputError(f"--only: no check `{name}` is planned; {did_you_mean(name, ids)}")
    return session.workspace.amend(plan, tree)


def plan_for(session: Session, tree: Tree, config: Config) -> Plan:
    """Return the whole plan for `tree`, which may be the base's."""
    bars = session.workspace.bars(config, tree)
    wanted = wanted_measures(bars)
    plan = _plan_with(session, session.plan_context(tree, config, wanted), bars)
    # What a row asks for may only show once its command or its folder is known.
    if more := measures_in_force(plan.bars) - wanted:
        plan = _plan_with(session, session.plan_context(tree, config, wanted | more), bars)
    return plan


def _plan_with(session: Session, context: PlanContext, bars: Sequence[Bar]) -> Plan:
    host, config, manifest = session.host, context.config, session.request.manifest
    if manifest:
        declared = read_manifest(manifest, session.repository.display(manifest))
    else:
        declared = config.checks + checks_for(bars, config.checks)
    declared_analyses = analyses.declared_analyses(declared, host)
    wanted_analyses = [] if manifest else analyses.wanted_analyses(context, host, declared_analyses)
    asked = context.wanted
    context = analyses.with_required_measures(context, declared_analyses + wanted_analyses, host)
    checks = [_complete(check, context, host) for check in without_analyses(declared)]
    checks += declared_analyses
    detected, not_run = ([], []) if manifest else _detect(context, host)
    checks = _merge(checks, detected)
    taken = {"summary", *(check.check_id.lower() for check in checks)}
    checks += [replace(each, check_id=_free_id(each.check_id, taken)) for each in wanted_analyses]
    bindings: tuple[Binding, ...] = ()
    if bars and session.workspace.sets_status:
        checks, bindings = _with_rows(session, context, bars, checks, context.wanted - asked)
    checks, findings = surface.cover(checks + _broken_plugins(host), config.surface)
    needs.verify(checks)
    projects = sorted({folder for check in checks for folder in check.folders} - {"."})
    return Plan(
        tuple(checks),
        bars=bindings or bind(bars, checks),
        findings=(*findings, *(_not_run_note(each) for each in not_run if each.lacks_program)),
        wanted=context.wanted | row_checks.counted_whole(checks, bindings)
        if bars
        else context.wanted,
        projects=tuple(projects),
        not_run=tuple(not_run),
    )


def _with_rows(
    session: Session,
    context: PlanContext,
    bars: Sequence[Bar],
    checks: Sequence[Check],
    for_analyses: frozenset[str],
) -> tuple[list[Check], tuple[Binding, ...]]:
    """Return the checks with those that the bars name, and the bars bound to them."""
    host, taken = session.host, {"summary", *(check.check_id.lower() for check in checks)}
    places = {bar.location for bar in bars} | {bar.card.location for bar in bars if bar.card}

    def finish(check: Check) -> Check:
        check = replace(check, check_id=_free_id(check.check_id, taken))
        return check if check.tool else _complete(check, context, host)

    declared = [check for check in checks if check.declared_at not in (None, *places)]
    found = interpret(bars, declared, mentions.ProjectLookup(context, host, checks, finish))
    made = {c.check_id: c for each in found for c in each.checks if c not in checks}
    checks = [*checks, *made.values()]
    bindings = bind(bars, checks, found)
    # A row that names its own evidence, or is advisory, is no reason for our pick to block.
    firm_rows = [b for b in bindings if not (b.resolved or b.obstacles or b.bar.advisory)]
    firm = for_analyses | measures_in_force(firm_rows)
    for_bars = {check.check_id for check in checks if check.declared_at in places}
    if context.wanted - firm and not session.request.manifest:
        usual = _detect(replace(context, wanted=firm), host)[0]
        for_bars |= row_checks.detected_for(context.wanted - firm, checks, usual)
    return row_checks.fitted(checks, bindings, for_bars), bindings


def _not_run_note(left: NotRun) -> Finding:
    citation = f"the project's `{left.command}` was not run: {left.reason}"
    mark = fingerprint("not-run", left.command)
    return Finding("check-note", "plan", citation, left.location, mark, blocks=False)


def _complete(check: Check, context: PlanContext, host: Host) -> Check:
    """Return a declared check as its runner completes it, or marked if that is broken."""
    runner = host.runners.get(check.runner)
    if runner is None and host.broken:
        return replace(check, runner=BROKEN_PLUGIN, reason=f"no runner `{check.runner}` was loaded")
    if runner is None:
        hint = did_you_mean(check.runner, host.runners)
        raise needs.error_at(check, f"unknown runner `{check.runner}`; {hint}")
    for key in check.options.keys() - set(runner.options):
        hint = did_you_mean(key, runner.options) if runner.options else "it takes none"
        raise needs.error_at(check, f"the runner `{runner.name}` has no option `{key}`; {hint}")
    try:
        check = runner.complete(check, context)
    except InputError as error:
        raise (error if error.path else needs.error_at(check, error.cause)) from None
    except PLUGIN_FAULTS as error:
        reason = f"the runner `{runner.name}` failed: {describe_fault(error)}"
        return replace(check, runner=BROKEN_PLUGIN, reason=reason)
    if check.reports and not check.provides:
        check = replace(check, provides=_PROVIDED_BY_CLASS.get(check.check_class, ()))
    return check


def _detect(context: PlanContext, host: Host) -> tuple[list[Check], list[NotRun]]:
    detected: list[Check] = []
    not_run: list[NotRun] = []
    for name, runner in host.runners.items():
        if not context.config.detect and not runner.detects_config:
            continue
        try:
            detected += [replace(check, runner=name) for check in runner.detect(context)]
            not_run += runner.not_run(context)
        except InputError:
            raise
        except PLUGIN_FAULTS as error:
            host.broken[name] = describe_fault(error)
    return detected, not_run


def _merge(declared: list[Check], detected: list[Check]) -> list[Check]:
    """Return both lists. A declared check replaces those of its runner, class and folder."""
    replacing = {_replacement_key(check): check.check_id for check in reversed(declared)}
    taken = {"summary", *(check.check_id.lower() for check in declared)}
    renamed: dict[tuple[str, str], str] = {}
    kept = []
    for check in detected:
        new_id = replacing.get(_replacement_key(check))
        if new_id is None:
            new_id = _free_id(check.check_id, taken)
            kept.append(replace(check, check_id=new_id))
        else:
            _log.debug("the declared check %s replaces the detected %s", new_id, check.check_id)
        renamed[check.runner, check.check_id] = new_id
    return declared + [
        replace(check, needs=tuple(renamed.get((check.runner, n), n) for n in check.needs))
        for check in kept
    ]


def _replacement_key(check: Check) -> tuple[str, ...]:
    if check.surface_check:
        return check.runner, check.surface_check
    return check.runner, check.check_class, check.cwd


def _free_id(preferred: str, taken: set[str]) -> str:
    """Return a valid id like `preferred` that is not in `taken`, and add it there."""
    preferred = re.sub(r"[^A-Za-z0-9._-]", "_", preferred)[:190].lstrip(".") or "check"
    candidates = (preferred, *(f"{preferred}-{number}" for number in range(2, len(taken) + 3)))
    free = next(name for name in candidates if name.lower() not in taken)
    taken.add(free.lower())
    return free


def _broken_plugins(host: Host) -> list[Check]:
    """Return a check that reports the error of each plugin that failed."""
    for kind in ("languages", "tools", "readers", "reporters", "guard_rules"):
        host.registered(kind)
    taken: set[str] = set()
    checks = []
    for name, fault in host.broken.items():
        check_id, reason = _free_id(f"plugin.{name}", taken), f"the plugin `{name}` failed: {fault}"
        checks.append(Check(check_id, BROKEN_PLUGIN, tool=name, reason=reason))
    return checks
