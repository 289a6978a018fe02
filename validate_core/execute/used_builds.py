"""Ignored files that tests started or read, and that are built from a changed source."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from validate_core.change.tree import Tree, folder_of, is_within, join_path
from validate_core.execute.prebuilt import is_compiled
from validate_core.jobs.settings import RunSettings
from validate_core.plan.languages import C
from validate_core.plan.recipes import Call, calls_of, prerequisites
from validate_core.records.build import BuildOutput
from validate_core.records.check import Check

#: Installed packages, and local settings, which a rule may copy once from an example.
_NOT_BUILT = re.compile(r"(^|/)((\.?venv[^/]*|\.git|node_modules|site-packages)/|\.[^/]*$)|\.env$")


def used_builds(
    check: Check, settings: RunSettings, read: Collection[str]
) -> Iterator[BuildOutput]:
    """`read` are absolute paths. Only a proven source counts, since a wrong guess would block."""
    tree, root = settings.tree, settings.root
    changed = sorted(path for path in settings.change.paths if path in tree)
    used = {path.removeprefix(f"{root}/") for path in read}
    used.update(_programs(calls_of(check.command or "", check.cwd, tree)))
    for path in sorted(used):
        is_ignored = not (path.startswith(("/", "..")) or path in tree or _NOT_BUILT.search(path))
        if is_ignored and (root / path).is_file():
            needed, by_hand = _make_rule(path, tree)
            sources = {*needed.intersection(changed), *_compiled_in(path, changed, settings)}
            if sources:
                yield BuildOutput((path,), tuple(sorted(sources)), by_hand, required=True)


def _programs(calls: Sequence[Call]) -> Iterator[str]:
    """No observer sees what a shell starts."""
    for call in calls:
        if "/" in call.words[0]:
            yield join_path(call.folder, call.words[0])
        yield from _programs(call.inner)


def _make_rule(path: str, tree: Tree) -> tuple[set[str], str]:
    """What a Makefile above `path` makes it from, and the command for that."""
    folder = path
    while folder != ".":
        folder = folder_of(folder)
        target = os.path.relpath(path, folder)
        if needed := prerequisites(tree.read_source(join_path(folder, "Makefile")), target):
            words = ["make", target] if folder == "." else ["make", "-C", folder, target]
            return {join_path(folder, name) for name in needed}, shlex.join(words)
    return set(), ""


def _compiled_in(path: str, changed: Sequence[str], settings: RunSettings) -> list[str]:
    """A program names its sources in its symbols; Cargo lists them in a file beside it."""
    program = settings.root / path
    sources = [each for each in changed if each.endswith((*C.suffixes, ".go", ".rs"))]
    if not sources or not is_compiled(program):
        return []
    if (listing := program.with_suffix(".d")).is_file():
        listed = listing.read_text(errors="replace").split()
        if named := [each for each in sources if {each, str(settings.root / each)} & set(listed)]:
            return named
    content = program.read_bytes()
    return [each for each in sources if any(n in content for n in _spellings(each, settings))]


def _spellings(source: str, settings: RunSettings) -> Iterator[bytes]:
    tree, name = settings.tree, Path(source).name
    yield os.fsencode(settings.root / source)
    if source.endswith(".go"):
        for manifest in tree.named("go.mod"):
            stated = re.search(r"^module\s+(\S+)", tree.read_source(manifest), re.MULTILINE)
            if stated and is_within(source, home := folder_of(manifest)):
                yield os.fsencode(f"{stated[1]}/{os.path.relpath(source, home)}")
    elif source.endswith(C.suffixes):
        yield os.fsencode(f"\0{name}\0")
        # Without debugging data, a header shows only through the files that include it.
        for other in tree.under(".", *C.suffixes) if ".h" in name else ():
            if re.search(rf'include *["<](.*/)?{re.escape(name)}', tree.read_source(other)):
                yield os.fsencode(f"\0{Path(other).name}\0")
