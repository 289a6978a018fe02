"""Running ESLint with the options of the project's `lint` script, and never with `--fix`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from validate_core.api import CheckError, Diagnostic, Evidence, Job, Location, is_within
from validate_runners.common import scope
from validate_runners.common.npm import installed
from validate_runners.common.npm.packages import SUFFIXES, Package, node_packages
from validate_runners.node import argv, launch, scripts
from validate_runners.node.tools import eslint

_FLAGS = ("--fix", "--fix-dry-run", "--cache", "--color", "--prune-suppressions", "--suppress-all")
_VALUED = ("-f", "--format", "-o", "--output-file", "--fix-type", "--max-warnings")
_VALUED_TOO = ("--cache-location", "--cache-file", "--cache-strategy", "--suppress-rule")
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
_MOST_NAMED_FILES = 200


def run(job: Job, package: Package) -> Evidence:
    installed.require(job, package, eslint.NAME)
    head, arguments = _call(job, package)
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
        said = "\n".join([line for line in outcome.lines() if line.strip()][:12])
        raise CheckError(f"ESLint could not run (exit {outcome.exit})\n{said}", cause="code")
    found = job.read_reports(report)
    if found.errors:
        return found
    rows = json.loads(report.read_bytes())
    linted = _linted(job, package, rows)
    if not (linted or files or job.settings.is_copy or package.members):
        raise CheckError("ESLint examined none of the package's files", cause="code")
    kept = tuple(d for d in found.diagnostics or () if d.place and d.place.path in linted)
    explained = any(d.severity == "error" for d in found.diagnostics or ())
    is_ours = any(d.severity == "error" for d in kept)
    # Safe: errors that aren't kept lie in ignored files, or in a package with its own check.
    return replace(
        found,
        exit=0 if explained and not is_ours else outcome.exit,
        diagnostics=(*kept, *_tolerated(job, rows, linted)),
        examined=f"{len(linted)} file{'s' * (len(linted) != 1)}",
    )


def _tolerated(job: Job, rows: list[dict[str, Any]], linted: set[str]) -> Iterator[Diagnostic]:
    """What bulk suppressions hide in the changed files. ESLint only counts these, by rule."""
    changed = job.settings.changed
    for row in rows:
        path = job.places.path(row["filePath"])
        if not path or path not in linted or (changed is not None and path not in changed):
            continue
        for each in row.get("suppressedMessages", ()):
            if any(reason.get("kind") == "file" for reason in each.get("suppressions", ())):
                place = Location(path, each.get("line"))
                yield Diagnostic(each["ruleId"], each["message"], place, "note", tolerated=True)


def _call(job: Job, package: Package) -> tuple[list[str], list[str]]:
    """The words up to `eslint`, and its arguments."""
    script = job.check.options.get("script", "lint")
    steps = scripts.steps_of(job.settings.tree, package, script)
    calls = [
        (step.words, names.index(eslint.NAME))
        for step in steps
        if step.kind == "lint" and not step.prelude
        for names in [[scripts.program_name(word) for word in step.words]]
        if eslint.NAME in names
    ]
    if len(calls) != 1:
        return [eslint.NAME], []
    words, at = calls[0]
    variables = [word for word in words[:at] if re.match(r"\w+=", word)]
    arguments = argv.without(words[at + 1 :], _FLAGS, (*_VALUED, *_VALUED_TOO))
    return [*variables, eslint.NAME], arguments


def _changed_files(job: Job, package: Package, arguments: list[str]) -> list[str] | None:
    """The only files that can have new findings; None if any can."""
    known = [name for each in node_packages(job.settings.tree) for name in each.dependencies]
    if not all(_PER_FILE.fullmatch(name) for name in known if "eslint" in name):
        return None
    if arguments not in ([], ["."]) or installed.version(job, package, eslint.NAME) < (9,):
        return None

    def reads(path: str) -> bool:
        return path.endswith(SUFFIXES)

    if scope.examines_everything(job, reads, lambda path: bool(_SETTING_FILE.search(path))):
        return None
    paths = scope.targets(job, reads, everything=False)
    if len(paths) > _MOST_NAMED_FILES:
        return None
    return [f"./{os.path.relpath(path, job.check.cwd)}" for path in paths]


def _linted(job: Job, package: Package, report: list[dict[str, object]]) -> set[str]:
    """Less ignored files, build output, and the packages that have a check of their own."""
    tree = job.settings.tree
    inner = [
        each.folder
        for each in node_packages(tree)
        if each != package and is_within(each.folder, package.folder) and not job.check.declared_at
        if eslint.config_of(tree, each)
    ]
    files = (row for row in report if '"message": "File ignored' not in json.dumps(row["messages"]))
    paths = (job.places.path(str(row["filePath"])) for row in files)
    return {p for p in paths if p and not any(is_within(p, folder) for folder in inner)}
