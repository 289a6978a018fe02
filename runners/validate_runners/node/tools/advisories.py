"""Runs `npm audit` on the versions that any package manager has pinned.

They are written to a lock file of our own, so that one reader serves them all, and no `omit` or
`offline` in the project's settings can leave some out.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    Location,
    join_path,
    programs,
)
from validate_runners.common.npm.packages import Package, package_at
from validate_runners.node import locks
from validate_runners.node.locks import Pin
from validate_runners.node.tools.dependencies import requested

_OUTAGE = re.compile(
    r"\b(5\d\d|429|408|E(CONN\w+|TIMEDOUT|AI_AGAIN|NOTFOUND|\w+UNREACH))\b|timeout"
)
_OTHER_REGISTRY = re.compile(
    r"""\s*registry\s*=(?![\s"']*https://registry\.npmjs\.org(/|["'\s]*$))"""
)
_LEVELS = ("info", "low", "moderate", "high", "critical")
_EXACT = re.compile(r"\d+\.\d+\.\d+")


def audit(job: Job, package: Package, command: Sequence[str]) -> Evidence:
    """Return the advisories on the packages of the workspace that `package` is in."""
    package = package_at(job.settings.tree, package.root) or package
    args = job.check.options.get("args", "")
    pins, gaps = _pins(job, package)
    if pins and "--omit=dev" in args and not (pins := _for_production(job, package, pins)):
        # Safe: the lock file says that nothing is shipped.
        return Evidence(diagnostics=(), errors=gaps, examined="no package for production")
    if not pins:
        if job.settings.is_copy or gaps:
            # Safe: a gap is an error, and against an empty base every advisory is new.
            return Evidence(diagnostics=(), errors=gaps)
        raise CheckError("no package was audited: none has a published version", cause="code")
    report, exit_code = _ask(job, command, _write_project(job, package, pins))
    job.command = f"{package.manager} audit {args}".strip()
    if join_path(package.root, ".yarnrc.yml") in job.settings.tree:
        job.command = "yarn npm audit --all --recursive"
    job.reproduce = job.from_root(job.command)
    found = tuple(dict.fromkeys(_advisories(report, pins, _below_level(args))))
    if found and all(each.severity == "note" for each in found):
        exit_code = 0
    for each in found:
        job.log(f"{each.place}: {each.rule} {each.message}")
    examined = programs.plural(len(pins), "package")
    # A registry that has just named advisories does serve them.
    faults = () if found or job.settings.is_copy else _new_registry(job, package)
    return Evidence(exit_code, diagnostics=found, errors=gaps, faults=faults, examined=examined)


def _for_production(job: Job, package: Package, pins: Sequence[Pin]) -> list[Pin]:
    path = package.lock_file or ""
    locked = locks.pins(path, job.settings.tree.read_source(path)) if path else []
    only_dev = set(locked) - {pin for pin in locked if not pin.is_dev}
    return [pin for pin in pins if pin not in only_dev]


def _below_level(args: str) -> Sequence[str]:
    """Return the severities on which the command doesn't fail."""
    levels = (at for at, level in enumerate(_LEVELS) if f"--audit-level={level}" in args)
    return _LEVELS[: next(levels, 0)]


def _new_registry(job: Job, package: Package) -> tuple[Fault, ...]:
    path, change = join_path(package.folder, ".npmrc"), job.settings.change
    lines = enumerate(change.tree.read_source(path).split("\n"), 1)
    named = (n for n, line in lines if _OTHER_REGISTRY.match(line))
    edited = (Location(path, n) for n in named if n in change.changed_lines(path))
    message = "the change chose the registry that answered this audit, and it named no advisory"
    return tuple(Fault(message, place, "registry-changed", "unchecked") for place in edited)


def _pins(job: Job, package: Package) -> tuple[list[Pin], tuple[Fault, ...]]:
    """Return what is pinned, and a fault for each requested dependency that is not."""
    tree, wishes = job.settings.tree, requested(job.settings.tree, package)
    if package.lock_file:
        text = tree.read_source(package.lock_file)
        pins = locks.pins(package.lock_file, text)
    else:
        text, pins = _installed(job, package)
    gaps, names = [], {pin.name for pin in pins}
    for (name, wish), owner in wishes.items():
        place = owner.place_of(tree, name)
        if _EXACT.fullmatch(wish) and not _overrides(package):
            pins.append(Pin(name, wish, place))
        elif name in (owner.manifest.get("optionalDependencies") or ()) and not package.lock_file:
            continue  # Safe: it is for another platform, and so is not installed.
        elif name not in names and not (re.search("[:/]", wish) and name in text):
            install = package.install_command.replace("npm ci", "npm install")
            cause = f"{name} was not audited, as no lock file gives its version; run `{install}`"
            gaps.append(Fault(cause, place))
    return list(dict.fromkeys(pins)), () if job.settings.is_copy else tuple(gaps)


def _overrides(package: Package) -> bool:
    return bool(package.manifest.keys() & {"overrides", "resolutions", "pnpm"})


def _installed(job: Job, package: Package) -> tuple[str, list[Pin]]:
    """Return npm's record of what it installed, and its pins, each cited at what brought it."""
    record = job.settings.origin / package.folder / "node_modules/.package-lock.json"
    text = record.read_text(encoding="utf-8", errors="replace") if record.is_file() else "{}"
    by_name: dict[str, list[Pin]] = {}
    for pin in locks.pins(join_path(package.folder, "node_modules/.package-lock.json"), text):
        by_name.setdefault(pin.name, []).append(pin)
    # What is installed is the change's: it speaks for the base only where both ask for the same.
    head = job.settings.change.tree
    now = requested(head, package_at(head, package.folder) or package)
    reached: list[Pin] = []
    for (name, wish), owner in requested(job.settings.tree, package).items():
        place = owner.place_of(job.settings.tree, name)
        waiting = [name] if (name, wish) in now else []
        while waiting:
            for pin in by_name.pop(waiting.pop(), ()):
                reached.append(replace(pin, place=place))
                waiting += pin.uses
    return text, reached


def _write_project(job: Job, package: Package, pins: Sequence[Pin]) -> Path:
    folder = job.out / "project"
    folder.mkdir()
    manifest = {"dependencies": {f"p{i}": f"npm:{p.name}@{p.version}" for i, p in enumerate(pins)}}
    entries = {
        f"node_modules/p{i}": {"name": p.name, "version": p.version} for i, p in enumerate(pins)
    }
    lock = {"lockfileVersion": 3, "packages": {"": manifest, **entries}}
    (folder / "package.json").write_text(json.dumps(manifest))
    (folder / "package-lock.json").write_text(json.dumps(lock))
    # The base is asked of the same registry as the change.
    (folder / ".npmrc").symlink_to(job.settings.origin / package.folder / ".npmrc")
    return folder


def _ask(job: Job, command: Sequence[str], project: Path) -> tuple[Mapping[str, Any], int]:
    printed = job.out / "audit.json"
    outcome = job.run(command, cwd=project, stdout=printed)
    job.command, job.reproduce = "npm audit", job.from_root("npm audit")
    try:
        report = json.loads(printed.read_bytes())
    except ValueError:
        report = {}
    if report.get("auditReportVersion") == 2 and isinstance(report.get("vulnerabilities"), dict):
        return report, outcome.exit
    message = str(report.get("message") or outcome.tail())
    # The address is left out of the match, since a port may look like a status.
    is_down = _OUTAGE.search(re.sub(r"\S*://\S+|:\d+", "", message))
    raise CheckError(
        f"the registry gave no audit, so nothing is known of vulnerabilities\n{message}",
        cause="service" if is_down else "environment",
    )


def _advisories(
    report: Mapping[str, Any], pins: Sequence[Pin], allowed: Sequence[str]
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each advisory and package, whatever the number of its versions."""
    for row in report["vulnerabilities"].values():
        hit = [pins[int(node.removeprefix("node_modules/p"))] for node in row["nodes"]]
        for advisory in (each for each in row["via"] if isinstance(each, dict)):
            url = str(advisory.get("url") or "")
            rule = url.rpartition("/")[2] or str(advisory.get("source"))
            name, versions = hit[0].name, ", ".join(sorted({pin.version for pin in hit}))
            message = f"{name} {versions}: {advisory.get('title')}"
            message += f" ({advisory.get('severity')}; affects {advisory.get('range')}) {url}"
            found = Diagnostic(rule, message.strip(), hit[0].place, content=f"{name} {rule}")
            if advisory.get("severity") in allowed:
                found = replace(found, severity="note")
            elif advisory.get("severity") in _LEVELS[:3]:
                found = replace(found, severity="warning")
            yield found
