"""Ignored files that tests started or read, and that are built from a changed source."""

from __future__ import annotations

import itertools
import os
import shlex
from collections.abc import Collection, Iterator, Sequence

from validate_core.change.tree import Tree, folder_of, join_path
from validate_core.host.language_lookup import (
    all_languages,
    any_of,
    any_word,
    combined_pattern,
    dependency_folders,
    language_of,
)
from validate_core.jobs.settings import RunSettings
from validate_core.plan.calls import Call, calls_of, prerequisites
from validate_core.records.build import BuildOutput
from validate_core.records.check import Check
from validate_core.toolkit.programs import is_native


def used_builds(
    check: Check, settings: RunSettings, read: Collection[str]
) -> Iterator[BuildOutput]:
    """Yield the ignored files that the check ran or read, and that a changed source builds.

    `read` are absolute paths. Only a proven source counts, since a wrong guess would block.
    """
    tree, root = settings.tree, settings.root
    changed = sorted(path for path in settings.change.paths if path in tree)
    used = {path.removeprefix(f"{root}/") for path in read}
    used.update(_programs(calls_of(check.command or "", check.cwd, tree)))
    for path in sorted(used):
        is_ignored = not (path.startswith(("/", "..")) or path in tree or _not_built().search(path))
        if is_ignored and (root / path).is_file():
            needed, by_hand = _make_rule(path, tree)
            sources = {*needed.intersection(changed), *_compiled_in(path, changed, settings)}
            if sources:
                yield BuildOutput((path,), tuple(sorted(sources)), by_hand, required=True)


def _programs(calls: Sequence[Call]) -> Iterator[str]:
    """Yield the programs that `calls` start by path. No observer sees what a shell starts."""
    for call in calls:
        if "/" in call.words[0]:
            yield join_path(call.folder, call.words[0])
        yield from _programs(call.inner)


def _make_rule(path: str, tree: Tree) -> tuple[set[str], str]:
    """Return what a Makefile above `path` makes it from, and the command that makes it."""
    folder = path
    while folder != ".":
        folder = folder_of(folder)
        target = os.path.relpath(path, folder)
        if needed := prerequisites(tree.read_source(join_path(folder, "Makefile")), target):
            words = ["make", target] if folder == "." else ["make", "-C", folder, target]
            return {join_path(folder, name) for name in needed}, shlex.join(words)
    return set(), ""


def _compiled_in(path: str, changed: Sequence[str], settings: RunSettings) -> list[str]:
    """Return the changed sources that a program names, in a `.d` file or in its symbols."""
    program = settings.root / path
    sources = {}
    for source in changed:
        language = language_of(source)
        if language and language.is_native:
            sources[source] = language
    if not sources or not is_native(program):
        return []
    if (listing := program.with_suffix(".d")).is_file():
        listed = set(listing.read_text(errors="replace").split())
        if named := [each for each in sources if {each, str(settings.root / each)} & listed]:
            return named
    content = program.read_bytes()
    compiled = []
    for source, language in sources.items():
        markers = itertools.chain(
            [str(settings.root / source)], language.binary_markers(settings.tree, source)
        )
        if any(os.fsencode(marker) in content for marker in markers):
            compiled.append(source)
    return compiled


@combined_pattern
def _not_built() -> str:
    """Match installed packages, and local settings, which a rule may copy once from an example."""
    environments = any_of(language.layout.environment_folder for language in all_languages())
    folders = rf"{environments}|\.git|{any_word(dependency_folders())}"
    return rf"(^|/)(({folders})/|\.[^/]*$)|\.env$"
