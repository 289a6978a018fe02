"""ruff: the project's own with its settings, else ours with the rules that find real errors."""

from __future__ import annotations

import io
import json
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from validate_core.api import (
    Check,
    CheckError,
    Diagnostic,
    Evidence,
    Job,
    Location,
    PlanContext,
    ProcessResult,
    Tree,
    folder_of,
    installed_languages,
    lazy_imports,
    programs,
)
from validate_runners.common.tool_engine import scope
from validate_runners.common.tool_engine.adapter import (
    MAX_FILES_SHOWN,
    Batch,
    Groups,
    Invocation,
    ToolAdapter,
    cited_paths,
    virtualenv_folders,
)

with lazy_imports():
    import tokenize

    from validate_runners.tools.adapters import ruff_settings

_CHECK = ("check", "--no-fix", "--no-fix-only")
#: The rule by which ruff reports a file that it can't read.
_UNREADABLE = "E902"
_EARLY_VERSION = re.compile(r"ruff==0\.0\.(\d+)")
_RENAMED_FORMAT_IN = 291


class Ruff(ToolAdapter):
    runs_at_root = True

    def detect(self, context: PlanContext) -> Iterator[Check]:
        """Yield one check for all projects, so that debt that moves between them is still known."""
        if not any(map(self.tool.reads, context.tree.under(".", ".py", ".pyi", ".pyw"))):
            return
        if own := self.own_checks(context):
            yield from self._as_the_project_runs_it(context, own)
        elif scope.touches(context.change, self.tool.reads):
            yield self.check(".", "Python files changed")
        elif context.whole or installed_languages()[self.tool.language].projects(context.tree):
            yield self.check(".", "the repository has Python files")
        elif asked := scope.asked_for(context, self.tool.provides):
            yield self.check(".", asked)

    def _as_the_project_runs_it(self, context: PlanContext, own: list[Check]) -> Iterator[Check]:
        """Yield the root's uses. One in another folder gives only its version, to one check."""
        if inner := next((check for check in own if check.cwd != "."), None):
            kept = {key: inner.options[key] for key in ("packages",) if key in inner.options}
            own = [replace(inner, check_id=self.name, cwd=".", options=kept)]
        for check in own:
            if any(map(scope.within(check.options, self.tool.reads), context.tree.files)):
                yield check

    def cache_inputs(self, job: Job) -> Sequence[str]:
        files = filter(self.tool.reads, job.settings.tree.files)
        own = self._project_programs(job, set(map(folder_of, files)))
        return sorted(map(programs.file_signature, set(own.values())))

    def is_setting(self, path: str) -> bool:
        # Any TOML file may be the target of an `extend`.
        return path.endswith(".toml")

    def group_files(self, job: Job, program: str, files: Sequence[str]) -> Groups:
        """Group the files by their project's own ruff, and by whether they have settings."""
        own = self._project_programs(job, set(map(folder_of, files)))
        settings = ruff_settings.RuffSettings(job.settings.tree)
        is_as_stated = job.check.origin or job.check.options.get("args")
        groups = defaultdict(list)
        for path in files:
            if (options := settings.options_for(path)) is not None:
                # A project that runs ruff without settings has chosen ruff's defaults, not ours.
                options = self.own_options(job) if is_as_stated else options
                groups[Invocation(own.get(folder_of(path), program), options)].append(path)
        return groups

    def command_line(self, job: Job, invocation: Invocation, names: Sequence[str]) -> list[str]:
        words = super().command_line(job, invocation, names)
        installation = self.installation(job)
        pin = _EARLY_VERSION.match(installation.packages[0]) if installation else None
        is_early = pin and int(pin[1]) < _RENAMED_FORMAT_IN
        return ["--format" if is_early and word == "--output-format" else word for word in words]

    def _project_programs(self, job: Job, folders: Iterable[str]) -> dict[str, str]:
        """Return the ruff of each folder that lies in a project with an environment of its own."""
        if job.check.tool_bins or job.check.options.get("isolated"):
            return {}
        is_installed: dict[Path, bool] = {}
        found = {}
        for folder in folders:
            for home in virtualenv_folders(job.settings.origin, folder):
                if home.parent.parent == job.settings.origin / job.check.cwd:
                    break
                if home not in is_installed:
                    is_installed[home] = os.access(home / self.name, os.X_OK)
                if is_installed[home]:
                    found[folder] = str(home / self.name)
                    break
        return found

    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        command = self.command_line(job, invocation, [])
        # Safe: its exit code can be ignored, as the run that lints fails the same way.
        listed = job.ask(
            [*command, "--show-files", *names], cwd=job.settings.root, env=self.variables(job)
        )
        read = sum(line.startswith(b"/") for line in listed.stdout.split(b"\n"))
        found = super().run_batch(job, invocation, names).evidence
        return Batch(self._with_other_encodings(job, command, found), read)

    def _with_other_encodings(self, job: Job, command: Sequence[str], found: Evidence) -> Evidence:
        """ruff reads only UTF-8, so lint a file that declares another encoding again, recoded."""
        kept, more = [], Evidence()
        for each in found.diagnostics or ():
            path = each.place.path if each.place and each.rule == _UNREADABLE else ""
            text = _decode_as_declared(job.settings.tree.read_bytes(path))
            if text is None:
                kept.append(each)
                continue
            recoded = job.out / "recoded.py"
            recoded.write_text(text, "utf-8")
            piped = ["sh", "-c", 'exec "$@" <"$0"', str(recoded), *command]
            words = [*piped, "--stdin-filename", f"./{path}", "-"]
            more += self.run_and_read(job, words, ["-"]).evidence
        if more.diagnostics is None:
            return found
        return replace(found, exit=found.exit if kept else 0, diagnostics=tuple(kept)) + more

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        rows = programs.read_json_report(self.report_path(job))
        if not isinstance(rows, list):
            return None
        found = tuple(_diagnostic(job, row, names) for row in rows)
        return Batch(Evidence(diagnostics=found), len(names))

    def no_report(self, job: Job, outcome: ProcessResult, words: Sequence[str]) -> CheckError:
        at = words.index("json") - 1
        job.reproduce = shlex.join([*words[:at], *words[at + 2 :][:MAX_FILES_SHOWN]])
        return super().no_report(job, outcome, words)

    def short_command(self, job: Job, groups: Groups, found: Evidence) -> str:
        origin, cited, commands = job.settings.origin, set(cited_paths(found)), []
        for (program, options), paths in groups.items():
            shown = [path for path in paths if path in cited] or paths
            names = [job.check.cwd]
            if len(shown) <= MAX_FILES_SHOWN:
                names = [f"./{path}" for path in shown]
            is_own = Path(program).is_relative_to(origin)
            name = os.path.relpath(program, origin) if is_own else self.name
            commands.append(shlex.join([name, *_CHECK, *options, *names]))
        return "; ".join(commands) or f"{self.name} check"


