"""Running tsc so that it checks every project and writes nothing into the tree."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import Diagnostic, Evidence, Fault, Job, Location, folder_of, join_path
from validate_runners.common.npm import installed
from validate_runners.common.npm.packages import (
    SUFFIXES,
    TYPESCRIPT,
    Package,
    own_files,
    package_at,
)
from validate_runners.node import copies, launch, sources, syntax
from validate_runners.node.tools import tsc

_ERROR = re.compile(r"(?:(.+)\((\d+),\d+\): )?error (TS\d+): (.*)")
_GRAMMAR = re.compile(r"TS(1\d{3}|17\d{3})")
# The commonest that the parser itself gives.
_SYNTAX_ERRORS = {f"TS{n}" for n in (1002, 1003, 1005, 1109, 1110, 1127, 1128, 1160, 1434, 17008)}
_SKIPPED = re.compile(r" - Skipping build of project '")
_READ_BY_TSC = (*SUFFIXES, ".json", ".vue")
_MOST_NAMED = 5


def run(job: Job, package: Package) -> Evidence:
    tree, program = job.settings.tree, tsc.program(package)
    installed.require(job, package, program)
    config = join_path(job.check.cwd, job.check.options.get("project", tsc.CONFIG))
    found, listed = Evidence(diagnostics=()), set[str]()
    for number, project in enumerate(tsc.projects(tree, package, config)):
        evidence, files = _check(job, package, project, job.out / str(number))
        found, listed = found + evidence, listed | files
    name = os.path.relpath(config, job.check.cwd)
    words = ["-b", name] if tsc.references(tree, config) else ["--noEmit", "-p", name]
    job.command = " ".join([program, *launch.quoted(*words)])
    job.reproduce = launch.reproduce_command(job, package, [program, *launch.quoted(*words)])
    diagnostics = tuple(dict.fromkeys(found.diagnostics or ()))
    said = [*(d.message for d in diagnostics), *(fault.message for fault in found.errors)]
    installed.raise_if_not_installed(job, package, "\n".join(said))
    if not (listed or found.errors):
        found += Evidence(errors=(Fault("tsc checked no file", Location(config)),))
    examined = f"{len(listed)} file{'s' * (len(listed) != 1)}"
    notes = () if found.errors else _unchecked(job, package, listed)
    return replace(found, diagnostics=diagnostics, examined=examined, notes=notes)


def _check(job: Job, package: Package, project: str, out: Path) -> tuple[Evidence, set[str]]:
    """One project's errors, and the files of the repository that it holds."""
    out.mkdir()
    root, builds = job.settings.root, bool(tsc.references(job.settings.tree, project))
    if builds:
        # It needs the declarations of the projects that it refers to, and those must be written.
        root = _mirror(job, project, out / "mirror")
        words = ["-b", str(root / project), "--force", "--verbose"]
    else:
        words = ["-p", str(root / project), "--noEmit", "--incremental"]
        words += ["--tsBuildInfoFile", str(out / "tsbuildinfo"), "--emitDeclarationOnly", "false"]
        if installed.version(job, package, "typescript") >= (5, 6):
            words += ["--noCheck", "false"]
    line = [tsc.program(package), *launch.quoted(*words, "--pretty", "false", "--listFiles")]
    outcome = launch.run(job, package, " ".join(line), stdout=out / "printed")
    text = (out / "printed").read_text(encoding="utf-8", errors="replace")
    lines = (
        text.replace(f"{root}/", f"{job.settings.root}/").splitlines()
        if builds
        else text.splitlines()
    )
    listed = {p for line in lines if line[:1] == "/" and (p := job.places.path(line))}
    errors = list(_errors(job, root, lines))
    for each in errors:
        job.log(f"{each.place or project}: {each.rule}: {each.message}")
    # After an error in its settings tsc checks no code, so that one can never pass as old.
    fatal = [e for e in errors if not e.place or re.search(r"(^|/)tsconfig[^/]*$", e.place.path)]
    faults = [Fault(f"{e.rule}: {e.message}", e.place or Location(project), e.rule) for e in fatal]
    if outcome.exit and not errors:
        faults.append(Fault(f"tsc ended with exit {outcome.exit}\n{outcome.tail()}{text[-500:]}"))
    faults += _hiding_types(job, errors)
    # Safe: the other package's own check reports its errors.
    ours = [e for e in errors if e not in fatal and not (builds and _is_others(job, package, e))]
    # Its exit code for errors varies with what it would have written.
    exit_code = 2 if ours or faults else 0
    skipped = _skipped(job, project, errors) if any(map(_SKIPPED.search, lines)) else ()
    evidence = Evidence(exit_code, diagnostics=tuple(ours), faults=skipped, errors=tuple(faults))
    return evidence, listed


