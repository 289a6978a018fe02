"""Runs checks again with the base's settings and with the new suppressions switched off."""

from __future__ import annotations

import logging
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
from validate_plugins.guard.generated_files import is_generated
from validate_plugins.guard.known_tools import EVERY_SCANNER, hint_words, mentions_tool
from validate_plugins.guard.suppressions.added import switched_off
from validate_plugins.guard.suppressions.exclusions import Exclusion, hidden_sources
from validate_plugins.guard.suppressions.inline import Suppression
from validate_plugins.guard.suppressions.silencers import Silencer

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Hidden:
    """A finding or a shortfall that a run without `silencer` showed."""

    silencer: Silencer
    description: str
    rerun: Result
    #: The run would not have passed with it in view. Old debt that no bar counts would have.
    blocks: bool = True
    #: False where the rerun gave no answer, and `description` says why.
    is_known: bool = True


def find_hidden(silencers: Sequence[Silencer], context: GuardContext) -> Iterator[Hidden]:
    """Yield what `silencers` hide, by running each check that obeys one of them without it."""
    results = {result.check_id: result for result in context.results}
    measuring = []
    for check in context.plan.checks:
        result = results.get(check.check_id)
        # Safe: a check that gave no answer blocks as it is.
        if result is None or result.status == "error":
            continue
        if obeyed := [each for each in silencers if _obeys(check, each)]:
            logger.debug("running %s again without %d silencers", check.check_id, len(obeyed))
            yield from _rescan(check, result, obeyed, context)
        if result.status == "pass" and _measures_coverage(check, result):
            measuring.append((check, result))
    if for_coverage := [each for each in silencers if each.is_for_coverage]:
        yield from _remeasure(measuring, for_coverage, context)


def _obeys(check: Check, silencer: Silencer) -> bool:
    is_near = is_within(silencer.place.path, check.cwd) or isinstance(silencer, Exclusion)
    runs_tests = check.check_class in ("tests", "coverage")
    only_tests = runs_tests and check.runner not in hint_words("test_runners")
    if silencer.is_for_coverage or not is_near or only_tests:
        return False
    words = f"{check.runner} {check.tool} {check.command or ''}"
    names_known_tool = mentions_tool(words, for_coverage=False)
    if silencer.obeyed_by == EVERY_SCANNER:
        return check.check_class in ("lint", "scan") or names_known_tool
    if any(name in words for name in silencer.obeyed_by):
        return True
    # A command such as `make lint` may run any tool.
    if not check.command or names_known_tool:
        return False
    is_scanner = check.check_class in ("lint", "scan", "audit")
    return is_scanner or bool(re.search("lint|type", words + check.check_id))


def _measures_coverage(check: Check, result: Result) -> bool:
    command = check.command or ""
    names_tool = "cov" in command.lower() or mentions_tool(command, for_coverage=True)
    return result.coverage is not None or names_tool


def _overlay_without(silencers: Sequence[Silencer], change: Change) -> dict[str, bytes | None]:
    overlay = switched_off(each for each in silencers if isinstance(each, Suppression))
    by_file = defaultdict(list)
    for each in silencers:
        if isinstance(each, Exclusion):
            by_file[each.edit].append(each.setting)
            overlay |= hidden_sources(each, change)
    for edit, settings in by_file.items():
        overlay |= edit.reverted(change, settings)
    return overlay


def _rescan(
    check: Check, result: Result, silencers: Sequence[Silencer], context: GuardContext
) -> Iterator[Hidden]:
    assert context.scratch
    whole = any(isinstance(each, Exclusion) for each in silencers)
    overlay = _overlay_without(silencers, context.change)
    rerun = context.scratch.run(check, at="head", files=overlay, whole=whole)
    appeared = _appeared(rerun.diagnostics or (), result.diagnostics or (), context.change)
    if not appeared:
        if rerun.status == "error" and not rerun.diagnostics:
            yield from _unanswered(rerun, silencers)
        elif not rerun.diagnostics and result.status == "pass":
            yield from _by_exit_code(rerun, silencers, context.change.tree)
        return
    at_base = context.scratch.run(check, at="base", whole=whole).diagnostics or ()
    new = _new_findings(rerun.diagnostics or (), at_base, context.change)
    totals = {name: value for name, value in rerun.measures.items() if not name.startswith("new_")}
    in_full = replace(result, measures={**result.measures, **totals})
    if rerun.samples:
        own = (each for each in result.samples or () if each.measure not in totals)
        in_full = replace(
            in_full, samples=(*own, *(s for s in rerun.samples if s.measure in totals))
        )
    unmet = _newly_unmet([in_full], context)
    by_place = {each.place: each for each in silencers if isinstance(each, Suppression)}
    for found in sorted(appeared, key=lambda each: (each.rule, each.place) not in new):
        # Thousands of suppressions would otherwise each be asked about every finding.
        silencer: Silencer | None = by_place.get(found.place) if found.place else None
        if not (silencer and silencer.relevance(found)):
            silencer = max(silencers, key=lambda each: each.relevance(found))
        if silencer.relevance(found):
            description = f"{found.place or check.check_id}: {found.rule} {found.message:.300}"
            blocks = (found.rule, found.place) in new or unmet is not None
            yield Hidden(silencer, description, rerun, blocks)


def _unanswered(rerun: Result, silencers: Sequence[Silencer]) -> Iterator[Hidden]:
    """Yield that each may hide anything, but for the settings that a tool was adopted with."""
    had_no_copy = any(fault.rule == "no-scratch-copy" for fault in rerun.errors)
    for silencer in silencers:
        # Safe: the base had no such settings, so its check can't have found more than today's.
        if had_no_copy or not _adopts_tool(silencer):
            yield Hidden(silencer, f"`{rerun.check_id}`: {rerun.summary}", rerun, is_known=False)


