"""Running Gradle with our init script, and reading the journal that the script writes."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from validate_core.api import (
    CheckError,
    Evidence,
    Fault,
    Job,
    Location,
    ProcessResult,
    is_within,
    join_path,
)
from validate_runners.common.builds.modules import selected_modules
from validate_runners.common.builds.options import extra_arguments
from validate_runners.java import failures, gradle_scripts, toolchain
from validate_runners.java.filenames import GRADLE_FILES, SUFFIXES

_FIXED_ARGUMENTS = (
    *("--no-daemon", "--continue", "--console=plain"),
    # The script adds its tasks once every project is configured.
    "--no-configure-on-demand",
    *("--init-script", str(Path(__file__).with_name("validate.init.gradle"))),
    # The init script must run every time, and no compiler daemon may stay behind.
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Pkotlin.compiler.execution.strategy=in-process",
)
_FAILURE = re.compile(r"FAILURE: Build failed|\d+: Task failed with an exception")
_ADVICE = re.compile(r"\* (Try|Exception is):|BUILD FAILED")
_WHERE = re.compile(r"\* Where:\n[\w ]+ '(.+)' line: (\d+)")
_TASK = re.compile(r"for task '(:[^']*)'")
_INTERRUPTED = re.compile(
    r"Test Executor \d+'? finished with non-zero|Test process encountered an unexpected"
    r"|Could not (complete execution|stop all services)|did not discover any tests"
)


@dataclass(frozen=True)
class Task:
    """A test, lint or coverage task that Gradle set out to run."""

    kind: str
    path: str
    #: Its project's folder, from the repository root.
    folder: str
    reports: tuple[Path, ...]
    enabled: bool
    #: If a test JVM ended early, the class that it had last begun.
    interrupted_in: str | None
    #: The tasks that follow it and fail the build under some coverage.
    floors: tuple[str, ...] = ()


class Gradle:
    def __init__(self, job: Job) -> None:
        if not any(join_path(job.check.cwd, name) in job.settings.tree for name in GRADLE_FILES):
            raise CheckError(f"`{job.check.cwd}` has no Gradle build", cause="code")
        self.job = job
        self.build = gradle_scripts.build_at(job.settings.tree, job.check.cwd)
        #: The modules that the check answers for.
        self.selected = selected_modules(job, self.build)
        self.is_whole = len(self.selected) == len(self.build.modules)
        #: What Gradle itself knows, once it has run: its projects' folders, and its tasks.
        self.folders: list[str] = []
        self.tasks: list[Task] = []
        self._program = toolchain.program(job)

    def run(self, tasks: Sequence[str], **plan: object) -> Evidence:
        """Run `tasks` in the check's modules, and return what went wrong outside the reports."""
        job = self.job
        defaults = {"linter": "none", "plugins": [], "skipped_linters": [], "out": str(job.out)}
        (job.out / "plan.json").write_text(json.dumps(defaults | plan))
        prefixes = [""]
        if not self.is_whole:
            prefixes = [f"{module.name.rstrip(':')}:" for module in self.selected if module.name]
        named = [prefix + task for prefix in prefixes for task in tasks]
        words = [*self._program, *named, *extra_arguments(job.check), *_FIXED_ARGUMENTS]
        outcome = job.run(words, env={"VALIDATE_GRADLE_PLAN": str(job.out / "plan.json")})
        self._read_journal()
        job.reproduce = self.command(["check"])
        found = Evidence(exit=outcome.exit) + self._build_failures(outcome)
        if not (self.folders or outcome.exit):
            message = f"Gradle ended without running the build\n{outcome.tail()}"
            return Evidence(errors=(Fault(message),))
        return found

    def command(self, words: Sequence[str]) -> str:
        """Return the command for a person to run from the repository root."""
        arguments = [*self._program, *words, *extra_arguments(self.job.check)]
        return self.job.from_root(shlex.join(arguments))

    def script(self, folder: str) -> Location:
        files = {module.folder: module.file for module in self.build.modules}
        return Location(files.get(folder) or files[self.build.folder])

    def sources(self, folder: str) -> Sequence[str]:
        """Return the sources of one project, without those of the projects below it."""
        inner = tuple(f"{f}/" for f in self.folders if f != folder and is_within(f, folder))
        paths = self.job.settings.tree.under(join_path(folder, "src"), *SUFFIXES)
        return [path for path in paths if not path.startswith(inner)]

    def _read_journal(self) -> None:
        file = self.job.out / "journal.json"
        if not file.is_file():
            return
        journal = json.loads(file.read_bytes())
        root = self.job.settings.root.resolve()
        self.folders = [os.path.relpath(folder, root) for folder in journal["projects"]]
        self.tasks = []
        for task in journal["tasks"]:
            marker = Path(task["reports"] + ".cut")
            interrupted_in = marker.read_text("utf-8") if marker.is_file() else None
            self.tasks.append(
                Task(
                    kind=task["kind"],
                    path=task["path"],
                    folder=os.path.relpath(task["folder"], root),
                    reports=tuple(sorted(Path(task["reports"]).glob("*.xml"))),
                    enabled=task["enabled"],
                    interrupted_in=interrupted_in,
                    floors=tuple(task["floors"]),
                )
            )

    def _build_failures(self, outcome: ProcessResult) -> Evidence:
        if not outcome.exit:
            return Evidence()
        lines = list(outcome.lines())
        blocks = list(failures.blocks(lines, _FAILURE, _ADVICE))
        if not blocks:
            return failures.never_started(outcome)
        compiling = [block for block in blocks if re.search(r"task '\S*:(compile|kapt|ksp)", block)]
        cited = failures.compile_errors(self.job, lines) if compiling else []
        found = Evidence(faults=tuple(cited))
        for block in blocks:
            if "There were failing tests" not in block and not (cited and block in compiling):
                found += self._failure(block)
        return found

    def _failure(self, block: str) -> Evidence:
        message = block.partition("* What went wrong:\n")[2] or block
        message = re.sub(r"\n\s*> ", " ", message.strip(), count=1)
        where, task = _WHERE.search(block), _TASK.search(message)
        place = Location(where[1], int(where[2])) if where else None
        if task and not place:
            project = task[1].rpartition(":")[0] or ":"
            place = next((Location(m.file) for m in self.build.modules if m.name == project), None)
        found = failures.failure(message, place)
        if found.faults and _INTERRUPTED.search(message):
            return Evidence(errors=found.faults)
        return found
