"""Which checks a repository's Maven and Gradle builds call for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from validate_core.api import (
    LINT_MEASURES,
    Check,
    InputError,
    PlanContext,
    Tree,
    check_id_for,
    join_path,
)
from validate_runners.common import building, formatting
from validate_runners.common.builds import options as build_options
from validate_runners.common.builds import proof
from validate_runners.common.builds.modules import Build, split_by_change
from validate_runners.java import formatters, gradle_scripts, poms
from validate_runners.java.filenames import GRADLE_FILES, SUFFIXES
from validate_runners.java.sources import LINTERS, contains_tests

#: For a bar on a build that sets up no linter. Its default rules find faults, not layout.
_DEFAULT_LINTER = "pmd"
_FORMATTER = "spotless"
_CLASSES = ("tests", "coverage", "build", "lint")


def detect(context: PlanContext) -> Iterator[Check]:
    tree = context.tree
    maven = [build for build in poms.builds(tree) if _tool_in(tree, build.folder) == "maven"]
    for build in maven:
        yield from _checks("maven", build, context)
    taken = {module.folder for build in maven for module in build.modules}
    for other in gradle_scripts.builds(tree):
        if other.folder not in taken:
            yield from _checks("gradle", other, context)


def complete(check: Check, context: PlanContext) -> Check:
    build_options.extra_arguments(check)
    tree = context.tree
    tool = check.options.get("tool") or _tool_of(check.command or "") or _tool_in(tree, check.cwd)
    if tool not in ("maven", "gradle", None):
        raise InputError(f"the option `tool` is maven or gradle, not `{tool}`")
    if check.command:
        provides = build_options.measures_for_tests(context, check.check_class)
        is_tests = check.check_class in ("tests", "coverage")
        check = replace(check, provides=provides if is_tests else ())
        return replace(check, tool=tool or "java", locks=(_lock(tool or "maven", check.cwd),))
    if tool is None:
        raise InputError(f"`{check.cwd}` has no pom.xml or Gradle build; set `cwd` or `command`")
    if check.check_class not in (*_CLASSES, "gate"):
        known = ", ".join(_CLASSES)
        raise InputError(f"the `java` runner has no class `{check.check_class}`: use {known}")
    build = (poms if tool == "maven" else gradle_scripts).build_at(tree, check.cwd)
    check = replace(check, options={**check.options, "tool": tool}, locks=(_lock(tool, check.cwd),))
    if check.check_class == "lint":
        linter = check.options.get("linter") or next(iter(_linters(build)), _DEFAULT_LINTER)
        if linter not in LINTERS:
            raise InputError(f"the option `linter` is one of {', '.join(LINTERS)}, not `{linter}`")
        return _as_lint_check(check, linter)
    if check.check_class == "build":
        return replace(check, tool=tool)
    kind = "tests" if check.check_class == "gate" else check.check_class
    provides = build_options.measures_for_tests(context, kind)
    check = replace(check, check_class=kind, tool=tool, provides=provides)
    return building.answering(check, context)


def _checks(tool: str, build: Build[Any], context: PlanContext) -> Iterator[Check]:
    folder, file = build.folder, next(m.file for m in build.modules if m.folder == build.folder)
    check = Check(
        check_id_for(tool, folder),
        runner="java",
        check_class="build",
        cwd=folder,
        tool=tool,
        options={"tool": tool},
        reason=f"{file} describes a build with no tests",
        locks=(_lock(tool, folder),),
    )
    if _has_tests(build, context):
        provides = build_options.measures_for_tests(context)
        reason = f"{file} describes a build with tests"
        check = replace(check, check_class="tests", provides=provides, reason=reason)
    yield from split_by_change(building.answering(check, context), build, context)
    if build_options.needs_own_build(check, context):
        yield replace(
            check,
            check_id=check_id_for(f"{tool}-build", folder),
            check_class="build",
            options={"tool": tool, "tests": "skip"},
            provides=(building.MEASURE,),
            reason=building.REASON,
        )
    if formatting.is_wanted(context) and _FORMATTER not in _linters(build):
        yield from formatters.checks(check, build, context)
    reasons = {linter: f"the build sets up {linter}" for linter in _linters(build)}
    asked = build_options.reason_wanted(context, LINT_MEASURES)
    if asked and reasons.keys() <= {_FORMATTER} and context.tree.under(folder, ".java"):
        reasons[_DEFAULT_LINTER] = asked
    for linter, reason in reasons.items():
        named = replace(check, check_id=check_id_for(linter, folder), reason=reason)
        if linter == _FORMATTER:
            # Its settings may name any file, whichever module that is in.
            yield _as_lint_check(named, linter)
        else:
            yield from split_by_change(_as_lint_check(named, linter), build, context)


def _as_lint_check(check: Check, linter: str) -> Check:
    options = {**check.options, "linter": linter}
    provides = ("findings_total", "format_errors") if linter == _FORMATTER else LINT_MEASURES
    return replace(check, check_class="lint", tool=linter, options=options, provides=provides)


def _linters(build: Build[Any]) -> list[str]:
    return [name for name in LINTERS if any(name in module.linters for module in build.modules)]


def _has_tests(build: Build[Any], context: PlanContext) -> bool:
    tree = context.tree
    paths = (path for module in build.modules for path in tree.under(module.folder, *SUFFIXES))
    if any("/src/test/" in f"/{path}" and contains_tests(tree, path) for path in paths):
        return True
    if any(contains_tests(tree, path) for path in tree.under(build.folder, *SUFFIXES)):
        return True
    return any(map(build.owners, proof.deleted_tests(context.change, contains_tests)))


def _tool_in(tree: Tree, folder: str) -> str | None:
    """Return the folder's build tool. Maven wins, unless its POM only lists dependencies."""

    def has(*names: str) -> bool:
        return any(join_path(folder, name) in tree for name in names)

    pom = tree.read_source(join_path(folder, "pom.xml"))
    if has(*GRADLE_FILES) and not (has("mvnw") or "<build>" in pom or "<modules>" in pom):
        return "gradle"
    return "maven" if has("pom.xml") else None


def _tool_of(command: str) -> str | None:
    if "gradle" in command:
        return "gradle"
    return "maven" if "mvn" in command else None


def _lock(tool: str, folder: str) -> str:
    return join_path(folder, "target" if tool == "maven" else "build")
