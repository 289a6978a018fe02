"""The base's tests, less what keeps them from loading or compiling against the new code.

Without this, removing one feature would put every other test of its file beyond replay.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from validate_core.api import syntax
from validate_plugins.guard.replay.overlay import Overlay, as_at_base, moved_paths, renamed
from validate_plugins.guard.suite.bindings import Import, imported_from, imports_of, module_stem
from validate_plugins.guard.suite.definitions import TestDefinition, tests_in
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.support import SupportCode, support_in

_Replacement = tuple[syntax.Node, str]
_NOTHING = {"python": "pass", "javascript": "0"}
_COMPILED = ("java", "csharp")


def adapted(diff: SuiteDiff, left_out: Collection[TestDefinition]) -> Overlay:
    overlay, moved = as_at_base(diff), moved_paths(diff)
    for before, after in ((edit.before, edit.after) for edit in diff.edits if edit.before):
        path, tests = moved.get(before.path, before.path), tests_in(before)
        dropped = [test for test in tests if test in left_out]
        if len(dropped) < len(tests) or not (tests or before.language.name in _COMPILED):
            overlay[path] = _adapt(before, after, dropped, diff)
        else:
            overlay[path] = None
            overlay |= {after.path: after.content} if after and not tests else {}
    return overlay


def _adapt(
    before: syntax.Source,
    after: syntax.Source | None,
    dropped: Iterable[TestDefinition],
    diff: SuiteDiff,
) -> bytes:
    gone = diff.product.removed_names.difference(diff.renames)
    edits = [(test.node, _NOTHING.get(before.language.name, "")) for test in dropped]
    edits += [*_newer_support(before, after, gone), *_newer_imports(before, after, gone)]
    content, reached = bytearray(before.content), len(before.content)
    for node, new in sorted(edits, key=lambda edit: -edit[0].start_byte):
        if node.end_byte <= reached:
            content[node.start_byte : node.end_byte] = new.encode()
            reached = node.start_byte
    return renamed(bytes(content), diff.renames)


def _newer_support(
    before: syntax.Source, after: syntax.Source | None, gone: frozenset[str]
) -> Iterator[_Replacement]:
    """Set-up that rests on what is gone, or may not compile, gives way to its successor."""
    successors = {_label(part): part for part in support_in(after)}
    labels = Counter(map(_label, support_in(before)))
    for part in support_in(before):
        successor = successors.get(_label(part)) if labels[_label(part)] == 1 else None
        is_setup = (
            before.language.name in _COMPILED
            and part.name
            and "ssert" not in syntax.text(part.node)
        )
        if successor and (is_setup or syntax.names_in(part.node) & gone):
            yield part.node, syntax.text(successor.node)
        elif syntax.names_in(part.node) & gone:
            yield part.node, _NOTHING.get(before.language.name, "")


def _label(part: SupportCode) -> str:
    return part.name or "".join(part.tokens[:1])


def _newer_imports(
    before: syntax.Source, after: syntax.Source | None, gone: frozenset[str]
) -> Iterator[_Replacement]:
    """Today's imports, and of the base's those that only its deleted code needed."""
    current = [syntax.text(each.node) for each in imports_of(after)]
    provided = imported_from(after)
    for number, old in enumerate(imports_of(before)):
        needed = [name for name in old.bound if name not in provided and name not in gone]
        kept = "" if module_stem(old.module) in gone else _only(old, needed, before)
        yield old.node, "\n".join([*(current if number == 0 else ()), kept])


def _only(statement: Import, names: Collection[str], source: syntax.Source) -> str:
    whole = syntax.text(statement.node)
    if len(names) in (0, len(statement.bound)):
        return "" if statement.bound and not names else whole
    if source.language.name == "python":
        origin = f"from {statement.module} " if whole.startswith("from") else ""
        return f"{origin}import " + ", ".join(syntax.text(statement.bound[name]) for name in names)
    for node in (node for name, node in statement.bound.items() if name not in names):
        whole = re.sub(
            rf"(?<![\w'\"/]){re.escape(syntax.text(node))}(?!\w)\s*,?", "", whole, count=1
        )
    return whole
