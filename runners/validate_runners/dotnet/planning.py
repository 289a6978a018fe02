"""Which checks a repository's .NET projects call for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from validate_core.api import (
    LINT_MEASURES,
    Change,
    Check,
    InputError,
    PlanContext,
    Tree,
    check_id_for,
    folder_of,
    is_within,
    join_path,
)
from validate_runners.common import building, formatting
from validate_runners.common.builds import options as build_options
from validate_runners.common.builds.modules import Build, split_by_change
from validate_runners.dotnet import projects
from validate_runners.dotnet.filenames import PROJECT_ENDINGS, SUFFIXES
from validate_runners.dotnet.projects import Project, contains_tests

_Class = Literal["build", "lint", "audit"]
_LINTERS = ("analyzers", "format")
_AUDIT_MEASURES = ("findings_total", "vulnerabilities")
_PACKAGE_FILE_ENDINGS = (*PROJECT_ENDINGS, ".props", ".targets", ".lock.json")
_ANALYSIS = re.compile(
    r"<(EnforceCodeStyleInBuild|EnableNETAnalyzers)>\s*true|<(AnalysisMode|AnalysisLevel)\w*>"
    r"|<CodeAnalysisRuleSet>|Reference\s+Include=\"(StyleCop|Roslynator|SonarAnalyzer|[\w.]+Analyzers?\")",
    re.IGNORECASE,
)
_SEVERITIES = re.compile(r"(?m)^\s*dotnet_(analyzer_)?diagnostic\.\S+\s*=\s*(warning|error)")
_FORMAT_SETTINGS = re.compile(
    r"(?m)^\s*(csharp_|visual_basic_|dotnet_(style|sort|naming)|\[.*\b(cs|vb)\b.*\])"
)
_PACKAGE = re.compile(r"(?s)<(?:Global)?Package(?:Reference|Version)\b.*?(?:/>|</\w*Package\w+>)")


def detect(context: PlanContext) -> Iterator[Check]:
    for build in projects.builds(context.tree):
        check = _new_check("dotnet", build, _description(build), "build")
        had_tests = projects.tested_at_base(context.change, build.folder)
        if had_tests or test_projects(build, context.tree, context.change):
            check = replace(
                check, check_class="tests", provides=build_options.measures_for_tests(context)
            )
        yield from split_by_change(building.answering(check, context), build, context)
        if build_options.needs_own_build(check, context):
            check = _new_check("dotnet", build, building.REASON, "build")
            check = replace(check, check_id=check_id_for("dotnet-build", build.folder))
            yield building.answering(check, context)
        linters = dict(_linters(build, context))
        for linter, reason in linters.items():
            check = _new_check(f"dotnet-{linter}", build, reason, "lint")
            yield from split_by_change(_as_lint_check(check, linter, context), build, context)
        if formatting.is_wanted(context) and "format" not in linters:
            yield from _formatter_for_bar(build, context)
        if why := _audit_reason(build, context):
            yield replace(_new_check("dotnet-audit", build, why, "audit"), provides=_AUDIT_MEASURES)


def complete(check: Check, context: PlanContext) -> Check:
    build_options.extra_arguments(check)
    build_options.extra_arguments(check, "test_args")
    kind = "tests" if check.check_class == "gate" and not check.command else check.check_class
    build = projects.build_at(context.tree, check.cwd)
    check = replace(check, check_class=kind, tool="dotnet", locks=_locks(build))
    if kind in ("tests", "coverage"):
        check = replace(check, provides=build_options.measures_for_tests(context, kind))
    if check.command:
        return check
    if not build.modules:
        raise InputError(f"`{check.cwd}` has no .NET project; set `cwd` or `command`")
    if kind == "scan":
        raise InputError("the `dotnet` runner has no class `scan`: use lint or audit")
    if kind == "audit":
        return replace(check, tool="dotnet-audit", provides=_AUDIT_MEASURES)
    if (linter := check.options.get("linter", "analyzers")) not in _LINTERS:
        raise InputError(f"the option `linter` is analyzers or format, not `{linter}`")
    if kind == "lint":
        return _as_lint_check(check, linter, context)
    return building.answering(check, context)


def test_projects(build: Build[Project], tree: Tree, change: Change) -> list[Project]:
    """Return the projects that must show tests. A referenced one may have become a helper."""
    referenced = {key for project in build.modules for key in project.references}
    before = projects.tested_at_base(change, build.folder) - referenced
    return [p for p in build.modules if p.key in before or _needs_tests(build, p, tree)]


def _needs_tests(build: Build[Project], project: Project, tree: Tree) -> bool:
    """Return whether `project` has tests, even if it lost its test SDK and would be passed by."""
    if project.is_test:
        return True
    is_library = any(project.key in other.references for other in build.modules)
    names_framework = re.search(r"(?i)xunit|nunit|mstest|tunit", project.settings)
    if is_library or not names_framework or project.value("IsTestProject").lower() == "false":
        return False
    return any(contains_tests(tree, path) for path in build.files(project, tree, *SUFFIXES))


def _new_check(tool: str, build: Build[Project], reason: str, kind: _Class) -> Check:
    return Check(
        check_id_for(tool, build.folder),
        runner="dotnet",
        check_class=kind,
        cwd=build.folder,
        tool=tool,
        reason=reason,
        locks=_locks(build),
    )


def _description(build: Build[Project]) -> str:
    solution = next(filter(None, (project.solution for project in build.modules)), None)
    if solution:
        return f"{solution} is a .NET solution"
    return f"{build.modules[0].file} is a .NET project"


def _locks(build: Build[Project]) -> tuple[str, ...]:
    """Return a lock for each project, since two builds may share one."""
    return tuple(sorted({join_path(project.folder, "obj") for project in build.modules}))


def _as_lint_check(check: Check, linter: str, context: PlanContext) -> Check:
    options = {**check.options, "linter": linter}
    formats = linter == "format" and formatting.is_wanted(context)
    provides = (*LINT_MEASURES, formatting.MEASURE) if formats else LINT_MEASURES
    return replace(check, tool=f"dotnet-{linter}", options=options, provides=provides)


def _formatter_for_bar(build: Build[Project], context: PlanContext) -> Iterator[Check]:
    check = _new_check("dotnet-format", build, "", "lint")
    check = replace(check, options={"linter": "format"})
    if _has_other_formatter(build, context.tree):
        yield formatting.unanswered(check, "the project formats with CSharpier")
    elif context.tree.under(build.folder, ".cs", ".vb"):
        yield formatting.for_bar(check, "`dotnet format` is the standard formatter")


def _linters(build: Build[Project], context: PlanContext) -> Iterator[tuple[str, str]]:
    """Yield each linter that the build calls for, with the reason."""
    tree = context.tree
    configs = {
        path: tree.read_source(path)
        for path in tree.named(".editorconfig", "*.globalconfig")
        if _can_affect(path, build)
    }
    configuring = [project.file for project in build.modules if _ANALYSIS.search(project.settings)]
    configuring += [path for path, text in configs.items() if _SEVERITIES.search(text)]
    if configuring:
        yield "analyzers", f"{configuring[0]} sets up code analysis"
    elif reason := build_options.reason_wanted(context, LINT_MEASURES):
        yield "analyzers", reason
    config = next((path for path, text in configs.items() if _FORMAT_SETTINGS.search(text)), None)
    if config and not _has_other_formatter(build, tree) and tree.under(build.folder, ".cs", ".vb"):
        yield "format", f"{config} has settings for it"


def _can_affect(path: str, build: Build[Project]) -> bool:
    """Return whether a settings file is in the build's folder or in one above it."""
    return is_within(path, build.folder) or is_within(build.folder, folder_of(path))


