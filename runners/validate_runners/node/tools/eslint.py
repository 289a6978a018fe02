"""ESLint: runs it with the options of the project's `lint` script, and never with `--fix`."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from validate_core.api import (
    Check,
    CheckError,
    Diagnostic,
    Evidence,
    Job,
    Location,
    PlanContext,
    Tree,
    folder_of,
    is_within,
    lazy_imports,
    programs,
)
from validate_runners.common.npm.packages import SUFFIXES, Package, calls_for, node_packages
from validate_runners.common.tool_engine import scope
from validate_runners.node.tools.package_tool import PackageTool

with lazy_imports():
    from validate_runners.common.npm import installed
    from validate_runners.common.own_checks import tool_uses
    from validate_runners.node import argv, launch, scripts
    from validate_runners.node.tools import built_dependencies

_NAME = "eslint"
_CONFIGS = ("eslint.config.*", ".eslintrc", ".eslintrc.*")
# The script's options that we leave out: those without a value, and those with one.
_FLAGS = ("--fix", "--fix-dry-run", "--cache", "--color", "--prune-suppressions", "--suppress-all")
_VALUED = (
    *("-f", "--format", "-o", "--output-file", "--fix-type"),
    *("--cache-location", "--cache-file", "--cache-strategy", "--suppress-rule"),
)
#: We count the warnings ourselves, as a report may have those of other packages too.
_LIMIT = "--max-warnings"
# These are kept, and their values are no files to lint.
_SETTINGS = (
    *("-c", "--config", "--ext", "--ignore-path", "--ignore-pattern", "--rulesdir", "--rule"),
    *("--env", "--global", "--parser", "--parser-options", "--plugin", "--flag", "--concurrency"),
    *("--resolve-plugins-relative-to", "--suppressions-location"),
    *("--report-unused-disable-directives-severity", "--report-unused-inline-configs"),
)
_SETTING_FILE = re.compile(r"eslint|(^|/)package\.json$|lock[^/]*$|\.gitignore$")
# Rules from anywhere else may read types or follow imports, so one file can break another.
_PER_FILE = re.compile(r"eslint|@eslint/js|@types/.*|eslint-config-prettier|@stylistic/.*")
_MAX_NAMED_FILES = 200


class Eslint(PackageTool):
    def detect(self, context: PlanContext) -> Iterator[Check]:
        for package in node_packages(context.tree):
            if config := _config_of(context.tree, package):
                check = self.package_check(context, package, f"{config} configures it")
                steps = tool_uses.steps_of(context.tree, self.tool)
                if step := next((each for each in steps if each.folder == package.folder), None):
                    is_other = step.task.source == "script" and step.task.name != "lint"
                    options = {"script": step.task.name} if is_other else {}
                    check = replace(
                        check, options=options, reason=step.reason, origin=str(step.place)
                    )
                yield check

    def run(self, job: Job) -> Evidence:
        package = self.package(job)
        installed.require(job, package, _NAME)
        built_dependencies.build_if_needed(job, package)
        head, stated = call_of(job.settings.tree, package, job.check.options)
        arguments = argv.without(stated, (), [_LIMIT])
        files = _changed_files(job, package, arguments)
        if files == []:
            return Evidence(diagnostics=(), examined="no changed file")
        if files:
            arguments = launch.quoted(*files)
        elif not argv.operands(arguments, _SETTINGS):
            arguments.append(".")
        report = job.out / "eslint.json"
        ours = launch.quoted("--format", "json", "--output-file", report)
        outcome = launch.run(job, package, " ".join([*head, *arguments, *ours]))
        job.command = " ".join([*head, *arguments])
        job.reproduce = launch.reproduce_command(job, package, [*head, *arguments])
        if outcome.exit not in (0, 1) or not report.is_file():
            installed.raise_if_not_installed(job, package, outcome.tail(60))
            output = "\n".join([line for line in outcome.lines() if line.strip()][:12])
            raise CheckError(f"ESLint could not run (exit {outcome.exit})\n{output}", cause="code")
        found = job.read_reports(report)
        if found.errors:
            return found
        rows = json.loads(report.read_bytes())
        linted = _linted(job, package, rows)
        if not (linted or files or job.settings.is_copy or package.members):
            raise CheckError("ESLint examined none of the package's files", cause="code")
        kept = tuple(d for d in found.diagnostics or () if d.place and d.place.path in linted)
        if rule := job.check.options.get("rule"):
            # A file that doesn't parse has been held to no rule.
            unread = {m["message"] for row in rows for m in row["messages"] if m.get("fatal")}
            kept = tuple(each for each in kept if each.rule == rule or each.message in unread)
        explained = any(d.severity == "error" for d in found.diagnostics or ())
        is_ours = any(d.severity == "error" for d in kept)
        # Safe: errors that aren't kept lie in ignored files, or in a package with its own check.
        exit_code = 0 if explained and not is_ours else outcome.exit
        return replace(
            found,
            exit=exit_code or int(_is_over_limit(job, stated, kept)),
            diagnostics=(*kept, *_tolerated(job, rows, linted)),
            examined=programs.plural(len(linted)),
        )


def _config_of(tree: Tree, package: Package) -> str | None:
    """Return the package's config. One of the old kind counts only if ESLint is declared."""
    is_used = calls_for(tree, package, _NAME, "eslint", "react-scripts")
    configs = tree.named(*(_CONFIGS if is_used else _CONFIGS[:1]))
    named = (path for path in configs if folder_of(path) == package.folder)
    return next(named, package.path if is_used and "eslintConfig" in package.manifest else None)


