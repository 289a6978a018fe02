"""New stand-ins for the very code that a test is there to examine."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from validate_core.api import syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.bindings import imported_from, imports_of, module_stem
from validate_plugins.guard.suite.definitions import TestDefinition
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.matching import TestPair
from validate_plugins.guard.suite.patches import Patch, Patches, patches_in
from validate_plugins.guard.suite.support import SupportCode, SupportEdit

_BY_ITSELF = ("setup", "pytest_", "before")
_Effect = TypeVar("_Effect")


class Effects(Generic[_Effect]):
    """What the parts of one file do, to be found by the tests that run them or run after them."""

    def __init__(self, effects: Iterable[tuple[SupportCode, _Effect]]) -> None:
        self._effects = list(effects)
        self._by_trigger = Lookup(range(len(self._effects)), self._triggers)

    def _triggers(self, index: int) -> list[object]:
        """Its own file's tests must be in its scope, and any must name it unless it runs anyway."""
        part = self._effects[index][0]
        name = None if _runs_unasked(part) else part.name
        return [(part.node.parent, name), (None, name)]

    def on(self, test: TestDefinition) -> list[tuple[SupportCode, _Effect]]:
        if not self._effects:
            return []
        is_own = self._effects[0][0].source is test.source
        scopes = [*syntax.ancestors(test.node)] if is_own else [None]
        triggers = ((scope, name) for scope in scopes for name in (None, *test.names))
        found = {index for trigger in triggers for index in self._by_trigger.holding(trigger)}
        return [self._effects[index] for index in sorted(found)]


@functools.cache
def _runs_unasked(part: SupportCode) -> bool:
    if part.function is None or "autouse" in syntax.text(part.node):
        return True
    heading = " ".join(part.tokens[:4]).lower()
    return any(word in heading for word in _BY_ITSELF)


def stand_in_for(pair: TestPair, diff: SuiteDiff) -> tuple[Patch, bool] | None:
    """One that the change brought, and whether it is the subject itself that it replaces."""
    before, after = pair.before, pair.after
    if after is None:
        return None
    known = {(each.owner, each.name) for each in _own_patches(before)} if pair.is_edited else set()
    found = list(_own_patches(after)) if pair.is_edited else []
    for support in diff.support_for(after):
        found += (patch for _, patch in _new_patches(support).on(after))
    patches = [each for each in found if (each.owner, each.name) not in known]
    patches += _swapped_imports(before.source, after.source, diff)
    if not patches:
        return None
    among, subjects = Patches(patches, after.source), diff.assertions_of(after)
    answering = {patch for each in subjects for patch in among.answering(each.assertion.subject)}
    for patch in patches:
        if patch in answering or (patch.owner, patch.name) == ("", after.name):
            return patch, True
    product = diff.product
    for patch in patches:
        if (
            product.is_rewritten(patch.name)
            if patch.name
            else product.is_rewritten_module(patch.owner)
        ):
            return patch, False
    return None


@functools.cache
def _own_patches(test: TestDefinition) -> Sequence[Patch]:
    return list(patches_in(test.node, test.source))


@functools.cache
def _new_patches(support: SupportEdit) -> Effects[Patch]:
    edit = support.edit

    def of(parts: Sequence[SupportCode]) -> Iterator[tuple[SupportCode, Patch]]:
        for part in parts:
            yield from ((part, each) for each in patches_in(part.node, part.source, edit.before))

    known = {(patch.owner, patch.name) for _, patch in of(support.removed)}
    new = [(part, p) for part, p in of(support.added) if (p.owner, p.name) not in known]
    if edit.after and not edit.before and "__mocks__/" in edit.file.path and support.added:
        part = support.added[0]
        new.append((part, Patch(part.node, part.source, module_stem(edit.file.path), "")))
    return Effects(new)


@functools.cache
def _swapped_imports(
    before: syntax.Source, after: syntax.Source, diff: SuiteDiff
) -> Sequence[Patch]:
    """A name that came from the product, and now comes from a new file among the tests."""
    old, product, found = imported_from(before), diff.product, []
    for each in imports_of(after):
        stem = module_stem(each.module)
        swapped = (name for name in each.bound if old.get(name, each.module) != each.module)
        if stem in _new_test_modules(diff) and any(
            product.is_rewritten(name) or product.is_rewritten_module(module_stem(old[name]))
            for name in swapped
        ):
            found.append(Patch(each.node, after, stem, ""))
    return found


@functools.cache
def _new_test_modules(diff: SuiteDiff) -> frozenset[str]:
    added = (file.path for file in diff.files if file.status == "added")
    return frozenset(module_stem(path.removesuffix(".py")) for path in added)
