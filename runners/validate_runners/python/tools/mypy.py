"""Running mypy with a warm cache, and reading what it prints."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import posixpath
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    cache_folder,
    locked,
    write_bytes,
)
from validate_runners.common.programs import counted, load_json
from validate_runners.python import environment
from validate_runners.python.tools import typing_copy
from validate_runners.python.tools.mypy_sources import read_settings, sources, without_clashes
from validate_runners.python.tools.type_checkers import settings_file

# These undo any setting that would change the shape of its output, or install packages.
_PLAIN = (
    *("--no-pretty", "--no-color-output", "--show-error-codes", "--hide-error-context"),
    *("--error-summary", "--no-install-types", "--interactive"),
)
_MESSAGE = re.compile(
    r"(?P<file>.+?\.pyi?)(?::(?P<line>\d+))?(?::\d+)*: (?P<severity>error|warning): "
    r"(?P<message>.*?)(?:  \[(?P<code>[\w-]+)\])?$"
)
_CHECKED = re.compile(r"(?:Success: no issues found in|Found .* \(checked) (\d+) source file")
_FILES_SHOWN = 8


def run(job: Job, program: str) -> Evidence:
    tree, folder = job.settings.tree, job.check.cwd
    path = settings_file(tree, folder, "mypy")
    settings = read_settings(tree, path)
    command = [program, *_PLAIN, "--config-file", posixpath.basename(path or "")]
    if Path(program).parent != (python := environment.interpreter(job)).parent:
        command += ["--python-executable", str(python)]
    if "junit_xml" in settings:
        command += ["--junit-xml", str(job.out / "junit.xml")]

    if any(settings.get(key) for key in ("files", "packages", "modules")):
        runs: list[list[str]] = [[]]
    else:
        runs = without_clashes(tree, sources(tree, folder, settings))
    if not runs:
        raise CheckError("mypy has no files to check", cause="code")
    found, checked = Evidence(diagnostics=()), 0
    with _cache(job) as cache:
        for files in runs:
            evidence, count = _check(job, [*command, "--cache-dir", str(cache)], files)
            found, checked = found + evidence, checked + count
    # A module that two runs import is reported by both.
    unique = tuple(dict.fromkeys(found.diagnostics or ()))
    thorough = any(str(settings.get(k)).lower() == "true" for k in ("strict", "check_untyped_defs"))
    limit = "" if thorough else ", less the functions without annotations"
    return replace(found, diagnostics=unique, examined=counted(checked) + limit)


def _check(job: Job, command: Sequence[str], files: Sequence[str]) -> tuple[Evidence, int]:
    """What one run found, and in how many files."""
    names = [f"./{posixpath.relpath(path, job.check.cwd)}" for path in files]
    listing = job.out / "files"
    listing.write_bytes(os.fsencode("\n".join(names)))
    env = typing_copy.variables(job)
    more: list[str] = []
    outcome = job.run([*command, f"@{listing}"], env=env)
    if names and any("found twice under different module names" in s for s in outcome.lines()):
        # Its packages have no __init__.py.
        more = ["--explicit-package-bases"]
        if (job.cwd / "src").is_dir():
            given = env.get("MYPYPATH") or job.env.get("MYPYPATH")
            env["MYPYPATH"] = os.pathsep.join(filter(None, (given, "src")))
        outcome = job.run([*command, *more, f"@{listing}"], env=env)

    lines = list(outcome.lines())
    found = tuple(filter(None, (_diagnostic(job, line) for line in lines)))
    if len(names) > _FILES_SHOWN:
        names = sorted({"/".join(name.split("/")[:2]) for name in names})
    job.command = shlex.join([typing_copy.program_name(job, command[0]), *more, *names])
    job.reproduce = job.from_root(job.command)
    checked = sum(int(match[1]) for line in lines if (match := _CHECKED.match(line)))
    if outcome.exit in (0, 1) and checked:
        return Evidence(exit=outcome.exit, diagnostics=found), checked
    if not found or any("INTERNAL ERROR" in line for line in lines):
        cause = f"mypy checked no files (exit {outcome.exit})\n{outcome.tail()}"
        raise CheckError(cause, cause="environment" if found else "code")
    # Such an error hides all others, so it blocks even if the base had it too.
    firsts = {each.place and each.place.path: each for each in reversed(found)}.values()
    errors = (Fault(f"mypy stopped here: {each.message}", each.place, each.rule) for each in firsts)
    return Evidence(exit=outcome.exit, errors=tuple(errors)), 0


def _diagnostic(job: Job, line: str) -> Diagnostic | None:
    match = _MESSAGE.match(line)
    if not match:
        return None
    found = Diagnostic(match["code"] or "mypy", match["message"])
    return typing_copy.placed(job, found, match["file"], int(match["line"] or 0) or None)


@contextlib.contextmanager
def _cache(job: Job) -> Iterator[Path]:
    """One folder for the work tree, and one for its copies that starts as a copy of the first."""
    project = hashlib.sha256(os.fsencode(job.settings.origin / job.check.cwd)).hexdigest()[:16]
    home = cache_folder() / "mypy" / project
    cache = home / ("copy" if job.settings.is_copy else "work")
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(home / "lock"))
            if not cache.exists() and (home / "work").exists():
                shutil.copytree(home / "work", cache)
            _forget_if_misleading(job, cache)
        except OSError:
            # Safe: mypy starts from an empty cache.
            cache = job.out / "cache"
        yield cache


def _forget_if_misleading(job: Job, cache: Path) -> None:
    """mypy takes a file for unchanged if its size and the second of its last edit are."""
    now = {}
    for path in job.settings.tree.under(".", ".py", ".pyi"):
        # Safe: mypy has no cached answer for a file that it can't find.
        with contextlib.suppress(OSError):
            stat = (job.settings.root / path).stat()
            now[path] = [int(stat.st_mtime), stat.st_size, job.settings.tree.entries[path]]
    record = cache / "validate-sources.json"
    before = load_json(record) or {}
    if any(was[:2] == now[p][:2] and was != now[p] for p, was in before.items() if p in now):
        shutil.rmtree(cache)
    write_bytes(record, json.dumps(now).encode())
