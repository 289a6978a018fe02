"""The base's tests, without what keeps them from loading or compiling against the new code.

Otherwise, removing one feature would make every other test of its file impossible to replay.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from validate_core.api import syntax
from validate_plugins.guard.language_queries import replay_queries
from validate_plugins.guard.replay.overlay import (
    Overlay,
    as_at_base,
    moved_paths,
    with_renames,
    with_tests_from,
)
from validate_plugins.guard.suite.bindings import imported_from, imports_of
from validate_plugins.guard.suite.definitions import tests_in
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.support import SupportCode, support_in
from validate_plugins.guard.suite.test_regions import regions_of, span_of, spliced

#: A node, and the code to put in its place.
_Splice = tuple[syntax.Node, str]


def adapted_overlay(diff: SuiteDiff, left_out: Collection[syntax.TestDefinition]) -> Overlay:
    """Return the base's tests without `left_out`, with up-to-date set-up and imports."""
    overlay, moved = as_at_base(diff), moved_paths(diff)
    for edit in diff.edits:
        before, after = edit.before, edit.after
        if before is None:
            continue
        path, tests = moved.get(before.path, before.path), tests_in(before)
        dropped = [test for test in tests if test in left_out]
        # The test files of a folder that is tested as one share their helpers.
        if tests and len(dropped) == len(tests) and not before.language.test_files.by_folder:
            overlay[path] = None
        elif tests or not replay_queries(before.language).is_compiled:
            overlay[path] = _adapt(before, after, dropped, diff)
        else:
            # The base's version of a helper may keep every test from compiling.
            overlay[path] = None
            if after:
                overlay[after.path] = after.content
    for edit in diff.region_edits:
        if edit.before and edit.after and regions_of(edit.before):
            dropped = [test for test in tests_in(edit.before) if test in left_out]
            adapted = _adapt(
                edit.before, edit.after if regions_of(edit.after) else None, dropped, diff
            )
            overlay |= with_tests_from(adapted, edit, diff)
    return overlay


def _adapt(
    before: syntax.Source,
    after: syntax.Source | None,
    dropped: Iterable[syntax.TestDefinition],
    diff: SuiteDiff,
) -> bytes:
    removed = diff.product.removed_names.difference(diff.renames)
    splices = [(test.node, replay_queries(before.language).empty_statement) for test in dropped]
    splices += _support_splices(before, after, removed)
    # A product file keeps today's imports.
    if not regions_of(before):
        splices += _import_splices(before, after, removed)
    edits = [(*span_of(node), code.encode()) for node, code in splices]
    renamed = with_renames(spliced(before.content, edits), diff.renames)
    adapted = syntax.parse(before.path, renamed)
    return replay_queries(before.language).repaired(adapted) if adapted else renamed


def _support_splices(
    before: syntax.Source, after: syntax.Source | None, removed: frozenset[str]
) -> Iterator[_Splice]:
    """Replace set-up that uses a removed name, or may not compile, with its new version."""
    queries = replay_queries(before.language)
    new_versions = {_label(support): support for support in support_in(after)}
    label_counts = Counter(map(_label, support_in(before)))
    for support in support_in(before):
        label = _label(support)
        new_version = new_versions.get(label) if label_counts[label] == 1 else None
        uses_removed = not removed.isdisjoint(syntax.names_in(support.node))
        # A helper that asserts is part of the tests, so the base's version stays.
        is_setup = support.name and "ssert" not in syntax.text(support.node)
        if new_version and (uses_removed or (is_setup and queries.is_compiled)):
            yield support.node, new_version.text
        elif uses_removed:
            yield support.node, queries.empty_statement


def _label(support: SupportCode) -> str:
    return support.name or "".join(support.tokens[:1])


def _import_splices(
    before: syntax.Source, after: syntax.Source | None, removed: frozenset[str]
) -> Iterator[_Splice]:
    """Put in the new imports, and keep those of the base's that only its deleted code needs."""
    provided = imported_from(after)
    new_imports = [_code_of(each) for each in imports_of(after)]
    for old in imports_of(before):
        needed = [name for name in old.bound if name not in provided and name not in removed]
        is_removed = before.queries.module_name(old.module) in removed
        kept = "" if is_removed else _narrowed(old, needed, before)
        yield old.node, "\n".join([*new_imports, kept])
        new_imports = []


def _code_of(statement: syntax.Import) -> str:
    return "\n".join(map(syntax.text, syntax.with_annotations(statement.node)))


def _narrowed(statement: syntax.Import, names: Collection[str], source: syntax.Source) -> str:
    """Return the code of an import that binds only `names`."""
    code = _code_of(statement)
    if len(names) == len(statement.bound):
        return code
    if not names:
        return ""
    kept = [syntax.text(statement.bound[name]) for name in names]
    dropped = [syntax.text(node) for name, node in statement.bound.items() if name not in names]
    return replay_queries(source.language).narrowed_import(code, statement.module, kept, dropped)
