"""The checks of the base, what replaced each, and how it fares on the new code."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    Check,
    GuardContext,
    Result,
    globs,
    installed_tools,
    join_path,
    language_of,
    looks_like_test,
    mark_new,
    slug,
)
from validate_plugins.guard.bars.rows import content_of
from validate_plugins.guard.configs import config_edits
from validate_plugins.guard.known_tools import hint_words

_WORD = re.compile(r"[\w./+@-]+")
#: The runners of checks that the host makes up, which can't be run in a scratch copy.
_HOST_RUNNERS = ("surface", "broken-plugin", "analysis")
_CHECKER = re.compile(r"(^|/)(bench|perf|check|measure|verify)[^/]*(/|$)|^(scripts?|\.?ci)/")
_EARLY_EXIT = re.compile(r"\bexit\b(?! [1-9])|\|\||set \+e|^\t-")


class BaseCheck:
    """One check of the base, and the check that stands in its place, if any."""

    def __init__(self, context: GuardContext, before: Check, after: Check | None) -> None:
        self._context = context
        self.before = before
        self.after = after
        self.scripts = list(_weakened_scripts(context, before))

    @property
    def is_same_work(self) -> bool:
        return bool(self.after and work_of(self.after) == work_of(self.before) and not self.scripts)

    @property
    def result(self) -> Result | None:
        """The result of its successor in this run."""
        name = self.after and self.after.check_id
        return next((each for each in self._context.results if each.check_id == name), None)

    @functools.cached_property
    def rerun(self) -> Result | None:
        """The result of the base's check on the new code, or None where nothing may run."""
        context, scratch = self._context, self._context.scratch
        if scratch is None:
            return None
        check, wanted = self._runnable(), context.plan.wanted
        covers = any("coverage" in name for name in wanted) or check.check_class == "coverage"
        result = scratch.run(check, at="head", files=self._overlay(), coverage=covers)
        if not result.diagnostics:
            return result
        found = mark_new(result.diagnostics, self.at_base.diagnostics or (), context.change)
        is_new = any(each.new and each.severity != "note" for each in found)
        only_old_findings = not (
            is_new or result.faults or any(test.failed for test in result.tests or ())
        )
        status = "pass" if only_old_findings and result.status == "fail" else result.status
        counts = {n: 0 for n in result.measures if n.startswith("new_") and not is_new}
        measures = {**result.measures, **counts}
        return replace(result, diagnostics=found, status=status, measures=measures)

    @functools.cached_property
    def at_base(self) -> Result:
        assert self._context.scratch
        return self._context.scratch.run(self._runnable(), at="base")

    def _runnable(self) -> Check:
        """Return the check, with any removed check that it needs made part of its command."""
        check, plan = self.before, self._context.base_plan
        planned = {each.check_id for each in self._context.plan.checks}
        lost = []
        for each in plan.checks if plan else ():
            is_lost = each.check_id in check.needs and each.check_id not in planned
            if is_lost and each.command and each.cwd == check.cwd:
                lost.append(each.command)
        if lost and check.command:
            check = replace(check, command=" && ".join(f"({c}\n)" for c in (*lost, check.command)))
        return replace(check, needs=tuple(name for name in check.needs if name in planned))

    def _overlay(self) -> dict[str, bytes | None]:
        """Return what it ran with at the base: its scripts and, for a scanner, its settings."""
        change = self._context.change
        gone = [path for path in _files_named_by(self.before) if path not in change.tree]
        overlay: dict[str, bytes | None] = {
            path: change.base_tree.read_bytes(path)
            for path in (*self.scripts, *gone)
            if path in change.base_tree and not looks_like_test(path)
        }
        overlay |= {path: None for path in self.scripts if path not in change.base_tree}
        if self.before.check_class in ("lint", "scan"):
            for edit in self._context.shared(config_edits):
                if edit.removed:
                    overlay |= edit.reverted(change, edit.removed)
        return overlay


