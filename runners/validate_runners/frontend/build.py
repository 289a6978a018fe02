"""The production build, and the size of the bundle that it wrote."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import CheckError, Evidence, Fault, Job, Location, MissingTool, ProcessResult
from validate_runners.common.npm import bundlers, installed, packages
from validate_runners.common.npm.bundlers import Bundler
from validate_runners.frontend import apps, bundle_sizes

logger = logging.getLogger(__name__)

_SHIPPED = (*bundle_sizes.BUNDLED, ".html")
_NOT_SHIPPED = {"node_modules", "server", "ssr", "cache"}
_OUTPUT_SETTING = re.compile(
    r"""(?:--(?:outDir|out-dir|dist-dir|output-path)[= ]|BUILD_PATH=)["']?([\w./-]+)"""
    r"""|\b(?:outDir|outputPath|outputDir)["']?\s*:\s*["']([^"'\n]+)["']"""
)
_LISTED_FILE = re.compile(r"(\S+\.(?:html|css|[cm]?js)) +[\d.,]+ kB")
_CONFIG = re.compile(r"(vite|astro|vue)\.config\.\w+|angular\.json")
_SOURCE = r"(/?[\w@.][\w@./\[\]+$-]*\.\w{1,6})"
_AT_LINE = re.compile(rf"{_SOURCE}(?::| ?\(| )(\d+)[:,]\d+")
_IMPORT = re.compile(r"""(?:resolve(?: import)?|find module) ["']([^"']+)["']""", re.I)
_ERROR = re.compile(r"\berror\b|failed|\[[A-Z_]{6,}\]", re.I)
_FAILED = re.compile(
    r"failed to compile|(build|bundle generation) failed|compiled with \d+ error"
    r"|error during build",
    re.I,
)
_NOISE = re.compile(
    r"\s*(at .*:\d+:\d+\)?( \{)?$|at .*<anonymous>|npm (error|ERR!)|> |errors: \[|\}$)"
)
_FileStates = dict[Path, tuple[int, int]]


def run(job: Job) -> Evidence:
    tree = job.settings.tree
    if job.check.command:
        package = packages.package_at(tree, job.check.cwd)
    else:
        package = apps.package_of(job)
    bundler, script = Bundler(""), ""
    if package:
        bundler = bundlers.bundler_of(tree, package) or bundler
        script = package.scripts.get("build", "")
    folders = _output_folders(job, bundler, script)
    before = {path: state for folder in folders for path, state in _file_states(folder).items()}
    if package and not job.check.command:
        evidence = Evidence(exit=_run_script(job, package, bundler).exit)
    else:
        evidence = job.run_declared(env=apps.environment(job))
    assert job.last
    # A later step may have written a file, and webpack writes its bundle even when it fails.
    may_hide_failure = bundler.may_fail or job.check.command
    if evidence.exit or (may_hide_failure and _reports_failure(job.last)):
        return evidence + Evidence(faults=(_failure(job, job.last),))
    for folder in [*folders, *_listed_folder(job, job.last)]:
        files = _file_states(folder)
        if any(before.get(path) != state for path, state in files.items()):
            logger.debug("%s: the build wrote its bundle to %s", job.check.check_id, folder)
            return evidence + bundle_sizes.measure(job, folder, list(files), bundler.program)
    return evidence + _nothing_written(job, bundler, folders)


def cache_key(job: Job) -> str | None:
    return None if job.check.command else installed.fingerprint(job, apps.package_of(job))


def missing_tools(job: Job) -> Iterator[MissingTool]:
    package = packages.package_at(job.settings.tree, job.check.cwd)
    if package and not job.which(package.manager):
        yield MissingTool(package.manager, f"npm install -g {package.manager}")
    if package and (bundler := bundlers.bundler_of(job.settings.tree, package)):
        yield from installed.missing(job, package, bundler.program)


def _run_script(job: Job, package: packages.Package, bundler: Bundler) -> ProcessResult:
    if "build" not in package.scripts:
        raise CheckError(f"{package.path} has no `build` script", cause="code")
    if bundler.program:
        installed.require(job, package, bundler.program)
    # With NODE_ENV=development Vite builds another bundle; with CI, Create React App fails on
    # warnings. The verdict must not depend on where it is asked for.
    variables = {**apps.environment(job), "NODE_ENV": None, "CI": None}
    outcome = job.run(package.script_command("build"), env=variables)
    if outcome.exit in (126, 127):
        raise CheckError(f"the build could not run (exit {outcome.exit})\n{outcome.tail()}")
    if outcome.exit:
        installed.raise_if_not_installed(job, package, outcome.tail(200))
    return outcome


