"""Runs hooks through pre-commit itself, in a scratch copy, where a rewritten file is a finding."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    Location,
    ProcessResult,
    Tool,
    lazy_imports,
    programs,
    project_variables,
)
from validate_runners.common import exit_code
from validate_runners.common.own_checks import reader
from validate_runners.common.own_checks.sources.hooks import CONFIG
from validate_runners.common.tool_engine import installer, scope
from validate_runners.project import rewrites

with lazy_imports():
    import yaml

_PRE_COMMIT = Tool("pre-commit", package="pypi:pre-commit")
_RESULT = re.compile(r".*?\.{3,}(?:\(.*\))?(Passed|Failed|Skipped)")
_UNREACHABLE = re.compile(
    r"Could not resolve|unable to access|Failed to connect|transport '\w+' not allowed"
    r"|NewConnectionError|ConnectTimeout|ECONN\w+|ENOTFOUND|EAI_AGAIN|urlopen error"
)
#: pre-commit's installers obey these, so under `--no-install` only what it has cached runs.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "file", "PIP_NO_INDEX": "1", "npm_config_offline": "true"}


@dataclass
class _Failure:
    hook: str = ""
    rewrites: bool = False
    output: list[str] = field(default_factory=list)


def run(job: Job) -> Evidence:
    """Run each repository's hooks on their own, so that one that can't be had stops no other."""
    wanted = shlex.split(job.check.options["hooks"])
    config = _config(job)
    found = job.which("pre-commit", search_path=project_variables(job, ".")["PATH"])
    needed = installer.installation_for(job, _PRE_COMMIT, found)
    program = str(needed.make(job) / "pre-commit") if needed else found or "pre-commit"
    job.move_to_copy()
    files = scope.targets(job, lambda path: True, everything=_checks_everything(job))
    evidence, ran = Evidence(diagnostics=()), 0
    for repo in config["repos"]:
        if hooks := [hook for hook in repo.get("hooks", ()) if hook.get("id") in wanted]:
            part, count = _run_repo(
                job, program, {**config, "repos": [{**repo, "hooks": hooks}]}, files
            )
            evidence, ran = evidence + part, ran + count
    cited = sorted(
        {each.place.path for each in evidence.diagnostics or () if each.place} - {CONFIG}
    )
    job.command = shlex.join(["pre-commit", "run", *(["--files", *cited[:8]] if cited else ["-a"])])
    job.reproduce = job.command
    examined = (
        f"{ran} of {programs.plural(len(wanted), 'hook')} ran, on {programs.plural(len(files))}"
    )
    return evidence + Evidence(examined=examined)


def _config(job: Job) -> Mapping[str, Any]:
    """Return the settings that have the hooks, which are the work tree's for the base too."""
    change, wanted = job.settings.change, set(shlex.split(job.check.options["hooks"]))
    for tree in (change.tree, change.base_tree):
        if wanted <= {task.name for task in reader.read(tree).hooks}:
            return dict(yaml.safe_load(tree.read_source(CONFIG)))
    raise CheckError(f"{CONFIG} does not have the hooks {', '.join(sorted(wanted))}", cause="code")


def _checks_everything(job: Job) -> bool:
    return job.settings.changed is None or CONFIG in job.settings.change.paths


def _run_repo(
    job: Job, program: str, config: Mapping[str, Any], files: Sequence[str]
) -> tuple[Evidence, int]:
    """Return what one repository's hooks find, and how many of them ran."""
    # JSON is YAML, and the file lies outside the copy so that no hook is given it.
    path = job.out / "hooks.yaml"
    path.write_text(json.dumps(config, default=str))
    env = project_variables(job, ".") | {"SKIP": None, "PRE_COMMIT_COLOR": "never"}
    env |= {} if job.settings.may_install else _OFFLINE
    repo, evidence, ran = config["repos"][0], Evidence(), 0
    for batch in programs.batches(files):
        names = [name if name.startswith("./-") else name[2:] for name in batch]
        ended = job.run([program, "run", "--config", path, "--files", *names], env=env)
        results = [match[1] for match in map(_RESULT.fullmatch, ended.lines()) if match]
        failures = _failures(ended)
        if not results or (ended.exit and not failures):
            return _not_set_up(job, repo, ended), 0
        ran = max(ran, len(results) - results.count("Skipped"))
        evidence += Evidence(ended.exit, diagnostics=tuple(_findings(job, failures)))
    return evidence, ran


def _not_set_up(job: Job, repo: Mapping[str, Any], ended: ProcessResult) -> Evidence:
    names = ", ".join(dict.fromkeys(hook["id"] for hook in repo["hooks"]))
    is_unreachable = any(map(_UNREACHABLE.search, ended.lines()))
    is_ci = job.env.get("GITHUB_ACTIONS") or job.env.get("GITLAB_CI")
    is_optional = repo["repo"] != "local" and job.settings.may_install and not job.check.declared_at
    if is_unreachable and is_optional and not is_ci:
        # Safe: no one can run them on this machine, the verdict says so, and CI does not excuse it.
        message = f"the hooks {names} were not run: {repo['repo']} can't be fetched from here"
        return Evidence(notes=(Fault(message, _place_of(job, repo["hooks"][0]["id"])),))
    message = f"pre-commit could not set up {names} (exit {ended.exit})\n{ended.tail()}"
    if CONFIG in job.settings.change.paths and not is_unreachable:
        raise CheckError(message, cause="code")
    is_down = is_unreachable and job.settings.may_install
    raise CheckError(message, cause="service" if is_down else "environment")


def _failures(ended: ProcessResult) -> list[_Failure]:
    failures: list[_Failure] = []
    current = None
    for line in ended.lines():
        if result := _RESULT.fullmatch(line):
            current = _Failure() if result[1] == "Failed" else None
            failures += [current] if current else []
        elif current and line.startswith("- hook id: "):
            current.hook = line.removeprefix("- hook id: ")
        elif current and line == "- files were modified by this hook":
            current.rewrites = True
        elif current and line.strip() and not re.match(r"- (exit code|duration): ", line):
            current.output.append(line)
    return failures


def _findings(job: Job, failures: Sequence[_Failure]) -> Iterator[Diagnostic]:
    rewriting = [each.hook for each in failures if each.rewrites]
    rewritten = list(rewrites.findings(job, ", ".join(rewriting), "the hook")) if rewriting else []
    yield from rewritten
    for each in failures:
        if each.rewrites and rewritten:
            continue
        lines = [_line_finding(job, each.hook, line) for line in each.output]
        if lines and all(lines):
            yield from filter(None, lines)
        else:
            message = "\n".join(["the hook failed", *each.output[-15:]])
            yield exit_code.failure(job, each.hook, message, each.output, _place_of(job, each.hook))


def _line_finding(job: Job, hook: str, line: str) -> Diagnostic | None:
    found = re.match(r"([^\s:]+):(\d+):(?:\d+:)?\s*(.*)", line)
    path = found and job.places.path(found[1])
    return Diagnostic(hook, found[3], Location(path, int(found[2]))) if found and path else None


def _place_of(job: Job, hook: str) -> Location:
    tasks = reader.read(job.settings.change.tree).hooks
    return next((task.place for task in tasks if task.name == hook), Location(CONFIG))
