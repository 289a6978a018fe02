"""What a tool's name alone stands for, where no definition says how to run it."""

from __future__ import annotations

import re

from validate_runners.common.own_checks.answers import Answer, Query
from validate_runners.project import row_tools

#: These are commands with no argument.
_WHOLE_COMMANDS = {"tox": "tox", "nox": "nox", "pre-commit": "pre-commit run --all-files"}
#: With no argument, these check nothing, never fail, or are no programs.
_USUAL_COMMANDS = {
    "revive": "revive -set_exit_status ./...",
    "cargo-audit": "cargo audit",
    "criterion": "cargo bench",
    **{name: f"{name} ./..." for name in ("govulncheck", "gosec", "errcheck", "ineffassign")},
}
_BUILDERS = {
    "rust": "cargo|rustc",
    "dotnet": r"dotnet|msbuild",
    "frontend": r"npm|pnpm|yarn|bun|next(\.?js)?|vite|webpack|nuxt|astro|angular|sveltekit",
}
KNOWN = (*_WHOLE_COMMANDS, *_USUAL_COMMANDS, "gitleaks")


def command_in_place_of(query: Query, name: str) -> str | None:
    """Return the command to run although we, or the project, may have a check for the name."""
    if name.startswith("gitleaks") and query.row_says("history"):
        return "gitleaks detect --redact --verbose --no-banner"
    return _WHOLE_COMMANDS.get(name)


def usual_command(query: Query, name: str) -> str | None:
    is_severe = query.row_says(r"\b(high|critical)\b") and not query.row_says(r"\b(medium|low)\b")
    if name == "gosec" and is_severe:
        return "gosec -severity high ./..."
    return _USUAL_COMMANDS.get(name)


def answer(query: Query, name: str) -> Answer | None:
    if name in ("trivy", "trivy scan") and not _may_mean_an_image(query):
        return row_tools.answer(query, "trivy-fs")
    return _build_by(query, name)


def _may_mean_an_image(query: Query) -> bool:
    has_image = any(re.search("Dockerfile|Containerfile", path) for path in query.tree.files)
    return has_image or query.row_says("image|container|docker|config|iac")


def _build_by(query: Query, name: str) -> Answer | None:
    """A row about the build may name the program or the framework that does it."""
    runner = next((each for each, names in _BUILDERS.items() if re.fullmatch(names, name)), None)
    is_about_build = not {"build_failures", "duration_s"}.isdisjoint(query.mention.measures)
    builds = [c for c in query.planned if c.check_class == "build" and c.runner == runner]
    builds = [check for check in builds if "type_errors" not in check.provides]
    return Answer(builds) if builds and is_about_build else None
