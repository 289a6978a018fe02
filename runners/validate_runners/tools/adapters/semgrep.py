"""semgrep, offline, with our rules and the project's."""

from __future__ import annotations

import hashlib
import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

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
    lazy_imports,
    looks_like_test,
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
    from validate_runners.tools.adapters import semgrep_unparsed

RULES = Path(__file__).with_name("semgrep_rules")
#: The file in `RULES` for each suffix. keys.yml is for all of them.
_RULES_BY_SUFFIX = {
    ".py": "python",
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), "javascript"),
    ".java": "java",
    ".cs": "csharp",
}
_RULE_FOLDER = r"(^|/)(\.semgrep|\.?semgrep[-_]rules)/|^semgrep/"
_RULE_FILE = rf"(({_RULE_FOLDER}).*|(^|/)\.?semgrep([-_.]rules)?)(?<!\.test)\.ya?ml$"
_OFFLINE = ("--metrics", "off", "--disable-version-check")
# The native front end starts ten times as fast, but its interface is not a promised one.
_FRONT_ENDS = (("--experimental",), ())
#: semgrep passes over these unless it is told to try every rule on them.
_UNKNOWN_SUFFIXES = (".mts", ".cts")
_SEVERITIES: Mapping[str, Literal["warning", "note"]] = {
    "WARNING": "warning",
    "MEDIUM": "warning",
    "INFO": "note",
    "LOW": "note",
}


class Semgrep(ToolAdapter):
    runs_at_root = True

    def detect(self, context: PlanContext) -> Iterator[Check]:
        reads = self.file_test(context.tree)
        reason: str | None
        if scope.touches(context.change, reads):
            reason = "files that it has rules for changed"
        elif context.whole:
            reason = "the repository has files that it has rules for"
        elif _project_rules(context.tree) and any(map(_is_rule_file, context.change.paths)):
            reason = "the project's semgrep rules changed"
        else:
            reason = scope.asked_for(context, self.tool.planned_for)
        if reason and any(map(reads, context.tree.files)):
            yield self.check(".", reason)

    def program_folders(self, job: Job) -> Sequence[Path]:
        return virtualenv_folders(job.settings.origin, job.check.cwd)

    def cache_inputs(self, job: Job) -> Sequence[str]:
        return [programs.file_signature(path) for path in sorted(RULES.iterdir())]

    def is_setting(self, path: str) -> bool:
        return _is_rule_file(path)

    def file_test(self, tree: Tree) -> scope.PathTest:
        # A project's own rules may be for any language.
        tool = self.tool._replace(files=("*",)) if _project_rules(tree) else self.tool
        return lambda path: tool.reads(path) and not _is_rule_file(path)

    def choose_files(self, job: Job) -> tuple[list[str], bool]:
        files, everything = super().choose_files(job)
        if everything and not files and not job.settings.is_copy:
            raise CheckError("there is no file that semgrep has rules for", cause="code")
        return files, everything

    def variables(self, job: Job) -> dict[str, str | None]:
        """Also remove any token, baseline or rules that the user's environment sets."""
        inherited = dict.fromkeys(name for name in job.env if name.startswith("SEMGREP_"))
        return inherited | super().variables(job)

    def group_files(self, job: Job, program: str, files: Sequence[str]) -> Groups:
        forced = Invocation(program, ("--scan-unknown-extensions",))
        groups: dict[Invocation, list[str]] = {}
        for path in files:
            invocation = forced if path.endswith(_UNKNOWN_SUFFIXES) else Invocation(program)
            groups.setdefault(invocation, []).append(path)
        return groups

    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        configs = _config_options(job.settings.tree, names)
        for front_end in _FRONT_ENDS:
            with_options = invocation._replace(options=(*front_end, *invocation.options, *configs))
            outcome = self.start(job, self.command_line(job, with_options, names))
            report = programs.read_json_report(self.report_path(job))
            answered = outcome.exit in self.tool.exit_codes and _is_report(report)
            if answered and not (front_end and _unscanned(report, names)):
                evidence = replace(_read(job, report, names), exit=outcome.exit)
                return Batch(evidence, len(report["paths"]["scanned"]))
        errors = report.get("errors", []) if isinstance(report, dict) else []
        details = "\n".join(map(_describe, errors)) or outcome.tail()
        self.set_reproduce(job, {invocation: [name[2:] for name in names]}, Evidence())
        raise CheckError(
            f"semgrep could not scan (exit {outcome.exit})\n{details}",
            cause="code" if errors and _project_rules(job.settings.tree) else "environment",
        )

    def short_command(self, job: Job, groups: Groups, found: Evidence) -> str:
        shown = cited_paths(found) or [path for paths in groups.values() for path in paths]
        names = (
            [f"./{path}" for path in shown] if len(shown) <= MAX_FILES_SHOWN else [job.check.cwd]
        )
        words = [self.name, "scan", *_OFFLINE, "--error", "--config", os.fspath(RULES)]
        if all(name.endswith(_UNKNOWN_SUFFIXES) for name in names):
            words.append("--scan-unknown-extensions")
        for path in _project_rules(job.settings.tree):
            words += ["--config", f"./{path}"]
        return shlex.join([*words, *names])

    def summarize(
        self, job: Job, total: Batch, files: Sequence[str], *, everything: bool
    ) -> Evidence:
        """A file that went unscanned is already an error, or has no rules."""
        return replace(total.evidence, examined=programs.plural(total.read))


