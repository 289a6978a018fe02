"""osv-scanner, for the lock files of any ecosystem."""

from __future__ import annotations

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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
    Tree,
    folder_of,
    join_path,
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
)

_SETTINGS = "osv-scanner.toml"
#: Other runners audit these, so it gets them only where it is configured or declared.
_OTHER_LOCK_FILES = (
    *("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "packages.lock.json"),
    *("packages.config", "requirements*.txt", "Pipfile.lock", "poetry.lock", "pdm.lock", "uv.lock"),
)
_DATABASE_VARIABLE = "OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY"
_EXIT_NO_PACKAGES = 128
# Each of these leaves a report that looks complete.
_GAP = r"(?i)could not load db|could not extract|invalid config|failed resolution"
_FILTERED = r"^Filtered \d+ local/unscannable|has been filtered out"
_OUTAGE = r"dial tcp|max retries|API query failed|server error|status=\"?(5|429)|timeout"


class OsvScanner(ToolAdapter):
    is_bundled = False
    runs_at_root = True

    def detect(self, context: PlanContext) -> Iterator[Check]:
        asked = scope.asked_for(context, self.tool.planned_for)
        configured = context.tree.named(_SETTINGS)
        if not (configured or asked):
            return
        files = self._lock_files(context.tree, of_every_kind=bool(configured))
        changed = sorted(context.change.paths.intersection([*files, *configured]))
        if files and (asked or changed or context.always_audit):
            reason = asked or f"{configured[0]} configures it"
            yield self.check(".", f"{reason}, and {changed[0]} changed" if changed else reason)

    def _lock_files(self, tree: Tree, *, of_every_kind: bool) -> list[str]:
        named = tree.named(*self.tool.files, *(_OTHER_LOCK_FILES if of_every_kind else ()))
        return [path for path in named if not re.search(self.tool.exclude, path)]

    def choose_files(self, job: Job) -> tuple[list[str], bool]:
        is_chosen = job.check.declared_at or job.settings.change.tree.named(_SETTINGS)
        files = set(self._lock_files(job.settings.tree, of_every_kind=bool(is_chosen)))
        return scope.targets(job, files.__contains__, everything=True), True

    def group_files(self, job: Job, program: str, files: Sequence[str]) -> Groups:
        """A change can't waive what it brings: where it edits the waivers, the base's hold."""
        change, offline = job.settings.change, _offline_option(job)
        groups, rest = defaultdict(list), []
        for number, path in enumerate(files):
            waivers = join_path(folder_of(path), _SETTINGS)
            if change.base and waivers in change.paths and waivers in job.settings.tree:
                at_base = job.out / f"{number}-{_SETTINGS}"
                at_base.write_bytes(
                    change.base_tree.read_bytes(change.old_path(waivers) or waivers)
                )
                groups[Invocation(program, (*offline, "--config", str(at_base)))].append(path)
            else:
                rest.append(path)
        return {**groups, Invocation(program, offline): rest}

    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        """Return what one run found, and in how many packages."""
        outcome = self.start(job, self.command_line(job, invocation, names))
        lines = list(dict.fromkeys(outcome.lines()))
        gaps = "\n".join(line for line in lines if re.search(_GAP, line))
        if outcome.exit == _EXIT_NO_PACKAGES and not gaps:
            # Safe: these files list no package, and a run that audits none at all is an error.
            return Batch(Evidence(), 0)
        report = programs.read_json_report(self.report_path(job))
        if gaps or outcome.exit not in self.tool.exit_codes or not isinstance(report, dict):
            message = f"osv-scanner could not audit everything (exit {outcome.exit})"
            message += f"\n{gaps or outcome.tail()}"
            if not _offline_option(job) and any(re.search(_OUTAGE, line) for line in lines):
                raise CheckError(message, cause="service")
            is_broken = "could not extract" in gaps or "invalid config" in gaps
            raise CheckError(message, cause="code" if is_broken else "environment")
        found: list[Diagnostic] = []
        packages = 0
        for result in report.get("results") or ():
            for row in result["packages"]:
                found += _advisories(job, result["source"]["path"], row)
                packages += 1
        # Safe: these are the project's own packages, or are waived in the base's settings.
        notes = tuple(Fault(line) for line in lines if re.search(_FILTERED, line))
        return Batch(Evidence(exit=outcome.exit, diagnostics=tuple(found), notes=notes), packages)

    def short_command(self, job: Job, groups: Groups, found: Evidence) -> str:
        shown = cited_paths(found) or sorted(path for paths in groups.values() for path in paths)
        names = [f"./{path}" for path in shown[:MAX_FILES_SHOWN]]
        return shlex.join([self.name, "scan", "source", *_offline_option(job), *names])

    def summarize(
        self, job: Job, total: Batch, files: Sequence[str], *, everything: bool
    ) -> Evidence:
        if not total.read and not job.settings.is_copy:
            raise CheckError(
                "no package was audited: osv-scanner needs a lock file or exact versions"
            )
        examined = f"{programs.plural(total.read, 'package')} in {programs.plural(len(files))}"
        return total.evidence + Evidence(examined=examined)


def _offline_option(job: Job) -> tuple[str, ...]:
    return ("--offline",) if job.env.get(_DATABASE_VARIABLE) else ()


def _advisories(job: Job, source: str, row: Mapping[str, Any]) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each group, which is one flaw under several names."""
    name, version = row["package"]["name"], row["package"]["version"]
    summaries = {each["id"]: each.get("summary", "") for each in row.get("vulnerabilities", ())}
    for group in row.get("groups") or ():
        rule = min(group["ids"])
        names = ", ".join(sorted({*group["ids"], *(group.get("aliases") or ())}))
        message = f"{name} {version} has {names}: {summaries.get(rule, '')}".removesuffix(": ")
        path = job.places.path(source) or source
        place = Location(path, _line_of(job.settings.tree.read_source(path), name, version))
        yield Diagnostic(rule, message, place, content=f"{name} {rule}")


def _line_of(text: str, name: str, version: str) -> int | None:
    """Return the first line that names the package, or better one with its version close by."""
    lines = text.split("\n")
    word = re.sub(r"\\?[-_.]", "[-_.]", re.escape(name.rpartition(":")[2]))
    names_it = re.compile(rf"(?<![\w.-]){word}(?![\w./-])", re.IGNORECASE).search
    naming = [index for index, line in enumerate(lines) if names_it(line)]
    for line_count in (1, 2):
        for index in naming:
            if version in "".join(lines[index : index + line_count]):
                return index + 1
    return naming[0] + 1 if naming else None
