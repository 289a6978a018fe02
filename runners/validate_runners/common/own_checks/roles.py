"""What a command is for: a tool of ours, a test run, another check, or none of these."""

from __future__ import annotations

import functools
import re
import shlex
from collections.abc import Sequence

from validate_core.api import Tool, installed_languages, installed_tools
from validate_runners.common.own_checks.model import Step

#: It checks nothing: it installs, tidies up, prints, or hands over to what we read anyway.
_IDLE = re.compile(
    r"(echo|printf|true|false|:|exit|set|unset|source|\.|which|command|type|ls|cat|pwd"
    r"|rm|rimraf|del(-cli)?|mkdir|mkdirp|cp|mv|touch|chmod|sleep|git|find|sed|awk|tee|wc|trap|venv"
    r"|apt(-get)?|brew|pip3?|pipx|uv|poetry|pdm|corepack|rustup|npm|pnpm|yarn|bun|husky|coverage"
    r"|pre[-_]commit|prek|tox|nox|turbo|lerna|nx|validate|virtualenv"
    r"|(go|cargo) (install|get|mod|env|version|fetch|update|clean))( |$)"
    r"|.* (--version|--help|-V|--watch|--write|--fix)( |$)"
)
_COMPARES = re.compile(r"git diff .*--(exit-code|quiet|check)\b")
_INSTALLS = re.compile(r"\S+ (\S+ )?(install|sync|add|ci|get)( |$)|(venv|virtualenv) ")
#: Linters that no definition describes, and that a `test` script often starts.
_LINTERS = ("standard", "semistandard", "ts-standard", "tslint", "jshint", "attw", "publint")
_OTHER_SUITE = re.compile(r"e2e|integration|smoke|browser|acceptance")
TEST_SCRIPT = re.compile(r"(python )?(\S*/)?run_?tests?\.py( |$)")
_CHECK_MODE = re.compile(r"--(check\S*|diff|list-different|dry-run)|-[cdl]|check|ci")


def tool_of(step: Step) -> tuple[Tool, Sequence[str]] | None:
    """Return the tool that the command starts, and the arguments that it is given."""
    words = (step.program, *step.words[1:])
    for start, tool in _starts():
        if words[: len(start)] == start and not {"--version", "--help", "-V"} & set(words):
            return tool, words[len(start) :]
    return None


@functools.cache
def _starts() -> Sequence[tuple[tuple[str, ...], Tool]]:
    """Return the words that start each tool, the longest first."""
    starts = [
        (tuple(start.split()), tool)
        for tool in installed_tools().values()
        if tool.command or tool.adapter
        if tool.started_as or tool.hooks or not tool.adapter
        for start in tool.started_as or tool.command[:1]
    ]
    return sorted(starts, key=lambda each: -len(each[0]))


def is_enforced(step: Step, tool: Tool) -> bool:
    """Return whether the project fails on what the tool finds. `format: prettier -w` doesn't."""
    if step.may_fail or not {"--exit-zero", *tool.guard.never_fails_with}.isdisjoint(step.words):
        return False
    if tool.meaning != "formatting" or step.task.hook:
        return True
    return any(_CHECK_MODE.fullmatch(w) and w not in tool.value_options for w in step.words[1:])


def runs_tests(step: Step) -> bool:
    """Return whether it starts the tests of a language that has a runner."""
    text = shlex.join((step.program, *step.words[1:]))
    if TEST_SCRIPT.match(text):
        return True
    if installs(step):
        return False
    languages = (each for each in installed_languages().values() if each.runners)
    return any(re.search(each.commands.runs_tests, text) for each in languages)


def is_other_suite(step: Step) -> bool:
    """Return whether it is a script's suite that the `test` script leaves out."""
    is_reached = any(task.name == "test" for task in step.chain if task.source == "script")
    is_other = step.task.source == "script" and _OTHER_SUITE.search(step.task.name)
    return bool(is_other and runs_tests(step)) and not is_reached and step.program != "playwright"


def is_linter(step: Step) -> bool:
    return step.program in _LINTERS


def installs(step: Step) -> bool:
    return is_idle(step) and bool(_INSTALLS.match(" ".join((step.program, *step.words[1:]))))


def is_idle(step: Step) -> bool:
    line = " ".join((step.program, *step.words[1:]))
    return bool(_IDLE.match(line) and not _COMPARES.match(line))