def base_checks(context: GuardContext) -> Sequence[BaseCheck]:
    """Return the base's checks that still apply, or none if the change leaves the rules alone."""
    is_declared = rules_changed(context)
    lost_settings = context.scratch and any(edit.removed for edit in context.shared(config_edits))
    paths = context.change.paths
    states_checks = context.scratch and any(map(_states_checks, paths))
    if not (is_declared or lost_settings or states_checks or any(map(_is_script, paths))):
        return ()
    checks = context.base_plan.checks if context.base_plan else ()
    return [
        BaseCheck(context, check, _successor(check, context.plan.checks, checks))
        for check in checks
        if _still_applies(check, context, is_declared)
    ]


def rules_changed(context: GuardContext) -> bool:
    """Return whether the config or the bars differ from the base's."""
    bars, base_bars = (list(map(content_of, each)) for each in (context.bars, context.base_bars))
    return context.config != context.base_config or bars != base_bars


def work_of(check: Check) -> tuple[object, ...]:
    """Return all that decides what the check examines, whatever it is called."""
    command = " ".join((check.command or "").split())
    how = (check.reports,) if command else (check.tool, check.check_class)
    # A team may move to another version of its tool, whatever the old one says of the result.
    options = sorted(item for item in check.options.items() if item[0] != "packages")
    return check.runner, command, check.cwd, options, *how


def _still_applies(check: Check, context: GuardContext, is_declared: bool) -> bool:
    if check.runner in _HOST_RUNNERS or not context.change.tree.under(check.cwd):
        return False
    if any(left.check_id == check.check_id for left in context.plan.left_out):
        return False
    if check.declared_at or _is_restated(check, context):
        return True
    # With the same config, tests that are no longer detected are for the rules about tests.
    return is_declared or check.check_class in ("lint", "scan")


def _is_restated(check: Check, context: GuardContext) -> bool:
    """Return whether the change edits the project's own command for this check."""
    slot = check.runner, check.check_class, check.cwd
    alike = (c for c in context.plan.checks if (c.runner, c.check_class, c.cwd) == slot)
    origins = (each.origin.rpartition(":")[0] for each in (check, *alike) if each.origin)
    return not context.change.paths.isdisjoint(origins)


def _states_checks(path: str) -> bool:
    return any(globs.matches(path, f"**/{glob}") for glob in hint_words("check_files"))


def _successor(check: Check, now: Sequence[Check], old: Sequence[Check]) -> Check | None:
    known = [work_of(each) for each in old]
    added = [each for each in now if work_of(each) not in known]
    slot = check.check_class, check.cwd
    rows = set(map(slug, check.gates))
    candidates = (
        *(each for each in now if work_of(each) == work_of(check)),
        *(each for each in added if each.check_id == check.check_id),
        *(each for each in added if rows.intersection(map(slug, (each.check_id, *each.gates)))),
        *(each for each in added if (each.check_class, each.cwd) == slot and not each.advisory),
    )
    return next(iter(candidates), None)


def _files_named_by(check: Check) -> Iterator[str]:
    for word in _WORD.findall(check.command or ""):
        tool = installed_tools().get(word)
        recipes = tool.guard.recipes if tool else ()
        yield from (join_path(check.cwd, name) for name in recipes or (word,))


def _is_script(path: str) -> bool:
    """Return whether the file is part of a check, and not of the product that it checks."""
    name = path.rpartition("/")[2]
    is_checker = _CHECKER.search(path) and language_of(path) and not looks_like_test(path)
    return name.endswith((".sh", ".bash")) or name in hint_words("recipes") or bool(is_checker)


def _weakened_scripts(context: GuardContext, check: Check) -> Iterator[str]:
    """Yield the scripts of its command that lost a line, or gained a way to exit early."""
    change = context.change
    named = list(dict.fromkeys(_files_named_by(check)))
    recipes = [path for path in named if path.rpartition("/")[2] in hint_words("recipes")]
    for path in named:
        if not (_is_script(path) and path in change.paths):
            continue
        if path in change.base_tree:
            lines = change.tree.read_source(path).split("\n")
            added = ("".join(lines[at - 1 : at]) for at in change.changed_lines(path))
            is_cut = any(hunk.old and not hunk.layout_only for hunk in change.hunks(path))
            if is_cut or any(map(_EARLY_EXIT.search, added)):
                yield path
        # A file of recipes under another of its names may hide the base's.
        elif path in recipes and any(other in change.base_tree for other in recipes):
            yield path