def _is_rule_file(path: str) -> bool:
    return "semgrep" in path and bool(re.search(_RULE_FILE, path))


def _project_rules(tree: Tree) -> list[str]:
    """Return the project's rule files. A CI workflow of the same name has no list of rules."""
    return [
        path
        for path in filter(_is_rule_file, tree.files)
        if re.search(r"""^\W?rules\W?\s*:""", tree.read_source(path), re.MULTILINE)
    ]


def _config_options(tree: Tree, names: Sequence[str]) -> list[str]:
    """Return `--config` options. Rules take time to load, so ours are only those for `names`."""
    needed = {_RULES_BY_SUFFIX.get(posixpath.splitext(name)[1], "keys") for name in names}
    ours = [str(RULES / f"{name}.yml") for name in sorted(needed | {"keys"})]
    # The project's may be for other languages, and its own scan leaves such files out too.
    is_forced = all(name.endswith(_UNKNOWN_SUFFIXES) for name in names)
    own = [] if is_forced else [f"./{path}" for path in _project_rules(tree)]
    return [word for path in ours + own for word in ("--config", path)]


def _is_report(report: Any) -> bool:
    try:
        lists = report["results"], report["errors"], report["paths"]["scanned"]
    except (KeyError, TypeError):
        # Safe: what is no report is an error.
        return False
    return all(isinstance(each, list) for each in lists)


def _unscanned(report: Mapping[str, Any], names: Sequence[str]) -> list[str]:
    scanned = {posixpath.normpath(path) for path in report["paths"]["scanned"]}
    paths = (name[2:] for name in names if posixpath.splitext(name)[1] in _RULES_BY_SUFFIX)
    return [path for path in paths if path not in scanned]


def _read(job: Job, report: Mapping[str, Any], names: Sequence[str]) -> Evidence:
    found = list(dict.fromkeys(_diagnostic(job, row) for row in report["results"]))
    faults = [Fault("semgrep did not scan it", Location(p)) for p in _unscanned(report, names)]
    parse_errors = []
    for error in report["errors"]:
        if semgrep_unparsed.is_parse_error(error):
            parse_errors.append(error)
        elif error.get("level") != "info":
            # A rule timed out, ran out of memory or could not be loaded.
            place = Location(posixpath.normpath(error["path"])) if error.get("path") else None
            faults.append(Fault(_describe(error), place))
    if parse_errors:
        found += semgrep_unparsed.unparsed(job, parse_errors)
    return Evidence(diagnostics=tuple(found), errors=tuple(faults))


def _describe(error: Mapping[str, Any]) -> str:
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
