"""The base's tests, fixtures and settings, as files to lay over the new code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from validate_plugins.guard.suite.definitions import tests_in
from validate_plugins.guard.suite.diff import SuiteDiff

Overlay = dict[str, bytes | None]
_LOADS_ITSELF = re.compile(r"(^|/)(conftest|(site|user)customize)\.py$|(^|/)__mocks__/")
_LINKS = ("120000", "160000")


def as_at_base(diff: SuiteDiff) -> Overlay:
    """New files go too, unless they do nothing by themselves: the new code may need those."""
    change, moved = diff.change, moved_paths(diff)
    overlay: Overlay = {}
    with_tests = {edit.file.path for edit in diff.edits if tests_in(edit.after)}
    for file in diff.files:
        if file.status == "renamed" or file.path in with_tests or _LOADS_ITSELF.search(file.path):
            overlay[file.path] = None
    for path in (file.old_path for file in diff.files if file.old_path):
        if not change.base_tree.entries[path].startswith(_LINKS):
            content = change.base_tree.read_bytes(path)
            overlay[moved.get(path, path)] = renamed(content, diff.renames)
    left = tuple(old for old, _ in _moved_folders(diff))
    return overlay | {e.path: e.restored for e in diff.settings if not e.path.startswith(left)}


def moved_paths(diff: SuiteDiff) -> dict[str, str]:
    """Where the base's files belong now, if the project around them has moved."""
    moves = dict(_moved_folders(diff))
    return {
        path: new + path.removeprefix(old)
        for path in (file.old_path for file in diff.files if file.old_path)
        for old, new in moves.items()
        if path.startswith(old)
    }


def renamed(content: bytes, renames: Mapping[str, str]) -> bytes:
    if not renames:
        return content
    names = b"|".join(re.escape(name.encode()) for name in renames)
    return re.sub(rb"\b(?:%b)\b" % names, lambda m: renames[m[0].decode()].encode(), content)


def _moved_folders(diff: SuiteDiff) -> Iterator[tuple[str, str]]:
    change = diff.change
    for file in change.files:
        if file.status == "renamed" and file.old_path and not diff.is_test_side(file.old_path):
            old, new = file.old_path.split("/"), file.path.split("/")
            while old and new and old[-1] == new[-1]:
                old, new = old[:-1], new[:-1]
            folder = "/".join(old)
            if folder and file.old_path != folder and not change.tree.under(folder):
                yield f"{folder}/", "".join(f"{name}/" for name in new)
