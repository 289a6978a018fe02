"""The checks for Maven's and Gradle's commands, tools and suites, as bars name them."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Check, Tree, is_within, join_path
from validate_runners.common.own_checks import answers, tool_uses
from validate_runners.common.own_checks.answers import Answer, Query, Stack, SuiteName
from validate_runners.common.own_checks.model import Step
from validate_runners.common.tool_engine import adapter
from validate_runners.java import planning
from validate_runners.java.filenames import GRADLE_FILES, SUFFIXES
from validate_runners.java.sources import LINTERS, class_name, contains_tests

_TOOLS = {"mvn": "maven", "mvnw": "maven", "gradle": "gradle", "gradlew": "gradle"}
_TEST_TOOLS = ("junit", "testng", "surefire", "jacoco")
#: These log, cache or spread the build, and leave the outcome as it is.
_REPORTING = re.compile(
    r"-[BqeVUXis]|-ntp|-fae|-T.+|--(batch-mode|quiet|errors|no-transfer-progress|show-version|info"
    r"|fail-at-end|stacktrace|continue|(no-)?(daemon|build-cache|parallel)|console=.*|rerun-tasks)"
    r"|clean|jacoco:(report|prepare-agent)|jacocoTestReport"
)
_RUNS_TESTS = ("test", "package", "verify", "install", "integration-test", "check", "build")
#: These also run the linters and the floors of coverage that the build sets up.
_RUNS_CHECKS = {"verify", "install", "check", "build"}
_CHECKS_COVERAGE = ("jacoco:check", "jacocoTestCoverageVerification")
_SKIPS_TESTS = re.compile(r"-DskipTests|-Dmaven\.test\.skip|(-x|--exclude-task) test")
_LINTER_GOAL = re.compile(rf"({'|'.join(LINTERS)})(:check|:apply|Check|Apply|Main|Test)")
_MUTATES = re.compile(r"(pitest|org\.pitest:pitest-maven):mutationCoverage|pitest")
_GRADLE_SUITE = re.compile(r":?(\w+:)*(\w*Tests?|test)")
_FAILSAFE_CLASS = re.compile(r"IT[A-Z].*|.*IT(Case)?")


class JavaStack(Stack):
    def of_step(self, step: Step, query: Query) -> Answer | None:
        tool, folder = _TOOLS.get(step.program), step.folder
        names = ("pom.xml",) if tool == "maven" else GRADLE_FILES
        if not tool or not any(join_path(folder, name) in query.tree for name in names):
            return None
        words = [word for word in step.words[1:] if not _REPORTING.fullmatch(word)]
        if re.search(r"deploy|publish|release:", step.text):
            return None
        if mutating := _of_pitest(query, folder, words):
            return mutating
        if words in (["compile"], ["assemble"]) or _SKIPS_TESTS.search(step.text):
            goal = _SKIPS_TESTS.sub("", " ".join(words)).strip()
            is_plain = goal in ("compile", "assemble", "package")
            builds = query.builds("java", folder) if is_plain else []
            return Answer(builds) if builds else None
        goals = [found for found in map(_LINTER_GOAL.fullmatch, words) if found]
        # We read a linter's report, and only its own goal knows which findings fail the build.
        linters = [_linter(query, folder, tool, goal[1]) for goal in goals]
        found = Answer(linters, is_exact=all(goal[1] == "spotless" for goal in goals))
        rest = [word for word in words if not _LINTER_GOAL.fullmatch(word)]
        if goals and not rest:
            return found
        tests = _of_tests(step, query, tool, rest)
        return tests and tests + found

    def of_tool(self, name: str, options: Sequence[str], query: Query) -> Answer | None:
        if re.sub(r" ?\d+$", "", name) in _TEST_TOOLS:
            return answers.checks_or_obstacle(query.suites("java"), name)
        builds = {c.cwd: c.options.get("tool", "") for c in query.planned if c.runner == "java"}
        if name in LINTERS:
            checks = [_linter(query, folder, tool, name) for folder, tool in builds.items()]
            return answers.checks_or_obstacle(checks, name)
        if name in ("maven", "gradle"):
            return answers.checks_or_obstacle([c for c in query.planned if c.tool == name], name)
        return None

    def of_suite(self, name: SuiteName, query: Query) -> Answer | None:
        builds = {check.cwd: check.tool for check in query.suites("java")}
        return answers.joined(_of_suite(name, query, *each) for each in builds.items())


def _of_pitest(query: Query, folder: str, words: Sequence[str]) -> Answer | None:
    """PIT's check compiles the tests, and stops if one fails."""
    rest = [word for word in words if not _MUTATES.fullmatch(word)]
    options = [word for word in rest if word not in ("compile", "test-compile", "test")]
    if len(rest) == len(words) or not all(word[:2] in ("-D", "-P") for word in options):
        return None
    args = shlex.join(word for word in options if not word.startswith("-DoutputFormats"))
    new = adapter.adapter_for("pitest").check(folder, "")
    new = replace(new, options={"args": args} if args else {})
    alike = (
        c for c in query.planned if (c.tool, c.cwd, c.options) == (new.tool, folder, new.options)
    )
    return Answer([next(alike, new)])


