"""New stand-ins for the very code that a test is there to examine."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from validate_plugins.guard.suite.bindings import imported_from, imports_of, module_stem
from validate_plugins.guard.suite.diff import SuiteDiff, is_test_side
from validate_plugins.guard.suite.matching import Pair
from validate_plugins.guard.suite.patches import Patch, patches_in, replaces
from validate_plugins.guard.suite.support import Part, SupportEdit
from validate_plugins.guard.syntax import Edit, TestDef, text, tokens

_BY_ITSELF = ("setup", "pytest_", "before")


def stand_in_for(pair: Pair, diff: SuiteDiff) -> tuple[Patch, bool] | None:
    """One that the change brought, and whether it is the subject itself that it replaces."""
    before, after = pair.before, pair.after
    if after is None:
        return None
    known = (
        {(each.owner, each.name) for each in patches_in(before.node, before.source)}
        if pair.is_edited
        else set()
    )
    own = patches_in(after.node, after.source) if pair.is_edited else iter(())
    around = (
        patch
        for support in diff.support_for(after)
        for part, patch in _new_patches(support)
        if applies(part, after)
    )
    patches = [each for each in (*own, *around) if (each.owner, each.name) not in known]
    patches += _swapped_imports(before, after, diff)
    subjects = [each.assertion.subject for each in diff.demands(after)] if patches else []
    for patch in patches:
        is_the_test = (patch.owner, patch.name) == ("", after.name)
        if is_the_test or any(replaces(patch, subject, after.source) for subject in subjects):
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
def _patches_of(edit: Edit, part: Part) -> Sequence[Patch]:
    outside = [*imported_from(edit.before)]
    return list(patches_in(part.node, part.source, outside))


def _new_patches(support: SupportEdit) -> Iterator[tuple[Part, Patch]]:
    edit = support.edit
    known = {(p.owner, p.name) for part in support.removed for p in _patches_of(edit, part)}
    for part in support.added:
        yield from ((part, p) for p in _patches_of(edit, part) if (p.owner, p.name) not in known)
    if edit.after and not edit.before and "__mocks__/" in edit.file.path and support.added:
        part = support.added[0]
        yield part, Patch(part.node, part.source, module_stem(edit.file.path), "")


def applies(part: Part, test: TestDef) -> bool:
    """Whether the test runs it, or runs after it."""
    scope = part.node.parent
    if (
        part.source is test.source
        and scope
        and not scope.start_byte <= test.node.start_byte < scope.end_byte
    ):
        return False
    if part.function is None or part.name in test.names or "autouse" in text(part.node):
        return True
    heading = " ".join(tokens(part.node)[:4]).lower()
    return any(word in heading for word in _BY_ITSELF)


def _swapped_imports(before: TestDef, after: TestDef, diff: SuiteDiff) -> Iterator[Patch]:
    """A name that came from the product, and now comes from a new file among the tests."""
    old = imported_from(before.source)
    added = {
        module_stem(file.path.removesuffix(".py"))
        for file in diff.files
        if file.status == "added" and is_test_side(file.path)
    }
    for each in imports_of(after.source):
        stem = module_stem(each.module)
        for name in (
            n for n in each.bound if stem in added and old.get(n, each.module) != each.module
        ):
            if diff.product.is_rewritten(name) or diff.product.is_rewritten_module(
                module_stem(old[name])
            ):
                yield Patch(each.node, after.source, stem, "")
