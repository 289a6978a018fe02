"""Finds the tests that a row is about, where that is not all of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from validate_core.gates import names, scopes
from validate_core.gates.patterns import words_of
from validate_core.gates.requirements import requirements_of
from validate_core.gates.rows import subjects
from validate_core.gates.rows.lookup import Lookup
from validate_core.host.interfaces import Resolution
from validate_core.records.check import Check

_SIDE = re.compile(r"(?i)\b(back-?end|front-?end)\b(?: services?| code)?")
_ANY_SIDE = re.compile(r"(?i)\b(back-?end|front-?end|api|web|server|client)\b(?: services?| code)?")
_WITH_UNIT = re.compile(r"(?i)\bunit ?([+&/,]|and)|([+&/,]|and) ?unit\b")
_AFTER_UNIT = re.compile(
    r"(?i)(?<=\bunit)(?: ?(?:[+&/,]|and) ?(?:property|component|module|widget|golden))+"
    r"(?= tests?\b)"
)
_OWN_SUITES = re.compile(r"(?i)integration|e2e|end.to.end|contract|smoke|acceptance")
_OF_WHAT = re.compile(r"(?i)(?<=pass) \([a-z ]*(?:flows|paths|journeys|scenarios|cases)\)")
#: What a suite's tests are of: "all endpoints green".
_ALL_PASS = re.compile(r"(?i)\ball(?: (?!tests?\b|suites?\b|on\b)[a-z-]+){1,3} (pass\w*|green)\b")


def read_suites(lookup: Lookup) -> bool:
    """Take the suites that the row names. Return whether the project has them all."""
    bar, vocabulary = lookup.bar, lookup.vocabulary
    if names.other_platform(bar.title, bar.text, ""):
        return False
    tools = [tool.name for tool in names.tools_in(bar.how, vocabulary)]
    if tools and all(vocabulary.holds_own_rules(t) or vocabulary.audits(t) for t in tools):
        return False
    suites, plain = subjects.suites_of(lookup.row, vocabulary)
    own = _of_named_tools(lookup) if suites else []
    resolutions = [_kept_to(lookup.ask("suite", name, plain), own) for name in suites]
    has_unit = _WITH_UNIT.search(bar.title) and "unit" not in suites
    if has_unit and own and not any(resolutions) and suites == ["integration"]:
        # The project keeps them together.
        resolutions = [Resolution(tuple(own))]
    if not (suites and all(resolutions)):
        return False
    is_counted = not all(each.asks_success for each in requirements_of(plain, vocabulary))
    is_opaque = any(c.check_class != "tests" for each in resolutions if each for c in each.checks)
    if suites == ["unit"] and is_counted and is_opaque:
        # A script that we can't see into gives no coverage.
        return False
    if has_unit:
        usual = own or [c for c in lookup.project.checks if c.check_class == "tests"]
        resolutions.append(_kept_to(lookup.ask("suite", "unit", plain), own))
        if not all(each and not each.tests for each in resolutions):
            # The usual run may have the other suites too, and no test may count twice.
            others = [] if is_counted else resolutions
            resolutions = [*others, Resolution(tuple(usual))]
    elif is_counted and any(each and each.tests for each in resolutions):
        # A count of all tests is no answer for some of them.
        return False
    if is_counted and lookup.found.commands:
        # No test may count twice, nor one that the title leaves out.
        if has_unit:
            resolutions = []
        else:
            lookup.found.checks = [c for c in lookup.found.checks if c.check_class != "tests"]
    if suites == ["unit"] and not lookup.found.commands:
        resolutions.append(_other_unit_tests(lookup, resolutions[0] or Resolution(), own))
    lookup.row = plain
    for resolution in filter(None, resolutions):
        lookup.take(resolution)
    return True


def _other_unit_tests(lookup: Lookup, found: Resolution, own: Sequence[Check]) -> Resolution:
    """Return the suites of the projects that don't set their unit tests apart."""
    project = lookup.project
    end_to_end = lookup.ask("suite", "e2e", lookup.row) or Resolution()

    def is_answered(suite: Check) -> bool:
        beside = (check for check in found.checks if check.cwd == suite.cwd)
        is_run = any(c.runner == suite.runner or c.check_class != "tests" for c in beside)
        return is_run or any(project.reads(suite, f"./{path}") for path in found.tests)

    suites = own or [check for check in project.checks if check.check_class == "tests"]
    return Resolution(tuple(c for c in suites if not (c in end_to_end.checks or is_answered(c))))


def read_as_tools_tests(lookup: Lookup) -> None:
    """Drop the words that, beside a test tool, only say which tests that tool has."""
    homes = [check.cwd for check in _of_named_tools(lookup)]
    if not (homes or _OWN_SUITES.search(lookup.row.title)):
        return

    def unless_narrower(side: re.Match[str]) -> str:
        folders = lookup.project.paths(side[1].lower())
        is_home = any(scopes.matches(home, each) for home in homes for each in folders)
        return side[0] if not homes or (folders and not is_home) else ""

    row = lookup.row
    # Where several languages have tests, the tool tells which part is meant.
    runners = {check.runner for check in lookup.project.checks if check.check_class == "tests"}
    title = (_ANY_SIDE if len(runners) > 1 else _SIDE).sub(unless_narrower, row.title)
    title = _AFTER_UNIT.sub("", title)
    if _OWN_SUITES.search(title):
        # If all of a suite passes, so does its most important part.
        title = re.sub(r"(?i) ?\(critical[a-z ]*\)", "", title)
    is_suite = "test" in lookup.vocabulary.canonical(words_of(title)) or _OWN_SUITES.search(title)
    text = _ALL_PASS.sub("all pass", _OF_WHAT.sub("", row.text)) if is_suite else row.text
    lookup.row = replace(row, title=title.strip(), text=text)


def _of_named_tools(lookup: Lookup) -> list[Check]:
    """Return the planned suites of the test tools that "How checked" names."""
    vocabulary, row = lookup.vocabulary, lookup.row
    tools = [t.name for t in names.tools_in(row.how, vocabulary) if vocabulary.runs_tests(t.name)]
    answers = (lookup.ask("tool", vocabulary.as_spelt(name, row.how), row) for name in tools)
    checks = (check for each in answers if each for check in each.checks)
    return [check for check in checks if check in lookup.project.checks]


def _kept_to(suite: Resolution | None, own: Sequence[Check]) -> Resolution | None:
    """Return the part of a suite that is in the language of the row's own test tools."""
    if not (suite and own):
        return suite
    # A command as it is written may start any of them.
    runners = {check.runner for check in own}
    checks = tuple(c for c in suite.checks if c.runner in runners or c.check_class != "tests")
    homes = [f"./{check.cwd}" for check in own]
    tests = tuple(
        t for t in suite.tests if "/" not in t or any(scopes.matches(t, h) for h in homes)
    )
    return replace(suite, checks=checks, tests=tests) if checks or tests or suite.obstacle else None
