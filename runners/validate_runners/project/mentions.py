"""What stands for a command, a tool or a suite that a bar names."""

from __future__ import annotations

import re
from collections.abc import Sequence

from validate_core.api import Check, Mention, PlanContext, Resolution
from validate_runners.common.own_checks import answers, row_steps
from validate_runners.common.own_checks.answers import Answer, Query, SuiteName
from validate_runners.common.tool_engine import planning
from validate_runners.project import row_commands, row_tasks, row_tools, spans

#: These are commands with no argument.
_WHOLE_COMMANDS = {"tox": "tox", "nox": "nox", "pre-commit": "pre-commit run --all-files"}
#: With no argument, these check nothing or never fail.
_USUAL_COMMANDS = {
    "revive": "revive -set_exit_status ./...",
    **{name: f"{name} ./..." for name in ("govulncheck", "gosec", "errcheck", "ineffassign")},
}
_CHECKER = re.compile(r"(lint|check|cop|stan|sec|audit)$")


def resolve(mention: Mention, context: PlanContext, planned: Sequence[Check]) -> Resolution | None:
    query, text = Query(mention, context, planned), mention.text.strip().removeprefix("$ ")
    text = re.sub(r"^clippy (?=-)", "cargo clippy ", text)
    if mention.kind == "suite":
        answer = _suite(query, SuiteName(text))
    elif mention.kind == "tool":
        answer = _tool(query, text)
    elif mention.says_run:
        answer = row_commands.answer(query, text)
    elif script := spans.script_command(query, text):
        answer = row_commands.answer(query, script)
    else:
        answer = _word(query, text) if re.fullmatch(r"[\w:.@-]+", text) else _span(query, text)
    return answer.resolution() if answer else None


def _suite(query: Query, name: SuiteName) -> Answer | None:
    """A task of that name knows what its suite needs, so it comes before a folder or a marker."""
    found = row_tasks.of_suite(query, name)
    return found or answers.joined(stack.of_suite(name, query) for stack in answers.stacks())


def _tool(query: Query, text: str) -> Answer | None:
    if command := _WHOLE_COMMANDS.get(text.lower()):
        return row_commands.answer(query, command)
    if found := row_tools.answer(query, text) or row_tasks.of_program(query, text):
        return found
    if text.lower() in _USUAL_COMMANDS:
        return row_commands.answer(query, _USUAL_COMMANDS[text.lower()])
    # An installed program needs no backticks if it has a subcommand, or is named for checking.
    program, *rest = text.lower().split()
    is_command = spans.is_plain_program(program) and (rest or _CHECKER.search(program))
    if is_command and planning.has_program(query.context, ".", program):
        return row_commands.answer(query, " ".join((program, *rest)))
    return _tool(query, program) if rest and not rest[0].startswith("-") else None


def _word(query: Query, word: str) -> Answer | None:
    if query.has_path(".", word):
        return _span(query, f"./{word}") if word.endswith(".sh") and word in query.tree else None
    if row_commands.is_timed(query):
        is_program = planning.has_program(query.context, ".", word)
        return row_commands.answer(query, word) if is_program else row_tasks.named(query, word)
    if word in _WHOLE_COMMANDS or word in _USUAL_COMMANDS:
        return _tool(query, word)
    found = row_tools.answer(query, word) or row_tasks.named(query, word)
    if found is None and (word == "make" or planning.own_program(query.context, ".", word)):
        return row_tasks.of_program(query, word) or row_commands.answer(query, word)
    return found or row_tasks.of_program(query, word)


def _span(query: Query, text: str) -> Answer | None:
    if strict := re.fullmatch(r"(mypy|pyright|tsc) strict|(pyright) --strict", text):
        return row_tools.answer(query, f"{strict[1] or strict[2]} --strict")
    if found := row_tasks.of_packages(query, text):
        return found
    steps = row_steps.exact(query.tree, [row_commands.task_of(query, text)])
    if not spans.is_command(query, text, steps):
        return None
    if flaw := spans.flaw(query, text, steps):
        return Answer(obstacle=flaw)
    return row_commands.answer(query, text)
