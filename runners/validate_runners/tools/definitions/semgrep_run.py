"""Running semgrep on named files, and reading its JSON."""

from __future__ import annotations

import hashlib
import os
import posixpath
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    Location,
    looks_like_test,
)
from validate_runners.common import scope
from validate_runners.common.programs import batches, counted, environment_folders, load_json
from validate_runners.tools.definitions import semgrep
from validate_runners.tools.definitions.semgrep_unparsed import is_parse_error, unparsed

_OFFLINE = ("--metrics", "off", "--disable-version-check")
_OPTIONS = (
    *("--json", "--error", "--no-rewrite-rule-ids", "--no-git-ignore"),
    *("--max-target-bytes", "0", "--timeout", "60"),
)
# The native front end starts ten times as fast, but its interface is not a promised one.
_FRONT_ENDS = (("--experimental",), ())
_SEVERITIES: Mapping[str, Literal["warning", "note"]] = {
    "WARNING": "warning",
    "MEDIUM": "warning",
    "INFO": "note",
    "LOW": "note",
}
_FILES_SHOWN = 8


def run(job: Job) -> Evidence:
    folders = environment_folders(job.settings.origin, job.check.cwd)
    hint = "get it with `pip install semgrep`"
    program = job.find_tool(semgrep.NAME, folders=folders, bundled=True, hint=hint)
    reads = semgrep.reader(job.settings.tree)
    everything = scope.examines_everything(job, reads, semgrep.is_rule_file)
    files = scope.targets(job, reads, everything=everything)
    if everything and not files and not job.settings.is_copy:
        raise CheckError("there is no file that semgrep has rules for", cause="code")
    found = Evidence(diagnostics=())
    scanned = 0
    for batch in batches(files):
        exit_code, report = _scan(job, program, batch)
        scanned += len(report["paths"]["scanned"])
        found += replace(_read(job, report, batch), exit=exit_code)
    for each in found.diagnostics or ():
        job.log(f"{each.place}: {each.rule} {each.message}")
    job.command = job.reproduce = _by_hand(job, files, found)
    return replace(found, examined=counted(scanned))


def _configs(job: Job, files: Sequence[str]) -> list[str]:
    """Each rule costs time to load, so only those for the languages at hand."""
    languages = {semgrep.LANGUAGES.get(posixpath.splitext(path)[1], "keys") for path in files}
    ours = [str(semgrep.RULES / f"{name}.yml") for name in sorted(languages | {"keys"})]
    own = [f"./{path}" for path in semgrep.own_rules(job.settings.tree)]
    return [word for path in ours + own for word in ("--config", path)]


def _environment(job: Job) -> dict[str, str | None]:
    """No token, baseline or rules from outside, and nothing written to the home folder."""
    return {name: None for name in job.env if name.startswith("SEMGREP_")} | {
        "XDG_CONFIG_HOME": str(job.out),
        "SEMGREP_SETTINGS_FILE": str(job.out / "settings.yml"),
        "SEMGREP_LOG_FILE": str(job.out / "semgrep.log"),
        "SEMGREP_VERSION_CACHE_PATH": str(job.out / "version"),
    }


def _scan(job: Job, program: str, batch: Sequence[str]) -> tuple[int, Mapping[str, Any]]:
    output = job.out / "semgrep.json"
    arguments = [*_OFFLINE, *_OPTIONS, *_configs(job, batch), *batch]
    for front_end in _FRONT_ENDS:
        command = [program, "scan", *front_end, *arguments]
        outcome = job.run(command, cwd=job.settings.root, env=_environment(job), stdout=output)
        report = load_json(output)
        answered = outcome.exit in (0, 1) and _is_report(report)
        if answered and not (front_end and _unscanned(report, batch)):
            return outcome.exit, report
    errors = report.get("errors", []) if isinstance(report, dict) else []
    said = "\n".join(map(_described, errors)) or outcome.tail()
    job.command = job.reproduce = _by_hand(job, [path[2:] for path in batch], Evidence())
    raise CheckError(
        f"semgrep could not scan (exit {outcome.exit})\n{said}",
        cause="code" if errors and semgrep.own_rules(job.settings.tree) else "environment",
    )


def _is_report(report: Any) -> bool:
    try:
        lists = report["results"], report["errors"], report["paths"]["scanned"]
    except (KeyError, TypeError):
        # Safe: what is no report is an error.
        return False
    return all(isinstance(each, list) for each in lists)


def _unscanned(report: Mapping[str, Any], batch: Sequence[str]) -> list[str]:
    scanned = {posixpath.normpath(path) for path in report["paths"]["scanned"]}
    named = (path[2:] for path in batch if posixpath.splitext(path)[1] in semgrep.LANGUAGES)
    return [path for path in named if path not in scanned]


def _read(job: Job, report: Mapping[str, Any], batch: Sequence[str]) -> Evidence:
    found = list(dict.fromkeys(_diagnostic(job, row) for row in report["results"]))
    found += unparsed(job, [error for error in report["errors"] if is_parse_error(error)])
    errors = [
        Fault("semgrep did not scan it", Location(path)) for path in _unscanned(report, batch)
    ]
    return Evidence(diagnostics=tuple(found), errors=(*errors, *_failures(report)))


def _failures(report: Mapping[str, Any]) -> Iterator[Fault]:
    """Rules that timed out, ran out of memory or could not be loaded."""
    for error in report["errors"]:
        if not is_parse_error(error) and error.get("level") != "info":
            path = error.get("path")
            yield Fault(_described(error), Location(posixpath.normpath(path)) if path else None)


def _described(error: Mapping[str, Any]) -> str:
    return str(error.get("message") or error.get("long_msg") or error.get("type")).strip()


def _diagnostic(job: Job, row: Mapping[str, Any]) -> Diagnostic:
    path = posixpath.normpath(row["path"])
    extra = row["extra"]
    metadata = extra.get("metadata") or {}
    found = Diagnostic(
        row["check_id"],
        " ".join(extra["message"].split()),
        Location(path, row["start"]["line"]),
        _SEVERITIES.get(extra["severity"], "error"),
    )
    if metadata.get("in-tests") == "note" and looks_like_test(path):
        found = replace(found, severity="note")
    if metadata.get("secret"):
        key = job.settings.tree.read_bytes(path)[row["start"]["offset"] : row["end"]["offset"]]
        found = replace(found, content=hashlib.sha256(key).hexdigest()[:16])
    return found


def _by_hand(job: Job, files: Sequence[str], found: Evidence) -> str:
    """A short command for the files that have findings."""
    cited = sorted({each.place.path for each in found.diagnostics or () if each.place}) or files
    named = [f"./{path}" for path in cited] if len(cited) <= _FILES_SHOWN else [job.check.cwd]
    own = [
        word for path in semgrep.own_rules(job.settings.tree) for word in ("--config", f"./{path}")
    ]
    ours = ("--config", os.fspath(semgrep.RULES))
    return shlex.join([semgrep.NAME, "scan", *_OFFLINE, "--error", *ours, *own, *named])
