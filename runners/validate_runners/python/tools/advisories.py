"""Asks pip-audit for the advisories on exact versions, and reads its JSON."""

from __future__ import annotations

import contextlib
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from validate_core.api import CheckError, Diagnostic, Evidence, Fault, Job, Tool, programs
from validate_runners.python import environment
from validate_runners.python.tools.dependencies import Dependency, dependencies

_JSON = ("--format", "json", "--desc", "on", "--progress-spinner", "off")
_OUTAGE = re.compile(
    r"\b(Connection|Service|JSONDecode|SSL|Proxy|HTTP|ChunkedEncoding)Error|Timeout\b"
    r"|Could not connect|not redirecting|KeyError: 'vulns'"
)
_SUMMARY_LENGTH = 200
_PINS_SHOWN = 8

#: What the service said of each version in this run, so that the base asks only about the rest.
_answers: dict[tuple[str, ...], Mapping[str, Any]] = {}


def audit(job: Job, tool: Tool, program: str) -> Evidence:
    """Return the advisories on the project's dependencies, and those that went unaudited."""
    declared = list(_with_versions(job, dependencies(job.settings.tree, job.check.cwd)))
    service = _service(job)
    known = [each for each in declared if each.version]
    exit_code = _ask_about(job, tool, program, service, known)

    found: list[Diagnostic] = []
    skipped = [each for each in declared if not each.version]
    for each in known:
        answer = _answers.get((*service, *each.identity), {"skip_reason": "it gave no answer"})
        if "vulns" in answer:
            found += _advisories(each, answer["vulns"])
        else:
            skipped.append(replace(each, unauditable=answer["skip_reason"]))
    for diagnostic in found:
        job.log(f"{diagnostic.place}: {diagnostic.rule} {diagnostic.message}")
    _set_reproduce(job, tool, service, known, found)
    audited = len(declared) - len(skipped)
    unreadable = tuple(_not_audited(each) for each in skipped if each.is_unreadable)
    if not audited and not unreadable and not job.settings.is_copy:
        reasons = "\n".join(f"{each.place}: {_not_audited(each).message}" for each in skipped[:10])
        raise CheckError(f"no package was audited\n{reasons or 'the project declares none'}")
    unaudited = [each for each in skipped if not each.is_unreadable]
    blocking = _blocking(job, unaudited)
    return Evidence(
        exit=exit_code,
        diagnostics=tuple(found),
        errors=unreadable,
        faults=tuple(replace(_not_audited(each), kind="unchecked") for each in blocking),
        # Safe: the base has these too, or they have no published version and no bar counts them.
        notes=tuple(_not_audited(each) for each in unaudited if each not in blocking),
        examined=programs.plural(audited, "package")
        + (f", {len(skipped)} skipped" if skipped else ""),
    )


def _blocking(job: Job, unaudited: Sequence[Dependency]) -> list[Dependency]:
    """Return those that the change added, if a bar counts them or they may not exist."""
    if job.settings.is_copy or not unaudited:
        return []
    old = {each.name for each in dependencies(job.settings.change.base_tree, job.check.cwd)}
    brought = [each for each in unaudited if each.name not in old]
    if not job.settings.wanted.isdisjoint(("vulnerabilities", "new_vulnerabilities")):
        return brought
    unknown = [each for each in brought if each.version]
    installed = _installed(job) if unknown else {}
    return [each for each in unknown if each.name not in installed]


def _service(job: Job) -> tuple[str, ...]:
    options = job.check.options
    url = options.get("osv_url") or job.env.get("PIP_AUDIT_OSV_URL")
    name = options.get("service") or job.env.get("PIP_AUDIT_VULNERABILITY_SERVICE")
    name = name or ("osv" if url else "pypi")
    return ("-s", name, "--osv-url", url) if url and name == "osv" else ("-s", name)


def _with_versions(job: Job, declared: Sequence[Dependency]) -> Iterator[Dependency]:
    """Yield each dependency. One that isn't pinned gets the installed version, if that fits."""
    loose = [each for each in declared if not (each.version or each.unauditable)]
    installed = _installed(job) if loose else {}
    for each in declared:
        if each.version or each.unauditable:
            yield each
        elif (version := installed.get(each.name)) and _allows(each.allowed, version):
            yield replace(each, version=version.public)
        else:
            why = "no version of it that fits is installed for the project; install it, or pin it"
            yield replace(each, unauditable=why)


