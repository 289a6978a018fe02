"""What stands for a command, a tool or a suite that a bar names."""

from __future__ import annotations

import re
from collections.abc import Sequence

from validate_core.api import Check, Mention, PlanContext, Resolution, is_within
from validate_runners.common.own_checks import answers, row_steps
from validate_runners.common.own_checks.answers import Answer, Query, SuiteName
from validate_runners.common.tool_engine import planning
from validate_runners.project import bare_names, homes, row_commands, row_tasks, row_tools, spans

_CHECKER = re.compile(r"(lint|check|cop|stan|sec|audit)$")


def resolve(mention: Mention, context: PlanContext, planned: Sequence[Check]) -> Resolution | None:
    query, text = Query(mention, context, planned), mention.text.strip().removeprefix("$ ")
    text = re.sub(r"^clippy (?=-)", "cargo clippy ", text)
    if text.startswith("-") and not mention.says_run:
        return None
    if mention.kind == "suite":
        answer = _suite(query, SuiteName(text))
    elif mention.kind == "tool":
        answer = _tool(query, text)
    elif mention.says_run:
        answer = row_commands.answer(query, text)
    elif script := spans.script_command(query, text):
        answer = _span(query, script) or row_commands.answer(query, script)
    else:
        answer = _word(query, text) if re.fullmatch(r"[\w:.@-]+", text) else _span(query, text)
    return answer.resolution() if answer else None


def _suite(query: Query, name: SuiteName) -> Answer | None:
    """A task of that name knows what its suite needs, so it comes before a folder or a marker."""
    tasks = row_tasks.of_suite(query, name)
    others = [found for stack in answers.stacks() if (found := stack.of_suite(name, query))]
    if tasks is None:
        return answers.joined(others)
    folders = [check.cwd for check in tasks.checks] or ["."]

    def is_elsewhere(found: Answer) -> bool:
        places = (*(check.cwd for check in found.checks), *found.tests)
        return bool(places) and not any(is_within(p, each) for p in places for each in folders)

    return answers.joined([tasks, *filter(is_elsewhere, others)])


def _tool(query: Query, text: str) -> Answer | None:
    if command := bare_names.command_in_place_of(query, text.lower()):
        return row_commands.answer(query, command)
    found = row_tools.answer(query, text) or row_tasks.of_program(query, text)
    if not (found and found.checks) and (usual := bare_names.usual_command(query, text.lower())):
        return _span(query, usual)
    if found := found or bare_names.answer(query, text.lower()):
        return found
    # An installed program needs no backticks if it has a subcommand, or is named for checking.
    program, *rest = text.lower().split()
    is_command = spans.is_plain_program(program) and (rest or _CHECKER.search(program))
    if is_command and planning.has_program(query.context, ".", program):
        command = " ".join((program, *rest))
        return _span(query, command) or row_commands.answer(query, command)
    return _tool(query, program) if rest and not rest[0].startswith("-") else None


def _word(query: Query, word: str) -> Answer | None:
    if word == "validate" and not row_tasks.named(query, word):
        return None
    if query.has_path(".", word):
        return _span(query, f"./{word}") if word.endswith(".sh") and word in query.tree else None
    if row_commands.is_timed(query):
        is_program = planning.has_program(query.context, ".", word)
        return row_commands.answer(query, word) if is_program else row_tasks.named(query, word)
    if word in bare_names.KNOWN:
        return _tool(query, word)
    found = row_tools.answer(query, word) or row_tasks.named(query, word)
    if found is None and (word == "make" or planning.own_program(query.context, ".", word)):
        return row_tasks.of_program(query, word) or row_commands.answer(query, word)
    return found or row_tasks.of_program(query, word)


def _span(query: Query, text: str) -> Answer | None:
    if strict := re.fullmatch(r"(mypy|pyright|tsc) strict|(pyright) --strict", text):
        return row_tools.answer(query, f"{strict[1] or strict[2]} --strict")
    folders = homes.of_command(query, text)
    steps = {
        folder: row_steps.exact(query.tree, [row_commands.task_of(query, text, folder)])
        for folder in folders or ["."]
    }
    if not any(spans.is_command(query, text, each) for each in steps.values()):
        return None
    if folders is None:
        return answers.checks_or_obstacle((), f"`{text}`")
    flaws = {folder: spans.flaw(query, text, each) for folder, each in steps.items()}
    if all(flaws.values()):
        return Answer(obstacle=flaws[folders[0]])
    return answers.joined(row_commands.answer(query, text, f) for f in folders if not flaws[f])
