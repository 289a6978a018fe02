"""Which of the project's own commands this runner runs, and which no one does."""

from __future__ import annotations

import functools
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    Check,
    Job,
    NotRun,
    PlanContext,
    Tree,
    check_id_for,
    installed_languages,
    installed_tools,
    is_within,
    slug,
)
from validate_runners.common import building
from validate_runners.common.npm import bundlers
from validate_runners.common.npm.packages import Package, node_packages, package_at
from validate_runners.common.own_checks import outward, reader, roles, tool_uses
from validate_runners.common.own_checks.expansion import Expander
from validate_runners.common.own_checks.model import Step, Task, join_variables
from validate_runners.common.own_checks.sources import scripts
from validate_runners.common.tool_engine import planning, settings_files
from validate_runners.project import unknown_steps

#: The option of a check that we must not run, which says why.
OBSTACLE = "obstacle"
_NEVER_BUILT = (".md", ".rst", ".txt")


def checks(context: PlanContext) -> Iterator[Check]:
    suite = _test_target(context)
    for each in unknown_steps.sort_steps(context):
        if isinstance(each, unknown_steps.PlainCommand) and _is_touched(context, each.first.folder):
            yield _plain_check(each.first, each.command)
    if suite:
        yield Check(
            f"{suite.source}-test",
            check_class="tests",
            command=f"{suite.source} {suite.name}",
            tool=suite.source,
            reason=f"{suite.place} has {suite.title}, and no runner knows this project's tests",
            origin=str(suite.place),
        )
    yield from _builds(context)
    yield from _build_targets(context)
    if hooks := [task for task in _other_hooks(context) if not _obstacle(context, task)]:
        names = list(dict.fromkeys(task.name for task in hooks))
        yield Check(
            "pre-commit",
            check_class="lint",
            tool="pre-commit",
            options={"hooks": shlex.join(names)},
            reason=f"{hooks[0].place} has hooks that only pre-commit can run: {', '.join(names)}",
            origin=str(hooks[0].place),
        )


def not_run(context: PlanContext) -> Iterator[NotRun]:
    yield from reader.read(context.tree).unreadable
    suite = _test_target(context)
    for each in unknown_steps.sort_steps(context):
        if isinstance(each, NotRun) and not (suite and each.location == str(suite.place)):
            yield each
    yield from dict.fromkeys(_unavailable(context))
    for task in _other_hooks(context):
        if reason := _obstacle(context, task):
            yield NotRun(task.name, str(task.place), reason)


def typed_command(job: Job) -> str:
    """Return the check's command as a person can run it, with a package's programs in reach."""
    command = job.check.command or ""
    is_script = (job.check.origin or "").rpartition(":")[0].endswith("package.json")
    if is_script and job.check.check_class != "build":
        command = f"npx --no -c {shlex.quote(command)}"
    return job.from_root(command)


def _is_touched(context: PlanContext, folder: str) -> bool:
    return context.whole or any(is_within(path, folder) for path in context.change.paths)


def _plain_check(step: Step, command: str) -> Check:
    env = join_variables(tool_uses.usable_variables(step.env))
    return Check(
        check_id_for(slug(step.task.name) or "script", step.folder),
        check_class="gate",
        command=command,
        cwd=step.folder,
        tool=step.program,
        options={"env": env} if env else {},
        reason=step.reason,
        origin=str(step.place),
    )


def _test_target(context: PlanContext) -> Task | None:
    """Return `make test` or `just test`, in a project whose language has no runner."""
    tree = context.tree
    steps = [step for step in reader.steps(tree) if _is_test_target(step.chain[0])]
    if not steps or any(check.check_class == "tests" for check in context.config.checks):
        return None
    if any(each.runners and each.projects(tree) for each in installed_languages().values()):
        return None
    is_idle = all(map(roles.is_idle, steps))
    return None if is_idle or _reach_out(tree, steps) else steps[0].chain[0]


def _is_test_target(task: Task) -> bool:
    return task.source in ("make", "just") and task.name == "test"


def _reach_out(tree: Tree, steps: Sequence[Step]) -> bool:
    return any(unknown_steps.is_outward(tree, step) or roles.installs(step) for step in steps)


