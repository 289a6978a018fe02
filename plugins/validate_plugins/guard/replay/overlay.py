"""The base's tests, fixtures and settings, as files to lay over the new code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from validate_core.api import syntax
from validate_plugins.guard.language_queries import matches_any_language
from validate_plugins.guard.source_edits import Edit
from validate_plugins.guard.suite.definitions import tests_in
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.test_regions import with_regions_of

#: By path, a file's content, or None to remove the file.
Overlay = dict[str, bytes | None]
#: Git's modes for a symbolic link and for a submodule.
_LINK_MODES = ("120000", "160000")


def as_at_base(diff: SuiteDiff) -> Overlay:
    """Return the overlay that puts the tests' side back as the base has it.

    A new file stays if it does nothing by itself, since the new code may need it.
    """
    base_tree, moved = diff.change.base_tree, moved_paths(diff)
    overlay: Overlay = {}
    with_tests = {edit.file.path for edit in diff.edits if tests_in(edit.after)}
    for file in diff.files:
        if file.status == "renamed" or file.path in with_tests or _is_auto_loaded(file.path):
            overlay[file.path] = None
    for path in _old_paths(diff):
        if not base_tree.entries[path].startswith(_LINK_MODES):
            overlay[moved.get(path, path)] = with_renames(base_tree.read_bytes(path), diff.renames)
    overlay |= {file.path: source.content for file, source in diff.with_doc_tests.items()}
    for inline in diff.region_edits:
        tests = inline.before.content if inline.before else b""
        overlay |= with_tests_from(with_renames(tests, diff.renames), inline, diff)
    vacated = tuple(old for old, _ in _moved_folders(diff))
    for edit in diff.settings:
        if not edit.path.startswith(vacated):
            overlay[edit.path] = edit.restored
    return overlay


def with_tests_from(content: bytes, edit: Edit, diff: SuiteDiff) -> Overlay:
    """Return today's product file with the test regions of `content`, another version of it."""
    product = diff.with_doc_tests.get(edit.file, edit.after)
    if product is None:
        return {}
    return {product.path: with_regions_of(syntax.parse(product.path, content), product)}


def moved_paths(diff: SuiteDiff) -> dict[str, str]:
    """Return where the base's files belong now, if their project or their product code moved."""
    moves, moved = dict(_moved_folders(diff)), {}
    for path in _old_paths(diff):
        for old, new in moves.items():
            if path.startswith(old):
                moved[path] = new + path.removeprefix(old)
    for edit in diff.region_edits:
        if edit.before and edit.after and edit.before.path != edit.after.path:
            moved[edit.before.path] = edit.after.path
    return moved


def with_renames(content: bytes, renames: Mapping[str, str]) -> bytes:
    """Return source code with each of the product's old names replaced by its new one."""
    if not renames:
        return content
    names = b"|".join(re.escape(name.encode()) for name in renames)
    return re.sub(rb"\b(?:%b)\b" % names, lambda old: renames[old[0].decode()].encode(), content)


def _old_paths(diff: SuiteDiff) -> list[str]:
    return [file.old_path for file in diff.files if file.old_path]


def _is_auto_loaded(path: str) -> bool:
    return matches_any_language(lambda queries: queries.auto_loaded_files, path)


def _moved_folders(diff: SuiteDiff) -> Iterator[tuple[str, str]]:
    """Yield the old and the new prefix of each product folder that moved as a whole."""
    change = diff.change
    for file in change.files:
        if file.status == "renamed" and file.old_path and not diff.is_test_side(file.old_path):
            old, new = file.old_path.split("/"), file.path.split("/")
            while old and new and old[-1] == new[-1]:
                old, new = old[:-1], new[:-1]
            folder = "/".join(old)
            if folder and file.old_path != folder and not change.tree.under(folder):
                yield f"{folder}/", "".join(f"{name}/" for name in new)
