"""tsc: checks every project of a package, and writes nothing into the tree."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Check,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    Location,
    PlanContext,
    folder_of,
    join_path,
    lazy_imports,
    programs,
)
from validate_runners.common.npm.packages import (
    SUFFIXES,
    TYPESCRIPT,
    Package,
    node_packages,
    own_files,
    package_at,
)
from validate_runners.common.tool_engine.scope import asked_for
from validate_runners.node.tools import tsconfig
from validate_runners.node.tools.package_tool import PackageTool

with lazy_imports():
    from validate_runners.common.npm import installed
    from validate_runners.common.own_checks import tool_uses
    from validate_runners.node import copies, launch, sources, syntax
    from validate_runners.node.tools import built_dependencies

_ERROR = re.compile(r"(?:(.+)\((\d+),\d+\): )?error (TS\d+): (.*)")
_GRAMMAR = re.compile(r"TS(1\d{3}|17\d{3})")
# The commonest that the parser itself gives.
_SYNTAX_ERRORS = {f"TS{n}" for n in (1002, 1003, 1005, 1109, 1110, 1127, 1128, 1160, 1434, 17008)}
_SKIPPED = re.compile(r" - Skipping build of project '")
_READ_BY_TSC = (*SUFFIXES, ".json", ".vue")
_MOST_NAMED = 5


class Tsc(PackageTool):
    def detect(self, context: PlanContext) -> Iterator[Check]:
        for package in node_packages(context.tree):
            if tsconfig.is_checked(context.tree, package) or self._is_implied(context, package):
                reason = f"{join_path(package.folder, tsconfig.CONFIG)} configures it"
                yield from self._for_each_project(context, package, reason)

    def _for_each_project(
        self, context: PlanContext, package: Package, why: str
    ) -> Iterator[Check]:
        """Yield a check for each config that the package's own commands give to tsc."""
        guess = self.package_check(context, package, why)
        stated: dict[str, Check] = {}
        for step in tool_uses.steps_of(context.tree, self.tool):
            path = tsconfig.named_by(context.tree, step.folder, step.words)
            if path and step.folder == package.folder and step.task.name != "build":
                name = os.path.relpath(path, package.folder)
                options = {} if name == tsconfig.CONFIG else {"project": name}
                check = replace(guess, options=options, reason=step.reason, origin=str(step.place))
                stated.setdefault(path, check)
        yield from stated.values() or [guess]

    def _is_implied(self, context: PlanContext, package: Package) -> bool:
        """Return whether TypeScript, although not declared, is installed or asked for by a bar."""
        if not tsconfig.is_configured(context.tree, package):
            return False
        homes = (context.root / folder for folder in (package.folder, package.root, "."))
        is_installed = any((home / "node_modules/.bin" / self.name).is_file() for home in homes)
        is_wanted = is_installed or asked_for(context, self.tool.planned_for)
        return bool(is_wanted and own_files(context.tree, package, *TYPESCRIPT))

    def program_names(self, job: Job) -> Sequence[str]:
        return [_program(self.package(job))]

    def run(self, job: Job) -> Evidence:
        package = self.package(job)
        tree, program = job.settings.tree, _program(package)
        installed.require(job, package, program)
        built_dependencies.build_if_needed(job, package)
        config = join_path(job.check.cwd, job.check.options.get("project", tsconfig.CONFIG))
        found, listed = Evidence(diagnostics=()), set[str]()
        for number, project in enumerate(tsconfig.projects(tree, package, config)):
            evidence, files = _check_project(job, package, project, job.out / str(number))
            found, listed = found + evidence, listed | files
        name = os.path.relpath(config, job.check.cwd)
        words = ["-b", name] if tsconfig.references(tree, config) else ["--noEmit", "-p", name]
        words += shlex.split(job.check.options.get("args", ""))
        job.command = " ".join([program, *launch.quoted(*words)])
        job.reproduce = launch.reproduce_command(job, package, [program, *launch.quoted(*words)])
        diagnostics = tuple(dict.fromkeys(found.diagnostics or ()))
        messages = [*(d.message for d in diagnostics), *(fault.message for fault in found.errors)]
        installed.raise_if_not_installed(job, package, "\n".join(messages))
        if not (listed or found.errors):
            found += Evidence(errors=(Fault("tsc checked no file", Location(config)),))
        examined = programs.plural(len(listed))
        notes = () if found.errors else _unchecked(job, package, listed)
        return replace(found, diagnostics=diagnostics, examined=examined, notes=notes)


