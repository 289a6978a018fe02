"""The check for one command of a bar that starts a tool of ours."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Check, Tool, join_path
from validate_runners.common.own_checks import roles, tool_uses
from validate_runners.common.own_checks.answers import Answer, Query
from validate_runners.common.own_checks.model import HookFiles, Step
from validate_runners.common.tool_engine import adapter, settings_files

#: Programs of PyPI that run only as they are written.
SUPPLIED = ("pre-commit", "tox", "nox", "semgrep", "pip-audit")
#: Options that we leave out: those that set the exit code, and those that choose what is counted.
_SETS_EXIT = re.compile(r"--(exit-zero|no-fail|no-exit-codes?|(issues-)?exit-code)")
_NARROWS = re.compile(r"--(new(-from-\S+)?|since|changed|staged|log-opts|manifest-path|package)")


def answer(step: Step, query: Query) -> Answer | None:
    """Return None if it is no tool, or one whose options only its language's runner knows."""
    found = roles.tool_of(step)
    if not found or not found[0].command:
        return None
    tool, words = found
    use = tool_uses.use_of(query.tree, tool, step)
    dropped = {word.partition("=")[0] for word in words}.intersection(tool.dropped_options)
    if _has_stray_operand(tool, words, use) or any(map(_NARROWS.fullmatch, dropped)):
        return None
    own = adapter.adapter_for(tool.name).check(step.folder, "")
    check = replace(own, options=use.options, origin=str(step.place))
    is_exact = not any(map(_SETS_EXIT.fullmatch, dropped))
    return Answer([planned_twin(query, tool, check) or check], is_exact=is_exact)


def planned_twin(query: Query, tool: Tool, check: Check) -> Check | None:
    """Return the planned check that runs the tool as `check` would."""
    work = _work(query, tool, check)
    alike = (c for c in query.planned if c.tool == tool.name and not c.command)
    return next((each for each in alike if _work(query, tool, each) == work), None)


def _work(query: Query, tool: Tool, check: Check) -> tuple[object, ...]:
    options = check.options
    path = settings_files.settings_file(tool, query.tree, check.cwd)
    settings = query.tree.read_source(path or "")
    args = shlex.split(options.get("args", ""))
    if tool.name == "mypy" and _is_strict(settings):
        args = [word for word in args if word != "--strict"]
    paths = {re.sub(r"/?\.\.\.$", "", p) or "." for p in shlex.split(options.get("paths", ""))}
    # A tool that finds its own files takes them from its settings only if it is given none.
    if "{files}" in tool.command or not re.search(r"^\W*(files|include)\b", settings, re.M):
        paths = set() if check.cwd in paths else paths
    hook = HookFiles.from_text(options.get("hook", ""))
    is_apart = options.get("isolated") and (tool.meaning == "type" or " " in options["packages"])
    # Where nothing says how to run ruff, we choose its rules.
    has_our_rules = tool.name == "ruff" and not (path or check.origin or args)
    narrowing = (hook.include, hook.exclude, bool(is_apart), has_our_rules)
    return check.cwd, args, paths, options.get("env", ""), narrowing


def _is_strict(settings: str) -> bool:
    section = re.search(r"^\[(tool\.)?mypy\]\n(.*?)(?=^\[|\Z)", settings, re.M | re.S)
    return bool(section and re.search(r"^strict *= *true", section[2], re.M | re.I))


def _has_stray_operand(tool: Tool, words: Sequence[str], use: tool_uses.ToolUse) -> bool:
    """Return whether it names something that is no file here, such as a module or a typo."""
    return any(
        not (word.startswith("-") or before in tool.value_options or word in use.args)
        and join_path(use.step.folder, word) not in use.paths
        and not word.startswith("!")
        for before, word in zip(
            ("", *words), tool_uses.relative_words(use.step, words), strict=False
        )
    )
