"""sqlfluff: chooses each file's dialect, and reads its JSON."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Job,
    Location,
    ProcessResult,
    Tree,
    folder_of,
    is_within,
    join_path,
    matcher,
    programs,
)
from validate_runners.common.tool_engine.adapter import (
    MAX_FILES_SHOWN,
    Batch,
    Groups,
    Invocation,
    ToolAdapter,
    virtualenv_folders,
)
from validate_runners.common.tool_engine.settings_files import file_globs, settings_files
from validate_runners.sql import dialects

_IGNORE_FILE = ".sqlfluffignore"
# It would skip a large file, and exit with 0.
_NO_SIZE_LIMIT = "[sqlfluff]\nlarge_file_skip_byte_limit = 0\n"
_UNREADABLE = ("PRS", "TMP", "LXR")
_SILENCES_ALL = re.compile(r"(?:--|#|/\*)\s*noqa\s*(?::\s*disable\s*=\s*all\b|$|\*/)", re.M)
_DIALECT = re.compile(r"^\s*dialect\s*[=:]", re.MULTILINE)
_MAX_FILES_TO_GUESS_FROM = 200


class Sqlfluff(ToolAdapter):
    def program_folders(self, job: Job) -> Sequence[Path]:
        return virtualenv_folders(job.settings.origin, job.check.cwd)

    def cache_key(self, job: Job) -> str | None:
        """Return None with dbt, whose answer depends on a database and on packages."""
        return None if job.settings.tree.named("dbt_project.yml") else super().cache_key(job)

    def cache_inputs(self, job: Job) -> Sequence[str]:
        homes = (Path.home(), Path.home() / ".config" / self.name, *job.settings.origin.parents)
        names = list(file_globs(self.tool))
        return [programs.file_signature(home / name) for home in homes for name in names]

    def run(self, job: Job) -> Evidence:
        (job.out / "settings.cfg").write_text(_NO_SIZE_LIMIT)
        return super().run(job)

    def group_files(self, job: Job, program: str, files: Sequence[str]) -> Groups:
        """Group the files by their options. A change can't hide its own files from the linter."""
        tree = job.settings.tree
        configured = settings_files(self.tool, tree)
        with_dialect = [path for path in configured if _DIALECT.search(tree.read_source(path))]
        guessed: dict[str, str] = {}
        groups = defaultdict(list)
        for path in files:
            options: list[str] = []
            folder = folder_of(path)
            if dialect := job.check.options.get("dialect"):
                options += ("--dialect", dialect)
            elif not any(is_within(folder, folder_of(each)) for each in with_dialect):
                guessed[folder] = guessed.get(folder) or self._guess_dialect(job, folder)
                options += ("--dialect", guessed[folder])
            if self._is_newly_ignored(job, path):
                options.append("--disregard-sqlfluffignores")
            if _is_newly_silenced(job, path):
                options.append("--disable-noqa")
            groups[Invocation(program, tuple(options))].append(path)
        return groups

    def _guess_dialect(self, job: Job, folder: str) -> str:
        """Guess from the work tree, so that a copy of the base is read in the same dialect."""

        def sample(tree: Tree) -> list[str]:
            return list(filter(self.tool.reads, tree.under(folder)))[:_MAX_FILES_TO_GUESS_FROM]

        change = job.settings.change
        tree = change.tree if sample(change.tree) else job.settings.tree
        dialect = dialects.guess(tree, sample(tree), change.base_tree, sample(change.base_tree))
        # Safe: in the wrong dialect more fails to parse, and that is a finding.
        return dialect or "ansi"

    def _is_newly_ignored(self, job: Job, path: str) -> bool:
        change = job.settings.change
        if not any(each.endswith(_IGNORE_FILE) for each in change.paths):
            return False
        was_configured = bool(settings_files(self.tool, change.base_tree))
        was_linted = was_configured or "sql_violations" in job.settings.wanted
        was_ignored = _is_ignored(change.base_tree, change.old_path(path) or path)
        return was_linted and _is_ignored(job.settings.tree, path) and not was_ignored

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        rows = programs.read_json_report(self.report_path(job))
        if not isinstance(rows, list):
            return None
        by_path = {join_path(job.check.cwd, row["filepath"]): row["violations"] for row in rows}
        found = tuple(_diagnostic(path, row) for path, own in by_path.items() for row in own)
        return Batch(Evidence(diagnostics=found), len(by_path))

    def no_report(self, job: Job, outcome: ProcessResult, words: Sequence[str]) -> CheckError:
        job.reproduce = job.from_root(f"{self.name} lint")
        return super().no_report(job, outcome, words)

    def error_output(self, outcome: ProcessResult) -> str:
        has_crashed = any(line.startswith("Traceback") for line in outcome.lines())
        return outcome.tail(1) if has_crashed else outcome.tail()

    def short_command(self, job: Job, groups: Groups, found: Evidence) -> str:
        commands = []
        for invocation, paths in groups.items():
            names = ["."]
            if len(paths) <= MAX_FILES_SHOWN:
                names = [f"./{name}" for name in self.relative_paths(job, paths)]
            commands.append(shlex.join([self.name, "lint", *invocation.options, *names]))
        return "; ".join(commands) or f"{self.name} lint"


def _is_ignored(tree: Tree, path: str) -> bool:
    for listing in tree.named(_IGNORE_FILE):
        folder = folder_of(listing)
        if is_within(path, folder):
            is_listed = matcher(tree.read_source(listing).split("\n"))
            if is_listed(posixpath.relpath(path, folder)):
                return True
    return False


def _is_newly_silenced(job: Job, path: str) -> bool:
    change = job.settings.change
    before = change.base_tree.read_source(change.old_path(path) or "")
    now = job.settings.tree.read_source(path)
    return len(_SILENCES_ALL.findall(now)) > len(_SILENCES_ALL.findall(before))


def _diagnostic(path: str, row: Mapping[str, Any]) -> Diagnostic:
    # Before version 3 it was `line_no`.
    place = Location(path, row.get("start_line_no") or row.get("line_no"))
    message = " ".join(row["description"].split())
    if row.get("warning"):
        # Safe: the project's settings list this rule under `warnings`.
        return Diagnostic(row["code"], message, place, "note")
    return Diagnostic(
        row["code"], message, place, "error" if row["code"] in _UNREADABLE else "warning"
    )
