"""Plans, runs and reads any tool from its definition. See docs/api/tools.md.

A built-in tool with a quirk names a subclass as its `adapter`, and overrides only that step. The
host compares the findings with the base's, by running the same check in a scratch copy.
"""

from __future__ import annotations

import logging
import os
import posixpath
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from validate_core.api import (
    Check,
    CheckError,
    Evidence,
    Fault,
    MissingTool,
    cache_folder,
    check_id_for,
    installed_languages,
    installed_tools,
    is_within,
    lazy_imports,
    programs,
)
from validate_runners.common.own_checks import reader
from validate_runners.common.tool_engine import planning, scope, settings_files, text_output

with lazy_imports():
    from validate_runners.common.own_checks import model, tool_uses
    from validate_runners.common.tool_engine import installer

if TYPE_CHECKING:
    from validate_core.api import Environment, Job, PlanContext, ProcessResult, Tool, Tree

logger = logging.getLogger(__name__)

#: A command to reproduce a finding names at most this many files.
MAX_FILES_SHOWN = 8
_MAX_QUOTED = 1000


class Invocation(NamedTuple):
    """How the tool is started for a group of files."""

    program: str
    #: What stands in for `{options}` in its command.
    options: tuple[str, ...] = ()


class Batch(NamedTuple):
    """What one or more runs found, and how many files or packages they read."""

    evidence: Evidence
    read: int


#: The files for each way of starting the tool, by their paths from the repository root.
Groups = Mapping[Invocation, Sequence[str]]


