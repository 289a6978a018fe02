"""What the change does to the tests, read once for all the rules."""

from __future__ import annotations

import functools
import logging
import posixpath
from collections.abc import Mapping, Sequence

from validate_core.api import FileChange, GuardContext, looks_like_test, syntax
from validate_plugins.guard.source_edits import edits
from validate_plugins.guard.suite import paths, test_regions
from validate_plugins.guard.suite.definitions import tests_in
from validate_plugins.guard.suite.effective_assertions import AssertionCollector, EffectiveAssertion
from validate_plugins.guard.suite.matching import TestPair, match_tests
from validate_plugins.guard.suite.product_diff import ProductDiff
from validate_plugins.guard.suite.settings import settings_edits
from validate_plugins.guard.suite.support import SupportEdit

_log = logging.getLogger(__name__)


class SuiteDiff:
    """The changed tests, support code and settings. Get it with `context.shared(SuiteDiff)`."""

    def __init__(self, context: GuardContext) -> None:
        self.change = change = context.change
        all_edits = context.shared(edits)
        #: The changed files of the tests' side, and those of them that can be parsed.
        self.files = [file for file in change.files if self._is_test_file(file)]
        self.edits = [edit for edit in all_edits if self._is_test_file(edit.file)]
        self._product_edits = [edit for edit in all_edits if not self._is_test_file(edit.file)]
        #: The edits of the product files that have test regions on either side.
        self.region_edits = list(filter(test_regions.as_test_edit, self._product_edits))
        #: `edits`, and the sides of `region_edits` that have test regions.
        self.edits_with_test_code = [
            *self.edits,
            *filter(None, map(test_regions.as_test_edit, self.region_edits)),
        ]
        #: Each product file that lost a test in its comments, with that test put back.
        self.with_doc_tests = dict(test_regions.restored_doc_tests(self._product_edits))
        in_product = [*(edit.file for edit in self.region_edits), *self.with_doc_tests]
        self.files_with_test_code = list(dict.fromkeys([*self.files, *in_product]))
        self.product = ProductDiff(self._product_edits)
        self.settings = list(settings_edits(change))
        self.support = [SupportEdit.of(edit) for edit in self.edits_with_test_code]
        #: Each test that the base had in a changed file, and the tests that are new.
        self.pairs, self.added = match_tests(
            [test for edit in self.edits_with_test_code for test in tests_in(edit.before)],
            [test for edit in self.edits_with_test_code for test in tests_in(edit.after)],
            change,
            self.product,
        )
        self._pairs_by_path: dict[str, list[TestPair]] = {path: [] for path in change.paths}
        for pair in self.pairs:
            self._pairs_by_path[pair.before.path].append(pair)
        _log.debug(
            "the changed files had %d tests, and have %d new ones", len(self.pairs), len(self.added)
        )

    def is_test_side(self, path: str) -> bool:
        """Return whether a file is for tests. The base decides, so a change can't alter that."""
        change = self.change
        return paths.is_test_side(
            path, change.base_tree if path in change.base_tree else change.tree
        )

    def _is_test_file(self, file: FileChange) -> bool:
        return self.is_test_side(file.old_path or file.path)

    @functools.cached_property
    def unparsed_files(self) -> Sequence[FileChange]:
        """The base's changed files of the tests' side that can't be parsed: data, or other code."""
        parsed = {edit.file for edit in self.edits}
        return [file for file in self.files if file not in parsed and file.old_path]

    @functools.cached_property
    def may_be_product(self) -> frozenset[str]:
        """The changed files that were taken for the tests' helpers on weak evidence."""
        with_tests = {edit.file.old_path for edit in self.edits if tests_in(edit.before)}
        for file in self.unparsed_files:
            if looks_like_test(posixpath.basename(file.path)):
                with_tests.add(file.old_path)
        others = {file.old_path for file in self.files if file.old_path} - with_tests
        return frozenset(path for path in others if not paths.is_certainly_for_tests(path))

    def pairs_in(self, path: str) -> Sequence[TestPair]:
        """Return the pairs of the tests that the base has in `path`, also if it is unchanged."""
        if path not in self._pairs_by_path:
            source = syntax.parse(path, self.change.tree.read_bytes(path))
            self._pairs_by_path[path] = [TestPair(test, test) for test in tests_in(source)]
        return self._pairs_by_path[path]

    def assertions_of(
        self, test: syntax.TestDefinition, *, at_base: bool = False
    ) -> Sequence[EffectiveAssertion]:
        """Return all that the test asserts, itself or through its helpers."""
        before, after = self._collectors
        return (before if at_base else after).of(test)

    @functools.cached_property
    def _collectors(self) -> tuple[AssertionCollector, AssertionCollector]:
        # A helper file that is new or gone has nothing to be compared with.
        shared = [s.edit for s in self.shared_support if s.edit.before and s.edit.after]
        before = AssertionCollector(edit.before for edit in shared)
        return before, AssertionCollector(edit.after for edit in shared)

    @functools.cached_property
    def shared_support(self) -> Sequence[SupportEdit]:
        """The edits of the files that have no tests of their own."""
        return [each for each in self.support if each.is_shared]

    def support_for(self, test: syntax.TestDefinition) -> Sequence[SupportEdit]:
        """Return the support edits that may reach one of today's tests."""
        own = self._support_by_source.get(test.source)
        return [own, *self.shared_support] if own else self.shared_support

    @functools.cached_property
    def _support_by_source(self) -> Mapping[syntax.Source | None, SupportEdit]:
        return {each.edit.after: each for each in self.support}

    @functools.cached_property
    def renames(self) -> Mapping[str, str]:
        """The product's old names with their new ones, as the edited tests show them."""
        swapped: set[tuple[str, str]] = set()
        for pair in self.pairs:
            if pair.after and pair.is_edited:
                before, after = pair.before.body_tokens, pair.after.body_tokens
                if len(before) == len(after):
                    swapped.update(zip(before, after, strict=True))
        renames = {}
        for old, new in sorted(swapped):
            if old == new or not old.isidentifier():
                continue
            if old in self.product.removed_names and new in self.product.added_names:
                renames[old] = new
        return renames
