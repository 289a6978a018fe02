"""The checks for Python's test commands, tools and suites, as bars name them."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from validate_core.api import Check, Tree, installed_tools, is_within, join_path
from validate_runners.common.own_checks import answers, tool_uses
from validate_runners.common.own_checks.answers import Answer, Query, Stack, SuiteName
from validate_runners.common.own_checks.model import Step, join_variables
from validate_runners.common.tool_engine import adapter, settings_files
from validate_runners.python import own_suite, pytest_calls, suites
from validate_runners.python.packages import source_roots
from validate_runners.python.projects import own_files, python_projects
from validate_runners.python.pytest_calls import PytestCall
from validate_runners.python.tool_settings import coverage_settings, pytest_settings

_COVERAGE_TOOLS = ("coverage.py", "pytest-cov")
_COVERAGE_REPORTS = ("report", "xml", "html", "json", "lcov")
#: What unittest and Django may be told without a change to which tests run.
_WHOLE_SUITE = re.compile(
    r"(python -m (unittest|django)|python \S*manage\.py)( test| discover)?"
    r"( -[vqbf]\d?| --(verbose|buffer|failfast|no-?input|keepdb)| (-v|--verbosity)[ =]\d| -t \.)*"
    r"( (-s )?(?P<start>[\w./]+))?( -[vqbf]\d?| -t \.| --no-?input)*"
)
_PLAIN_AUDIT = re.compile(
    r"pip[-_]audit( (\.|-r requirements\.txt|--desc|--strict|-S|--progress-spinner[ =]\w+))*"
)


class PythonStack(Stack):
    def of_step(self, step: Step, query: Query) -> Answer | None:
        if _PLAIN_AUDIT.fullmatch(" ".join((step.program, *step.words[1:]))):
            audits = [c for c in query.planned if (c.tool, c.cwd) == ("pip-audit", step.folder)]
            return Answer(audits or [adapter.adapter_for("pip-audit").check(step.folder, "")])
        if step.program == "coverage":
            return _of_coverage_step(step, query)
        framework = own_suite.framework_of(step)
        if not framework:
            return None
        env = join_variables(tool_uses.usable_variables(step.env))
        if framework == "pytest":
            words = list(tool_uses.relative_words(step, step.words[1:]))
            words += _interpreter_options(step)
            found = pytest_calls.answer(query, PytestCall.of(query, step.folder, words, env))
        else:
            found = _of_other_framework(step, query, env)
        return found + _coverage_demands(step, query.tree)

    def of_tool(self, name: str, options: Sequence[str], query: Query) -> Answer | None:
        planned = query.suites("python")
        if name == "pytest" and options:
            return pytest_calls.answer(query, PytestCall.of(query, ".", options))
        if name == "pytest":
            checks = [
                c if _runs_pytest(c) else pytest_calls.check_in(query, c.cwd) for c in planned
            ]
            return answers.checks_or_obstacle(checks, name)
        if name == "unittest":
            return answers.checks_or_obstacle([c for c in planned if _is_unittest(query, c)], name)
        if name in _COVERAGE_TOOLS or (name == "coverage" and _is_only_python(query)):
            floors = answers.values_of(" ".join(options), "--(?:cov-)?fail-under")
            return answers.checks_or_obstacle(planned, name) + Answer(floors=_floor(floors))
        if name in ("pyright", "basedpyright") and list(options) == ["--strict"]:
            return _of_strict_pyright(name, query)
        return None

    def of_suite(self, name: SuiteName, query: Query) -> Answer | None:
        folders = python_projects(query.tree)
        return answers.joined(each for f in folders for each in _of_suite(name, query, f))


def _is_only_python(query: Query) -> bool:
    """The bare word may well mean the measure, which other languages have too."""
    runners = {c.runner for c in query.planned if c.check_class in answers.TEST_CLASSES}
    return runners == {"python"}


def _runs_pytest(check: Check) -> bool:
    return check.tool == "pytest"


def _is_unittest(query: Query, check: Check) -> bool:
    return not _runs_pytest(check) or suites.suits_unittest(query.tree, check.cwd)


def _interpreter_options(step: Step) -> list[str]:
    """Return `python -W error -m pytest`'s filter, which its launcher took with it."""
    launcher = step.text.rpartition("pytest")[0]
    return [f"-W{value}" for value in re.findall(r" -W ?(\S+)", launcher)]


def _of_other_framework(step: Step, query: Query, env: str) -> Answer:
    command, framework = own_suite.command_of(step), own_suite.framework_of(step)
    whole = _WHOLE_SUITE.fullmatch(command)
    start = join_path(step.folder, (whole and whole["start"]) or ".")
    sources = suites.test_sources(query.tree, step.folder)
    is_whole = whole and all(is_within(path, start) for path in sources)
    for check in query.suites("python"):
        if check.cwd == step.folder and env in ("", check.options.get("env")):
            is_same_kind = (check.tool == "django") == (framework == "django")
            is_plain = _WHOLE_SUITE.fullmatch(check.command or "") or not check.command
            is_alike = is_same_kind and is_plain and _is_unittest(query, check)
            if check.command == command or (is_whole and is_alike):
                return Answer([check])
    options = {"env": env} if env else {}
    new = Check("", "python", "tests", command, cwd=step.folder, options=options)
    return Answer([pytest_calls.completed(query, new, "python")])