class ToolAdapter:
    """The steps of checking with one tool."""

    #: Whether the program is also looked for among those that are installed with validate.
    is_bundled = True
    #: Whether it is started in the repository root, and not in the check's folder.
    runs_at_root = False

    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        self.name = tool.name

    # Planning.

    def detect(self, context: PlanContext) -> Iterator[Check]:
        """Yield a check for each of the project's own uses. Where it has none, guess."""
        tool, asked = self.tool, scope.asked_for(context, self.tool.planned_for)
        checks = self.own_checks(context) or self._guessed_checks(context, asked)
        for check in checks:
            reads = scope.within(check.options, tool.reads)
            changed = [path for path in context.change.paths if is_within(path, check.cwd)]
            is_touched = any(map(self.is_setting, changed)) or any(
                reads(path) and path in context.tree for path in changed
            )
            is_restated = (check.origin or "").rpartition(":")[0] in context.change.paths
            if not (asked or is_touched or is_restated or context.whole):
                logger.debug("not planning %s: nothing that it reads changed", check.check_id)
            # Safe: the plan and the verdict list a tool of the project's that this machine lacks.
            elif not asked and tool.started_as and not planning.can_run(context, tool, check.cwd):
                logger.debug("not planning %s: it is not installed", check.check_id)
            elif any(map(reads, context.tree.under(check.cwd))):
                yield check

    def own_checks(self, context: PlanContext) -> list[Check]:
        """Return a check for each way in which the project's own commands run the tool."""
        uses = tool_uses.uses(context.tree, self.tool) if reader.steps(context.tree) else ()
        return [
            replace(
                self.check(use.step.folder, use.step.reason),
                options=use.options,
                origin=str(use.step.place),
            )
            for use in uses
        ]

    def _guessed_checks(self, context: PlanContext, asked: str | None) -> list[Check]:
        """Return a check for each outermost folder that configures it, or one for the root."""
        if self.tool.detect == "files":
            return [self.check(".", asked or "the repository has files that it reads")]
        reasons = self._configured_folders(context.tree)
        # A bar on formatting doesn't say whose style it means: only the project's settings do.
        if asked and self.tool.detect == "settings":
            folders = reasons or ([] if self.tool.formatter else ["."])
            return [self.check(folder, asked) for folder in folders]
        in_use = (folder for folder in reasons if planning.is_in_use(context, self.tool, folder))
        return [self.check(folder, reasons[folder]) for folder in in_use]

    def _configured_folders(self, tree: Tree) -> dict[str, str]:
        if self.tool.detect != "settings":
            return {}
        paths = settings_files.settings_files(self.tool, tree)
        by_folder = {settings_files.governed_folder(self.tool, path): path for path in paths}
        return {
            folder: f"{path} configures it"
            for folder, path in by_folder.items()
            if not any(folder != other and is_within(folder, other) for other in by_folder)
        }

    def check(self, folder: str, reason: str) -> Check:
        """Return the detected check for `folder`."""
        check_id, check_class = check_id_for(self.name, folder), self.tool.check_class
        check = Check(check_id, self.tool.runner, check_class, cwd=folder, reason=reason)
        return self.complete(check)

    def complete(self, check: Check) -> Check:
        """Return the check with this tool's name and measures."""
        return replace(check, tool=self.name, provides=self.tool.provides)

    # The program.

    def program_names(self, job: Job) -> Sequence[str]:
        return self.tool.command[:1]

    def program_folders(self, job: Job) -> Sequence[Path]:
        """Return the folders of the project in which the program is looked for first."""
        environment = self._project_environment(job)
        return environment.program_folders() if environment else ()

    def which(self, job: Job) -> str | None:
        """Return the path of the program, or None if it is not installed."""
        names = job.check.tool_bins or self.program_names(job)
        return job.which(*names, folders=self.program_folders(job), bundled=self.is_bundled)

    def find_program(self, job: Job) -> str:
        """Return the path of the program, installed if need be. Else raise CheckError."""
        names, folders = self.program_names(job), self.program_folders(job)
        if installation := self.installation(job):
            folders = [installation.make(job)]
        hint = self.install_hint(job)
        return job.find_tool(*names, folders=folders, bundled=self.is_bundled, hint=hint)

    def installation(self, job: Job) -> installer.Installation | None:
        """Return what our cache must hold, if the project lacks the tool or pins another."""
        if not self.tool.package:
            return None
        found = self.which(job)
        if found and not job.check.options.get("packages") and self.is_own_program(job, found):
            return None
        return installer.installation_for(job, self.tool, found)

    def is_own_program(self, job: Job, program: str) -> bool:
        """Return whether it is installed in the project, or nothing says which version to use."""
        homes = (job.settings.origin, job.settings.root)
        if any(map(Path(program).is_relative_to, homes)):
            return True
        return not planning.states_version(job.settings.change.tree, self.tool, job.check.cwd)

    def install_hint(self, job: Job) -> str:
        return f"get it with `{self.tool.install}`" if self.tool.install else ""

    def missing_tools(self, job: Job) -> Iterator[MissingTool]:
        if not (self.which(job) or (self.installation(job) and job.settings.may_install)):
            yield MissingTool(self.name, self.tool.install or f"install {self.name}")

    def cache_key(self, job: Job) -> str | None:
        """Return what the result depends on outside the repository, or None never to cache it."""
        if not self.tool.cache:
            return None
        files = map(programs.file_signature, (self.tool.path, self.which(job)))
        return "\n".join([*files, repr(self.installation(job)), *self.cache_inputs(job)])

    def cache_inputs(self, job: Job) -> Sequence[str]:
        """Return more strings for the cache key. A linter may have plugins in the project."""
        environment = self._project_environment(job)
        return [environment.fingerprint()] if environment else []

    def _project_environment(self, job: Job) -> Environment | None:
        name = self.tool.language
        if not name:
            return None
        if name not in installed_languages():
            known = ", ".join(sorted(installed_languages()))
            raise self.tool.error(f"unknown language `{name}`; use one of {known}", "language")
        return installed_languages()[name].environment(job, job.check.cwd)

    # Running.

    def run(self, job: Job) -> Evidence:
        """Run the tool on its files, in batches that fit a command line."""
        program = self.find_program(job)
        files, everything = self.choose_files(job)
        logger.debug("%s gets %s %d files", self.name, "all" if everything else "the", len(files))
        groups = self.group_files(job, program, files)
        found, read = Evidence(diagnostics=()), 0
        for invocation, paths in groups.items():
            for names in self._batches(job, paths):
                batch = self.run_batch(job, invocation, names)
                found, read = found + batch.evidence, read + batch.read
        log_findings(job, found)
        self.set_reproduce(job, groups, found)
        return self.summarize(job, Batch(found, read), files, everything=everything)

    def is_setting(self, path: str) -> bool:
        """Return whether a change to `path` can alter the findings in any file."""
        return self.tool.is_setting(path)

    def file_test(self, tree: Tree) -> scope.PathTest:
        """Return a test for the paths that the tool reads."""
        return self.tool.reads

    def choose_files(self, job: Job) -> tuple[list[str], bool]:
        """Return the files to check, and whether they are all that the tool reads."""
        reads = scope.within(job.check.options, self.file_test(job.settings.tree))
        finds_own_files = "{files}" not in self.tool.command
        everything = finds_own_files or scope.examines_everything(job, reads, self.is_setting)
        return scope.targets(job, reads, everything=everything), everything

    def group_files(self, job: Job, program: str, files: Sequence[str]) -> Groups:
        return {Invocation(program, self.own_options(job)): files} if files else {}

    def own_options(self, job: Job) -> tuple[str, ...]:
        """Return the options that the project's own command gives the tool."""
        return tuple(shlex.split(job.check.options.get("args", "")))

    def _batches(self, job: Job, paths: Sequence[str]) -> list[list[str]]:
        batches = list(programs.batches(self.relative_paths(job, paths)))
        if "{files}" in self.tool.command:
            return batches
        return [[name for batch in batches for name in batch]]

    def relative_paths(self, job: Job, paths: Sequence[str]) -> Sequence[str]:
        """Return `paths` from the folder in which the tool is started."""
        if self.runs_at_root or job.check.cwd == ".":
            return paths
        return [posixpath.relpath(path, job.check.cwd) for path in paths]

    def working_folder(self, job: Job) -> Path:
        return job.settings.root if self.runs_at_root else job.cwd

    def report_path(self, job: Job) -> Path:
        return job.out / f"{self.name}.report"

    def variables(self, job: Job) -> dict[str, str | None]:
        """Return the environment variables to set or, with None, to remove."""
        env: dict[str, str | None] = {}
        if own := job.check.options.get("env"):
            env |= model.split_variables(own, job.settings.root)
        if installation := self.installation(job):
            env |= installer.variables(job, installation)
        defined = self.tool.env.items()
        return env | {name: text and text.replace("{out}", str(job.out)) for name, text in defined}

    def command_line(self, job: Job, invocation: Invocation, names: Sequence[str]) -> list[str]:
        """Return the definition's `command`, with its placeholders filled in."""
        lists = {"{options}": invocation.options, "{files}": names}
        report, words = str(self.report_path(job)), [invocation.program]
        for word in self.tool.command[1:]:
            if word in lists:
                words += lists[word]
            else:
                words.append(word.replace("{report}", report).replace("{out}", str(job.out)))
        return words

    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        """Run the tool once on `names`, which are paths from its working folder."""
        return self.run_and_read(job, self.command_line(job, invocation, names), names)

    def start(self, job: Job, words: Sequence[str]) -> ProcessResult:
        """Run one command line to its end. Standard output is the report, unless it names one."""
        report = self.report_path(job)
        report.unlink(missing_ok=True)
        names_report = any("{report}" in word for word in self.tool.command)
        stdout = None if self.tool.pattern or names_report else report
        return job.run(words, cwd=self.working_folder(job), env=self.variables(job), stdout=stdout)

    def run_and_read(self, job: Job, words: Sequence[str], names: Sequence[str]) -> Batch:
        """Run one command line. Raise CheckError unless it finishes with a report and its proof."""
        tool, outcome = self.tool, self.start(job, words)
        batch = self.read_report(job, outcome, names) if outcome.exit in tool.exit_codes else None
        if batch is None:
            raise self.no_report(job, outcome, words)
        evidence, read = replace(batch.evidence, exit=outcome.exit), batch.read
        if tool.proof:
            proven = text_output.count_files_read(tool, outcome.lines(), len(names))
            if proven is None:
                cause = f"{self.name} did not say that it finished (exit {outcome.exit})"
                raise CheckError(f"{cause}\n{outcome.tail()}")
            read = proven
        if tool.skipped:
            skipped = filter(tool.regex(tool.skipped).search, outcome.lines())
            evidence += Evidence(errors=tuple(map(Fault, skipped)))
        return Batch(evidence, read)

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        """Return what one run found, or None if it left no whole report."""
        if self.tool.pattern:
            found = tuple(text_output.read_findings(job, self.tool, outcome.lines()))
            # A failing exit with no finding is a crash, or output that the pattern doesn't know.
            is_unexplained = outcome.exit and not found
            return None if is_unexplained else Batch(Evidence(diagnostics=found), len(names))
        report = job.read_reports(self.report_path(job))
        if report.diagnostics is None:
            job.log("\n".join(error.message for error in report.errors))
            return None
        return Batch(Evidence(diagnostics=report.diagnostics, errors=report.errors), len(names))

    def no_report(self, job: Job, outcome: ProcessResult, words: Sequence[str]) -> CheckError:
        """Return the error for a run that gave no report."""
        message = f"{self.name} gave no report (exit {outcome.exit})\n{self.error_output(outcome)}"
        blames_settings = outcome.exit in self.tool.settings_exit_codes
        return CheckError(message, cause="code" if blames_settings else "environment")

    def error_output(self, outcome: ProcessResult) -> str:
        return outcome.tail()

    # Reporting.

    def set_reproduce(self, job: Job, groups: Groups, found: Evidence) -> None:
        job.command = self.short_command(job, groups, found)
        job.reproduce = job.from_root(job.command, self.working_folder(job))
        if "{out}" in job.reproduce:
            job.reproduce = "out=$(mktemp -d) && " + job.reproduce.replace("{out}", "$out")

    def short_command(self, job: Job, groups: Groups, found: Evidence) -> str:
        """Return a command that a person can type, for the files that have findings."""
        checked = [path for paths in groups.values() for path in paths]
        shown = self.relative_paths(job, (cited_paths(found) or checked)[:MAX_FILES_SHOWN])
        program = next((each.program for each in groups), self.tool.command[0])
        words = [shlex.quote(display_program(job, program, self.working_folder(job)))]
        for word in self.tool.command[1:]:
            if word == "{files}":
                words += [shlex.quote(f"./{name}") for name in shown]
            elif word == "{options}":
                words += map(shlex.quote, next((each.options for each in groups), ()))
            else:
                parts = word.replace("{report}", "/dev/stdout").split("{out}")
                words.append("{out}".join(part and shlex.quote(part) for part in parts) or "''")
        return " ".join(words)

    def summarize(
        self, job: Job, total: Batch, files: Sequence[str], *, everything: bool
    ) -> Evidence:
        """Return the check's evidence. A run of everything that read no file is an error."""
        unread = len(files) - total.read
        left_out = f" ({unread} left out by its settings)" if unread > 0 else ""
        evidence = total.evidence
        if everything and not total.read and not job.settings.is_copy:
            evidence += Evidence(errors=(Fault(f"{self.name} had no file to read{left_out}"),))
        return evidence + Evidence(examined=programs.plural(total.read) + left_out)


