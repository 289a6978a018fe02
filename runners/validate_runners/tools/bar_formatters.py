"""The formatter for a bar, in a project whose own checks run none."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from validate_core.api import (
    Check,
    PlanContext,
    Tree,
    installed_languages,
    installed_tools,
    is_within,
)
from validate_runners.common import formatting
from validate_runners.common.language_share import share_of
from validate_runners.common.own_checks import reader, requirements, roles, tool_uses
from validate_runners.common.own_checks.model import HookFiles
from validate_runners.common.tool_engine import scope, settings_files
from validate_runners.common.tool_engine.adapter import adapter_for


class _Choices(NamedTuple):
    #: The last stands in where the project names none.
    tools: tuple[str, ...]
    #: The packages of formatters that we can't run, if the language has no standard one.
    others: tuple[str, ...] = ()


_CHOICES = {
    "python": _Choices(
        ("black", "ruff-format"), ("pypi:yapf", "pypi:autopep8", "pypi:blue", "pypi:pyink")
    ),
    "javascript": _Choices(
        ("biome-format", "prettier"),
        (
            *("npm:dprint", "npm:oxfmt", "npm:standard", "npm:semistandard", "npm:ts-standard"),
            *("npm:xo", "npm:@stylistic/eslint-plugin", "npm:@antfu/eslint-config"),
        ),
    ),
    "go": _Choices(("gofmt",)),
    "rust": _Choices(("rustfmt",)),
}
#: With less, a language is only the project's tooling.
_MIN_SHARE = 0.25
_SWITCHED_OFF = re.compile(r'"formatter"\s*:\s*\{\s*"enabled"\s*:\s*false')
_NOT_WRITTEN = r"(^|/)(dist|build|_?vendor\w*|third.?party|_*\w*fixtures?_*|test.?data)/|\.min\.js$"


def checks(context: PlanContext, planned: Sequence[Check]) -> Iterator[Check]:
    """Yield a check for each project that none of the planned or declared formatters reads."""
    tree, known = context.tree, [*planned, *context.config.checks]
    for name, choices in _CHOICES.items():
        for folder in sorted(installed_languages()[name].projects(tree), key=_depth):
            sources = tree.under(folder, *installed_languages()[name].suffixes)
            running = [c for c in known if (c.options.get("tool") or c.tool) in choices.tools]
            if not sources or any(_stands_for(c, folder, sources, name) for c in running):
                continue
            inner = [check.cwd for check in running if is_within(check.cwd, folder)]
            if check := _choose(context, name, folder, [cwd for cwd in inner if cwd != folder]):
                known.append(check)
                yield check


def _depth(folder: str) -> int:
    return 0 if folder == "." else len(folder)


def _stands_for(check: Check, folder: str, sources: Sequence[str], language: str) -> bool:
    if language == "rust":
        # Cargo formats only the members of the workspace that it is started in.
        return check.cwd == folder
    reads = scope.within(check.options, lambda path: True)
    return is_within(folder, check.cwd) and any(map(reads, sources))


def _choose(context: PlanContext, language: str, folder: str, inner: Sequence[str]) -> Check | None:
    """Return the check for one project, less the `inner` ones that have a formatter."""
    tree, choices = context.tree, _CHOICES[language]
    default = adapter_for(choices.tools[-1]).check(folder, "")
    if not choices.others:
        return formatting.for_bar(default, f"{default.tool} is the standard formatter")
    if own := _as_the_project_runs_it(tree, choices.tools, folder):
        return own
    name, why = _named(tree, choices.tools, folder)
    if not name:
        if share_of(language, tree, folder) < _MIN_SHARE:
            return None
        if other := next((p for p in choices.others if requirements.declared(tree, folder, p)), ""):
            return formatting.unanswered(default, f"the project formats with {other.split(':')[1]}")
        name, why = default.tool, f"the project names no formatter, so {default.tool} stands in"
    # Nothing says that the project's documents and data are formatted too.
    endings = "|".join(map(re.escape, installed_languages()[language].suffixes))
    left_out = (_NOT_WRITTEN, *(f"^{re.escape(each)}/" for each in inner))
    files = HookFiles(include=(f"({endings})$",), exclude=left_out)
    check = replace(adapter_for(name).check(folder, ""), options={"hook": files.to_text()})
    return formatting.for_bar(check, why)


def _as_the_project_runs_it(tree: Tree, names: Sequence[str], folder: str) -> Check | None:
    """Return the check for a script that formats, such as `prettier --write src`."""
    for step in reader.steps(tree):
        found = roles.tool_of(step)
        if found and found[0].name in names and step.folder == folder:
            args, paths = tool_uses.split_arguments(tree, found[0], step)
            options = {"args": shlex.join(args), "paths": shlex.join(paths)}
            check = adapter_for(found[0].name).check(folder, "")
            check = replace(check, options={key: text for key, text in options.items() if text})
            return formatting.for_bar(check, step.reason)
    return None


def _named(tree: Tree, names: Sequence[str], folder: str) -> tuple[str, str]:
    """Return the formatter that the project configures or depends on, and which of the two."""
    for tool in (installed_tools()[name] for name in names):
        homes = (settings_files.settings_file(tool, tree, home) for home in (folder, "."))
        if path := next(filter(None, homes), None):
            if not _SWITCHED_OFF.search(tree.read_source(path)):
                return tool.name, f"{path} configures it"
        elif requirements.declared(tree, folder, tool.package):
            return tool.name, f"the project depends on {tool.package.partition(':')[2]}"
    return "", ""