def _output_folders(job: Job, bundler: Bundler, script: str) -> list[Path]:
    """Return where the bundle may be written, the likeliest folder first."""
    if named := job.check.options.get("output"):
        return [job.cwd / named]
    configs = sorted(path for path in job.cwd.iterdir() if _CONFIG.fullmatch(path.name))
    texts = [job.check.command or script, *(path.read_text(errors="replace") for path in configs)]
    stated = [flag or key for text in texts for flag, key in _OUTPUT_SETTING.findall(text)]
    return [job.cwd / name for name in (*stated, *bundler.outputs)]


def _listed_folder(job: Job, outcome: ProcessResult) -> list[Path]:
    """Return the folder of the files that Vite listed: its config may compute `outDir`."""
    files = [job.cwd / found[1] for line in outcome.lines() if (found := _LISTED_FILE.match(line))]
    parents = [os.path.normpath(path.parent) for path in files]
    common = Path(os.path.commonpath(parents)) if parents else job.cwd
    return [] if job.cwd.is_relative_to(common) else [common]


def _file_states(folder: Path) -> _FileStates:
    """Return each shipped file's inode and change time, to tell whether a build wrote it."""
    states: _FileStates = {}
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if name not in _NOT_SHIPPED]
        for path in (Path(parent, name) for name in names if name.endswith(_SHIPPED)):
            if path.is_file():
                stat = path.stat()
                states[path] = (stat.st_ino, stat.st_ctime_ns)
    return states


def _nothing_written(job: Job, bundler: Bundler, folders: list[Path]) -> Evidence:
    """Judge a build that exited with 0 and changed no file."""
    assert job.last
    # webpack leaves a file alone if its content is the same, and says so.
    if any("[compared for emit]" in line for line in job.last.lines()):
        for folder in folders:
            if files := _file_states(folder):
                return bundle_sizes.measure(job, folder, list(files), bundler.program)
    names = ", ".join(dict.fromkeys(os.path.relpath(folder, job.cwd) for folder in folders))
    headline = f"the build ended with exit 0, but wrote no bundle in {names}"
    advice = "if it writes elsewhere, declare the check with `options: {output: <folder>}`"
    is_known = bundler.program in ("vite", "react-scripts") or bundler.may_fail
    must_write = (is_known and not job.check.command) or "output" in job.check.options
    if must_write or _reports_failure(job.last):
        excerpt = _error_excerpt(job.last)
        error = Fault(f"{headline}\n{excerpt.rstrip()}\n{advice}", _place(job, excerpt))
        return Evidence(errors=(error,))
    # Safe: the exit code is the build's own, and a bar on the size stays unmeasured.
    return Evidence(notes=(Fault(f"{headline}, so its size is not known; {advice}"),))


def _reports_failure(outcome: ProcessResult) -> bool:
    return any(map(_FAILED.search, outcome.lines()))


def _failure(job: Job, outcome: ProcessResult) -> Fault:
    excerpt = _error_excerpt(outcome)
    return Fault(f"the production build failed\n{excerpt}".strip(), _place(job, excerpt), "build")


def _error_excerpt(outcome: ProcessResult) -> str:
    """Return the output from its first error on, or else its end, without stack frames."""
    lines = [line for line in outcome.tail(200).split("\n") if not _NOISE.match(line)]
    for number, line in enumerate(lines):
        if _ERROR.search(line):
            return "\n".join(lines[number : number + 20])
    return "\n".join(lines[-15:])


def _place(job: Job, output: str) -> Location | None:
    for path, line in _AT_LINE.findall(output):
        if place := job.places.place(Location(path, int(line))):
            return place
    # An import that can't be resolved is reported with its file, but no line.
    unresolved = _IMPORT.search(output)
    name = unresolved[1] if unresolved else None
    for path in filter(None, map(job.places.path, re.findall(_SOURCE, output))):
        if name is None:
            return Location(path)
        source = job.settings.tree.read_source(path).replace("'", '"')
        for number, text in enumerate(source.split("\n"), 1):
            if f'"{name}"' in text:
                return Location(path, number)
    return None
