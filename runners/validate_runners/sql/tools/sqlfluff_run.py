"""Running sqlfluff on named files, and reading its JSON."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    Location,
    Tree,
    folder_of,
    is_within,
    join_path,
    matcher,
)
from validate_runners.common import scope
from validate_runners.common.programs import batches, counted, load_json
from validate_runners.sql import dialects
from validate_runners.sql.runner import LINTED
from validate_runners.sql.tools import sqlfluff

# It skips a large file, and exits 0.
_NO_SIZE_LIMIT = "[sqlfluff]\nlarge_file_skip_byte_limit = 0\n"
_UNREADABLE = ("PRS", "TMP", "LXR")
_SILENCES_ALL = re.compile(r"(?:--|#|/\*)\s*noqa\s*(?::\s*disable\s*=\s*all\b|$|\*/)", re.M)
_DIALECT = re.compile(r"^\s*dialect\s*[=:]", re.MULTILINE)
_FILES_SHOWN = 8


def run(job: Job) -> Evidence:
    hint = f"get it with `{sqlfluff.INSTALL}`"
    program = job.find_tool(sqlfluff.NAME, folders=sqlfluff.folders(job), bundled=True, hint=hint)
    everything = scope.examines_everything(job, sqlfluff.is_sql, sqlfluff.is_setting)
    files = scope.targets(job, sqlfluff.is_sql, everything=everything)
    (settings := job.out / "settings.cfg").write_text(_NO_SIZE_LIMIT)
    found, read, hints = Evidence(diagnostics=()), set[str](), []
    for options, paths in _groups(job, files).items():
        names = [posixpath.relpath(path, job.check.cwd) for path in paths]
        for batch in batches(names):
            command = [program, "lint", "--config", str(settings), *options, *batch]
            evidence, linted = _lint(job, command)
            found, read = found + evidence, read | linted
        shown = next(batches(names)) if len(names) <= _FILES_SHOWN else ["."]
        hints.append(shlex.join([sqlfluff.NAME, "lint", *options, *shown]))
    job.command = "; ".join(hints) or f"{sqlfluff.NAME} lint"
    job.reproduce = job.from_root(job.command)
    left_out = len(set(files) - read)
    said = f" ({left_out} left out by its settings)" if left_out else ""
    if everything and not read and not job.settings.is_copy:
        found += Evidence(errors=(Fault(f"sqlfluff had no file to read{said}"),))
    return found + Evidence(examined=counted(len(read)) + said)


def _groups(job: Job, files: Sequence[str]) -> dict[tuple[str, ...], list[str]]:
    """The files that take the same options. A change can't hide its own files from the linter."""
    tree = job.settings.tree
    stating = [p for p in sqlfluff.settings_files(tree) if _DIALECT.search(tree.read_source(p))]
    guessed: dict[str, str] = {}
    groups = defaultdict(list)
    for path in files:
        options: list[str] = []
        folder = folder_of(path)
        if dialect := job.check.options.get("dialect"):
            options += ("--dialect", dialect)
        elif not any(is_within(folder, folder_of(settings)) for settings in stating):
            guessed[folder] = guessed.get(folder) or _guess(job, folder)
            options += ("--dialect", guessed[folder])
        if _is_newly_ignored(job, path):
            options.append("--disregard-sqlfluffignores")
        if _is_newly_silenced(job, path):
            options.append("--disable-noqa")
        groups[tuple(options)].append(path)
    return groups


def _guess(job: Job, folder: str) -> str:
    """From the work tree, so that a copy of the base is read in the same dialect."""
    change = job.settings.change
    tree = change.tree if change.tree.under(folder, *LINTED) else job.settings.tree
    now, old = ([*each.under(folder, *LINTED)][:200] for each in (tree, change.base_tree))
    # Safe: in the wrong dialect more fails to parse, and that is a finding.
    return dialects.guess(tree, now, change.base_tree, old) or "ansi"


def _is_newly_ignored(job: Job, path: str) -> bool:
    change = job.settings.change
    if not any(each.endswith(sqlfluff.IGNORE_FILE) for each in change.paths):
        return False
    was_linted = (
        sqlfluff.settings_files(change.base_tree) or "sql_violations" in job.settings.wanted
    )
    was_ignored = _is_ignored(change.base_tree, change.old_path(path) or path)
    return bool(was_linted) and _is_ignored(job.settings.tree, path) and not was_ignored


def _is_ignored(tree: Tree, path: str) -> bool:
    return any(
        matcher(tree.read_source(listing).split("\n"))(posixpath.relpath(path, folder_of(listing)))
        for listing in tree.named(sqlfluff.IGNORE_FILE)
        if is_within(path, folder_of(listing))
    )


def _is_newly_silenced(job: Job, path: str) -> bool:
    change = job.settings.change
    before = change.base_tree.read_source(change.old_path(path) or "")
    now = job.settings.tree.read_source(path)
    return len(_SILENCES_ALL.findall(now)) > len(_SILENCES_ALL.findall(before))


def _lint(job: Job, command: Sequence[str]) -> tuple[Evidence, set[str]]:
    """What one run found, and the files that it read."""
    report = job.out / "sqlfluff.json"
    report.unlink(missing_ok=True)
    outcome = job.run([*command, "--nocolor", "--format", "json", "--write-output", report])
    rows = load_json(report)
    if outcome.exit not in (0, 1) or not isinstance(rows, list):
        crashed = any(line.startswith("Traceback") for line in outcome.lines())
        cause = (
            f"sqlfluff gave no report (exit {outcome.exit})\n{outcome.tail(1 if crashed else 15)}"
        )
        job.reproduce = job.from_root(f"{sqlfluff.NAME} lint")
        raise CheckError(cause, cause="code" if outcome.exit == 2 else "environment")
    by_path = {join_path(job.check.cwd, row["filepath"]): row["violations"] for row in rows}
    found = tuple(_diagnostic(path, row) for path, own in by_path.items() for row in own)
    for each in found:
        job.log(f"{each.place}: {each.rule} {each.message}")
    # Settings in a deeper folder, or a crash, can still leave a file out.
    skipped = (s for s in outcome.lines() if re.search("Skipping to avoid|Unable to lint", s))
    errors = tuple(map(Fault, skipped))
    return Evidence(exit=outcome.exit, diagnostics=found, errors=errors), set(by_path)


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
