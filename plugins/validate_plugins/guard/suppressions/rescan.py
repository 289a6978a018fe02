"""Running checks again with the base's settings and the new suppressions switched off."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from validate_core.api import (
    Change,
    Check,
    Diagnostic,
    Gate,
    GuardContext,
    Location,
    Result,
    Tree,
    gates_for,
    is_within,
    mark_new,
)
from validate_plugins.guard.configs import is_config
from validate_plugins.guard.suppressions.exclusions import Exclusion, hidden_sources
from validate_plugins.guard.suppressions.fresh import switched_off
from validate_plugins.guard.suppressions.inline import Suppression
from validate_plugins.guard.suppressions.suspects import Suspect, is_generated

_SCANNING = ("lint", "scan", "audit")
_MEASURES_COVERAGE = re.compile(r"cov|\bnyc\b|\bc8\b|jacoco", re.IGNORECASE)
_SAYS_ITS_TOOL = re.compile(r"ruff|flake8|mypy|pyright|pylint|bandit|eslint|tsc|semgrep|sqlfluff")


@dataclass(frozen=True)
class Hidden:
    """What came to light without a suspect."""

    suspect: Suspect
    said: str
    trial: Result
    #: The run would not have passed with it in view. Old debt that no bar counts would have.
    matters: bool = True
    #: False where the run gave no answer, and `said` is why.
    is_known: bool = True


def uncover(suspects: Sequence[Suspect], context: GuardContext) -> Iterator[Hidden]:
    results = {result.check_id: result for result in context.results}
    ran = [(c, results[c.check_id]) for c in context.plan.checks if c.check_id in results]
    # Safe: a check that gave no answer blocks as it is.
    ran = [(check, result) for check, result in ran if result.status != "error"]
    for check, result in ran:
        if obeyed := [each for each in suspects if _obeys(check, each)]:
            yield from _rescan(check, result, obeyed, context)
    if excluding := [each for each in suspects if each.is_for_coverage]:
        measuring = [(c, r) for c, r in ran if r.status == "pass" and _measures_coverage(c, r)]
        yield from _remeasure(measuring, excluding, context)


def _obeys(check: Check, suspect: Suspect) -> bool:
    path = suspect.place.path
    is_near = is_within(path, check.cwd) or isinstance(suspect, Exclusion)
    # The C# compiler's warnings can fail the build that is part of running the tests.
    only_tests = check.check_class in ("tests", "coverage") and check.runner != "dotnet"
    if suspect.is_for_coverage or not is_near or only_tests:
        return False
    said = f"{check.runner} {check.tool} {check.command or ''}"
    if suspect.tools == ".":
        return check.check_class in _SCANNING[:2] or bool(_SAYS_ITS_TOOL.search(said))
    # `make lint` may run any of them.
    is_opaque = check.command and not _SAYS_ITS_TOOL.search(said)
    is_scanner = check.check_class in _SCANNING or re.search("lint|type", said + check.check_id)
    return bool(re.search(suspect.tools, said) or (is_opaque and is_scanner))


def _measures_coverage(check: Check, result: Result) -> bool:
    return result.coverage is not None or bool(_MEASURES_COVERAGE.search(check.command or ""))


def _without(suspects: Sequence[Suspect], context: GuardContext) -> dict[str, bytes | None]:
    overlay = switched_off(each for each in suspects if isinstance(each, Suppression))
    by_file = defaultdict(list)
    for each in suspects:
        if isinstance(each, Exclusion):
            by_file[each.edit].append(each.setting)
            overlay |= hidden_sources(each, context.change)
    for edit, settings in by_file.items():
        overlay |= edit.undone(context.change, settings)
    return overlay


def _rescan(
    check: Check, result: Result, suspects: Sequence[Suspect], context: GuardContext
) -> Iterator[Hidden]:
    assert context.scratch
    whole = any(isinstance(each, Exclusion) for each in suspects)
    trial = context.scratch.run(check, at="head", files=_without(suspects, context), whole=whole)
    appeared = _appeared(trial.diagnostics or (), result.diagnostics or (), context)
    if not appeared:
        if trial.status == "error" and not trial.diagnostics:
            yield from _unanswered(trial, suspects)
        elif not trial.diagnostics and result.status == "pass":
            yield from _by_exit_code(trial, suspects, context.change.tree)
        return
    at_base = context.scratch.run(check, at="base", whole=whole).diagnostics or ()
    new = _brought(trial.diagnostics or (), at_base, context.change)
    totals = {n: v for n, v in trial.measures.items() if not n.startswith("new_")}
    bar = _newly_unmet([replace(result, measures={**result.measures, **totals})], context)
    at_line = {each.place: each for each in suspects if isinstance(each, Suppression)}
    for found in sorted(appeared, key=lambda each: (each.rule, each.place) not in new):
        # Thousands of suppressions would otherwise each be asked about every finding.
        own = at_line.get(found.place) if found.place else None
        suspect = own if own and own.fit(found) else max(suspects, key=lambda s: s.fit(found))
        if suspect.fit(found):
            said = f"{found.place or check.check_id}: {found.rule} {found.message:.300}"
            matters = (found.rule, found.place) in new or bar is not None
            yield Hidden(suspect, said, trial, matters)


def _unanswered(trial: Result, suspects: Sequence[Suspect]) -> Iterator[Hidden]:
    """Each suspect may hide anything, unless it is the settings that a tool was adopted with."""
    for suspect in suspects:
        # Safe: the base had no such settings, so its check can't have found more than today's.
        is_adopted = isinstance(suspect, Exclusion) and suspect.is_first
        if not is_adopted or any(fault.rule == "no-scratch-copy" for fault in trial.errors):
            yield Hidden(suspect, f"`{trial.check_id}`: {trial.summary}", trial, is_known=False)


def _brought(
    found: Sequence[Diagnostic], at_base: Sequence[Diagnostic], change: Change
) -> set[tuple[str, Location | None]]:
    """A suppression alters the line that it ends, so old findings are also known by their words."""
    known = Counter((d.rule, d.message, d.place and d.place.path) for d in at_base)
    new = set()
    for each in sorted(mark_new(found, at_base, change), key=lambda each: each.new):
        words = each.rule, each.message, each.place and change.old_path(each.place.path)
        known[words] -= 1
        if each.new and known[words] < 0:
            new.add((each.rule, each.place))
    return new


def _appeared(
    found: Sequence[Diagnostic], seen: Sequence[Diagnostic], context: GuardContext
) -> list[Diagnostic]:
    spare = Counter((each.rule, each.place) for each in seen if each.severity != "note")
    appeared = []
    for each in found:
        spare[each.rule, each.place] -= 1
        is_more = spare[each.rule, each.place] < 0 and each.severity != "note"
        if is_more and not (each.place and is_generated(each.place.path, context.change)):
            appeared.append(each)
    return appeared


def _by_exit_code(trial: Result, suspects: Sequence[Suspect], tree: Tree) -> Iterator[Hidden]:
    """A build, or a command with no report, says no more than that it now fails."""
    said = "\n".join(f"{fault.place or ''} {fault.message}".strip() for fault in trial.faults)
    if not said:
        return
    # Without the settings that it was first adopted with, a tool fails and names no source file.
    names = {word.rpartition("/")[2] for word in re.findall(r"[\w./-]+\.\w+", said)}
    if not any(tree.ending_in(name) and not is_config(name) for name in names):
        suspects = [e for e in suspects if not (isinstance(e, Exclusion) and e.is_first)]
    cited = [each for each in suspects if str(each.place) in said]
    cited = cited or [each for each in suspects if each.place.path in said]
    plain = [each for each in suspects if not isinstance(each, Exclusion) or each.is_plain]
    for suspect in cited or (plain or suspects)[:1]:
        yield Hidden(suspect, f"a failure of `{trial.check_id}`: {said[:600]}", trial)


def _remeasure(
    ran: Sequence[tuple[Check, Result]], suspects: Sequence[Suspect], context: GuardContext
) -> Iterator[Hidden]:
    assert context.scratch
    overlay = _without(suspects, context) if ran else {}
    trials = [
        context.scratch.run(check, at="head", files=overlay, coverage=True) for check, _ in ran
    ]
    for trial in trials:
        if _says_nothing_of_coverage(trial):
            yield from _unanswered(trial, suspects)
    trials = [trial for trial in trials if not any(test.failed for test in trial.tests or ())]
    measured = [replace(trial, status="pass", errors=()) for trial in trials if trial.coverage]
    said = None
    if gate := _newly_unmet(measured, context):
        said = f'a shortfall: the bar "{gate.bar.title}: {gate.bar.text}" gets {gate.measured}'
    elif short := [trial for trial in trials if _is_short_by_its_own_bar(trial)]:
        fault = (*short[0].faults, *short[0].errors)[0]
        said = f"a failure of `{short[0].check_id}`: {fault.message}"
    if said:
        for suspect in _lifting(suspects, [result for _, result in ran], trials):
            yield Hidden(suspect, said[:600], trials[0])


def _says_nothing_of_coverage(trial: Result) -> bool:
    has_failed = any(test.failed for test in trial.tests or ())
    gave_no_answer = trial.status == "error" and not trial.coverage
    return has_failed or (gave_no_answer and not _is_short_by_its_own_bar(trial))


def _is_short_by_its_own_bar(trial: Result) -> bool:
    said = " ".join(fault.message for fault in (*trial.faults, *trial.errors))
    return trial.cause == "code" and bool(re.search("coverage|fail.under|threshold", said, re.I))


def _newly_unmet(trials: Sequence[Result], context: GuardContext) -> Gate | None:
    instead = {trial.check_id: trial for trial in trials}
    results = [instead.get(result.check_id, result) for result in context.results]
    bars = context.plan.bars
    if not (bars and trials):
        return None
    pairs = zip(gates_for(bars, context.results), gates_for(bars, results), strict=True)
    return next(
        (then for now, then in pairs if (now.status, then.status) == ("met", "failed")), None
    )


def _lifting(
    suspects: Sequence[Suspect], results: Sequence[Result], trials: Sequence[Result]
) -> Sequence[Suspect]:
    """Those that concern a file with more missed lines than were reported."""
    reported = {file.path: file.missed for result in results for file in result.coverage or ()}
    worse = {
        file.path
        for trial in trials
        for file in trial.coverage or ()
        if file.missed - reported.get(file.path, frozenset())
    }
    return [
        each
        for each in suspects
        if each.place.path in worse
        or (isinstance(each, Exclusion) and any(map(each.covers, worse)))
    ] or suspects[:1]
