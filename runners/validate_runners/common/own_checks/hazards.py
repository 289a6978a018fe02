"""Why a command that a bar merely names must not be started."""

from __future__ import annotations

import re
from collections.abc import Iterable

from validate_core.api import Tree
from validate_runners.common.own_checks import outward, roles
from validate_runners.common.own_checks.expansion import is_unresolved
from validate_runners.common.own_checks.model import Step

_ADVICE = 'to have it run, write "run" before it or declare it under `checks` in validate.yaml'
_ENDLESS = re.compile(
    r".* --watch(All)?(=true)?( |$)|tsc .*-w( |$)|.* runserver( |$)|vite( --\S+( \w+)?)*$"
    r"|(nodemon|uvicorn|gunicorn|http\.server|http-server|live-server|serve|ptw|watch)( |$)"
    r"|(vite|next|nuxt|astro|ng|webpack|react-scripts|mkdocs|hugo|jekyll|cargo|dotnet|storybook)"
    r" (dev|start|serve|server|preview|watch)( |$)|(flask|streamlit) run( |$)|cypress open"
)
_DESTROYS = re.compile(
    r"(rm|rmdir|mv|dd|shred|truncate|chmod|chown|p?kill(all)?|dropdb|mkfs\S*|shutdown|reboot)( |$)"
    r"|git (reset|clean|checkout|restore|rebase|stash|commit|merge|pull|tag)\b|find .* -delete"
)
#: A path that leads out of the scratch copy.
_ELSEWHERE = re.compile(r" (/(?!tmp/|dev/)|~|\$HOME|\.\./)")
_SERVING_TASK = re.compile(r"dev|start|serve|watch|preview|.*[:_-]watch")
#: These install into the folder that they run in, which is a scratch copy.
_INSTALLS_NEARBY = re.compile(r"(npm|pnpm|yarn|bun) (?!.*(-g|--global|global)( |$))")
#: Their arguments start nothing: a test may well be named for a login or an upload.
_STAY_HERE = ("echo", "printf", "grep", "rg", "pytest", "jest", "vitest", "mocha")
_ONLY_READS = re.compile(
    r"(terraform|tofu) (fmt|validate)\b|helm (lint|template|unittest)\b"
    r"|(\S+ )?\S*manage\.py check\b"
)
#: The name of a build's configuration, and no release.
_CONFIGURATION = re.compile(r"(-c|--config(uration)?|--profile|BUILD_TYPE)[ =]release\b", re.I)


def obstacle(tree: Tree, command: str, steps: Iterable[Step]) -> str:
    """Return why `command`, which comes to `steps`, is left to a person to allow, or ""."""
    for step in steps:
        if hazard := _hazard(tree, step):
            through = "" if step.task.source == "row" else f" (`{step.text:.80}`, at {step.place})"
            return f"`{command}` {hazard}{through}; {_ADVICE}"
    return ""


def watches(step: Step) -> bool:
    """Return whether the row asks for a watch mode, or for a task that is named for serving."""
    words = f" {step.chain[0].text} " if step.chain[0].source == "row" else ""
    tasks = (task for task in step.chain[:2] if task.source in ("script", "make", "just"))
    is_serving = any(_SERVING_TASK.fullmatch(task.name) for task in tasks)
    return is_serving or bool(re.search(r" --watch(All)?(=true)? ", words))


def _hazard(tree: Tree, step: Step) -> str:
    line = " ".join((step.program, *step.words[1:]))
    if _ENDLESS.match(line) or watches(step):
        return "does not end by itself"
    if _DESTROYS.match(line) and (step.task.source == "row" or _ELSEWHERE.search(line)):
        return "deletes or changes things, and checks nothing"
    is_in_own_environment = any(task.source in ("tox", "nox") for task in step.chain)
    if roles.installs(step) and not (is_in_own_environment or _INSTALLS_NEARBY.match(line)):
        return "installs into your environment"
    return outward.REASON.removeprefix("it ") if _reaches_out(tree, step) else ""


def _reaches_out(tree: Tree, step: Step) -> bool:
    if is_unresolved(step.program) or any(re.search(r"\bsudo ", t.text) for t in step.chain):
        return True
    if _ONLY_READS.match(" ".join((step.program, *step.words[1:]))):
        return False
    if step.program in _STAY_HERE or step.words[:2] == ("go", "test") or roles.tool_of(step):
        return False
    return outward.reaches_out(tree, step.folder, _CONFIGURATION.sub("", step.text))