class PlainAdapter(ToolAdapter):
    """For a tool with no adapter of its own, whose errors we can only quote."""

    def no_report(self, job: Job, outcome: ProcessResult, words: Sequence[str]) -> CheckError:
        lines = [f"{self.name} gave no report (exit {outcome.exit})", outcome.tail()]
        if (report := self.report_path(job)).is_file():
            # Some tools print an error where the report should be.
            with report.open(encoding="utf-8", errors="replace") as text:
                lines.append(text.read(_MAX_QUOTED).strip())
        if self.tool.pattern and outcome.exit in self.tool.exit_codes:
            lines.append("No line of its output matches the `pattern` of its definition.")
        edits_settings = any(map(self.is_setting, job.settings.change.paths))
        blames_settings = edits_settings or outcome.exit in self.tool.settings_exit_codes
        message = "\n".join(filter(None, lines))
        return CheckError(message, cause="code" if blames_settings else "environment")


def adapter_for(name: str) -> ToolAdapter:
    """Return the adapter of a registered tool."""
    tool = installed_tools()[name]
    target = tool.adapter or (tool.formatter and f"{__package__}.formatter:Formatter")
    adapter: type[ToolAdapter] = tool.load(target) if target else PlainAdapter
    return adapter(tool)


def cited_paths(found: Evidence) -> list[str]:
    """Return the files that have a diagnostic, sorted."""
    return sorted({each.place.path for each in found.diagnostics or () if each.place})


def log_findings(job: Job, found: Evidence) -> None:
    """Write each diagnostic to the check's log, which has no copy of a report."""
    if found.diagnostics:
        job.log("\n".join(f"{d.place}: {d.rule} {d.message}" for d in found.diagnostics))


def display_program(job: Job, program: str, folder: Path) -> str:
    """Return a program as a person would type it in `folder`. The project's has a path."""
    origin = job.settings.origin
    if Path(program).is_relative_to(cache_folder()):
        return program
    if not Path(program).is_relative_to(origin):
        return Path(program).name
    return os.path.relpath(program, origin / folder.relative_to(job.settings.root))


def virtualenv_folders(origin: Path, folder: str) -> list[Path]:
    """Return the `bin` of each usual virtual environment from `folder` up, the nearest first."""
    homes = (origin / home for home in (Path(folder), *Path(folder).parents))
    return [home / name / "bin" for home in homes for name in (".venv", "venv")]
