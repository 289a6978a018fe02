"""Finds the tools that a row names in prose."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from validate_core.gates import names
from validate_core.gates.evidence_refs import is_manual
from validate_core.gates.patterns import words_of
from validate_core.gates.requirements import (
    Requirement,
    counts_findings,
    counts_some,
    requirements_of,
)
from validate_core.gates.rows import subjects
from validate_core.gates.rows.lookup import Lookup
from validate_core.gates.vocabulary import HEADINGS, Vocabulary
from validate_core.host.interfaces import Resolution
from validate_core.inputs.markdown import code_spans
from validate_core.records.bar import Bar

_Answers = dict[str, Resolution | None]
#: They open pull requests, and check none.
_UPDATERS = ("dependabot", "renovate")
#: The key of `limit_options` for each word, from the lowest up.
_SEVERITIES = {
    "low": None,
    **dict.fromkeys(("medium", "moderate"), "medium_severity"),
    **dict.fromkeys(("high", "critical"), "high_severity"),
}
_WIDTH = re.compile(
    r"(?i)\(?(?:(?:max |≤ ?)?(\d+)[- ]?(?:char|col)\w*(?: lines?)?(?: length| limit| width)?"
    r"|line[- ](?:length|width)[ :=]+(\d+))\)?"
)
_NAME_WITH_DIGIT = re.compile(r"100%|\b(?:[A-Za-z]+|PEP[ -])\d+")


def read_tools(lookup: Lookup) -> None:
    """Take each tool, if the row asks for something that a tool's name alone can answer."""
    vocabulary, found, row = lookup.vocabulary, lookup.found, lookup.row
    title, text = (names.without_options(cell, vocabulary) for cell in (row.title, row.text))
    row, tools = replace(row, title=title, text=text), _named_tools(lookup)
    has_suite = any(map(vocabulary.runs_tests, tools))
    if tools and not has_suite:
        if all(vocabulary.has_one_job(each) or lookup.project.configures(each) for each in tools):
            row = replace(row, text=names.without_glosses(row.text))
        row = _without_width(lookup, row, list(tools))
        row = subjects.without_title(row, (), vocabulary)
    unknown = _unknown_names(row.how, list(tools), vocabulary)
    for order in names.subcommands(row.how, vocabulary):
        if order not in unknown and (known := resolve(lookup, order, "", row)) and known.checks:
            unknown = [*(name for name in unknown if name.lower() != order.split()[0]), order]
    if not has_suite and _means_only_success(lookup, row, list(tools), unknown):
        row = replace(row, text="passes")
    requirements = requirements_of(row, vocabulary)
    plain = [r for r in requirements if r.asks_success or counts_findings(r, vocabulary)]
    prose = [r for r in requirements if not (r.exact or (r in plain and not has_suite))]
    is_plain = len(prose) < len(requirements)
    asked = (tools if is_plain else {}) | dict.fromkeys(unknown, "")
    answers = {name: resolve(lookup, name, options, row) for name, options in asked.items()}
    if not is_plain:
        # The project's own command for a tool is as good as one in the row.
        answers = {n: a for n, a in answers.items() if a and any(c.command for c in a.checks)}
        prose = []
    elif names.offers_a_choice(row.how):
        answers = _chosen(lookup, answers)
    for name, resolution in answers.items():
        if resolution:
            lookup.row = lookup.row if found.checks else row
            lookup.take(resolution)
            for check in resolution.checks:
                found.enforced += lookup.own_limits(check)
        elif (tools or any(each.exact for each in requirements)) and not vocabulary.only_displays(
            name
        ):
            found.obstacles.append(f"the row names {name}, which no check here runs")
    if not any(each.exact for each in requirements):
        idle = (check.tool for check in found.checks if vocabulary.never_fails(check.tool))
        found.obstacles += (f"{tool} never fails, so the bar needs a number" for tool in idle)
    if found.checks:
        found.obstacles += (f'nothing measures "{each.clause.text}"' for each in prose)


def _without_width(lookup: Lookup, row: Bar, tools: Sequence[str]) -> Bar:
    """A tool's pass answers for the width of line that it is set to."""
    width = _WIDTH.search(row.text)
    if not width:
        return row
    settings = " ".join(map(lookup.project.settings_of, tools))
    if not re.search(rf"(?i)(length|width)\W+{width[1] or width[2]}\b", settings):
        return row
    return replace(row, text=row.text.replace(width[0], "").strip(" ,;()") or "passes")


def resolve(lookup: Lookup, name: str, options: str, row: Bar) -> Resolution | None:
    if planned := lookup.ask("tool", lookup.vocabulary.as_spelt(name, row.how) + options, row):
        return planned
    checks = tuple(check for check in lookup.project.checks if check.tool == name.lower())
    return Resolution(checks) if checks else None


def _chosen(lookup: Lookup, answers: _Answers) -> _Answers:
    """Return those of the tools that the project uses, or else those that it could."""
    usable = {name: answer for name, answer in answers.items() if answer and answer.checks}
    in_use: _Answers = {n: a for n, a in usable.items() if lookup.project.configures(n)}
    others: _Answers = {n: a for n, a in usable.items() if not lookup.vocabulary.holds_own_rules(n)}
    return (in_use | others if in_use else dict(usable)) or answers