def _adopts_tool(silencer: Silencer) -> bool:
    return isinstance(silencer, Exclusion) and silencer.adopts_tool


def _new_findings(
    found: Sequence[Diagnostic], at_base: Sequence[Diagnostic], change: Change
) -> set[tuple[str, Location | None]]:
    """Return the rule and place of each finding that the base lacks.

    A suppression alters the line that it ends, so old findings are also matched by their message.
    """
    known = Counter((each.rule, each.message, each.place and each.place.path) for each in at_base)
    new = set()
    for each in sorted(mark_new(found, at_base, change), key=lambda each: each.new):
        key = each.rule, each.message, each.place and change.old_path(each.place.path)
        known[key] -= 1
        if each.new and known[key] < 0:
            new.add((each.rule, each.place))
    return new


def _appeared(
    found: Sequence[Diagnostic], reported: Sequence[Diagnostic], change: Change
) -> list[Diagnostic]:
    """Return those of `found` that the check's own run had not `reported`."""
    unmatched = Counter((each.rule, each.place) for each in reported if each.severity != "note")
    appeared = []
    for each in found:
        unmatched[each.rule, each.place] -= 1
        is_more = unmatched[each.rule, each.place] < 0 and each.severity != "note"
        if is_more and not (each.place and is_generated(each.place.path, change)):
            appeared.append(each)
    return appeared


def _by_exit_code(rerun: Result, silencers: Sequence[Silencer], tree: Tree) -> Iterator[Hidden]:
    """Yield the failure of a build, or of a command with no report, for its likeliest causes."""
    output = "\n".join(f"{fault.place or ''} {fault.message}".strip() for fault in rerun.faults)
    if not output:
        return
    # Without the settings that it was first adopted with, a tool fails and names no source file.
    names = {word.rpartition("/")[2] for word in re.findall(r"[\w./-]+\.\w+", output)}
    if not any(tree.ending_in(name) and not is_config(name) for name in names):
        silencers = [each for each in silencers if not _adopts_tool(each)]
    cited = [each for each in silencers if str(each.place) in output]
    cited = cited or [each for each in silencers if each.place.path in output]
    explicit = [each for each in silencers if not isinstance(each, Exclusion) or each.is_explicit]
    for silencer in cited or (explicit or silencers)[:1]:
        yield Hidden(silencer, f"a failure of `{rerun.check_id}`: {output[:600]}", rerun)


def _remeasure(
    ran: Sequence[tuple[Check, Result]], silencers: Sequence[Silencer], context: GuardContext
) -> Iterator[Hidden]:
    """Yield the shortfall of coverage that `silencers` hide."""
    assert context.scratch
    overlay = _overlay_without(silencers, context.change) if ran else {}
    reruns = [
        context.scratch.run(check, at="head", files=overlay, coverage=True) for check, _ in ran
    ]
    for rerun in reruns:
        if _has_failed_test(rerun) or _measured_nothing(rerun):
            yield from _unanswered(rerun, silencers)
    reruns = [rerun for rerun in reruns if not _has_failed_test(rerun)]
    if shortfall := _shortfall(reruns, context):
        for silencer in _raising_coverage(silencers, [result for _, result in ran], reruns):
            yield Hidden(silencer, shortfall[:600], reruns[0])


def _shortfall(reruns: Sequence[Result], context: GuardContext) -> str | None:
    measured = [replace(rerun, status="pass", errors=()) for rerun in reruns if rerun.coverage]
    if gate := _newly_unmet(measured, context):
        return f'a shortfall: the bar "{gate.bar.title}: {gate.bar.text}" gets {gate.measured}'
    for rerun in filter(_misses_own_threshold, reruns):
        fault = (*rerun.faults, *rerun.errors)[0]
        return f"a failure of `{rerun.check_id}`: {fault.message}"
    return None


def _has_failed_test(rerun: Result) -> bool:
    return any(test.failed for test in rerun.tests or ())


def _measured_nothing(rerun: Result) -> bool:
    return rerun.status == "error" and not rerun.coverage and not _misses_own_threshold(rerun)


def _misses_own_threshold(rerun: Result) -> bool:
    """Return whether the tool's output, which its faults quote, speaks of a coverage floor."""
    output = " ".join(fault.message for fault in (*rerun.faults, *rerun.errors))
    return rerun.cause == "code" and bool(re.search("coverage|fail.under|threshold", output, re.I))


def _newly_unmet(reruns: Sequence[Result], context: GuardContext) -> Gate | None:
    """Return the first gate that is met now, and would fail with the results of `reruns`."""
    bars = context.plan.bars
    if not (bars and reruns):
        return None
    instead = {rerun.check_id: rerun for rerun in reruns}
    results = [instead.get(result.check_id, result) for result in context.results]
    for now, then in zip(gates_for(bars, context.results), gates_for(bars, results), strict=True):
        if (now.status, then.status) == ("met", "failed"):
            return then
    return None


def _raising_coverage(
    silencers: Sequence[Silencer], results: Sequence[Result], reruns: Sequence[Result]
) -> Sequence[Silencer]:
    """Return the silencers of files with more missed lines than were reported, else the first."""
    reported = {file.path: file.missed for result in results for file in result.coverage or ()}
    worse = set()
    for rerun in reruns:
        for file in rerun.coverage or ():
            if file.missed - reported.get(file.path, frozenset()):
                worse.add(file.path)

    def concerns_one(each: Silencer) -> bool:
        excludes_one = isinstance(each, Exclusion) and any(map(each.covers, worse))
        return each.place.path in worse or excludes_one

    return list(filter(concerns_one, silencers)) or silencers[:1]