def _installed(job: Job) -> dict[str, Version]:
    found: dict[str, Version] = {}
    for folder in environment.import_folders(job)[1]:
        for entry in sorted(folder.glob("*-*.*-info")):
            name, version, *_ = entry.stem.split("-")
            # Safe: it then counts as not installed, and so as not audited.
            with contextlib.suppress(InvalidVersion):
                found.setdefault(canonicalize_name(name), Version(version))
    return found


def _allows(allowed: str, version: Version) -> bool:
    try:
        return SpecifierSet(allowed).contains(version, prereleases=True)
    except InvalidSpecifier:
        return True  # Safe: Poetry's spellings, such as ^1.2. The installed version is audited.


def _ask_about(
    job: Job, tool: Tool, program: str, service: Sequence[str], known: Sequence[Dependency]
) -> int:
    """Fill `_answers`, and return the exit code. Each run takes one version of a package."""
    runs: list[dict[str, str]] = []
    for name, version in dict.fromkeys(each.identity for each in known):
        if not (job.settings.is_copy and (*service, name, version) in _answers):
            pins = next((run for run in runs if name not in run), None)
            if pins is None:
                runs.append(pins := {})
            pins[name] = version
    return max((_ask(job, tool, program, service, pins) for pins in runs), default=0)


def _ask(
    job: Job, tool: Tool, program: str, service: Sequence[str], pins: Mapping[str, str]
) -> int:
    listing, output = job.out / "requirements.txt", job.out / "audit.json"
    listing.write_text("".join(f"{name}=={version}\n" for name, version in pins.items()))
    command = [program, *tool.command[1:], *_JSON, *service]
    command += ["--cache-dir", str(job.out / "cache")]
    outcome = job.run([*command, "-r", listing], env=tool.env, stdout=output)
    report = programs.read_json_report(output)
    has_report = isinstance(report, dict) and "dependencies" in report
    if outcome.exit not in tool.exit_codes or not has_report:
        job.command = job.reproduce = _short_command(tool, service, list(pins.items()))
        if any(map(_OUTAGE.search, outcome.lines())):
            cause = f"the advisory service gave no answer\n{outcome.tail(1)}"
            raise CheckError(cause, cause="service")
        raise CheckError(f"pip-audit gave no report (exit {outcome.exit})\n{outcome.tail()}")
    for answer in report["dependencies"]:
        _answers[(*service, answer["name"], pins.get(answer["name"], ""))] = answer
    return outcome.exit


def _advisories(
    package: Dependency, advisories: Sequence[Mapping[str, Any]]
) -> Iterator[Diagnostic]:
    for advisory in advisories:
        aliases = sorted(advisory.get("aliases", ()))
        names = advisory["id"] + (f" ({', '.join(aliases)})" if aliases else "")
        fixes = ", ".join(advisory.get("fix_versions", ()))
        fix = f"fixed in {fixes}" if fixes else "no fix is published"
        summary = " ".join(advisory.get("description", "").split())[:_SUMMARY_LENGTH]
        message = f"{package.name} {package.version} has {names}, {fix}: {summary}"
        content = f"{package.name} {advisory['id']}"
        yield Diagnostic(advisory["id"], message, package.place, content=content)


def _not_audited(package: Dependency) -> Fault:
    return Fault(f"{package.name} was not audited: {package.unauditable}", package.place)


def _set_reproduce(
    job: Job,
    tool: Tool,
    service: Sequence[str],
    known: Sequence[Dependency],
    found: Sequence[Diagnostic],
) -> None:
    places = {diagnostic.place for diagnostic in found}
    shown = [each for each in known if each.place in places] or known
    job.command = job.reproduce = _short_command(tool, service, [each.identity for each in shown])


def _short_command(tool: Tool, service: Sequence[str], pins: Sequence[tuple[str, str]]) -> str:
    listed = shlex.join(f"{name}=={version}" for name, version in pins[:_PINS_SHOWN])
    command = shlex.join([*tool.command, *service, "-r", "/dev/stdin"])
    return f"printf '%s\\n' {listed} | {command}"