def _has_other_formatter(build: Build[Project], tree: Tree) -> bool:
    """Return whether CSharpier is in use, whose layout `dotnet format` rejects."""
    texts = [*map(tree.read_source, tree.named("dotnet-tools.json"))]
    texts += [project.settings for project in build.modules]
    return bool(tree.named(".csharpier*")) or any("csharpier" in text.lower() for text in texts)


def _audit_reason(build: Build[Project], context: PlanContext) -> str | None:
    if not any("PackageReference" in project.settings for project in build.modules):
        return None
    if asked := build_options.reason_wanted(context, ["vulnerabilities"]):
        return asked
    if context.always_audit:
        return "its projects use NuGet packages"
    change = context.change
    for file in change.files:
        if _can_affect(file.path, build) and file.path.endswith(_PACKAGE_FILE_ENDINGS):
            before = change.base_tree.read_source(file.old_path or file.path)
            if _packages(change.tree.read_source(file.path)) - _packages(before):
                return f"the packages in {file.path} changed"
    return None


def _packages(text: str) -> set[str]:
    """Return the parts of a project file or lock file that choose a package or its version."""
    versions = re.findall(r'<\w+Version>[^<]*|"resolved": "[^"]*', text)
    return {"".join(each.split()) for each in (*_PACKAGE.findall(text), *versions)}
