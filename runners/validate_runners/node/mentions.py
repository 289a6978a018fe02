"""The checks for a package's scripts, test commands, tools and suites, as bars name them."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from validate_core.api import COVERAGE_MEASURES, Check, is_within, join_path, shell
from validate_runners.common.npm.packages import Package, node_packages, package_at
from validate_runners.common.own_checks import answers, hazards, tool_uses
from validate_runners.common.own_checks.answers import Answer, Query, Stack, SuiteName
from validate_runners.common.own_checks.model import Step, Task
from validate_runners.node import argv, coverage_scope, scripts, sources, suites
from validate_runners.node.frameworks import FrameworkCommand
from validate_runners.node.scripts import ScriptStep
from validate_runners.node.tools import mentions as tools

_FRAMEWORKS = ("jest", "vitest", "mocha", "ava", "tape")
_COVERAGE_TOOLS = ("istanbul", "nyc", "c8")
_PLAYWRIGHT = "playwright-test"
#: These report, measure or spread the tests, and leave the outcome as it is.
_REPORTING = re.compile(
    r"--(no-)?(coverage|collectCoverage|verbose|silent|colors?|runInBand|passWithNoTests|watchAll"
    r"|experimental-test-coverage|coverage\.(enabled|reporter|provider)|coverageReporters"
    r"|maxWorkers)(=.*)?|-i"
)
_MEASURES = re.compile(r"--coverage\b|--collectCoverage|\b(c8|nyc) ")
_SETS_FLOOR = re.compile(r"--(check-coverage|100|lines|branches|functions)\b|[tT]hreshold")
_REPORT_STEP = re.compile(r"(c8|nyc) report\b(?!.*check)")


class NodeStack(Stack):
    def of_step(self, step: Step, query: Query) -> Answer | None:
        package = package_at(query.tree, step.folder)
        if package is None:
            return None
        if step.words[:2] == ("playwright", "test"):
            is_plain = all(word.startswith("--reporter=") for word in step.words[2:])
            planned = [c for c in _playwright(query) if c.cwd == step.folder and is_plain]
            return Answer(planned) if planned else None
        script = next((task for task in step.chain if task.source == "script"), None)
        if script and (builds := _builds(script, query)):
            return Answer(builds)
        if script and _name_of(script, package) == "build":
            return None
        found = tools.of_step(step, query, package)
        if found and (found.is_exact or not script):
            return found
        return (
            (script and _of_script(step, script, query)) or found or _of_call(step, query, package)
        )

    def of_tool(self, name: str, options: Sequence[str], query: Query) -> Answer | None:
        if name == "playwright":
            return Answer(_playwright(query)) if _playwright(query) else None
        if name in _COVERAGE_TOOLS:
            return answers.checks_or_obstacle(query.suites("node"), name)
        if name in _FRAMEWORKS:
            return answers.checks_or_obstacle(list(_running(name, query)), name)
        return tools.with_options(name, options, query) if options else None

    def of_suite(self, name: SuiteName, query: Query) -> Answer | None:
        if name.key in ("e2e", "browser") and _playwright(query):
            return Answer(_playwright(query))
        return answers.joined(_of_suite(name, query, each) for each in node_packages(query.tree))


def _playwright(query: Query) -> list[Check]:
    return [check for check in query.planned if check.tool == _PLAYWRIGHT]


def _name_of(script: Task, package: Package) -> str:
    """Return the script that was asked for, of which `script` may be the `pre` or `post`."""
    main = re.sub(r"^(pre|post)", "", script.name)
    return main if main in package.scripts else script.name


def _passed(script: Task, package: Package, query: Query) -> str:
    """Return the arguments that the caller adds to the script."""
    name = _name_of(script, package)
    calls = (t for s in query.steps for t in s.chain if (t.name, t.folder) == (name, script.folder))
    text = next((task.text for task in calls if task.source == "script"), "")
    return text.removeprefix(package.scripts.get(name, "").strip()).strip()


def _builds(script: Task, query: Query) -> list[Check]:
    package = package_at(query.tree, script.folder)
    if not package or _name_of(script, package) != "build" or _passed(script, package, query):
        return []
    here = (c for c in query.planned if (c.check_class, c.cwd) == ("build", script.folder))
    return [c for c in here if c.tool == "bundler" or (c.command or "").endswith(" build")]


def _of_script(step: Step, script: Task, query: Query) -> Answer | None:
    """Answer for a step of a script that runs tests, with the check that runs all of the script."""
    tree, package = query.tree, package_at(query.tree, script.folder)
    if package is None:
        return None
    name, passed = _name_of(script, package), _passed(script, package, query)
    if name == "test" and package.members and not passed:
        # A workspace's script is spread over the checks of its members.
        around = [c for c in query.planned if c.tool in (suites.SETUP, suites.CLOSING)]
        inside = [c for c in (*query.suites("node"), *around) if is_within(c.cwd, package.folder)]
        kinds = {each.kind for each in scripts.steps_of(tree, package, name)}
        return Answer(inside) if inside and kinds & {"members", "test"} else None
    caller = step.chain.index(script)
    variables = _variables(step.chain[caller - 1].text) if caller else ""
    command = f"{variables}npm run {shlex.quote(name)}" + (f" -- {passed}" if passed else "")
    own = scripts.steps_in(tree, package, command)
    kinds = {each.kind for each in scripts.steps_in(tree, package, step.text)}
    is_run = not kinds & {"idle", "members"} and step.folder == package.folder
    has_tests = any(each.kind == "test" for each in own)
    if not is_run or not (has_tests or name == "test"):
        return None
    if planned := _of_planned(query, package, own):
        return planned
    others = [
        s for s in query.steps if script.folder == s.folder and not _is_test(query, package, s)
    ]
    if not has_tests or hazards.obstacle(tree, command, others):
        return None
    if variables or passed:
        return Answer([_new(query, package, command=command)])
    return Answer([_new(query, package, script=name)])


def _variables(text: str) -> str:
    """Return what a caller sets before it starts a script, such as `TZ=UTC `."""
    assigned = (word.raw for each in shell.parse(text).commands for word in each.assignments)
    return "".join(f"{word} " for word in assigned if not word.startswith("CI="))


def _is_test(query: Query, package: Package, step: Step) -> bool:
    return any(each.kind == "test" for each in scripts.steps_in(query.tree, package, step.text))


def _of_call(step: Step, query: Query, package: Package) -> Answer | None:
    """Answer for a framework that the row or a target starts itself."""
    if step.folder != package.folder or not _is_test(query, package, step):
        return None
    env = tool_uses.usable_variables(step.env)
    exported = "".join(f"{k}={shlex.quote(v)} " for k, v in env.items() if f"{k}=" not in step.text)
    own = scripts.steps_in(query.tree, package, exported + step.text)
    planned = _of_planned(query, package, own)
    return planned or Answer([_new(query, package, command=exported + step.text)])


def _of_planned(query: Query, package: Package, own: Sequence[ScriptStep]) -> Answer | None:
    for check in (each for each in query.suites("node") if each.cwd == package.folder):
        steps = suites.declared_steps(query.tree, package, check)
        others = {each.text for each in steps}
        more = (each for each in own if each.kind in ("other", "lint") and each.text not in others)
        if not all(_REPORT_STEP.match(each.text) for each in more):
            continue
        wanted, run = _work(own), _work(steps)
        if wanted == run and not _has_own_floor(query, package, own, steps):
            return Answer([check])
        if files := _part_of(query, package, wanted, run):
            return Answer(tests=files)
    return None


def _work(steps: Sequence[ScriptStep]) -> list[tuple[str, ...]]:
    """Return the words of each test step that decide which tests run, and how."""
    found = []
    for step in (each for each in steps if each.kind == "test"):
        call = FrameworkCommand.of(step)
        head = [word for word in call.head[: call.wrapper] if word not in ("cross-env", "env")]
        if call.wrapper is not None:
            head.append(step.program)
        words = map(shell.unquote, (*step.prelude, *head, *call.arguments))
        found.append(tuple(w for w in words if not (_REPORTING.fullmatch(w) or w == "CI=true")))
    return found


def _has_own_floor(
    query: Query, package: Package, own: Sequence[ScriptStep], planned: Sequence[ScriptStep]
) -> bool:
    """Return whether the row's steps hold coverage to a threshold, and the planned ones don't."""
    mine, theirs = ([s.words for s in each if s.kind == "test"] for each in (own, planned))
    text = " ".join(word for words in mine for word in words)
    if mine == theirs or not _MEASURES.search(text):
        return False
    if _SETS_FLOOR.search(text):
        return True
    # jest and vitest apply their own thresholds whenever we measure coverage.
    is_measured = not query.context.wanted.isdisjoint(COVERAGE_MEASURES) and "--cov" in text
    settings = sources.test_settings(query.tree, package)
    return coverage_scope.has_threshold(settings) and not is_measured


def _part_of(
    query: Query, package: Package, wanted: list[tuple[str, ...]], run: list[tuple[str, ...]]
) -> list[str]:
    """Return the paths that the row adds to the planned call of jest or vitest, if that is all."""
    if query.needs_number or len(wanted) != 1 or run not in ([("jest",)], [("vitest",)]):
        return []
    program, *named = wanted[0]
    paths = [join_path(package.folder, word) for word in named]
    files = list(sources.test_sources(query.tree, package))
    is_part = all(any(is_within(file, path) for file in files) for path in paths)
    chosen = (file for file in files if any(is_within(file, path) for path in paths))
    return paths if is_part and program == run[0][0] and not query.may_skip(chosen) else []


def _new(query: Query, package: Package, *, command: str | None = None, script: str = "") -> Check:
    options = {"script": script} if script else {}
    check = Check("", "node", "tests", command, cwd=package.folder, options=options)
    return suites.complete(check, query.context, package)


def _running(framework: str, query: Query) -> Iterator[Check]:
    """Yield the planned checks that start the framework, or else the first script that does."""
    tree = query.tree
    for package in node_packages(tree):
        here = (check for check in query.suites("node") if check.cwd == package.folder)
        planned = [
            check
            for check in here
            if any(s.framework == framework for s in suites.declared_steps(tree, package, check))
        ]
        yield from planned
        for name in () if planned else filter(answers.says_tests, package.scripts):
            steps = scripts.steps_of(tree, package, name)
            if steps and all(step.framework == framework for step in steps):
                yield _new(query, package, script=name)
                break


def _of_suite(name: SuiteName, query: Query, package: Package) -> Answer | None:
    tree = query.tree
    steps = [step for step in suites.test_steps(tree, package) if step.kind == "test"]
    for path in tree.named("jest*.*", "vitest*.*"):
        framework, *parts = re.split(r"[.-]", os.path.relpath(path, package.folder))
        if framework in ("jest", "vitest") and "config" in parts and any(map(name.fits, parts)):
            command = shlex.join([framework, "--config", os.path.relpath(path, package.folder)])
            return Answer([_new(query, package, command=command)])
    files = [p for p in sources.test_sources(tree, package) if name.holder(p, package.folder)]
    if not (files and steps):
        return None
    call = FrameworkCommand.of(steps[0])
    # The script's own files give way to the suite's. The values of its options stay.
    options = [
        word
        for before, word in zip(("", *call.arguments), call.arguments, strict=False)
        if word.startswith("-")
        or before in ("-r", "--require", "--import", "-c", "--config")
        or (before.startswith("-") and not re.search(r"[*/]|^tests?$", word))
    ]
    named = (shlex.quote(os.path.relpath(path, package.folder)) for path in files)
    head = argv.without(call.head, ("--check-coverage", "--100"), ())
    command = " && ".join([*steps[0].prelude, " ".join([*head, *options, *named])])
    own = scripts.steps_in(tree, package, command)
    is_hidden = name.key in sources.test_settings(tree, package).lower()
    planned = None if is_hidden else _of_planned(query, package, own)
    return planned or Answer([_new(query, package, command=command)])
