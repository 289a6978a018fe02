"""pyright and basedpyright: runs one on a whole project, and reads its JSON."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Job,
    join_path,
    lazy_imports,
    programs,
)
from validate_runners.common.tool_engine.adapter import Invocation, display_program, log_findings
from validate_runners.common.tool_engine.settings_files import settings_file
from validate_runners.python.projects import upwards
from validate_runners.python.tools.type_checker import TypeChecker

with lazy_imports():
    from validate_runners.python import environment
    from validate_runners.python.tools import copy_paths

# It has the types of such a package, and only lacks its code.
_HARMLESS = "reportMissingModuleSource"


class Pyright(TypeChecker):
    def program_names(self, job: Job) -> Sequence[str]:
        pyproject = job.settings.tree.read_source(join_path(job.check.cwd, "pyproject.toml"))
        return ["basedpyright"] if "tool.basedpyright" in pyproject else ["pyright", "basedpyright"]

    def program_folders(self, job: Job) -> Sequence[Path]:
        homes = (job.settings.origin / folder for folder in upwards(job.check.cwd))
        return [*super().program_folders(job), *(home / "node_modules/.bin" for home in homes)]

    def variables(self, job: Job) -> dict[str, str | None]:
        return copy_paths.variables(job) | super().variables(job)

    def run(self, job: Job) -> Evidence:
        program = self.find_program(job)
        settings = settings_file(self.tool, job.settings.tree, job.check.cwd)
        project = ["--project", str(job.settings.root / settings)] if settings else ["."]
        named = shlex.split(job.check.options.get("paths", ""))
        paths = [
            str(job.settings.root / path) for path in named if (job.settings.root / path).exists()
        ]
        own = self.own_options(job)
        if paths or {"-p", "--project"}.intersection(word.partition("=")[0] for word in own):
            project = paths
        options = ("--pythonpath", str(environment.interpreter(job)), *own, *project)
        outcome = self.start(job, self.command_line(job, Invocation(program, options), []))
        job.command = shlex.quote(display_program(job, program, job.cwd))
        job.reproduce = job.from_root(job.command)
        report = programs.read_json_report(self.report_path(job))
        has_report = isinstance(report, dict) and "summary" in report
        if outcome.exit not in self.tool.exit_codes or not has_report:
            message = f"pyright gave no answer (exit {outcome.exit})\n{outcome.tail()}"
            blames_settings = outcome.exit in self.tool.settings_exit_codes
            raise CheckError(message, cause="code" if blames_settings else "environment")
        if not (checked := report["summary"]["filesAnalyzed"]):
            raise CheckError(f"pyright checked no files\n{outcome.tail()}", cause="code")
        found = tuple(_diagnostic(job, row) for row in report["generalDiagnostics"])
        evidence = Evidence(outcome.exit, diagnostics=found, examined=programs.plural(checked))
        log_findings(job, evidence)
        return evidence


def _diagnostic(job: Job, row: Mapping[str, Any]) -> Diagnostic:
    rule = row.get("rule", "pyright")
    # Safe: pyright itself passes on anything less than a warning.
    blocks = row["severity"] in ("error", "warning") and rule != _HARMLESS
    found = Diagnostic(
        rule, " ".join(row["message"].split()), None, row["severity"] if blocks else "note"
    )
    line = row["range"]["start"]["line"] + 1 if "range" in row else None
    return copy_paths.locate(job, found, row["file"], line)
