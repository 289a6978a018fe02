"""Tools that follow imports and uses through a whole project."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import (
    Diagnostic,
    Job,
    Location,
    ProcessResult,
    fingerprint,
    join_path,
    programs,
    project_variables,
    settings,
)
from validate_runners.tools.adapters.whole_run import WholeRun, about, place_of


class Vulture(WholeRun):
    def targets(self, job: Job) -> list[str]:
        """In the whole folder it would also read a virtual environment."""
        targets = super().targets(job)
        return self.every_file(job) if targets == ["."] else targets

    def default_targets(self, job: Job) -> list[str]:
        pyproject = join_path(job.check.cwd, "pyproject.toml")
        own = settings.read_toml(job.settings.tree, pyproject, "tool", self.name)
        return [] if "paths" in own else ["."]

    def findings(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        return (about(each, each.message) for each in super().findings(job, outcome))


class Madge(WholeRun):
    def findings(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        for circle in programs.read_json_report(self.report_path(job)) or ():
            # Its names start at the folder that all its targets share.
            folders = (".", *self.targets(job), *(f"{each}/.." for each in self.targets(job)))
            tree, cwd = job.settings.tree, job.check.cwd
            paths = [join_path(cwd, f"{folder}/{name}") for name in circle for folder in folders]
            paths = [path for path in paths if path in tree] or tree.ending_in(circle[0])
            message = "circular import: " + " > ".join([*circle, circle[0]])
            place = Location(min(paths)) if paths else None
            yield Diagnostic("circular", message, place, content=fingerprint(*sorted(circle)))


class Depcheck(WholeRun):
    def findings(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        report = settings.table(programs.read_json_report(self.report_path(job)))
        manifest = join_path(job.check.cwd, f"{self.targets(job)[0]}/package.json")
        lines = job.settings.tree.read_source(manifest).split("\n")
        for name in (*report.get("dependencies", ()), *report.get("devDependencies", ())):
            line = next((n for n, text in enumerate(lines, 1) if f'"{name}":' in text), None)
            yield about(Diagnostic("unused", f"{name} is not used", Location(manifest, line)), name)
        for name, files in report.get("missing", {}).items():
            message = f"{name} is used, and is no dependency"
            yield about(Diagnostic("missing", message, place_of(job, files[0])), name)


class ImportLinter(WholeRun):
    def targets(self, job: Job) -> list[str]:
        return []

    def variables(self, job: Job) -> dict[str, str | None]:
        return {**project_variables(job, job.check.cwd), **super().variables(job)}

    def findings(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        """Yield each import of a broken contract, or the contract if it names none."""
        text = "\n".join(self.printed(job)) if outcome.exit else ""
        imports = re.findall(r"([\w.]+) ->\s+([\w.]+)\s+\(l\.(\d+)", text)
        for source, target, line in dict.fromkeys(imports):
            stem, tree = source.replace(".", "/"), job.settings.tree
            paths = tree.ending_in(f"{stem}.py") or tree.ending_in(f"{stem}/__init__.py")
            message = f"{source} imports {target}, which breaks a contract"
            place = Location(paths[0], int(line)) if paths else None
            yield about(Diagnostic("contract", message, place), message)
        for name in re.findall(r"^(.+) BROKEN\b", text, re.MULTILINE):
            if not imports:
                yield about(Diagnostic("contract", f"the contract {name} is broken"), name)


class Staticcheck(WholeRun):
    def targets(self, job: Job) -> list[str]:
        """Without the dot, a folder would be taken for an import path."""
        return [name if name == "." else f"./{name}" for name in super().targets(job)]

    def default_targets(self, job: Job) -> list[str]:
        return ["..."]
