"""The checks that stand for a bar's command: those of the tools that it starts, or itself."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import COVERAGE_MEASURES, TEST_MEASURES, Check
from validate_runners.common.own_checks import answers, hazards, roles, row_steps
from validate_runners.common.own_checks.answers import Answer, Query
from validate_runners.common.own_checks.model import Step, Task
from validate_runners.common.tool_engine import planning
from validate_runners.project import searches, timing, tool_steps


def task_of(query: Query, command: str, folder: str = ".") -> Task:
    return Task("row", "", command, query.place, folder)


def is_timed(query: Query) -> bool:
    return any(name in query.mention.measures for name in timing.MEASURES)


def answer(query: Query, command: str, folder: str = ".") -> Answer | None:
    """Return None only for a command after "run" that starts nothing known: the host runs that."""
    if command == "git status" and query.mention.asks:
        command += " --short"
    tasks, says_run = [task_of(query, command, folder)], query.mention.says_run
    known = None if is_timed(query) else of_known_steps(query, tasks)
    is_hidden = known and any(_hides_output(query, check) for check in known.checks)
    if known and not (is_hidden or (known.tests and query.mention.reads_output)):
        return known
    steps = row_steps.reachable(query.tree, tasks)
    numbers = Answer() if is_timed(query) else _for_numbers(replace(query, steps=steps))
    if says_run and not is_timed(query):
        itself = Check("", "command", command=command, cwd=folder)
        return Answer([itself]) + numbers if numbers.checks else None
    same = [c for c in query.planned if (c.command, c.cwd) == (command, folder) and _is_stated(c)]
    is_read = query.mention.forbids_warnings and not all(check.provides for check in same)
    if same and not (is_timed(query) or is_read or any(_hides_output(query, c) for c in same)):
        is_enough = any(_gives_a_number(query, check) for check in same)
        return Answer(same) if is_enough else Answer(same) + numbers
    if not says_run and (obstacle := hazards.obstacle(query.tree, command, steps)):
        return Answer(obstacle=obstacle)
    if doubt := searches.doubt(query.mention, command):
        return Answer(obstacle=doubt)
    # A test that the row names is taken to assert its number, unless it prints another.
    tests = known.tests if known else ()
    return Answer([_as_written(query, command, folder, steps)], tests) + numbers


def of_known_steps(query: Query, tasks: Sequence[Task]) -> Answer | None:
    """Return the checks that do all that the tasks do, or None if some step is left over."""
    steps = row_steps.exact(query.tree, tasks)
    if not all(map(row_steps.is_plain, steps)) or any(map(hazards.watches, steps)):
        return None
    query, total = replace(query, steps=steps), Answer()
    for step in steps:
        if step.may_fail or row_steps.is_incidental(query.tree, step):
            continue
        found = _of_step(step, query)
        if found is None or not found.is_exact:
            return None
        total += found
    return total if total.checks or total.tests or total.obstacle else None


def _of_step(step: Step, query: Query) -> Answer | None:
    # A test tool that runs benchmarks reports no tests.
    if not query.tree.under(step.folder) or step.words[1:2] == ("bench",):
        return None
    # Our own run of it reads only the files.
    if step.program == "gitleaks" and query.row_says("history"):
        return None
    found = (stack.of_step(step, query) for stack in answers.stacks())
    if any(task.source == "script" and task.name == "build" for task in step.chain):
        # The package's build stands for its steps, even for one that is a type checker.
        return next(filter(None, found), None) or tool_steps.answer(step, query)
    return tool_steps.answer(step, query) or next(filter(None, found), None)


def _hides_output(query: Query, check: Check) -> bool:
    """A build reports whether it failed, and a suite its tests: not what else they print."""
    is_build = check.check_class == "build" and "findings_total" not in check.provides
    if query.mention.reads_output and (is_build or check.check_class == "tests"):
        return True
    return is_build and query.mention.forbids_warnings


def _is_stated(check: Check) -> bool:
    """Return whether someone wrote the check's command, so that it runs as it is written."""
    return bool(check.declared_at) or check.runner == "project"


def _for_numbers(query: Query) -> Answer:
    """Return the checks that give the row's numbers, of which an exit code tells nothing."""
    total = Answer()
    for step in query.steps if query.mention.measures else ():
        found = _of_step(step, query) or Answer()
        if checks := [check for check in found.checks if _gives_a_number(query, check)]:
            total += Answer(checks, paths=found.paths)
    return total


def _gives_a_number(query: Query, check: Check) -> bool:
    is_suite = check.check_class in answers.TEST_CLASSES and not check.tool
    provides = (*TEST_MEASURES, *COVERAGE_MEASURES) if is_suite else check.provides
    return any(name.removeprefix("new_") in provides for name in query.mention.measures)


def _as_written(query: Query, command: str, folder: str, steps: Sequence[Step]) -> Check:
    options = {"as_written": "true", "tools": shlex.join(dict.fromkeys(_tools(steps)))}
    options["prints"] = query.mention.prints
    options["warnings"] = "fail" if query.mention.forbids_warnings else ""
    if searches.must_be_silent(query.mention, command):
        options["as_written"] = "silent"
    return Check(
        "",
        "project",
        "build" if "build_failures" in query.mention.measures else "gate",
        _with_installed_manager(query, command, steps),
        cwd=folder,
        options={key: value for key, value in options.items() if value},
        origin=query.mention.location,
    )


def _with_installed_manager(query: Query, command: str, steps: Sequence[Step]) -> str:
    """npm starts a script as well as a package manager that this machine lacks."""
    call = re.fullmatch(r"(pnpm|yarn|bun) (?:run )?([\w:.-]+)", command)
    is_script = any(task.source == "script" for step in steps for task in step.chain)
    is_absent = call and is_script and not planning.has_program(query.context, ".", call[1])
    return f"npm run {call[2]}" if call and is_absent else command


def _tools(steps: Sequence[Step]) -> Iterator[str]:
    """Yield the programs that we could supply, if the project lacks them."""
    for step in steps:
        if not any(task.source in ("tox", "nox") for task in step.chain):
            found = roles.tool_of(step)
            if (found and found[0].package) or step.program in tool_steps.SUPPLIED:
                yield found[0].name if found else step.program
    yield from (task.source for s in steps for task in s.chain if task.source in ("tox", "nox"))
