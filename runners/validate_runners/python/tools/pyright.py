"""Running pyright, and reading its JSON."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from typing import Any

from validate_core.api import CheckError, Diagnostic, Evidence, Job
from validate_runners.common.programs import counted, load_json
from validate_runners.python import environment
from validate_runners.python.tools import typing_copy
from validate_runners.python.tools.type_checkers import settings_file

# It has the types of such a package, and only lacks its code.
_HARMLESS = "reportMissingModuleSource"


def run(job: Job, program: str) -> Evidence:
    settings = settings_file(job.settings.tree, job.check.cwd, "pyright")
    project = ["--project", job.settings.root / settings] if settings else ["."]
    output = job.out / "pyright.json"
    command = [program, "--outputjson", "--pythonpath", environment.interpreter(job), *project]
    # The wrapper on PyPI would otherwise ask for its newest version, and say so on stdout.
    env = typing_copy.variables(job) | {"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}
    outcome = job.run(list(map(str, command)), env=env, stdout=output)
    job.command = shlex.quote(typing_copy.program_name(job, program))
    job.reproduce = job.from_root(job.command)
    report = load_json(output)
    if outcome.exit not in (0, 1) or not isinstance(report, dict) or "summary" not in report:
        cause = f"pyright gave no answer (exit {outcome.exit})\n{outcome.tail()}"
        raise CheckError(cause, cause="code" if outcome.exit == 3 else "environment")
    if not (checked := report["summary"]["filesAnalyzed"]):
        raise CheckError(f"pyright checked no files\n{outcome.tail()}", cause="code")
    found = tuple(_diagnostic(job, row) for row in report["generalDiagnostics"])
    for each in found:
        job.log(f"{each.place}: {each.rule} {each.message}")
    return Evidence(exit=outcome.exit, diagnostics=found, examined=counted(checked))


def _diagnostic(job: Job, row: Mapping[str, Any]) -> Diagnostic:
    rule = row.get("rule", "pyright")
    # Safe: pyright itself passes on anything less than a warning.
    blocks = row["severity"] in ("error", "warning") and rule != _HARMLESS
    found = Diagnostic(
        rule, " ".join(row["message"].split()), None, row["severity"] if blocks else "note"
    )
    line = row["range"]["start"]["line"] + 1 if "range" in row else None
    return typing_copy.placed(job, found, row["file"], line)
