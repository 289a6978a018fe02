"""The checks of the base that the change removed or replaced, and how they would fare."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Check, GuardContext, Result, join_path, looks_like_test, mark_new
from validate_plugins.guard.bars.rows import content_of
from validate_plugins.guard.configs import config_edits

_WORD = re.compile(r"[\w./+@-]+")
_RECIPES = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile", "Justfile")}
_WAY_OUT = re.compile(r"\bexit\b(?! [1-9])|\|\||set \+e|^\t-")


class Succession:
    """One check of the base, and the check that stands in its place, if any."""

    def __init__(self, context: GuardContext, before: Check, after: Check | None) -> None:
        self._review = context
        self.before = before
        self.after = after
        self.scripts = list(_cut_scripts(context, before))

    @property
    def is_same_work(self) -> bool:
        return bool(self.after and work_of(self.after) == work_of(self.before) and not self.scripts)

    @property
    def result(self) -> Result | None:
        """What its successor gave in this run."""
        name = self.after and self.after.check_id
        return next((each for each in self._review.results if each.check_id == name), None)

    @functools.cached_property
    def trial(self) -> Result | None:
        """The base's check on the new code. None where nothing may run."""
        context, lab = self._review, self._review.scratch
        if lab is None:
            return None
        check, wanted = self._runnable(), context.plan.wanted
        covers = any("coverage" in name for name in wanted) or check.check_class == "coverage"
        result = lab.run(check, at="head", files=self._overlay(), coverage=covers)
        if not result.diagnostics:
            return result
        found = mark_new(result.diagnostics, self.at_base.diagnostics or (), context.change)
        is_new = any(each.new and each.severity != "note" for each in found)
        is_debt = not (is_new or result.faults or any(test.failed for test in result.tests or ()))
        status = "pass" if is_debt and result.status == "fail" else result.status
        counts = {n: 0 for n in result.measures if n.startswith("new_") and not is_new}
        measures = {**result.measures, **counts}
        return replace(result, diagnostics=found, status=status, measures=measures)

    @functools.cached_property
    def at_base(self) -> Result:
        assert self._review.scratch
        return self._review.scratch.run(self._runnable(), at="base")

    def _runnable(self) -> Check:
        """The lab knows only today's checks, so a lost one that it needs is run as part of it."""
        check, plan = self.before, self._review.base_plan
        planned = {each.check_id for each in self._review.plan.checks}
        lost = [
            each.command
            for each in (plan.checks if plan else ())
            if each.check_id in check.needs and each.check_id not in planned
            if each.command and each.cwd == check.cwd
        ]
        if lost and check.command:
            check = replace(check, command=" && ".join(f"({c}\n)" for c in (*lost, check.command)))
        return replace(check, needs=tuple(name for name in check.needs if name in planned))

    def _overlay(self) -> dict[str, bytes | None]:
        """What it ran with at the base: its scripts and, for a scanner, its settings."""
        change = self._review.change
        gone = [path for path in _named(self.before) if path not in change.tree]
        overlay: dict[str, bytes | None] = {
            path: change.base_tree.read_bytes(path)
            for path in (*self.scripts, *gone)
            if path in change.base_tree and not looks_like_test(path)
        }
        if self.before.check_class in ("lint", "scan"):
            for edit in self._review.shared(config_edits):
                overlay |= edit.undone(change, edit.removed) if edit.removed else {}
        return overlay


def successions(context: GuardContext) -> Sequence[Succession]:
    """Empty, and quick, for a change that leaves the rules alone."""
    is_declared = rules_changed(context)
    lost_settings = context.scratch and any(edit.removed for edit in context.shared(config_edits))
    if not (is_declared or lost_settings or any(map(_is_script, context.change.paths))):
        return ()
    checks = context.base_plan.checks if context.base_plan else ()
    return [
        Succession(context, check, _successor(check, context.plan.checks, checks))
        for check in checks
        if _still_applies(check, context, is_declared)
    ]


def rules_changed(context: GuardContext) -> bool:
    bars, base_bars = (list(map(content_of, each)) for each in (context.bars, context.base_bars))
    return context.config != context.base_config or bars != base_bars


def work_of(check: Check) -> tuple[object, ...]:
    """All that decides what it examines, whatever it is called."""
    command = " ".join((check.command or "").split())
    how = (check.reports,) if command else (check.tool, check.check_class)
    return check.runner, command, check.cwd, sorted(check.options.items()), *how


def _still_applies(check: Check, context: GuardContext, is_declared: bool) -> bool:
    if check.runner in ("surface", "broken-plugin") or not context.change.tree.under(check.cwd):
        return False
    if any(left.check_id == check.check_id for left in context.plan.left_out):
        return False
    if check.declared_at:
        return True
    # With the same config, tests that are no longer detected are for the rules about tests.
    return is_declared or check.check_class in ("lint", "scan")


def _successor(check: Check, now: Sequence[Check], old: Sequence[Check]) -> Check | None:
    known = [work_of(each) for each in old]
    fresh = [each for each in now if work_of(each) not in known]
    slot = check.check_class, check.cwd
    candidates = (
        *(each for each in now if work_of(each) == work_of(check)),
        *(each for each in fresh if each.check_id == check.check_id),
        *(each for each in fresh if (each.check_class, each.cwd) == slot),
    )
    return next(iter(candidates), None)


def _named(check: Check) -> Iterator[str]:
    for word in _WORD.findall(check.command or ""):
        yield from (join_path(check.cwd, name) for name in _RECIPES.get(word, (word,)))


def _is_script(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.endswith((".sh", ".bash")) or any(name in names for names in _RECIPES.values())


def _cut_scripts(context: GuardContext, check: Check) -> Iterator[str]:
    """The scripts of its command that lost a line, or gained a way out."""
    change = context.change
    for path in dict.fromkeys(_named(check)):
        if _is_script(path) and path in change.paths and path in change.base_tree:
            lines = change.tree.read_source(path).split("\n")
            added = ("".join(lines[at - 1 : at]) for at in change.changed_lines(path))
            is_cut = any(hunk.old and not hunk.layout_only for hunk in change.hunks(path))
            if is_cut or any(map(_WAY_OUT.search, added)):
                yield path
