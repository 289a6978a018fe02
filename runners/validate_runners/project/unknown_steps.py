"""The project's checks that are no tool of ours: which run by their exit code, and which don't."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from validate_core.api import NotRun, PlanContext, Tree, join_path
from validate_runners.common.npm.packages import package_at
from validate_runners.common.own_checks import outward, reader, roles
from validate_runners.common.own_checks.expansion import is_unresolved
from validate_runners.common.own_checks.model import Step, Task
from validate_runners.common.tool_engine.planning import has_program

_USUAL = re.compile(
    r"lint|checks?|vet|(check[-:_]?)?types?|type[-:_]?check|tsc"
    r"|(format|fmt|prettier)[-:_]?check|(check|lint|test)[-:_]?(format|fmt)|test:(types?|lint)"
)
_TESTS = re.compile(r"test|unit|spec|e2e|cover|^ci$|^py\d*$", re.IGNORECASE)
_REWRITES = re.compile(r"format|fmt|prettier")
_DECLARE = "declare it under `checks` in validate.yaml to run it"


class PlainCommand(NamedTuple):
    """The commands of one script or target that are judged by their exit code."""

    first: Step
    command: str


def sort_steps(context: PlanContext) -> Iterator[PlainCommand | NotRun]:
    """Yield what becomes of each unknown step of a task that is a check."""
    tree = context.tree
    steps = [step for step in reader.steps(tree) if not step.chain[0].hook]
    of_tests = (step for step in steps if _is_left_to_the_tests(tree, step))
    seen: set[tuple[object, ...]] = {(step.place, step.folder, step.text) for step in of_tests}
    for _, group in groupby(steps, key=_owner):
        yield from _sort_task(context, list(group), seen)


def _owner(step: Step) -> tuple[object, ...]:
    """Return what tells one run of a check's task from another. What it calls belongs to it."""
    depth = _depth_of_check(step)
    task = step.chain[depth]
    return step.chain[:depth], task.place if task.source != "workflow" else step.place, step.folder


def _depth_of_check(step: Step) -> int:
    """Return where in its chain the innermost task that is named for a check stands."""
    named = (
        depth
        for depth, task in enumerate(step.chain)
        if task.source != "workflow" and reader.is_named_for_checks(task.name.rpartition("/")[2])
    )
    return max(named, default=len(step.chain) - 1)


def _sort_task(
    context: PlanContext, steps: Sequence[Step], seen: set[tuple[object, ...]]
) -> Iterator[PlainCommand | NotRun]:
    tree, commands, checking = context.tree, [], []
    for step in steps:
        if not _is_unknown(tree, step) or _is_declared(context, step):
            continue
        command = _command(step, [each for each in steps if each.task is step.task])
        left_out = _why_not(context, step, command)
        is_new = (key := (step.place, step.folder, command or step.text)) not in seen
        if not _is_check(step):
            # It may make what a later step checks, as `generate` does before `git diff`.
            is_preparing = _depth_of_check(step) < len(step.chain) - 1
            commands += [command] if is_preparing and not left_out else []
        elif is_new:
            seen.add(key)
            yield from [left_out] if left_out else ()
            if not left_out:
                commands.append(command)
                checking.append(step)
    if checking:
        parts = [f"({each})" if re.search("[;|]", each) else each for each in commands]
        yield PlainCommand(checking[0], " && ".join(parts if len(parts) > 1 else commands))


def _is_unknown(tree: Tree, step: Step) -> bool:
    if step.may_fail or roles.is_idle(step) or roles.tool_of(step) or roles.runs_tests(step):
        return False
    return not _is_left_to_the_tests(tree, step)


def _is_check(step: Step) -> bool:
    if step.task.source == "workflow":
        return reader.is_named_for_checks(" ".join(step.words[:3]))
    name = step.task.name.rpartition("/")[2]
    is_for_writing = _REWRITES.fullmatch(name) and not re.search("check|diff", step.text)
    return reader.is_named_for_checks(name) and not is_for_writing


def _is_left_to_the_tests(tree: Tree, step: Step) -> bool:
    """Return whether the `node` runner runs it, as a step of a package's `test` script."""
    scripts = [task for task in step.chain if task.source == "script"]
    if not any(task.name in ("pretest", "test", "posttest") for task in scripts):
        return False
    package = package_at(tree, scripts[0].folder)
    return not (package and package.members and roles.is_linter(step))


def _command(step: Step, together: Sequence[Step]) -> str:
    """Return what runs the step: itself, or the whole line that it is part of. Else ""."""
    if step.stands_alone:
        return step.text
    is_mixed = any(roles.tool_of(s) or roles.runs_tests(s) or roles.installs(s) for s in together)
    return "" if is_mixed or is_unresolved(step.task.text) else step.task.text


def _is_declared(context: PlanContext, step: Step) -> bool:
    commands = [check.command or "" for check in context.config.checks]
    calls = (rf"\b(make|just|run|yarn|pnpm|-e|-s) {re.escape(t.name)}(?!\S)" for t in step.chain)
    pattern = "|".join((re.escape(step.text), *calls))
    return any(re.search(pattern, command) for command in commands)


def _why_not(context: PlanContext, step: Step, command: str) -> NotRun | None:
    def left_out(reason: str, *, lacks_program: bool = False) -> NotRun:
        return NotRun(f"{step.text:.200}", str(step.place), reason, lacks_program)

    if is_unresolved(step.program):
        return left_out(f"only a run can tell which program it starts; {_DECLARE}")
    if is_outward(context.tree, step):
        return left_out(outward.REASON)
    if step.obstacle:
        return left_out(f"its job has {step.obstacle}")
    if step.task.source in ("tox", "nox"):
        return left_out(f"it needs the environment that {step.task.source} makes; {_DECLARE}")
    if step.task.source not in ("script", "make", "just") or not _is_usual(step):
        return left_out(f"validate doesn't know what it does; {_DECLARE}")
    if not command:
        return left_out(f"it can't be run apart from its {step.task.source}; {_DECLARE}")
    program = step.text.split()[0] if step.text.split()[0] != step.words[0] else step.words[0]
    is_file = join_path(step.folder, program) in context.tree or "=" in program
    is_shells = program in ("[", "[[", "test", "cross-env")
    if not (is_file or is_shells or has_program(context, step.folder, program)):
        return left_out(f"{program} is not installed", lacks_program=True)
    return None


def _is_usual(step: Step) -> bool:
    """Return whether it belongs to a task that is plainly a check, and no second test suite."""

    def is_usual(task: Task) -> bool:
        return task.source != "workflow" and bool(_USUAL.fullmatch(task.name))

    if roles.is_linter(step) and any(task.name == "test" for task in step.chain):
        return True
    if _TESTS.search(step.task.name) and not is_usual(step.task):
        return False
    return step.is_in_ci or any(map(is_usual, step.chain))


def is_outward(tree: Tree, step: Step) -> bool:
    """Return whether it may reach another machine, as any program that we can't name may."""
    line = step.text if step.stands_alone else step.task.text
    return is_unresolved(step.program) or outward.reaches_out(tree, step.folder, line)