def _skipped(job: Job, project: str, errors: Sequence[Diagnostic]) -> tuple[Fault, ...]:
    """Before 5.6, tsc leaves a project out while one that it refers to has any error."""
    edited = job.settings.change.changed_lines
    if job.settings.is_copy or any(
        e.place and e.place.line in edited(e.place.path) for e in errors
    ):
        return ()  # Safe: the error is in a line that the change wrote, and is cited there.
    first = "".join(f": {each.place}: {each.rule}" for each in errors[:1])
    said = f"tsc did not check this project, because one that it refers to has errors{first}"
    return (Fault(said, Location(project), "project-skipped", "unchecked"),)


def _hiding_types(job: Job, errors: Sequence[Diagnostic]) -> list[Fault]:
    """While a file doesn't parse tsc checks no type, so an old syntax error would hide new ones."""
    site = job.settings
    if site.is_copy or not errors or not all(_GRAMMAR.fullmatch(each.rule) for each in errors):
        return []
    unparsed = [each for each in errors if each.place and each.rule in _SYNTAX_ERRORS]
    if any(each.place and _parsed_at_base(job, each.place.path) for each in unparsed):
        return []  # Safe: the error is new, so it blocks.
    said = "tsc checks no types until this is mended"
    return [Fault(f"{said}: {e.rule}: {e.message}", e.place, e.rule) for e in unparsed[:1]]


def _parsed_at_base(job: Job, path: str) -> bool:
    change = job.settings.change
    before = change.base_tree.read_bytes(change.old_path(path) or "")
    return path in change.paths and syntax.first_error(path, before) is None


def _errors(job: Job, root: Path, lines: Sequence[str]) -> Iterator[Diagnostic]:
    for index, line in enumerate(lines):
        if found := _ERROR.match(line):
            more = []
            for following in lines[index + 1 : index + 6]:
                if not following.startswith(" "):
                    break
                more.append(following)
            place = None
            if found[1]:
                path = os.path.relpath(os.path.normpath(job.cwd / found[1]), root)
                place = Location(path, int(found[2]))
            message = "\n".join([found[4], *more]).replace(f"{job.settings.root}/", "")
            yield Diagnostic(found[3], message, place)


def _is_others(job: Job, package: Package, error: Diagnostic) -> bool:
    """In a package whose own check reports it."""
    tree = job.settings.tree
    owner = package_at(tree, folder_of(error.place.path)) if error.place else None
    is_planned = job.settings.config.detect and not job.check.declared_at
    return bool(is_planned and owner and owner != package and tsc.is_checked(tree, owner))


def _mirror(job: Job, project: str, mirror: Path) -> Path:
    """A copy of the sources, with the ignored ones beside `project`, which may be generated."""
    root, tree = job.settings.root, job.settings.tree
    paths = set(tree.under(".", *_READ_BY_TSC, "pnpm-workspace.yaml"))
    for folder, inner, names in os.walk(root / folder_of(project)):
        inner[:] = [name for name in inner if name not in ("node_modules", ".git", ".venv")]
        paths |= {os.path.relpath(f"{folder}/{n}", root) for n in names if n.endswith(_READ_BY_TSC)}
    for path in paths:
        if (root / path).is_file():
            (mirror / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / path, mirror / path)
    copies.link_modules(root, mirror, tree)
    return mirror


def _unchecked(job: Job, package: Package, listed: set[str]) -> tuple[Fault, ...]:
    changed = job.settings.changed or frozenset()
    tree = job.settings.tree
    own = [p for p in own_files(tree, package, *TYPESCRIPT) if p in changed]
    left = [p for p in own if p not in listed and sources.is_product(package, p, tree)]
    # Safe: the project's own tsc leaves these out too, and the guard reads a new exclusion.
    return tuple(Fault("no tsconfig includes this file", Location(p)) for p in left[:_MOST_NAMED])
