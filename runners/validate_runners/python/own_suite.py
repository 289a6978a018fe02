"""How the project itself starts its Python tests: with which command, options and variables."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import Check, NotRun, PlanContext, Tree, check_id_for, join_path
from validate_runners.common.own_checks import reader, requirements, roles, tool_uses
from validate_runners.common.own_checks.expansion import is_unresolved
from validate_runners.common.own_checks.model import Step, join_variables
from validate_runners.common.tool_engine.planning import own_program
from validate_runners.python import pytest_arguments
from validate_runners.python.projects import is_aside, owner, python_projects

#: The files that are made for a developer's machine come before those made for a pipeline's.
_SOURCES = ("tox", "nox", "make", "just", "script", "shell", "workflow", "hook")
_SCRIPTS = ("runtests.py", "run_tests.py", "tests/runtests.py")
_MAIN_TASK = re.compile(r"testenv|(unit|py)?[-_]?tests?|unit|py[\d.]*")
#: Options of other commands that spread the tests over processes, or need a reporting package.
_REPORTING = re.compile(r"--parallel=(\d+|auto)|--testrunner=.*(xml|junit).*|--coverage", re.I)


def as_the_project_runs_it(check: Check, context: PlanContext, *, suits_unittest: bool) -> Check:
    """Return the guessed check, corrected by what the project's own files say."""
    tree, folder = context.tree, check.cwd
    steps = sorted((s for s in reader.steps(tree) if _tests(s, tree, folder)), key=_precedence)
    if not steps:
        return _without_a_command(check, context) if suits_unittest else check
    step = steps[0]
    options = {"env": join_variables(tool_uses.usable_variables(step.env))}
    check = replace(check, reason=step.reason, origin=str(step.place))
    if framework_of(step) == "pytest":
        alike = [s for s in steps if framework_of(s) == "pytest" and s.folder == step.folder]
        binding = [each for each in alike if not _precedence(each)[0]] or alike
        options["args"] = pytest_arguments.joined(tree, step, binding)
        options["start"] = step.folder if step.folder != folder else ""
        check = _named(check, "pytest")
    else:
        check = replace(_named(check, _tool(tree, step)), command=command_of(step))
    return replace(check, options={key: value for key, value in options.items() if value})


def _named(check: Check, tool: str) -> Check:
    if tool == check.tool:
        return check
    return replace(
        check, check_id=check_id_for(tool, check.cwd), former_id=check.check_id, tool=tool
    )


def _without_a_command(check: Check, context: PlanContext) -> Check:
    tree, folder = context.tree, check.cwd
    if check.tool != "pytest":
        return check
    for name in _SCRIPTS:
        text = tree.read_source(path := join_path(folder, name))
        if "__main__" in text and "pytest" not in text:
            check = _named(check, "django" if "django" in text else "unittest")
            reason = f"{path} starts its tests"
            return replace(check, command=f"python {name}", reason=reason, origin=f"{path}:1")
    return check if _has_pytest(context, folder) else _named(check, "unittest")


def _has_pytest(context: PlanContext, folder: str) -> bool:
    """Return whether pytest may be there. Only a run can tell for an unusual environment."""
    if context.config.python or requirements.declared(context.tree, folder, "pypi:pytest"):
        return True
    if own_program(context, folder, "python"):
        return bool(own_program(context, folder, "pytest"))
    active = os.environ.get("VIRTUAL_ENV")
    return bool(shutil.which("pytest", path=active and f"{active}/bin"))


def framework_of(step: Step) -> str:
    """Return "pytest", "unittest", "django", "script", or "" if it starts no tests."""
    line = " ".join((step.program, *step.words[1:]))
    if re.match(r"py\.?test( |$)", line):
        return (
            "" if {"--version", "--co", "--collect-only", "--help"} & set(step.words) else "pytest"
        )
    if re.match(r"(django(-admin)?|(python )?(\S*/)?manage\.py) test( |$)", line):
        return "django"
    if step.program == "unittest":
        return "unittest"
    return "script" if roles.TEST_SCRIPT.match(line) else ""


def _tests(step: Step, tree: Tree, folder: str) -> bool:
    """Return whether the step runs the tests of the project in `folder`."""
    if step.may_fail or step.obstacle or not framework_of(step):
        return False
    if framework_of(step) == "pytest":
        # tox's `changedir`, or a `cd tests`.
        return owner(step.folder, python_projects(tree)) == folder and not is_aside(
            f"{step.folder}/_", folder
        )
    script = next((word for word in _words(step)[:2] if word.endswith(".py")), None)
    return step.folder == folder and (not script or join_path(folder, script) in tree)


def _precedence(step: Step) -> tuple[bool, int, bool]:
    is_main = any(_MAIN_TASK.fullmatch(task.name) for task in step.chain)
    source = _SOURCES.index(step.task.source)
    return not (is_main or step.is_in_ci), source, not _MAIN_TASK.fullmatch(step.task.name)


def _words(step: Step) -> list[str]:
    return list(tool_uses.relative_words(step, step.words))


def _tool(tree: Tree, step: Step) -> str:
    if framework_of(step) != "script":
        return framework_of(step)
    text = "".join(tree.read_source(join_path(step.folder, word)) for word in _words(step)[:2])
    return next((name for name in ("pytest", "django") if name in text), "unittest")


def command_of(step: Step) -> str:
    words: list[str] = []
    for word in _words(step):
        is_value = words and words[-1].startswith("-") and "=" not in words[-1]
        if is_value and (is_unresolved(word) or _REPORTING.fullmatch(f"{words[-1]}={word}")):
            words.pop()
        elif not (is_unresolved(word) or _REPORTING.fullmatch(word)):
            words.append(word)
    words = [word for word in words if word != "--parallel"]
    if words[0].endswith(".py"):
        return shlex.join(["python", *words])
    if step.program == "python":
        return shlex.join(["python", *words[1:]])
    return shlex.join(["python", "-m", step.program.removesuffix("-admin"), *words[1:]])


def floors_not_kept(tree: Tree) -> Iterator[NotRun]:
    """Yield each floor of coverage that a command sets, since pytest runs without its `--cov`."""
    for step in reader.steps(tree):
        if floor := re.search(r"(--cov-|coverage report .*--)fail-under[ =]\S+", step.text):
            reason = "a floor of coverage is held only as a bar; write it in quality.md"
            yield NotRun(floor[0], str(step.place), reason)