def _builds(context: PlanContext) -> Iterator[Check]:
    """Yield the `build` script of each touched package, unless its workspace's stands for it."""
    tree = context.tree
    sources = [path for path in context.change.paths if not path.endswith(_NEVER_BUILT)]
    owners = {package_at(tree, path) for path in sources}
    for package in node_packages(tree):
        root = package_at(tree, package.root) or package
        is_touched = any(each and package.folder in (each.folder, each.root) for each in owners)
        is_wanted = building.is_wanted(context, package.folder)
        is_left_to_root = root != package and "build" in root.scripts
        if is_left_to_root or not (is_touched or context.whole or is_wanted):
            continue
        is_declared = any(
            (check.check_class, check.cwd) == ("build", package.folder) or "build" in check.check_id
            for check in context.config.checks
        )
        if is_declared or "build" not in package.scripts or bundlers.bundler_of(tree, package):
            continue
        place = package.place_of(tree, "scripts", "build")
        check = Check(
            check_id_for("build", package.folder),
            check_class="build",
            command=shlex.join(_build_command(context, package)),
            cwd=package.folder,
            tool=package.manager,
            reason=f"{place} has the script `build`",
            origin=str(place),
        )
        if _is_plain_build(tree, package):
            yield building.answering(check, context)
        elif is_wanted:
            # Else a type check, or another package's build, would meet the bar in its place.
            obstacle = "it watches, installs or reaches beyond this machine"
            yield replace(building.answering(check, context), options={OBSTACLE: obstacle})


def _build_targets(context: PlanContext) -> Iterator[Check]:
    """Yield `make build` or `just build` for a bar, if it stays on this machine."""
    if not building.is_wanted(context, "."):
        return
    tree = context.tree
    tasks = [*scripts.targets(tree, ".", "make"), *scripts.targets(tree, ".", "just")]
    expander = Expander(tree, [*tasks, *scripts.package_scripts(tree)])
    for source in ("make", "just"):
        target = [task for task in tasks if (task.source, task.name) == (source, "build")]
        steps = [step for task in target for step in expander.steps(task)]
        if target and _stays_here(tree, steps):
            yield Check(
                f"{source}-build",
                check_class="build",
                command=f"{source} build",
                tool=source,
                provides=(building.MEASURE,),
                reason=f"{building.REASON}, and {target[0].place} has {target[0].title}",
                origin=str(target[0].place),
            )
            return


def _build_command(context: PlanContext, package: Package) -> Sequence[str]:
    is_installed = planning.has_program(context, package.folder, package.manager)
    return package.script_command("build") if is_installed else ("npm", "run", "build")


def _is_plain_build(tree: Tree, package: Package) -> bool:
    """Return whether its `build` script stays on this machine."""
    tasks = list(scripts.package_scripts(tree))
    folders = (package.folder, *package.members)
    names = ("prebuild", "build", "postbuild")
    chosen = (task for task in tasks if task.folder in folders and task.name in names)
    expander = Expander(tree, tasks)
    return _stays_here(tree, [step for task in chosen for step in expander.steps(task)])


def _stays_here(tree: Tree, steps: Sequence[Step]) -> bool:
    return not any("--watch" in step.words for step in steps) and not _reach_out(tree, steps)


def _other_hooks(context: PlanContext) -> Iterator[Task]:
    """Yield the hooks that no tool or test runner of ours stands for."""
    own = reader.read(context.tree)
    for task in own.hooks:
        steps = [step for step in own.steps if step.chain[0] is task]
        is_known = functools.partial(_is_run_by_us, context)
        rest = [step for step in steps if not is_known(step)]
        if len(rest) == len(steps) or not all(map(roles.is_idle, rest)):
            yield task


def _is_run_by_us(context: PlanContext, step: Step) -> bool:
    if not (found := roles.tool_of(step)):
        return roles.runs_tests(step)
    tool, hook = found[0], step.task.hook
    if tool.runner == "node" and hook and hook.is_isolated:
        package = package_at(context.tree, step.folder)
        return bool(package and tool.name in package.dependencies)
    return roles.is_enforced(step, tool) and planning.can_run(context, tool, step.folder)


def _obstacle(context: PlanContext, task: Task) -> str:
    steps = (step for step in reader.read(context.tree).steps if step.chain[0] is task)
    if any(unknown_steps.is_outward(context.tree, step) for step in steps):
        return outward.REASON
    return "it needs Docker" if task.hook and task.hook.needs_docker else ""


def _unavailable(context: PlanContext) -> Iterator[NotRun]:
    """Yield the tools and the test suites that the project runs and this machine can't."""
    tree = context.tree
    for step in reader.steps(tree):
        found = roles.tool_of(step)
        if step.obstacle and found and not tool_uses.steps_of(tree, found[0]):
            yield NotRun(step.text, str(step.place), f"its job has {step.obstacle}")
        elif roles.is_other_suite(step):
            reason = "it is a second test suite; declare it under `checks` to run it"
            yield NotRun(step.text, str(step.place), reason)
    for tool in installed_tools().values():
        if tool.package or not tool.started_as or tool.runner != "lint":
            continue
        steps = tool_uses.steps_of(tree, tool)
        places = [(str(step.place), step.folder) for step in steps if not step.task.hook]
        if tool.detect == "settings" and not steps:
            places += [(path, ".") for path in settings_files.settings_files(tool, tree)]
        if places and not planning.can_run(context, tool, places[0][1]):
            how = f"; get it with `{tool.install}`" if tool.install else ""
            yield NotRun(tool.name, places[0][0], f"it is not installed{how}", lacks_program=True)
