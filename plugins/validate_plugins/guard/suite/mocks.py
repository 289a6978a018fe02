"""New mocks of the very code that a test is there to check."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.suite.bindings import imported_from, imports_of
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.matching import TestPair
from validate_plugins.guard.suite.patches import Patch, PatchIndex, patches_in
from validate_plugins.guard.suite.support import SupportCode, SupportEdit
from validate_plugins.guard.suite.support_effects import SupportEffects


@dataclass(frozen=True)
class NewMock:
    patch: Patch
    #: It replaces what the test asserts on. Otherwise it replaces code that the change edits.
    replaces_subject: bool


def new_mock_for(pair: TestPair, diff: SuiteDiff) -> NewMock | None:
    """Return a mock that the change put between the test and the product, or None."""
    test = pair.after
    patches = _new_patches_on(test, pair, diff) if test else ()
    if not (test and patches):
        return None
    index = PatchIndex(patches, test.source)
    answering: set[Patch] = set()
    for each in diff.assertions_of(test):
        answering.update(index.answering(each.assertion.subject))
    for patch in patches:
        if patch in answering or patch.target == ("", test.name):
            return NewMock(patch, replaces_subject=True)
    for patch in patches:
        if patch.name:
            is_edited = diff.product.is_edited_function(patch.name)
        else:
            is_edited = diff.product.is_edited_module(patch.owner)
        if is_edited:
            return NewMock(patch, replaces_subject=False)
    return None


def _new_patches_on(test: syntax.TestDefinition, pair: TestPair, diff: SuiteDiff) -> list[Patch]:
    found: list[Patch] = []
    old_targets: set[tuple[str, str]] = set()
    if pair.is_edited:
        found += _own_patches(test)
        old_targets = {patch.target for patch in _own_patches(pair.before)}
    for support in diff.support_for(test):
        found += (patch for _, patch in _new_support_patches(support).on(test))
    new = [patch for patch in found if patch.target not in old_targets]
    return [*new, *_swapped_imports(pair.before.source, test.source, diff)]


@functools.cache
def _own_patches(test: syntax.TestDefinition) -> Sequence[Patch]:
    return list(patches_in(test.node, test.source))


@functools.cache
def _new_support_patches(support: SupportEdit) -> SupportEffects[Patch]:
    edit = support.edit

    def patches_of(pieces: Sequence[SupportCode]) -> Iterator[tuple[SupportCode, Patch]]:
        for code in pieces:
            for patch in patches_in(code.node, code.source, edit.before):
                yield code, patch

    old_targets = {patch.target for _, patch in patches_of(support.removed)}
    new = [(code, p) for code, p in patches_of(support.added) if p.target not in old_targets]
    if support.added and not edit.before:
        code = support.added[0]
        path, queries = edit.file.path, code.source.queries
        if re.search(queries.mocks.module_mock_path, path):
            new.append((code, Patch(code.node, code.source, queries.module_name(path), "")))
    return SupportEffects(new)


@functools.cache
def _swapped_imports(
    before: syntax.Source, after: syntax.Source, diff: SuiteDiff
) -> Sequence[Patch]:
    """Return the imports that take edited product code from a new file among the tests."""
    old_modules, product, found = imported_from(before), diff.product, []
    module_name = after.queries.module_name
    for statement in imports_of(after):
        module = module_name(statement.module)
        if module not in _new_test_modules(diff, after.queries):
            continue
        for name in statement.bound:
            old = old_modules.get(name, statement.module)
            if old == statement.module:
                continue
            if product.is_edited_function(name) or product.is_edited_module(module_name(old)):
                found.append(Patch(statement.node, after, module, ""))
                break
    return found


@functools.cache
def _new_test_modules(diff: SuiteDiff, queries: syntax.SuiteQueries) -> frozenset[str]:
    return frozenset(queries.module_name(f.path) for f in diff.files if f.status == "added")