def _linter(query: Query, folder: str, tool: str, name: str) -> Check:
    planned = (c for c in query.planned if (c.tool, c.cwd) == (name, folder))
    # One for a part of the modules has more options.
    whole = next((c for c in planned if c.options.keys() <= {"tool", "linter"}), None)
    options = {"linter": name} | ({"tool": tool} if tool else {})
    return whole or planning.complete(
        Check("", "java", "lint", cwd=folder, options=options), query.context
    )


def _of_tests(step: Step, query: Query, tool: str, words: Sequence[str]) -> Answer | None:
    planned = [c for c in query.suites("java") if (c.tool, c.cwd) == (tool, step.folder)]
    variables = tool_uses.usable_variables(step.env)
    is_whole = all(word in (*_RUNS_TESTS, *_CHECKS_COVERAGE) for word in words) and not variables
    if planned and is_whole and (words or "jacoco" in step.text):
        linters = [c for c in query.planned if c.tool in LINTERS and c.cwd == step.folder]
        linters = linters if _RUNS_CHECKS.intersection(words) else []
        enforced = [c for c in linters if _is_set_up(query.tree, step.folder, c.tool)]
        is_exact = not (enforced or set(_CHECKS_COVERAGE).intersection(words))
        return Answer([*planned, *enforced], is_exact=is_exact)
    if not any(word in _RUNS_TESTS or _GRADLE_SUITE.fullmatch(word) for word in words):
        return None
    # `install` would put the build into the user's own repository.
    typed = ["verify" if word == "install" else word for word in step.words]
    prefix = "".join(f"{name}={shlex.quote(value)} " for name, value in variables.items())
    return Answer([_new(query, step.folder, tool, typed[1:], prefix + typed[0])])


def _is_set_up(tree: Tree, folder: str, name: str) -> bool:
    return name in _scripts(tree, folder).lower()


def _scripts(tree: Tree, folder: str) -> str:
    paths = (path for path in tree.named("pom.xml", *GRADLE_FILES) if is_within(path, folder))
    return "\n".join(map(tree.read_source, paths))


def _new(query: Query, folder: str, tool: str, words: Sequence[str], program: str = "") -> Check:
    plain, wrapper = ("mvn", "mvnw") if tool == "maven" else ("gradle", "gradlew")
    program = program or (f"./{wrapper}" if join_path(folder, wrapper) in query.tree else plain)
    # A task that is up to date writes no report.
    fresh = ["--rerun-tasks"] if tool == "gradle" and "--rerun-tasks" not in words else []
    command = f"{program} {shlex.join([*words, *fresh])}"
    return planning.complete(Check("", "java", "tests", command, cwd=folder), query.context)


def _of_suite(name: SuiteName, query: Query, folder: str, tool: str) -> Answer | None:
    tree, scripts = query.tree, _scripts(query.tree, folder)
    sources = [path for path in tree.under(folder, *SUFFIXES) if contains_tests(tree, path)]
    classes = sorted({class_name(path) for path in sources if name.holder(path, folder)})
    if tool == "gradle":
        tasks = [task for task in re.findall(r"\b[a-z]\w*Tests?\b", scripts) if name.fits(task)]
        filters = [word for each in classes for word in ("--tests", f"*{each}")]
        words = tasks[:1] or (["test", *filters] if classes else [])
        return Answer([_new(query, folder, tool, words)]) if words else None
    profiles = list(filter(name.fits, re.findall(r"<profile>\s*<id>([^<]+)", scripts)))
    if profiles:
        return Answer([_new(query, folder, tool, ["verify", f"-P{profiles[0]}"])])
    if name.key == "integration":
        late = [path for path in sources if _FAILSAFE_CLASS.fullmatch(class_name(path))]
        is_planned = "failsafe" in scripts and "<profile>" not in scripts
        if late and is_planned and not (query.needs_number or query.may_skip(late)):
            return Answer(tests=[*late, *(p for p in sources if class_name(p) in classes)])
        if late and "failsafe" in scripts:
            holder = re.search(r"(?s)<profile>\s*<id>([^<]+)((?!</profile>).)*failsafe", scripts)
            return Answer(
                [_new(query, folder, tool, ["verify", *([f"-P{holder[1]}"] if holder else [])])]
            )
        classes += map(class_name, late)
    words = ["test", f"-Dtest={','.join(classes)}", "-Dsurefire.failIfNoSpecifiedTests=false"]
    return Answer([_new(query, folder, tool, words)]) if classes else None