def _tolerated(job: Job, rows: list[dict[str, Any]], linted: set[str]) -> Iterator[Diagnostic]:
    """Yield what bulk suppressions hide in the changed files. ESLint only counts it, by rule."""
    changed = job.settings.changed
    for row in rows:
        path = job.places.path(row["filePath"])
        if not path or path not in linted or (changed is not None and path not in changed):
            continue
        for each in row.get("suppressedMessages", ()):
            if any(reason.get("kind") == "file" for reason in each.get("suppressions", ())):
                place = Location(path, each.get("line"))
                yield Diagnostic(each["ruleId"], each["message"], place, "note", tolerated=True)


def _is_over_limit(job: Job, arguments: Sequence[str], found: Sequence[Diagnostic]) -> bool:
    """Only a bar has every file examined, and asks how the command itself would end."""
    limits = re.findall(rf"{_LIMIT}[ =](\d+)", " ".join(arguments))
    is_asked = limits and not job.settings.wanted.isdisjoint(job.check.provides)
    return bool(is_asked) and sum(d.severity == "warning" for d in found) > int(limits[-1])


def kept_arguments(words: Sequence[str]) -> list[str]:
    """Return a command's arguments, less those that write or only report."""
    return argv.without(words, _FLAGS, _VALUED)


def call_of(
    tree: Tree, package: Package, options: Mapping[str, str]
) -> tuple[list[str], list[str]]:
    """Return the words of a check's `args` or script up to `eslint`, and its arguments."""
    if "args" in options:
        return [_NAME], launch.quoted(*shlex.split(options["args"]))
    steps = scripts.steps_of(tree, package, options.get("script", "lint"))
    calls = []
    for step in steps:
        names = [scripts.program_name(word) for word in step.words]
        if step.kind == "lint" and not step.prelude and _NAME in names:
            calls.append((step.words, names.index(_NAME)))
    if len(calls) != 1:
        return [_NAME], []
    words, at = calls[0]
    variables = [word for word in words[:at] if re.match(r"\w+=", word)]
    return [*variables, _NAME], kept_arguments(words[at + 1 :])


def _changed_files(job: Job, package: Package, arguments: list[str]) -> list[str] | None:
    """Return the only files that can have new findings, or None if any can."""
    known = [name for each in node_packages(job.settings.tree) for name in each.dependencies]
    if not all(_PER_FILE.fullmatch(name) for name in known if "eslint" in name):
        return None
    if arguments not in ([], ["."]) or installed.version(job, package, _NAME) < (9,):
        return None

    def reads(path: str) -> bool:
        return path.endswith(SUFFIXES)

    if scope.examines_everything(job, reads, lambda path: bool(_SETTING_FILE.search(path))):
        return None
    paths = scope.targets(job, reads, everything=False)
    if len(paths) > _MAX_NAMED_FILES:
        return None
    return [f"./{os.path.relpath(path, job.check.cwd)}" for path in paths]


def _linted(job: Job, package: Package, report: list[dict[str, object]]) -> set[str]:
    """Return the linted files, less ignored ones and those of packages with their own check."""
    tree = job.settings.tree
    inner = [
        each.folder
        for each in node_packages(tree)
        if each != package and is_within(each.folder, package.folder) and not job.check.declared_at
        if _config_of(tree, each)
    ]
    files = (row for row in report if '"message": "File ignored' not in json.dumps(row["messages"]))
    paths = (job.places.path(str(row["filePath"])) for row in files)
    return {p for p in paths if p and not any(is_within(p, folder) for folder in inner)}
