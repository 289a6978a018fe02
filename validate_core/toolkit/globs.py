"""The flavours of glob that tools use. Paths are relative, with forward slashes."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Callable, Iterable, Sequence

from validate_core.lazy import lazy_imports

with lazy_imports():
    import pathspec

__all__ = ["expand_braces", "matcher", "matches", "matches_loosely"]


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Return a test of paths against `patterns`, which are read as in a `.gitignore`."""
    spec = pathspec.GitIgnoreSpec.from_lines(patterns)
    if any(pattern.include is False for pattern in spec.patterns):
        return spec.match_file
    # With nothing negated one expression will do, at a tenth of the cost.
    regexes = [getattr(pattern, "regex", None) for pattern in spec.patterns if pattern.include]
    either = "|".join(re.sub(r"\(\?P<\w+>", "(?:", regex.pattern) for regex in regexes if regex)
    search = re.compile(either or "(?!)", re.DOTALL).search
    return lambda path: search(path) is not None


def matches(path: str, pattern: str) -> bool:
    """Return whether all of `path` fits. `*` stays in one folder, and `**` spans any number."""
    parts = path.split("/")
    return any(_parts_match(parts, each.split("/")) for each in expand_braces(pattern))


def matches_loosely(path: str, pattern: str) -> bool:
    """Return whether all of `path` fits. `*` crosses folders, and `**/` may stand for none."""
    return fnmatch.fnmatchcase(path, pattern.replace("**/", "*"))


def expand_braces(pattern: str) -> list[str]:
    """Return one pattern for each choice in `{a,b}`."""
    group = re.search(r"\{([^{}]*)\}", pattern)
    if not group:
        return [pattern]
    before, after = pattern[: group.start()], pattern[group.end() :]
    expanded = []
    for choice in group[1].split(","):
        expanded += expand_braces(before + choice + after)
    return expanded


def _parts_match(parts: Sequence[str], globs: Sequence[str]) -> bool:
    # How many of `parts` the globs so far can have used up.
    used = {0}
    for glob in globs:
        if glob == "**":
            used = set(range(min(used), len(parts) + 1))
        else:
            used = {n + 1 for n in used if n < len(parts) and fnmatch.fnmatchcase(parts[n], glob)}
        if not used:
            return False
    return len(parts) in used
