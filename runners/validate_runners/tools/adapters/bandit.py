"""bandit: finds its settings, which it doesn't do for named files, and reads its JSON."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import (
    Diagnostic,
    Evidence,
    Job,
    Location,
    ProcessResult,
    join_path,
    programs,
    settings,
)
from validate_runners.common.tool_engine.adapter import Batch, Groups, PlainAdapter
from validate_runners.tools.adapters.options import values_of

#: Their messages quote the password.
_PASSWORD_RULES = ("B105", "B106", "B107")


class Bandit(PlainAdapter):
    def group_files(self, job: Job, program: str, files: Sequence[str]) -> Groups:
        return {
            each._replace(options=(*each.options, *_settings_options(job, each.options))): paths
            for each, paths in super().group_files(job, program, files).items()
        }

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        report = programs.read_json_report(self.report_path(job))
        if not (isinstance(report, dict) and "results" in report):
            return None
        found = []
        for row in report["results"]:
            rule, message = row["test_id"], row["issue_text"]
            if rule in _PASSWORD_RULES:
                # Reports quote no source for a rule that is about a secret.
                rule, message = f"{rule} secret", "Possible hardcoded password"
            place = Location(row["filename"], row["line_number"])
            is_high = row["issue_severity"] == "HIGH"
            found.append(Diagnostic(rule, message, place, "error" if is_high else "warning"))
        # bandit passes a file that it can't parse, but nothing in that file was scanned.
        found += [
            Diagnostic("syntax", f"not scanned: {row['reason']}", Location(row["filename"]))
            for row in report["errors"]
        ]
        return Batch(job.places.resolve(Evidence(diagnostics=tuple(found))), len(names))


def _settings_options(job: Job, options: Sequence[str]) -> list[str]:
    tree, folder = job.settings.tree, job.check.cwd
    if join_path(folder, ".bandit") in tree and not values_of(options, "--ini"):
        return ["--ini=.bandit"]
    pyproject = join_path(folder, "pyproject.toml")
    if not options and settings.read_toml(tree, pyproject, "tool", "bandit"):
        return ["--configfile=pyproject.toml"]
    return []