def _of_coverage_step(step: Step, query: Query) -> Answer | None:
    action = "".join(step.words[1:2])
    if action in ("erase", "combine"):
        return Answer()
    if action not in _COVERAGE_REPORTS:
        return None
    stated = answers.values_of(step.text, "--fail-under") or _settings_floor(
        query.tree, step.folder
    )
    included = answers.values_of(step.text, "--include")
    paths = _measured_paths(query.tree, step.folder, [re.sub(r"/?\*.*", "", p) for p in included])
    if any(map(own_suite.framework_of, query.steps)):
        return Answer(paths=paths, floors=_floor(stated))
    # It reports on a run that the row leaves unsaid.
    planned = [check for check in query.suites("python") if is_within(check.cwd, step.folder)]
    found = answers.checks_or_obstacle(planned, "coverage.py")
    return found + Answer(paths=paths, floors=_floor(stated))


def _coverage_demands(step: Step, tree: Tree) -> Answer:
    floors = answers.values_of(step.text, "--cov-fail-under")
    if not floors and re.search(r" --cov\b", step.text):
        floors = _settings_floor(tree, step.folder)
    named = answers.values_of(step.text, "--cov|--source")
    return Answer(paths=_measured_paths(tree, step.folder, named), floors=_floor(floors))


def _floor(values: Sequence[str]) -> tuple[str, ...]:
    return answers.floor(values[-1]) if values else ()


def _settings_floor(tree: Tree, folder: str) -> list[str]:
    text = tree.read_source(coverage_settings(tree, folder) or "")
    return re.findall(r"^\s*fail_under\s*[=:]\s*([\d.]+)", text, re.MULTILINE)


def _measured_paths(tree: Tree, folder: str, names: Sequence[str]) -> list[str]:
    """Return the folders and files for what `--cov` names: a path, or a module by its name."""
    found = []
    for name in names:
        homes = (join_path(root, name.replace(".", "/")) for root in source_roots(tree, folder))
        spellings = (join_path(folder, name), *(p for home in homes for p in (home, f"{home}.py")))
        found += [path for path in spellings if path in tree or tree.under(path, ".py")][:1]
    return found


def _of_strict_pyright(name: str, query: Query) -> Answer:
    """pyright has no option for it: only its settings can make it strict."""
    tool, tree = installed_tools()[name], query.tree
    checks = [check for check in query.planned if check.tool == name]
    checks = checks or [adapter.adapter_for(name).check(".", "")]
    for check in checks:
        text = tree.read_source(settings_files.settings_file(tool, tree, check.cwd) or "")
        if not re.search(r"typeCheckingMode\W+(strict|all)|^\W*strict\W+\[\s*\"", text, re.M):
            return Answer(
                obstacle=f'{name} is not strict here; set its typeCheckingMode to "strict"'
            )
    return Answer(checks)


def _of_suite(name: SuiteName, query: Query, folder: str) -> Iterator[Answer]:
    """Yield the answers for the suite's own files, and for the marked tests in other files."""
    tree = query.tree
    sources = list(suites.test_sources(tree, folder))
    holders = {path: name.holder(path, folder) for path in sources}
    switches = list(_switches(name, tree, folder))
    settings = pytest_settings(tree, folder)

    def call(*words: str) -> Answer:
        return pytest_calls.answer(query, PytestCall.of(query, folder, [*switches, *words]))

    own = [os.path.relpath(path, folder) for path in dict.fromkeys(filter(None, holders.values()))]
    planned = [check for check in query.suites("python") if check.cwd == folder]
    if own and planned and not any(map(_runs_pytest, planned)):
        yield _of_unittest_files(query, planned[0], [path for path in sources if holders[path]])
    elif own:
        is_deselecting = settings and any(w.startswith("-m") for w in settings.words("addopts"))
        yield call(*(("-m", "") if is_deselecting else ()), *own)
    if name.key == "unit":
        # Unit tests seldom carry their marker, so the unmarked ones would escape.
        return
    marks = {path: _marks(name, tree.read_source(path)) for path in sources if not holders[path]}
    used = sorted({mark for found in marks.values() for mark in found})
    if used:
        yield call(
            "-m", " or ".join(used), *(os.path.relpath(p, folder) for p in marks if marks[p])
        )
    elif not own and settings:
        # A conftest.py may set the marker.
        lines = settings.values.get("markers", "")
        listed = "\n".join(map(str, lines)) if isinstance(lines, list) else str(lines)
        for mark in filter(name.fits, re.findall(r"^\s*(\w+)", listed, re.MULTILINE)):
            yield call("-m", mark)


def _of_unittest_files(query: Query, planned: Check, paths: Sequence[str]) -> Answer:
    names = [os.path.relpath(path, planned.cwd) for path in paths]
    command = shlex.join(["python", "-m", "unittest", *names])
    if planned.tool == "django":
        labels = (name.removesuffix(".py").replace("/", ".") for name in names)
        start = planned.command or "python manage.py test --noinput"
        command = f"{start} {shlex.join(labels)}"
    new = Check("", "python", "tests", command, cwd=planned.cwd, options=planned.options)
    return Answer([pytest_calls.completed(query, new, planned.tool)])


def _marks(name: SuiteName, source: str) -> list[str]:
    return list(filter(name.fits, re.findall(r"\bmark\.(\w+)", source)))


def _switches(name: SuiteName, tree: Tree, folder: str) -> Iterator[str]:
    """Yield the project's own options, such as `--run-integration`, without which it is skipped."""
    for path in (path for path in own_files(tree, folder) if path.endswith("conftest.py")):
        found = re.findall(r"addoption\(\s*[\"'](--[\w-]+)[^)]*store_true", tree.read_source(path))
        yield from (each for each in found if name.fits(re.sub(r"^--(run|with)", "", each)))
