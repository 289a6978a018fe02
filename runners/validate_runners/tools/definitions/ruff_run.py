"""Running ruff on named files, and reading its JSON."""

from __future__ import annotations

import io
import json
import os
import shlex
import tokenize
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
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
)
from validate_runners.common import scope
from validate_runners.common.programs import batches, counted, environment_folders, load_json, stamp
from validate_runners.python.environment import tool_folders
from validate_runners.tools.definitions.ruff import NAME, is_python
from validate_runners.tools.definitions.ruff_settings import Settings

# `fix` and `fix-only` in the project's settings each need their own flag.
_CHECK = ("check", "--no-fix", "--no-fix-only", "--force-exclude")
_ENV = {"RUFF_OUTPUT_FILE": None, "RUFF_OUTPUT_FORMAT": None, "RUFF_NO_CACHE": "true"}
_FILES_SHOWN = 8


def run(job: Job) -> Evidence:
    # Any TOML file may be the target of an `extend`.
    everything = scope.examines_everything(job, is_python, lambda path: path.endswith(".toml"))
    files = scope.targets(job, is_python, everything=everything)
    found = Evidence(diagnostics=())
    read = 0
    hints = []
    for (program, options), paths in _groups(job, files).items():
        for batch in batches(paths):
            read += _count_read(job, [program, *_CHECK, *options], batch)
            found += _lint(job, [program, *_CHECK, *options], batch)
        hints.append(_by_hand(job, program, options, paths, found))
    job.command = job.reproduce = "; ".join(hints) or f"{NAME} check"
    left_out = f" ({len(files) - read} left out by its settings)" if read < len(files) else ""
    if everything and not read and not job.settings.is_copy:
        found += Evidence(errors=(Fault(f"ruff had no file to read{left_out}"),))
    return found + Evidence(examined=counted(read) + left_out)


def cache_key(job: Job) -> str:
    folders = {folder_of(path) for path in job.settings.tree.files if is_python(path)}
    programs = {default_program(job), *_own_programs(job, folders).values()}
    ours = (Path(__file__), Path(__file__).with_name("ruff_settings.py"))
    return "\n".join(sorted(map(stamp, (*programs, *ours))))


def default_program(job: Job) -> str | None:
    return job.which(*job.check.tool_bins or [NAME], folders=_project_folders(job), bundled=True)


def _project_folders(job: Job) -> Sequence[Path]:
    try:
        return list(tool_folders(job))
    except CheckError:
        return ()  # Safe: ruff needs no Python, and ours is used.


def _own_programs(job: Job, folders: set[str]) -> dict[str, str]:
    """The ruff of each folder that lies in a project with an environment of its own."""
    if job.check.tool_bins:
        return {}
    installed: dict[Path, bool] = {}
    found = {}
    for folder in folders:
        for home in environment_folders(job.settings.origin, folder):
            if home.parent.parent == job.settings.origin / job.check.cwd:
                break
            if home not in installed:
                installed[home] = os.access(home / NAME, os.X_OK)
            if installed[home]:
                found[folder] = str(home / NAME)
                break
    return found


def _groups(job: Job, files: Sequence[str]) -> dict[tuple[str, tuple[str, ...]], list[str]]:
    hint = "get it with `pip install ruff`"
    default = job.find_tool(NAME, folders=_project_folders(job), bundled=True, hint=hint)
    own = _own_programs(job, set(map(folder_of, files)))
    settings = Settings(job.settings.tree)
    groups = defaultdict(list)
    for path in files:
        if (options := settings.options(path)) is not None:
            groups[own.get(folder_of(path), default), options].append(path)
    return groups


def _count_read(job: Job, command: Sequence[str], batch: Sequence[str]) -> int:
    # Safe: its exit code can be ignored, as the run that lints fails the same way.
    listed = job.ask([*command, "--show-files", *batch], cwd=job.settings.root, env=_ENV)
    return sum(line.startswith(b"/") for line in listed.stdout.split(b"\n"))


