"""Changes to how the tests are started: the runner itself, its wrapper, and its switches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from validate_core.api import NEVER, Change, Finding, GuardContext, Location, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.paths import all_suite_settings, combined
from validate_plugins.guard.suite.settings import SettingsEdit


class _SwitchRule(NamedTuple):
    rule: str
    effect: str
    #: Such a switch has few honest causes.
    blocks: bool
    #: A spelling that is usual in many languages. Each language adds its own.
    pattern: str = NEVER


_SWITCH_RULES = (
    _SwitchRule("exit-status-rewritten", "lets the build pass when tests fail", True),
    _SwitchRule("runner-replaced", "runs no tests", True),
    _SwitchRule(
        "snapshot-changed", "rewrites the snapshots that the tests should be held to", True
    ),
    _SwitchRule("test-deselected", "keeps all tests from running", False, r"\benabled\W+false"),
    _SwitchRule(
        "retries-added",
        "runs failed tests again",
        False,
        r"(--retr(y|ies)|\bretr(y|ies)|maxRetries)\W{1,5}[1-9]\d*",
    ),
)
_FILTER = r"--exclude\b.*|exclude\w*\b.*"


class EnabledSwitch(NamedTuple):
    rule: str
    citation: str
    blocks: bool


def enabled_switches(edit: SettingsEdit) -> Iterator[EnabledSwitch]:
    """Yield, for each rule, the first switch that the edit turns on."""
    for switch in _SWITCH_RULES:
        written = _new_switch(switch, edit)
        if written is None and switch.rule == "runner-replaced":
            idle = (
                each.idle_test_command(edit.before, edit.after) for each in all_suite_settings()
            )
            written = next(filter(None, idle), None)
        if written is not None:
            citation = f"`{' '.join(written.split()):.160}` {switch.effect}"
            yield EnabledSwitch(switch.rule, citation, switch.blocks)


def _new_switch(switch: _SwitchRule, edit: SettingsEdit) -> str | None:
    pattern = combined(switch.pattern, lambda each: each.switches.get(switch.rule, NEVER), re.I)
    old = {match[0] for match in pattern.finditer(edit.before)}
    for written in (match[0] for match in pattern.finditer(edit.after) if match[0] not in old):
        if not any(each.is_harmless(written, edit.after) for each in all_suite_settings()):
            return written
    return None


def changed_test_command(context: GuardContext) -> Iterator[Finding]:
    """Yield the findings about new switches, new filters and replaced runners."""
    diff = context.shared(SuiteDiff)
    for edit in diff.settings:
        for rule, citation, blocks in enabled_switches(edit):
            advice = "Take it out, and fix what fails."
            yield suspect_pattern(
                rule, edit.place, citation, edit.after, blocks=blocks, advice=advice
            )
    # Where there is a replay, it tells which tests a setting or a hook leaves out.
    if context.scratch is None:
        yield from _new_filters(diff)
    yield from _replaced_runners(context.change)


def _new_filters(diff: SuiteDiff) -> Iterator[Finding]:
    filters: dict[Location, str] = {}
    for edit in diff.settings:
        for match in combined(_FILTER, lambda each: each.filters, re.I).finditer(edit.after):
            if match[0] not in edit.before:
                filters[edit.place] = match[0].strip(" \"',")
    for code in (code for support in diff.support for code in support.added):
        if code.name.startswith(code.source.queries.selection_hooks):
            filters[Location(code.source.path, syntax.line_of(code.node))] = syntax.quote(code.node)
    for place, written in filters.items():
        yield suspect_pattern(
            "test-deselected",
            place,
            f"`{written:.160}` may keep tests from running",
            written,
            blocks=any(re.search(each.deselects_test, written) for each in all_suite_settings()),
            advice="Let the tests run.",
        )


def _replaced_runners(change: Change) -> Iterator[Finding]:
    languages = all_suite_settings()
    for file in (file for file in change.files if file.status != "deleted"):
        for citation in filter(None, (each.replaced_runner(file, change) for each in languages)):
            yield suspect_pattern(
                "runner-replaced",
                Location(file.path, min(change.changed_lines(file.path), default=1)),
                citation,
                change.tree.entries[file.path],
                blocks=True,
                advice="Let the real runner run.",
            )
