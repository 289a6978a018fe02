"""The project's own script, target, environment, hook or job that a bar names."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Sequence

from validate_core.api import folder_of, installed_tools, slug
from validate_runners.common.own_checks import answers, hazards, reader, roles, row_steps
from validate_runners.common.own_checks.answers import Answer, Query, SuiteName
from validate_runners.common.own_checks.model import Step, Task
from validate_runners.project import row_commands

#: How each kind of task is started, in the order in which a name is looked for.
_CALLS = {"script": "npm run", "make": "make", "just": "just", "tox": "tox -e", "nox": "nox -s"}
#: A task of one of these names is a suite. `make api` may be anything.
_ONLY_SUITES = ("e2e", "integration", "smoke", "acceptance", "unit", "functional")
#: They start other programs, and check nothing themselves.
_STARTERS = ("make", "just", "npm", "pip", "workflows")


def named(query: Query, name: str) -> Answer | None:
    if found := _of_tasks(query, lambda task: task.name == name):
        return found
    if not reader.has_sources(query.tree):
        return None
    own = reader.read(query.tree)
    if hooks := [task for task in own.hooks if task.name == name]:
        return row_commands.answer(
            query, f"pre-commit run {shlex.quote(hooks[0].name)} --all-files"
        )
    in_job = (s.chain[0] for s in own.steps if s.is_in_ci and s.chain[0].name == name)
    return _of_job(query, list({id(task): task for task in in_job}.values()))


def of_suite(query: Query, name: SuiteName) -> Answer | None:
    def is_suite(task: Task) -> bool:
        if not name.fits(task.name):
            return False
        if answers.says_tests(task.name) or name.key in _ONLY_SUITES:
            return True
        return any(map(roles.runs_tests, row_steps.reachable(query.tree, [task])))

    return _of_tasks(query, is_suite)


def of_program(query: Query, name: str) -> Answer | None:
    """Answer with the project's own command for a program that we have no check for."""
    program = slug(name)
    if program in _STARTERS or not program:
        return None
    tasks = [task for task in row_steps.named_tasks(query.tree) if program in slug(task.text)]
    steps = [*reader.steps(query.tree), *row_steps.exact(query.tree, tasks)]
    for step in (each for each in steps if _starts(each, program)):
        command = _command_of(step)
        if command and not hazards.obstacle(query.tree, command, [step]):
            return row_commands.answer(query, command, step.folder)
    if hooks := [step for step in steps if step.task.hook and _starts(step, program)]:
        return named(query, hooks[0].task.name)
    tool = installed_tools().get(program)
    return answers.checks_or_obstacle((), name) if tool and tool.meaning else None


def _of_tasks(query: Query, is_wanted: Callable[[Task], bool]) -> Answer | None:
    """Answer with the root's task, or with that of each package that has one."""
    wanted = [task for task in row_steps.named_tasks(query.tree) if is_wanted(task)]
    wanted.sort(key=lambda task: (_home(task) != ".", list(_CALLS).index(task.source)))
    if not wanted:
        return None
    chosen = wanted[:1] if _home(wanted[0]) == "." else wanted
    calls = {_home(t): f"{_CALLS[t.source]} {shlex.quote(t.name)}" for t in reversed(chosen)}
    return answers.joined(row_commands.answer(query, calls[home], home) for home in sorted(calls))


def _home(task: Task) -> str:
    return folder_of(task.place.path)


def _of_job(query: Query, tasks: Sequence[Task]) -> Answer | None:
    if not tasks:
        return None
    lacking = next((task.obstacle for task in tasks if task.obstacle), "")
    known = None if lacking else row_commands.of_known_steps(query, tasks)
    why = f"has {lacking}" if lacking else "has steps that only its pipeline can run"
    return known or Answer(obstacle=f"{tasks[0].title} {why}; name its commands instead")


def _starts(step: Step, program: str) -> bool:
    names = (slug(step.program), slug(" ".join((step.program, *step.words[1:2]))))
    is_check = not (step.may_fail or step.obstacle or roles.is_idle(step))
    return program in names and is_check


def _command_of(step: Step) -> str:
    """Return a command that runs the step, in the environment that it needs, or ""."""
    task = step.task
    if task.source in ("tox", "nox"):
        return f"{_CALLS[task.source]} {shlex.quote(task.name)}"
    return step.text if step.stands_alone and not task.hook else ""
