"""How the project itself starts its Python tests: with which command, options and variables."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Check, PlanContext, Tree, check_id_for, is_within, join_path
from validate_runners.common.own_checks import reader, requirements, roles, tool_uses
from validate_runners.common.own_checks.expansion import is_unresolved
from validate_runners.common.own_checks.model import Step, join_variables
from validate_runners.common.tool_engine.planning import own_program

#: The files that are made for a developer's machine come before those made for a pipeline's.
_SOURCES = ("tox", "nox", "make", "just", "script", "shell", "workflow", "hook")
_SCRIPTS = ("runtests.py", "run_tests.py", "tests/runtests.py")
_MAIN_TASK = re.compile(r"testenv|(unit|py)?[-_]?tests?|unit|py[\d.]*")
#: pytest's options that say how tests are found and loaded. The rest report, or need a plugin.
_LOADING = (
    *("-W", "-c", "-o", "--override-ini", "--rootdir", "--import-mode", "--doctest-glob"),
    *("--ds", "--dc", "--asyncio-mode"),
)
_SELECTING = ("-m", "-k", "--ignore", "--ignore-glob", "--deselect")
_SWITCHES = ("--doctest-modules", "--strict", "--strict-markers", "--strict-config")
#: Options of other commands that spread the tests over processes, or need a reporting package.
_REPORTING = re.compile(r"--parallel=(\d+|auto)|--testrunner=.*(xml|junit).*|--coverage", re.I)
_OTHER_VALUES = re.compile(r"-[pnr]|--(cov\S*|junit-?xml|html|basetemp|tb|durations|maxfail|dist)")


def as_the_project_runs_it(check: Check, context: PlanContext, *, suits_unittest: bool) -> Check:
    """Return the guessed check, corrected by what the project's own files say."""
    tree, folder = context.tree, check.cwd
    steps = sorted((s for s in reader.steps(tree) if _tests(s, tree, folder)), key=_precedence)
    if not steps:
        return _without_a_command(check, context) if suits_unittest else check
    step, env = steps[0], join_variables(tool_uses.usable_variables(steps[0].env))
    check = replace(check, reason=step.reason, origin=str(step.place))
    if _framework(step) == "pytest":
        arguments = _pytest_arguments(tree, folder, [s for s in steps if _framework(s) == "pytest"])
        check = _named(check, "pytest")
    else:
        arguments = ""
        check = replace(_named(check, _tool(tree, step)), command=_command(step, folder))
    return replace(check, options={k: v for k, v in (("args", arguments), ("env", env)) if v})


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


def _framework(step: Step) -> str:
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
    if step.may_fail or step.obstacle or not _framework(step):
        return False
    if _framework(step) == "pytest":
        return step.folder == folder
    script = next((word for word in _words(step)[:2] if word.endswith(".py")), None)
    return step.folder == folder and (not script or join_path(folder, script) in tree)


def _precedence(step: Step) -> tuple[bool, int, bool]:
    is_main = any(_MAIN_TASK.fullmatch(task.name) for task in step.chain)
    source = _SOURCES.index(step.task.source)
    return not (is_main or step.is_in_ci), source, not _MAIN_TASK.fullmatch(step.task.name)


def _words(step: Step) -> list[str]:
    return list(tool_uses.relative_words(step, step.words))


def _tool(tree: Tree, step: Step) -> str:
    if _framework(step) != "script":
        return _framework(step)
    text = "".join(tree.read_source(join_path(step.folder, word)) for word in _words(step)[:2])
    return next((name for name in ("pytest", "django") if name in text), "unittest")


def _command(step: Step, folder: str) -> str:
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


def _pytest_arguments(tree: Tree, folder: str, steps: Sequence[Step]) -> str:
    """Return the first step's options. Together the steps decide which tests are left out."""
    parsed = [list(_arguments(tree, step)) for step in steps]
    binding = [each for each, step in zip(parsed, steps, strict=True) if not _precedence(step)[0]]
    binding = binding or parsed
    words = [
        word
        for option in parsed[0]
        if option[0].startswith("-")
        if option[0].partition("=")[0] not in _SELECTING or all(option in each for each in binding)
        for word in option
    ]
    paths = [[o[0] for o in each if not o[0].startswith("-")] for each in binding]
    named = list(dict.fromkeys(path for each in paths for path in each)) if all(paths) else []
    outermost = [p for p in named if not any(p != other and is_within(p, other) for other in named)]
    return shlex.join([*words, *(path for path in outermost if path != ".")])


def _arguments(tree: Tree, step: Step) -> Iterator[tuple[str, ...]]:
    """Yield each option that we keep, with its value, and each path."""
    words = iter(_words(step)[1:])
    for word in words:
        if word in (*_LOADING, *_SELECTING):
            option: tuple[str, ...] = (word, next(words, ""))
        elif word.partition("=")[0] in (*_LOADING, *_SELECTING, *_SWITCHES) or word[:2] == "-W":
            option = (word,)
        elif word.startswith("-"):
            if _OTHER_VALUES.fullmatch(word) and word not in ("--cov-branch", "--cov-append"):
                next(words, None)
            continue
        elif (path := join_path(step.folder, word)) in tree or tree.under(path):
            option = (os.path.normpath(word),)
        else:
            continue
        if not any(map(is_unresolved, option)):
            yield option
