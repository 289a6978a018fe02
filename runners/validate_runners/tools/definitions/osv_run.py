"""Running osv-scanner on named lock files, and reading its JSON."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    Location,
    folder_of,
    join_path,
)
from validate_runners.common import scope
from validate_runners.common.programs import batches, counted, load_json
from validate_runners.tools.definitions import osv

_DATABASE = "OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY"
_NO_PACKAGES = 128
# Each of these leaves a report that looks complete.
_GAP = re.compile(r"could not load db|could not extract|invalid config|failed resolution", re.I)
_SKIPPED = re.compile(r"^Filtered \d+ local/unscannable|has been filtered out")
_OUTAGE = re.compile(
    r"dial tcp|max retries|API query failed|server error|status=\"?(5|429)|timeout"
)


def run(job: Job) -> Evidence:
    program = job.find_tool(osv.NAME, hint=f"get it with `{osv.INSTALL}`")
    chosen = job.check.declared_at or job.settings.change.tree.named(osv.SETTINGS)
    known = set(osv.manifests(job.settings.tree, all_kinds=bool(chosen)))
    files = scope.targets(job, known.__contains__, everything=True)
    command = [program, "scan", "source", *(["--offline"] if job.env.get(_DATABASE) else [])]
    found, audited = Evidence(diagnostics=()), 0
    for settings, paths in _by_settings(job, files):
        for batch in batches(paths):
            evidence, count = _scan(job, [*command, *settings], batch)
            found, audited = found + evidence, audited + count
    cited = sorted({each.place.path for each in found.diagnostics or () if each.place})
    named = next(batches((cited or files)[:8]), [])
    job.command = job.reproduce = shlex.join([osv.NAME, *command[1:], *named])
    if not audited and not job.settings.is_copy:
        raise CheckError("no package was audited: osv-scanner needs a lock file or exact versions")
    return found + Evidence(examined=f"{counted(audited, 'package')} in {counted(len(files))}")


def _by_settings(job: Job, files: Sequence[str]) -> Iterator[tuple[list[str], list[str]]]:
    """A change can't waive what it brings: where it edits the waivers, the base's hold."""
    change = job.settings.change
    rest = []
    for path in files:
        settings = join_path(folder_of(path), osv.SETTINGS)
        if change.base and settings in change.paths and settings in job.settings.tree:
            before = job.out / osv.SETTINGS
            before.write_bytes(change.base_tree.read_bytes(change.old_path(settings) or settings))
            yield ["--config", str(before)], [path]
        else:
            rest.append(path)
    yield [], rest


def _scan(job: Job, command: Sequence[str], batch: Sequence[str]) -> tuple[Evidence, int]:
    """What one run found, and in how many packages."""
    output = job.out / "osv.json"
    arguments = [*command, "--format", "json", "--all-packages", "--no-ignore", *batch]
    outcome = job.run(arguments, cwd=job.settings.root, stdout=output)
    said = list(dict.fromkeys(outcome.lines()))
    gaps = "\n".join(filter(_GAP.search, said))
    if outcome.exit == _NO_PACKAGES and not gaps:
        # Safe: these files list no package, and a run that audits none at all is an error.
        return Evidence(), 0
    report = load_json(output)
    if gaps or outcome.exit not in (0, 1) or not isinstance(report, dict):
        cause = f"osv-scanner could not audit everything (exit {outcome.exit})"
        down = "--offline" not in command and any(map(_OUTAGE.search, said))
        broken = "could not extract" in gaps or "invalid config" in gaps
        raise CheckError(
            f"{cause}\n{gaps or outcome.tail()}",
            cause="service" if down else "code" if broken else "environment",
        )
    rows = [(r["source"]["path"], p) for r in report.get("results") or () for p in r["packages"]]
    found = tuple(each for source, row in rows for each in _advisories(job, source, row))
    for each in found:
        job.log(f"{each.place}: {each.rule} {each.message}")
    # Safe: these are the project's own packages, or are waived in the base's settings.
    notes = tuple(Fault(line) for line in said if _SKIPPED.search(line))
    return Evidence(exit=outcome.exit, diagnostics=found, notes=notes), len(rows)


def _advisories(job: Job, source: str, row: Mapping[str, Any]) -> Iterator[Diagnostic]:
    """One for each group: a group is one flaw under several names."""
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
    """The first line that names the package, or better one with its version close by."""
    lines = text.split("\n")
    word = re.sub(r"\\?[-_.]", "[-_.]", re.escape(name.rpartition(":")[2]))
    names = re.compile(rf"(?<![\w.-]){word}(?![\w./-])", re.IGNORECASE).search
    naming = [index for index, line in enumerate(lines) if names(line)]
    near = (i for reach in (1, 2) for i in naming if version in "".join(lines[i : i + reach]))
    index = next(near, next(iter(naming), None))
    return None if index is None else index + 1
