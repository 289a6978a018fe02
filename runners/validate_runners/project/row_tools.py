"""The checks that stand for a tool that a bar names."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Check, Tool, installed_languages, installed_tools, shell
from validate_runners.common.own_checks import answers, row_steps, tool_uses
from validate_runners.common.own_checks.answers import Answer, Query
from validate_runners.common.tool_engine import adapter
from validate_runners.project import row_commands, tool_steps


def answer(query: Query, text: str) -> Answer | None:
    """Return None if neither a definition nor a language's runner has a check for the name."""
    words = [str(word) for command in shell.parse(text).commands[:1] for word in command.words]
    count = next((at for at, word in enumerate(words) if word.startswith("-")), len(words))
    written, options = " ".join(words[:count]).lower(), words[count:]
    tool = _definition(written, query.mention.measures)
    name = tool.name if tool else written
    if name == "coverage":
        name = written
    if found := answers.joined(each.of_tool(name, options, query) for each in answers.stacks()):
        return found
    if name == "sonar":
        # No definition runs it: it has a runner of its own.
        planned = [c for c in query.planned if name in (c.runner, c.tool)]
        return answers.checks_or_obstacle(planned, text)
    if not (tool and (tool.command or tool.adapter)):
        return None
    checks = checks_of(query, tool)
    if options and not tool.started_as:
        return row_commands.answer(query, shlex.join([*written.split(), *options]))
    if options and checks:
        return _with_options(query, tool, checks, options)
    return answers.checks_or_obstacle(checks, text)


def checks_of(query: Query, tool: Tool) -> list[Check]:
    """Return the checks in which the tool reads the whole project, as the project has it run."""
    planned = [check for check in query.planned if check.tool == tool.name]
    if any(check.declared_at for check in planned) or (planned and tool.runner == "sql"):
        return planned
    tool_adapter, context = adapter.adapter_for(tool.name), query.context
    asking = replace(context, whole=True, wanted=context.wanted | {*tool.planned_for})
    found = list(tool_adapter.detect(asking)) if tool.runner != "sql" else []
    if not found and tool.started_as and tool.command and _has_files(query, tool):
        found = tool_adapter.own_checks(context) or [tool_adapter.check(".", "")]

    def twin(check: Check) -> Check:
        same = (c for c in planned if (c.cwd, c.options) == (check.cwd, check.options))
        return next(same, check)

    return [twin(replace(check, runner=tool.runner)) for check in found] or planned


def _has_files(query: Query, tool: Tool) -> bool:
    """A tool that finds its own files reads those of its language."""
    language = None if tool.files else installed_languages().get(tool.language)
    if language:
        return bool(query.tree.under(".", *language.suffixes))
    return any(map(tool.reads, query.tree.files))


def _definition(name: str, measures: Sequence[str]) -> Tool | None:
    tools = installed_tools()
    tool = tools.get(name) or next(
        (each for each in tools.values() if name in (*each.aliases, *each.started_as)), None
    )
    is_about_format = any(each.endswith("format_errors") for each in measures)
    is_about_format = is_about_format and not any("lint_" in each for each in measures)
    return tools.get(f"{tool.name}-format", tool) if tool and is_about_format else tool


def _with_options(
    query: Query, tool: Tool, checks: Sequence[Check], options: Sequence[str]
) -> Answer | None:
    """Add the row's options to the project's own. A row that names files is a whole command."""
    command = shlex.join([*tool.started_as[0].split(), *options])
    step = row_steps.exact(query.tree, [row_commands.task_of(query, command)])[0]
    args, paths = tool_uses.split_arguments(query.tree, tool, step)
    typed = tool_steps.answer(step, query)
    if paths or not (typed and typed.is_exact) or any(check.command for check in checks):
        return row_commands.answer(query, command)
    return Answer([_given(query, tool, check, shlex.join(args)) for check in checks])


def _given(query: Query, tool: Tool, check: Check, args: str) -> Check:
    own = check.options.get("args", "")
    if not args or f" {args} " in f" {own} ":
        return check
    new = adapter.adapter_for(tool.name).check(check.cwd, "")
    new = replace(new, options={**check.options, "args": f"{own} {args}".strip()})
    return tool_steps.planned_twin(query, tool, new) or new