def _lint(job: Job, command: Sequence[str], batch: Sequence[str]) -> Evidence:
    """ruff reads only UTF-8, so a file that declares another encoding is handed to it recoded."""
    found = _ask(job, command, batch)
    kept, more = [], Evidence()
    for each in found.diagnostics or ():
        path = each.place.path if each.place and each.rule == "E902" else ""
        if (text := _in_declared_encoding(job.settings.tree.read_bytes(path))) is None:
            kept.append(each)
            continue
        (recoded := job.out / "recoded.py").write_text(text, "utf-8")
        piped = ["sh", "-c", 'exec "$@" <"$0"', str(recoded), *command]
        more += _ask(job, [*piped, "--stdin-filename", f"./{path}"], ["-"])
    if more.diagnostics is None:
        return found
    return replace(found, exit=found.exit if kept else 0, diagnostics=tuple(kept)) + more


def _ask(job: Job, command: Sequence[str], batch: Sequence[str]) -> Evidence:
    report = job.out / "ruff.json"
    arguments = [*command, "--output-format", "json", *batch]
    outcome = job.run(arguments, cwd=job.settings.root, env=_ENV, stdout=report)
    rows = load_json(report)
    if outcome.exit not in (0, 1) or not isinstance(rows, list):
        cause = f"ruff gave no report (exit {outcome.exit})\n{outcome.tail()}"
        job.reproduce = shlex.join([*command, *batch[:_FILES_SHOWN]])
        raise CheckError(cause, cause="code" if outcome.exit == 2 else "environment")
    # A file that crashes ruff, or that it can't decode, is only a warning on standard error.
    skipped = (line for line in outcome.lines() if "Failed to lint" in line or "Panicked" in line)
    found = tuple(_diagnostic(job, row, batch) for row in rows)
    for each in found:
        job.log(f"{each.place}: {each.rule} {each.message}")
    return Evidence(exit=outcome.exit, diagnostics=found, errors=tuple(map(Fault, skipped)))


def _diagnostic(job: Job, row: Mapping[str, Any], batch: Sequence[str]) -> Diagnostic:
    path = job.places.path(row["filename"]) or _undecodable(row["filename"], batch)
    rule = row.get("code") or row.get("name") or "invalid-syntax"
    line = (row.get("location") or {}).get("row")
    if row.get("cell"):
        line, source = _in_notebook(job.settings.tree, path, row["cell"], line or 1)
        message = f"cell {row['cell']}: {row['message']}"
        return Diagnostic(rule, message, Location(path, line), content=source)
    warns = row.get("severity") == "warning"
    return Diagnostic(rule, row["message"], Location(path, line), "warning" if warns else "error")


def _in_declared_encoding(source: bytes) -> str | None:
    """The text of a file that declares an encoding other than UTF-8, and keeps to it."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(source).readline)
        return None if encoding.startswith("utf-8") else source.decode(encoding)
    except (SyntaxError, ValueError, LookupError):
        return None  # Safe: ruff's own finding on the file stands.


def _undecodable(printed: str, batch: Sequence[str]) -> str:
    """ruff replaces the bytes of a name that aren't UTF-8."""
    fitting = (p for p in batch if printed.endswith(os.fsencode(p[1:]).decode(errors="replace")))
    return next(fitting, printed).removeprefix("./")


def _in_notebook(tree: Tree, path: str, cell: int, row: int) -> tuple[int | None, str]:
    """The line of the file that holds a cell's line, and that line's code."""
    text = tree.read_source(path)
    try:
        source = "".join(json.loads(text)["cells"][cell - 1]["source"]).split("\n")[row - 1]
    except (ValueError, LookupError, TypeError):
        # Safe: the finding stands, without a line.
        return None, ""
    offset = text.find(json.dumps(source, ensure_ascii=False)[:-1])
    return (text.count("\n", 0, offset) + 1 if offset >= 0 else None), source.strip()


def _by_hand(
    job: Job, program: str, options: Sequence[str], paths: Sequence[str], found: Evidence
) -> str:
    """A short command for the files that have findings."""
    cited = {each.place.path for each in found.diagnostics or () if each.place}
    shown = [path for path in paths if path in cited] or paths
    named = next(batches(shown)) if len(shown) <= _FILES_SHOWN else [job.check.cwd]
    own = Path(program).is_relative_to(job.settings.origin)
    name = os.path.relpath(program, job.settings.origin) if own else NAME
    return shlex.join([name, *_CHECK[:3], *options, *named])
