"""Reads a row against the project.

The outcome is a plainer row, whose other words mean measures, and the checks that alone may
answer for it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from validate_core.gates import names
from validate_core.gates.patterns import words_of
from validate_core.gates.quantities import dimension
from validate_core.gates.requirements import counts_findings
from validate_core.gates.rows import (
    beside_commands,
    commands,
    own_measures,
    subjects,
    suites,
    titles,
    tools,
)
from validate_core.gates.rows.lookup import Interpretation, Lookup, Project
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Bar
from validate_core.records.check import slug
from validate_core.records.measures import BUILD_FAILURES, TEST_MEASURES

_WHOLE_SUITE = (*TEST_MEASURES, "tests_passed_pct", BUILD_FAILURES)
_MAY_BE_STARTED = re.compile("version|interpreter|browser|matrix", re.IGNORECASE)


def interpret(
    bar: Bar, project: Project, vocabulary: Vocabulary, *, is_bound: bool
) -> Interpretation:
    """Return the row's interpretation. If a check or a card `is_bound` to it, only paths count."""
    lookup = Lookup(bar, project, vocabulary)
    is_bound = is_bound or commands.read_commands(lookup)
    lookup.row, missing = subjects.with_real_paths(lookup.row, project, vocabulary)
    lookup.found.obstacles += (f"no file is in `{path}`" for path in missing)
    if not is_bound:
        _read_prose(lookup)
        _refuse_unread_paths(lookup)
    else:
        titles.drop_label(lookup)
    lookup.row = replace(lookup.row, title=lookup.row.title or lookup.row.text)
    return lookup.found


def _read_prose(lookup: Lookup) -> None:
    found, vocabulary, row = lookup.found, lookup.vocabulary, lookup.row
    title, text = map(names.without_this_platform, (row.title, row.text))
    row = replace(row, title=title, text=text)
    lookup.row = row
    suites.read_as_tools_tests(lookup)
    has_suites = not found.commands and suites.read_suites(lookup)
    lookup.row = subjects.with_folders(lookup.row, lookup.project, vocabulary)
    titles.drop_label(lookup)
    check_ids = commands.detected_checks_named(lookup)
    if found.commands:
        beside_commands.read_further_steps(lookup)
        if not any(check.check_class == "tests" for check in found.checks):
            lookup.row = replace(lookup.row, text=names.without_glosses(lookup.row.text))
        tests = (check for check in found.checks if check.check_class in ("tests", "coverage"))
        # The whole suite's coverage is none of the part that a title names, and it may leave out
        # the tests of that part.
        if found.paths or not any(check in lookup.project.checks for check in tests):
            lookup.row = subjects.without_title(lookup.row, found.paths, vocabulary)
        else:
            said = " ".join((*found.commands, *(check.tool for check in found.checks)))
            lookup.row = subjects.without_words(lookup.row, words_of(said), vocabulary)
            suites.read_suites(lookup)
    elif not (has_suites or _rests_on_check(lookup, check_ids)):
        own_measures.name_the_mode(lookup)
        tools.read_tools(lookup)
    _keep_to_titled_folder(lookup)
    tools.hand_on_limits(lookup)
    own_measures.fill_in(lookup)
    _refuse_secrets_alone(lookup)
    _refuse_other_shares(lookup, check_ids)
    if found.checks or found.tests or check_ids or any(r.exact for r in lookup.requirements):
        _refuse_other_platforms(lookup)
    if found.checks and not found.commands:
        # They stand for the checks that the row names by their ids.
        how = re.sub(f"`({'|'.join(map(re.escape, check_ids))})`", r"\1", lookup.row.how)
        lookup.row = replace(lookup.row, how=how)


def _rests_on_check(lookup: Lookup, check_ids: Sequence[str]) -> bool:
    """Return whether the row is prose, for which the pass of the check that it names will do."""
    how = lookup.row.how
    is_prose = not any(r.exact or r.asks_success or r.limits for r in lookup.requirements)
    has_more = any(names.tools_in(how, lookup.vocabulary)) or "strict" in f"{lookup.row.text} {how}"
    return bool(check_ids) and is_prose and not has_more


