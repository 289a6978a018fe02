"""What a row adds to its command: more steps, more tools, a strictness or a severity."""

from __future__ import annotations

import re

from validate_core.gates import names
from validate_core.gates.evidence_refs import is_manual
from validate_core.gates.patterns import words_of
from validate_core.gates.rows import tools
from validate_core.gates.rows.lookup import Lookup
from validate_core.host.interfaces import Resolution


def read_further_steps(lookup: Lookup) -> None:
    """A command doesn't answer for what the row adds to it in prose."""
    vocabulary, found = lookup.vocabulary, lookup.found
    # Beside a suite, another name is one of its libraries.
    has_suite = any(check.check_class in ("tests", "coverage") for check in found.checks)
    _read_other_tools(lookup)
    _read_strictness(lookup)
    _read_severity(lookup)
    for step in names.further_steps(lookup.bar.how):
        named = [t for t in names.tools_in(step, vocabulary) if not vocabulary.runs_tests(t.name)]
        for tool in (each for each in named if not vocabulary.only_displays(each.name)):
            resolution = tools.resolve(lookup, tool.name, tool.options, lookup.row)
            missing = f"the row names {tool.name}, which no check here runs"
            lookup.take(resolution or Resolution(obstacle=missing))
        # After "and", prose only tells a person how to read the outcome.
        sign, _, prose = step.partition(" ")
        if sign == "+" and is_manual(prose):
            found.obstacles.append(f'"{prose}" is for a person, and the command is only a part')
        is_work = sign == "+" and any(names.is_unknown(word, vocabulary) for word in prose.split())
        leads_to_span = f"{step} `" in lookup.bar.how
        if is_work and not (named or has_suite or leads_to_span or is_manual(prose)):
            found.obstacles.append(f'nothing does "{prose}"; write it as a command')


def _read_severity(lookup: Lookup) -> None:
    """Have a command leave out the findings of low severity, if its row allows them."""
    found, words = lookup.found, set(words_of(lookup.bar.text))
    if len(found.commands) != 1 or len(found.checks) != 1 or "low" in words:
        return
    (command,), (check,) = found.commands, found.checks
    options = lookup.vocabulary.limit_options(check.tool, "medium_severity")
    is_open = not re.search(r"[&|;]|severity| -l+\b", command) and check.tool in command
    if options and is_open and words & {"medium", "moderate"}:
        narrowed = lookup.ask("command", f"{command} {options}", lookup.row)
        found.checks = list(narrowed.checks) if narrowed and narrowed.checks else found.checks


def _read_strictness(lookup: Lookup) -> None:
    """A command that leaves it to the settings doesn't show that they are strict."""
    bar, found = lookup.bar, lookup.found
    if "strict" not in words_of(names.prose_of(f"{bar.title} {bar.text}")):
        return
    for check in [each for each in found.checks if lookup.vocabulary.checks_types(each.tool)]:
        if "--strict" not in check.options.get("args", ""):
            own = (c for c in found.commands if re.fullmatch(rf"(\w+ )*{check.tool}( [^&|;]*)?", c))
            command = next(own, "")
            text = f"{command or check.tool} --strict"
            strict = lookup.ask("command" if command else "tool", text, lookup.row) or Resolution()
            if stricter := tuple(c for c in strict.checks if c.cwd == check.cwd):
                # It finds all that the other does, and no error may count twice.
                found.checks.remove(check)
                lookup.take(Resolution(stricter))


def _read_other_tools(lookup: Lookup) -> None:
    """Take the tools that stand beside a command, and that it isn't seen to start."""
    vocabulary, found = lookup.vocabulary, lookup.found
    how = names.without_brackets(names.prose_of(lookup.bar.how))
    parts = (part.strip() for part in re.split(r"[;,]", how))
    listed = [part for part in parts if vocabulary.tool_pattern.fullmatch(part)]
    texts = (f"{check.tool} {lookup.project.scripts_of(check)}" for check in found.checks)
    started = "\n".join((*found.commands, *texts))
    for name in map(vocabulary.tool_named, listed):
        if vocabulary.runs_tests(name) or name in started.lower():
            continue
        # What we can't see into may well start it, with options of its own.
        is_opaque = any(check.command for check in found.checks)
        is_wanted = vocabulary.has_one_job(name) or lookup.project.configures(name) or not is_opaque
        if is_wanted and (known := tools.resolve(lookup, name, "", lookup.row)) and known.checks:
            lookup.take(known)