def hand_on_limits(lookup: Lookup) -> None:
    """Give a ceiling to the row's linter, where that can hold the measure but not report it."""
    found = lookup.found
    for requirement in filter(_is_plain_ceiling, lookup.requirements):
        measure, (limit,) = requirement.measure, requirement.limits
        if any(measure in check.provides for check in found.checks):
            continue
        number = limit.quantity.number
        highest = math.ceil(number) - 1 if limit.operator == "<" else int(number)
        for tool in dict.fromkeys(check.tool for check in found.checks):
            options = lookup.vocabulary.limit_options(tool, measure).replace("{}", str(highest))
            held = lookup.ask("tool", f"{tool} {options}", lookup.row) if options else None
            if held and held.checks:
                is_only_named = not (found.commands or found.enforced)
                found.checks = [c for c in found.checks if not (is_only_named and c.tool == tool)]
                found.checks += held.checks
                found.enforced.append(str(number))


def _is_plain_ceiling(requirement: Requirement) -> bool:
    is_narrowed = requirement.paths or requirement.is_about_mean or requirement.clause.is_relative
    return requirement.exact and len(requirement.limits) == 1 and not is_narrowed


def _means_only_success(
    lookup: Lookup, row: Bar, tools: Sequence[str], unknown: Sequence[str]
) -> bool:
    """Return whether the bar's words, if it has any, only describe what its tools check.

    Of a linter that is so only if the project has given it rules, and of a scanner never.
    """
    vocabulary, requirements = lookup.vocabulary, requirements_of(row, lookup.vocabulary)
    if not (tools or unknown) or re.search(r"[1-9]", _NAME_WITH_DIGIT.sub("", row.text)):
        return False
    if any(each.exact or any(counts_some(each, vocabulary)) for each in requirements):
        return False
    # A type checker doesn't look for what we count ourselves.
    said = vocabulary.canonical(word for each in requirements for word in each.clause.words)
    ours = said & (vocabulary.keywords - vocabulary.categories)
    if ours and tools and all(map(vocabulary.checks_types, tools)):
        return False
    if "%" in row.text and not (tools and all(map(vocabulary.has_one_job, tools))):
        return False
    if not vocabulary.canonical(words_of(vocabulary.tool_pattern.sub("", row.text))):
        return bool(tools) and vocabulary.canonical(words_of(row.title)) <= vocabulary.categories
    # Under a title of its own, the row is about one rule, which the linter may not have.
    title = vocabulary.canonical(words_of(lookup.bar.title))
    is_general = bool(title & vocabulary.categories) or title <= HEADINGS
    return all(
        vocabulary.has_one_job(tool)
        or (is_general and vocabulary.holds_own_rules(tool) and lookup.project.configures(tool))
        for tool in tools
    )


def _named_tools(lookup: Lookup) -> dict[str, str]:
    """Return each tool that the row names, with its options."""
    vocabulary, row = lookup.vocabulary, lookup.row
    # A tool's plugin runs inside it.
    how = re.sub(r"(\w+)-plugin-[\w-]+", r"\1", row.how.replace("`", ""))
    cells = (row.title, row.text, how)
    in_title, in_text, in_how = (list(names.tools_in(cell, vocabulary)) for cell in cells)
    named: dict[str, str] = {}
    # Beside another tool, one in the title only says what is checked.
    for tool in (*in_text, *in_how) if in_how else (*in_title, *in_text):
        for name in vocabulary.tools_for(tool.name, row.title):
            named[name] = named.get(name) or tool.options
    severities = set(words_of(row.text))
    lowest = next((level for word, level in _SEVERITIES.items() if word in severities), None)
    for name in named:
        named[name] += f" {vocabulary.limit_options(name, lowest)}".rstrip()
    if "strict" in words_of(" ".join(cells)):
        if not named and any(each.measure == "type_errors" for each in lookup.requirements):
            named = {c.tool: "" for c in lookup.project.checks if vocabulary.checks_types(c.tool)}
        for name, options in named.items():
            if vocabulary.checks_types(name) and "--strict" not in options:
                named[name] = f"{options} --strict"
    return named


def _unknown_names(how: str, tools: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    # Beside a test tool, another name is one of its libraries.
    if is_manual(how) or any(map(vocabulary.runs_tests, tools)):
        return []
    # What stands in brackets after a tool is one of its settings.
    listed = names.without_brackets(how) if tools else how
    spans = [span for span in code_spans(listed) if re.fullmatch(r"[a-z][a-z0-9-]+", span)]
    spans = [span for span in spans if not any(names.tools_in(span, vocabulary))]
    spans = [span for span in spans if "-plugin-" not in span]
    unknown = [span for span in spans if names.is_unknown(span, vocabulary)]
    unknown += (name for name in names.unknown_names(how, vocabulary) if "-plugin-" not in name)
    if tools:
        unknown += sorted(vocabulary.canonical(words_of(names.prose_of(how))) & vocabulary.services)
    return [name for name in unknown if not (tools and name.lower() in _UPDATERS)]
