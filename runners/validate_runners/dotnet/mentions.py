"""The checks for the commands, tools and suites of .NET, as bars name them."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence

from validate_core.api import Check, folder_of, is_within, join_path
from validate_runners.common.own_checks import answers, tool_uses
from validate_runners.common.own_checks.answers import Answer, Query, Stack, SuiteName
from validate_runners.common.own_checks.model import Step
from validate_runners.dotnet import planning, projects

_TEST_TOOLS = ("xunit", "nunit", "mstest", "coverlet", "dotnet test")
#: These log or measure, or skip a step that we always take. Some take the next word.
_REPORTING = re.compile(
    r"--(no-build|no-restore|nologo|verify-no-changes|check|include-transitive)"
    r"|(-v|--verbosity|-l|--logger|--collect|--results-directory)[:=].*"
    r"|[-/]p:(CollectCoverage|CoverletOutput\w*|Threshold\w*)=.*",
    re.IGNORECASE,
)
_REPORTING_VALUES = ("-v", "--verbosity", "-l", "--logger", "--collect", "--results-directory")
_FLOORS = {"line": "coverage_pct", "branch": "branch_coverage_pct"}


class DotnetStack(Stack):
    def of_step(self, step: Step, query: Query) -> Answer | None:
        if step.program != "dotnet" or not step.words[1:]:
            return None
        action, words = step.words[1], _deciding(step.words[2:])
        folder = step.folder
        if words and words[0].endswith((".sln", ".slnx")) and query.has_path(folder, words[0]):
            folder, words = folder_of(join_path(folder, words[0])), words[1:]
        here = [c for c in query.planned if c.runner == "dotnet" and c.cwd == folder]
        if action == "test":
            planned = [check for check in here if check.check_class in answers.TEST_CLASSES]
            variables = tool_uses.usable_variables(step.env)
            if words or not planned or any(not name.startswith("DOTNET_") for name in variables):
                prefix = "".join(f"{name}={shlex.quote(text)} " for name, text in variables.items())
                planned = [_new(query, step.folder, step.words[2:], prefix)]
            return Answer(planned, floors=_floors(step.text))
        if not here or (words and (action, *words) != ("list", "package", "--vulnerable")):
            return None
        if action == "format":
            return Answer(_static(query, folder, "format"))
        if action == "list" and words:
            # It ends with 0 whatever it lists, so only our reading of it can fail.
            audits = [check for check in here if check.check_class == "audit"]
            return Answer(audits or [Check("", "dotnet", "audit", cwd=folder)])
        builds = query.builds("dotnet", folder) if action == "build" else []
        return Answer(builds) if builds else None

    def of_tool(self, name: str, options: Sequence[str], query: Query) -> Answer | None:
        if name in _TEST_TOOLS:
            return answers.checks_or_obstacle(query.suites("dotnet"), name)
        linter = {"dotnet format": "format", "dotnet-analyzers": "analyzers"}.get(name)
        if linter is None:
            return None
        folders = dict.fromkeys(check.cwd for check in query.planned if check.runner == "dotnet")
        checks = [check for folder in folders for check in _static(query, folder, linter)]
        return answers.checks_or_obstacle(checks, name)

    def of_suite(self, name: SuiteName, query: Query) -> Answer | None:
        checks = []
        for folder in dict.fromkeys(check.cwd for check in query.suites("dotnet")):
            for project in projects.build_at(query.tree, folder).modules:
                parts = os.path.basename(project.file).split(".")[:-1]
                is_named = any(map(name.fits, parts[1:] or parts))
                if is_named and project.is_test and is_within(project.file, folder):
                    checks.append(_new(query, folder, [os.path.relpath(project.file, folder)]))
        return Answer(checks) if checks else None


def _deciding(words: Sequence[str]) -> list[str]:
    return [
        word
        for before, word in zip(("", *words), words, strict=False)
        if not (_REPORTING.fullmatch(word) or {before, word}.intersection(_REPORTING_VALUES))
    ]


def _floors(command: str) -> list[str]:
    """Return coverlet's thresholds, which are for lines and branches unless it says otherwise."""
    value = re.search(r"(?i)p:Threshold=(\d+)(?!\S)", command)
    kinds = re.search(r"(?i)p:ThresholdType=(\S+)", command)
    chosen = (each for kind, each in _FLOORS.items() if not kinds or kind in kinds[1].lower())
    return [floor for each in chosen for floor in answers.floor(value[1], each)] if value else []


def _static(query: Query, folder: str, linter: str) -> list[Check]:
    planned = [c for c in query.planned if (c.tool, c.cwd) == (f"dotnet-{linter}", folder)]
    new = Check("", "dotnet", "lint", cwd=folder, options={"linter": linter})
    return planned or [planning.complete(new, query.context)]


def _new(query: Query, folder: str, words: Sequence[str], prefix: str = "") -> Check:
    # Without a build it would test what an earlier one left.
    kept = [word for word in words if word not in ("--no-build", "--no-restore")]
    command = prefix + shlex.join(["dotnet", "test", *kept])
    return planning.complete(Check("", "dotnet", "tests", command, cwd=folder), query.context)