def _keep_to_titled_folder(lookup: Lookup) -> None:
    """Of the projects that a tool or a command is for, the title may name some."""
    found = lookup.found
    if len({check.cwd for check in found.checks}) < 2 or len(found.commands) > 1:
        return
    # The bar may bring the others in, and the title may leave its folder out.
    title = f"-{slug(lookup.bar.title)}-"
    text = f"-{slug(lookup.bar.text)}-"
    if re.search("-(outside|except|excluding|non|but)-", title):
        return
    named = [c for c in found.checks if f"-{slug(c.cwd.rpartition('/')[2])}-" in title]
    others = [check for check in found.checks if check not in named]
    if any(f"-{slug(check.cwd.rpartition('/')[2])}-" in text for check in others):
        return
    if named and {check.tool for check in others} <= {check.tool for check in named}:
        found.checks = named


def _refuse_secrets_alone(lookup: Lookup) -> None:
    """A search for secrets is no security scan, although its findings count in one."""
    if lookup.found.checks or lookup.found.commands:
        return
    scans = [check for check in lookup.project.checks if "security_findings" in check.provides]
    is_asked = any(r.exact and r.measure == "security_findings" for r in lookup.requirements)
    if is_asked and scans and all("secrets" in check.provides for check in scans):
        lookup.found.obstacles.append("no security scanner here reads this project's code")


def _refuse_other_shares(lookup: Lookup, check_ids: Sequence[str]) -> None:
    """A tool that we run ourselves reports only the measures that we know of."""
    found = lookup.found
    checks = [*found.checks, *(c for c in lookup.project.checks if c.check_id in check_ids)]
    if not checks or found.enforced or any(check.command for check in checks):
        return
    for each in lookup.requirements:
        is_share = any(dimension(limit.quantity.unit) == "percent" for limit in each.limits)
        is_given = each.exact and not own_measures.is_left_to_us(each, checks, lookup.vocabulary)
        is_answered = is_given or each.asks_success or counts_findings(each, lookup.vocabulary)
        if is_share and not is_answered:
            found.obstacles.append(f'its tool has no number for "{each.clause.text}" here')


def _refuse_unread_paths(lookup: Lookup) -> None:
    """A linter finds nothing in the files that it doesn't read."""
    found, vocabulary, project = lookup.found, lookup.vocabulary, lookup.project
    for each in lookup.requirements:
        if not each.measure or vocabulary.kind(each.measure) != "findings":
            continue
        parts = {name.removeprefix("new_") for name in vocabulary.parts(each.measure)}
        checks = found.checks or [c for c in project.checks if parts.intersection(c.provides)]
        for path in (path for path in each.paths if not path.startswith("!")):
            if checks and not any(project.reads(check, path) for check in checks):
                found.obstacles.append(f"no check for {each.measure} reads a file in `{path}`")


def _refuse_other_platforms(lookup: Lookup) -> None:
    bar, found = lookup.bar, lookup.found
    requirements = lookup.requirements
    if not all(r.measure in _WHOLE_SUITE or not (r.exact or r.limits) for r in requirements):
        # In "How checked" these only say where CI takes a number that is the same anywhere.
        bar = replace(bar, how="")
    platform = names.other_platform(bar.title, bar.text, bar.how)
    versions = names.versions(bar.title, bar.text, bar.how, lookup.vocabulary)
    # The team's own command may well start each version, but no other operating system.
    is_own = any(check.command and not check.provides for check in found.checks)
    if platform and platform.lower() not in " ".join(found.commands).lower():
        if not (is_own and _MAY_BE_STARTED.search(platform)):
            found.obstacles.append(f'the row is about "{platform}", and nothing ran there')
    elif versions and not is_own:
        found.obstacles.append(f'the row is about "{versions}", and no check stands for that')