def _diagnostic(job: Job, row: Mapping[str, Any], names: Sequence[str]) -> Diagnostic:
    path = job.places.path(row["filename"]) or _undecodable_path(row["filename"], names)
    rule = row.get("code") or row.get("name") or "invalid-syntax"
    line = (row.get("location") or {}).get("row")
    if row.get("cell"):
        line, source = _notebook_line(job.settings.tree, path, row["cell"], line or 1)
        message = f"cell {row['cell']}: {row['message']}"
        return Diagnostic(rule, message, Location(path, line), content=source)
    warns = row.get("severity") == "warning"
    return Diagnostic(rule, row["message"], Location(path, line), "warning" if warns else "error")


def _decode_as_declared(source: bytes) -> str | None:
    """Return the text of a file that declares an encoding other than UTF-8, and keeps to it."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(source).readline)
        return None if encoding.startswith("utf-8") else source.decode(encoding)
    except (SyntaxError, ValueError, LookupError):
        return None  # Safe: ruff's own finding on the file stands.


def _undecodable_path(printed: str, names: Sequence[str]) -> str:
    """Return the file that ruff means. It replaces the bytes of a name that aren't UTF-8."""
    for name in names:
        if printed.endswith(os.fsencode(name[1:]).decode(errors="replace")):
            return name.removeprefix("./")
    return printed.removeprefix("./")


def _notebook_line(tree: Tree, path: str, cell: int, row: int) -> tuple[int | None, str]:
    """Return the line of the file that holds a cell's line, and that line's code."""
    text = tree.read_source(path)
    try:
        source = "".join(json.loads(text)["cells"][cell - 1]["source"]).split("\n")[row - 1]
    except (ValueError, LookupError, TypeError):
        # Safe: the finding stands, without a line.
        return None, ""
    offset = text.find(json.dumps(source, ensure_ascii=False)[:-1])
    return (text.count("\n", 0, offset) + 1 if offset >= 0 else None), source.strip()
