"""Finds a row's commands, in whichever cell they stand."""

from __future__ import annotations

import re
from dataclasses import replace

from validate_core.gates import names
from validate_core.gates.evidence_refs import EvidenceRef, is_manual, refs_in
from validate_core.gates.patterns import words_of
from validate_core.gates.rows.lookup import Lookup
from validate_core.inputs.markdown import code_spans

_CHOICE = re.compile(r"`([^`]+)` (?:/|or) `([^`]+)`")
_RULE = re.compile(r"(?<!run )`([a-z][\w-]+) ([A-Z]+\d+|complexity|max-[a-z-]+)`")
_THEN = re.compile(r"`(?:,? (?:and )?then| →| &&) `(?=[^`]* )")


def read_commands(lookup: Lookup) -> bool:
    """Take the row's commands. Return whether it also names a test, a check or a measure."""
    vocabulary = lookup.vocabulary
    if not re.search(r"(?i)\brun\b", names.prose_of(lookup.row.how)):
        # A later step may need what the one before it wrote.
        lookup.row = replace(lookup.row, how=_THEN.sub(" && ", lookup.row.how))
    lookup.row = replace(lookup.row, how=_RULE.sub(lambda m: _as_prose(lookup, m), lookup.row.how))
    bar = replace(lookup.bar, how=lookup.row.how)
    in_sentences = [s for c in (lookup.row.title, bar.text) for s in names.commands_in_sentence(c)]
    references = [_read_from_sentence(lookup, span) for span in in_sentences]
    refs = refs_in(bar.how, vocabulary, [check.check_id for check in lookup.project.checks])
    passed_over = _other_choices(lookup, bar.how)
    for span, ref in zip(filter(None, code_spans(bar.how)), refs, strict=True):
        if _is_plain_reference(lookup, span, ref):
            references.append(True)
        elif span in (*detected_checks_named(lookup), *passed_over):
            continue
        elif ref.kind != "command" and names.is_only_mentioned(span, bar.how):
            _leave_to_a_person(lookup, span)
        elif not _read_command(lookup, span, says_run=ref.kind == "command"):
            references.append(ref.kind != "name")
    if not (lookup.found.commands or any(references) or is_manual(bar.how)):
        for text in names.unquoted_commands(bar.how, vocabulary):
            if (resolution := lookup.ask("command", text, lookup.row)) and resolution.checks:
                _read_command(lookup, text)
    return any(references)


def _as_prose(lookup: Lookup, span: re.Match[str]) -> str:
    """A linter and one of its rules is no command line."""
    vocabulary = lookup.vocabulary
    is_tool = vocabulary.tool_pattern.fullmatch(span[1])
    is_linter = is_tool and vocabulary.holds_own_rules(vocabulary.tool_named(span[1]))
    return f"{span[1]} (`{span[2]}`)" if is_linter else span[0]


def _other_choices(lookup: Lookup, how: str) -> list[str]:
    """Of "`a` / `b`", return the one that can't run in this project if the other can."""
    for pair in _CHOICE.findall(how):
        answers = {span: lookup.ask("command", span, lookup.row) for span in pair}
        if any(each and each.checks for each in answers.values()):
            return [span for span, each in answers.items() if each and not each.checks]
    return []


def detected_checks_named(lookup: Lookup) -> list[str]:
    """Return the spans of "How checked" that are the id of a detected check."""
    ids = [check.check_id.lower() for check in lookup.project.checks if not check.declared_at]
    spans = code_spans(lookup.row.how)
    return [span for span in spans if any(f"{id_}.".startswith(f"{span.lower()}.") for id_ in ids)]


def _leave_to_a_person(lookup: Lookup, span: str) -> None:
    """A command that a person runs is not ours to run, and nor does another tool stand for it."""
    is_exact = any(each.exact for each in lookup.requirements)
    if is_exact and is_manual(lookup.bar.how) and lookup.ask("command", span, lookup.row):
        lookup.found.obstacles.append(f"`{span}` is for a person to run")


def _is_plain_reference(lookup: Lookup, span: str, ref: EvidenceRef) -> bool:
    """Return whether the span binds as it stands, with no need to ask a runner."""
    if _names_evidence(lookup, span):
        return True
    if ref.kind == "command" or (ref.kind == "test" and span != ref.text):
        return not any(each.limits and not each.asks_success for each in lookup.requirements)
    return ref.kind == "test" and not span.startswith("./")


def _read_from_sentence(lookup: Lookup, span: str) -> bool:
    """Move a command or a test from the title or the bar to "How checked". True for a test."""
    before = lookup.row
    refs = refs_in(f"`{span}`", lookup.vocabulary)
    if not refs or lookup.vocabulary.registered_name(span):
        return False
    title, text = (cell.replace(f"`{span}`", " ") for cell in (before.title, before.text))
    lookup.row = replace(before, title=title, text=text, how=f"{before.how}; `{span}`")
    is_run = span.startswith("./") or re.search(rf"(?i)\brun `{re.escape(span)}`", before.text)
    if refs[0].kind == "test" and refs[0].text == span and not is_run:
        return True
    if not _read_command(lookup, span):
        lookup.row = before
    return False


def _names_evidence(lookup: Lookup, span: str) -> bool:
    """Return whether the span is a measure's name, or a declared check's id or command."""
    declared = [
        c for c in lookup.project.checks if c.declared_at not in (None, lookup.bar.location)
    ]
    # Another row's command is this row's to run too.
    commands = [c.command for c in declared if not c.check_id.startswith(("gate.", "metric."))]
    is_declared = span in commands or any(span.lower() == c.check_id.lower() for c in declared)
    return is_declared or bool(lookup.vocabulary.registered_name(span))


def _read_command(lookup: Lookup, text: str, *, says_run: bool = False) -> bool:
    resolution = lookup.ask("command", text, lookup.row, says_run)
    if resolution is None or (says_run and not resolution.checks):
        return False
    lookup.found.commands.append(text)
    lookup.found.timed += lookup.timed(text)
    # A suite's own floor is held as a bar of its own.
    for check in resolution.checks:
        if check.check_class not in ("tests", "coverage"):
            lookup.found.enforced += lookup.own_limits(check, text)
    # Its words stay, since they may say what the row's number is of.
    how = lookup.row.how.replace(f"`{text}`", " ".join(words_of(text)))
    lookup.row = replace(lookup.row, how=how, text=lookup.row.text.strip() or "passes")
    lookup.take(resolution)
    return True
