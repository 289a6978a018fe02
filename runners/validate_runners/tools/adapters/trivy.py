"""`trivy fs`: the advisories on the packages in a project's lock files."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from validate_core.api import (
    Check,
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    Location,
    PlanContext,
    join_path,
    programs,
)
from validate_runners.common.tool_engine import planning
from validate_runners.common.tool_engine.adapter import Invocation
from validate_runners.tools.adapters.on_request import OnRequest
from validate_runners.tools.adapters.options import values_of, without

_SEVERE = ("HIGH", "CRITICAL")
_OTHER_KINDS = ("Secrets", "Misconfigurations", "Licenses")


class TrivyFs(OnRequest):
    def detect(self, context: PlanContext) -> Iterator[Check]:
        """Without an exit code, the project's own command only reports."""
        for check in self.own_checks(context):
            codes = values_of(shlex.split(check.options.get("args", "")), "--exit-code")
            if set(codes) - {"0"} and planning.can_run(context, self.tool, check.cwd):
                yield check

    def run(self, job: Job) -> Evidence:
        options = without(self.own_options(job), "--exit-code")
        # A secret must not fail a row that only names the tool, and is about dependencies.
        if not (job.check.origin or values_of(options, "--scanners")):
            options = (*options, "--scanners=vuln" + ",secret" * _is_named_for_secrets(job))
        words = self.command_line(job, Invocation(self.find_program(job), options), ())
        targets = self.operands(job) or ["."]
        outcome = self.start(job, [*words, *targets])
        job.command = shlex.join(["trivy", "fs", *options, "--exit-code=1", *targets])
        job.reproduce = job.from_root(job.command)
        report = programs.read_json_report(self.report_path(job))
        if outcome.exit not in self.tool.exit_codes or not isinstance(report, dict):
            is_down = any("failed to download" in line for line in outcome.lines())
            message = f"Trivy gave no report, so nothing is known (exit {outcome.exit})"
            raise CheckError(
                f"{message}\n{outcome.tail()}", cause="service" if is_down else "environment"
            )
        results = report.get("Results") or ()
        packages = sum(len(each.get("Packages") or ()) for each in results)
        scanners = ",".join(values_of(options, "--scanners")) or "vuln"
        is_audit = "vuln" in scanners
        if is_audit and not (packages or job.settings.is_copy):
            raise CheckError("no package was audited: Trivy needs a lock file or exact versions")
        found = tuple(d for each in results for d in _advisories(job, targets[0], each))
        return Evidence(
            min(outcome.exit, 1),
            diagnostics=found if is_audit else None,
            faults=tuple(fault for each in results for fault in _others(job, targets[0], each)),
            examined=programs.plural(packages, "package"),
        )


def _is_named_for_secrets(job: Job) -> bool:
    """All rows that name it share one check, so any of its table may ask."""
    if job.settings.wanted.isdisjoint(("secrets", "new_secrets")):
        return False
    table = job.settings.change.tree.read_source((job.check.declared_at or "").rpartition(":")[0])
    rows = (line for line in table.lower().split("\n") if "trivy" in line)
    return any(re.search("secret|credential|password|token|key", row) for row in rows)


def _advisories(job: Job, folder: str, result: Mapping[str, Any]) -> Iterator[Diagnostic]:
    lines = {
        (each.get("Name"), each.get("Version")): each["Locations"][0]["StartLine"]
        for each in result.get("Packages") or ()
        if each.get("Locations")
    }
    for each in result.get("Vulnerabilities") or ():
        rule, name, version = each["VulnerabilityID"], each["PkgName"], each["InstalledVersion"]
        fix = f"; fixed in {each['FixedVersion']}" if each.get("FixedVersion") else ""
        yield Diagnostic(
            rule,
            f"{name} {version}: {each.get('Title', rule)} ({each['Severity'].lower()}{fix})",
            Location(_path(job, folder, result), lines.get((name, version))),
            "error" if each["Severity"] in _SEVERE else "warning",
            content=f"{name} {rule}",
        )


def _others(job: Job, folder: str, result: Mapping[str, Any]) -> Iterator[Fault]:
    """These fail the command, and must not be counted as vulnerabilities."""
    for each in (found for kind in _OTHER_KINDS for found in result.get(kind) or ()):
        if each.get("Status") != "PASS":
            line = each.get("StartLine") or each.get("CauseMetadata", {}).get("StartLine")
            place = Location(_path(job, folder, result), line)
            yield Fault(each.get("Title") or each.get("Name", ""), place)


def _path(job: Job, folder: str, result: Mapping[str, Any]) -> str:
    inside = join_path(job.check.cwd, join_path(folder, result["Target"]))
    return inside if inside in job.settings.tree else job.places.path(result["Target"]) or inside
