"""mypy: runs it on a whole project, and reads what it prints."""

from __future__ import annotations

import os
import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import CheckError, Diagnostic, Evidence, Fault, Job, lazy_imports, programs
from validate_runners.common.tool_engine import text_output
from validate_runners.common.tool_engine.adapter import MAX_FILES_SHOWN, Batch, display_program
from validate_runners.common.tool_engine.settings_files import settings_file
from validate_runners.python.tools.type_checker import TypeChecker

with lazy_imports():
    from validate_runners.python import environment
    from validate_runners.python.tools import copy_paths, mypy_cache, mypy_sources


class Mypy(TypeChecker):
    def run(self, job: Job) -> Evidence:
        program, tree, folder = self.find_program(job), job.settings.tree, job.check.cwd
        path = settings_file(self.tool, tree, folder)
        settings = mypy_sources.read_settings(tree, path)
        command = [program, *self.tool.command[1:], "--config-file", posixpath.basename(path or "")]
        command += (own := self.own_options(job))
        python = environment.interpreter(job)
        # One in our cache is handed the project's packages, and has stubs of its own.
        if Path(program).parent != python.parent and not self.installation(job):
            command += ["--python-executable", str(python)]
        if "junit_xml" in settings:
            command += ["--junit-xml", str(job.out / "junit.xml")]

        runs = mypy_sources.runs(tree, job.check, settings, own)
        if not runs and job.settings.is_copy:
            return Evidence(diagnostics=())
        if not runs:
            raise CheckError("mypy has no files to check", cause="code")
        found, checked = Evidence(diagnostics=()), 0
        with mypy_cache.cache_for(job) as cache:
            for files in runs:
                batch = self._check_files(job, [*command, "--cache-dir", str(cache)], files)
                found, checked = found + batch.evidence, checked + batch.read
        # A module that two runs import is reported by both.
        unique = tuple(dict.fromkeys(found.diagnostics or ()))
        switches = (str(settings.get(key)).lower() for key in ("strict", "check_untyped_defs"))
        is_strict = "true" in switches or {"--strict", "--check-untyped-defs"}.intersection(own)
        limit = "" if is_strict else ", less the functions without annotations"
        return replace(found, diagnostics=unique, examined=programs.plural(checked) + limit)

    def _check_files(self, job: Job, command: Sequence[str], files: Sequence[str]) -> Batch:
        names = [f"./{posixpath.relpath(path, job.check.cwd)}" for path in files]
        listing = job.out / "files"
        listing.write_bytes(os.fsencode("\n".join(names)))
        env = copy_paths.variables(job) | self.variables(job)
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
        found = tuple(filter(None, (self._diagnostic(job, line) for line in lines)))
        if len(names) > MAX_FILES_SHOWN:
            names = sorted({"/".join(name.split("/")[:2]) for name in names})
        job.command = shlex.join(
            [display_program(job, command[0], job.cwd), *self.own_options(job), *more, *names]
        )
        job.reproduce = job.from_root(job.command)
        checked = text_output.count_files_read(self.tool, lines, len(files))
        if outcome.exit in self.tool.exit_codes and checked:
            return Batch(Evidence(exit=outcome.exit, diagnostics=found), checked)
        if not found or any("INTERNAL ERROR" in line for line in lines):
            message = f"mypy checked no files (exit {outcome.exit})\n{outcome.tail()}"
            raise CheckError(message, cause="environment" if found else "code")
        # Such an error hides all others, so it blocks even if the base had it too.
        first_by_file = {each.place and each.place.path: each for each in reversed(found)}
        errors = tuple(
            Fault(f"mypy stopped here: {each.message}", each.place, each.rule)
            for each in first_by_file.values()
        )
        return Batch(Evidence(exit=outcome.exit, errors=errors), 0)

    def _diagnostic(self, job: Job, line: str) -> Diagnostic | None:
        match = self.tool.regex(self.tool.pattern).match(line)
        if not match:
            return None
        found = Diagnostic(match["rule"] or self.name, match["message"])
        return copy_paths.locate(job, found, match["file"], int(match["line"] or 0) or None)
