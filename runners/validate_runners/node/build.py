"""What answers a bar on the build, for a package with no `build` script."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from validate_core.api import (
    Check,
    CheckError,
    Evidence,
    Fault,
    Job,
    Location,
    PlanContext,
    Sample,
    Tree,
    check_id_for,
    programs,
)
from validate_runners.common import building
from validate_runners.common.language_share import share_of
from validate_runners.common.npm.packages import Package, node_packages, package_at
from validate_runners.node import sources, syntax

TOOL = "node-compile"
_SCRIPT = Path(__file__).with_name("observers") / "compile.cjs"
#: With one of these, a `.js` file may hold syntax that Node itself can't read.
_TRANSFORMS = re.compile(r"babel|^(p?react|expo|flow-bin|solid-js|@swc/|esbuild|sucrase)")


def with_builds(context: PlanContext, checks: Sequence[Check]) -> Iterator[Check]:
    """Yield the checks, with tsc as the build where it is planned. Plain JavaScript is compiled."""
    tree = context.tree
    unbuilt = {p.folder: p for p in node_packages(tree) if not _has_script(tree, p)}
    typed = {check.cwd for check in checks if check.tool == "tsc"}
    for check in checks:
        stands_in = check.tool == "tsc" and check.cwd in unbuilt
        yield building.answering(check, context) if stands_in else check
    for folder, package in unbuilt.items():
        if folder not in typed and building.is_wanted(context, folder) and _is_plain(tree, package):
            yield Check(
                check_id_for(TOOL, folder),
                check_class="build",
                cwd=folder,
                tool=TOOL,
                provides=(building.MEASURE,),
                reason=f"{building.REASON}; it has no `build` script, so its sources are compiled",
            )


def with_type_errors(job: Job, found: Evidence) -> Evidence:
    """Count tsc's errors as the build's. An old one passes its check, and still fails a build."""
    if building.MEASURE not in job.check.provides or found.errors:
        return found
    errors = [each for each in found.diagnostics or () if each.severity == "error"]
    if found.faults and not errors:
        return building.counted(job, found)
    samples = (
        Sample(building.MEASURE, 1, each.place, f"{each.rule} {each.message.splitlines()[0]}")
        for each in errors
        if each.place
    )
    return found + Evidence(measures={building.MEASURE: len(errors)}, samples=tuple(samples))


def compile_sources(job: Job, package: Package) -> Evidence:
    tree, listing, report = job.settings.tree, job.out / "sources.json", job.out / "errors.json"
    paths = sources.product_sources(tree, package)
    listing.write_text(json.dumps(paths))
    words = [job.find_tool("node", hint="install Node.js"), "--experimental-vm-modules"]
    ended = job.run([*words, _SCRIPT, listing, report], cwd=job.settings.root)
    if ended.exit:
        raise CheckError(f"node could not compile (exit {ended.exit})\n{ended.tail()}")
    faults = tuple(_syntax_fault(tree, *error) for error in json.loads(report.read_bytes()))
    shown = next((fault.place.path for fault in faults if fault.place), paths[0] if paths else ".")
    job.command = job.reproduce = shlex.join(["node", "--check", shown])
    found = Evidence(int(bool(faults)), faults=faults, examined=programs.plural(len(paths)))
    return building.counted(job, found)


def _syntax_fault(tree: Tree, path: str, line: int | None, message: str) -> Fault:
    line = line or syntax.first_error(path, tree.read_bytes(path))
    return Fault(message, Location(path, line), "syntax")


def _has_script(tree: Tree, package: Package) -> bool:
    root = package_at(tree, package.root) or package
    return "build" in package.scripts or "build" in root.scripts


def _is_plain(tree: Tree, package: Package) -> bool:
    """Return whether Node runs the package's sources as they are."""
    paths, root = sources.product_sources(tree, package), package_at(tree, package.root) or package
    if not paths or any(map(_TRANSFORMS.search, (*package.dependencies, *root.dependencies))):
        return False
    is_plain = all(path.endswith((".js", ".mjs", ".cjs")) for path in paths)
    return is_plain and share_of("javascript", tree, package.folder) >= 0.5