def _program(package: Package) -> str:
    return "vue-tsc" if "vue-tsc" in package.dependencies else "tsc"


def _check_project(
    job: Job, package: Package, project: str, out: Path
) -> tuple[Evidence, set[str]]:
    """Return one project's errors, and the files of the repository that it holds."""
    out.mkdir()
    root, builds = job.settings.root, bool(tsconfig.references(job.settings.tree, project))
    if builds:
        # It needs the declarations of the projects that it refers to, and those must be written.
        root = _mirror(job, project, out / "mirror")
        words = ["-b", str(root / project), "--force", "--verbose"]
    else:
        words = ["-p", str(root / project), "--noEmit", "--incremental"]
        words += ["--tsBuildInfoFile", str(out / "tsbuildinfo"), "--emitDeclarationOnly", "false"]
        if installed.version(job, package, "typescript") >= (5, 6):
            words += ["--noCheck", "false"]
        words += shlex.split(job.check.options.get("args", ""))
    line = [_program(package), *launch.quoted(*words, "--pretty", "false", "--listFiles")]
    outcome = launch.run(job, package, " ".join(line), stdout=out / "printed")
    text = (out / "printed").read_text(encoding="utf-8", errors="replace")
    lines = (text.replace(f"{root}/", f"{job.settings.root}/") if builds else text).splitlines()
    listed = {p for line in lines if line[:1] == "/" and (p := job.places.path(line))}
    errors = list(_read_errors(job, root, lines))
    for each in errors:
        job.log(f"{each.place or project}: {each.rule}: {each.message}")
    # After an error in its settings tsc checks no code, so that one can never pass as old.
    fatal = [e for e in errors if not e.place or re.search(r"(^|/)tsconfig[^/]*$", e.place.path)]
    faults = [Fault(f"{e.rule}: {e.message}", e.place or Location(project), e.rule) for e in fatal]
    if outcome.exit and not errors:
        faults.append(Fault(f"tsc ended with exit {outcome.exit}\n{outcome.tail()}{text[-500:]}"))
    faults += _blocking_syntax_errors(job, errors)
    # Safe: the other package's own check reports its errors.
    ours = [
        e
        for e in errors
        if e not in fatal and not (builds and _is_in_other_package(job, package, e))
    ]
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
    message = f"tsc did not check this project, because one that it refers to has errors{first}"
    return (Fault(message, Location(project), "project-skipped", "unchecked"),)


def _blocking_syntax_errors(job: Job, errors: Sequence[Diagnostic]) -> list[Fault]:
    """While a file doesn't parse tsc checks no type, so an old syntax error would hide new ones."""
    site = job.settings
    if site.is_copy or not errors or not all(_GRAMMAR.fullmatch(each.rule) for each in errors):
        return []
    unparsed = [each for each in errors if each.place and each.rule in _SYNTAX_ERRORS]
    if any(each.place and _parsed_at_base(job, each.place.path) for each in unparsed):
        return []  # Safe: the error is new, so it blocks.
    message = "tsc checks no types until this is mended"
    return [Fault(f"{message}: {e.rule}: {e.message}", e.place, e.rule) for e in unparsed[:1]]


def _parsed_at_base(job: Job, path: str) -> bool:
    change = job.settings.change
    before = change.base_tree.read_bytes(change.old_path(path) or "")
    return path in change.paths and syntax.first_error(path, before) is None


def _read_errors(job: Job, root: Path, lines: Sequence[str]) -> Iterator[Diagnostic]:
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


def _is_in_other_package(job: Job, package: Package, error: Diagnostic) -> bool:
    """Return whether the error is in another package, whose own check reports it."""
    tree = job.settings.tree
    owner = package_at(tree, folder_of(error.place.path)) if error.place else None
    is_planned = job.settings.config.detect and not job.check.declared_at
    return bool(is_planned and owner and owner != package and tsconfig.is_checked(tree, owner))


def _mirror(job: Job, project: str, mirror: Path) -> Path:
    """Copy the sources, with the ignored ones beside `project`, which may be generated."""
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
