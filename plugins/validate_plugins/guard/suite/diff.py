"""The change as the tests see it, read once for all the rules."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping, Sequence

from validate_core.api import FileChange, GuardContext, looks_like_test, syntax
from validate_plugins.guard.source_edits import edits
from validate_plugins.guard.suite.definitions import TestDefinition, tests_in
from validate_plugins.guard.suite.effective_assertions import AssertionCollector, EffectiveAssertion
from validate_plugins.guard.suite.matching import TestPair, match
from validate_plugins.guard.suite.product_diff import ProductDiff
from validate_plugins.guard.suite.settings import settings_edits
from validate_plugins.guard.suite.support import SupportCode, SupportEdit, helpers_in

_BESIDE_TESTS = re.compile(
    r"(^|/)(__(mocks|snapshots|fixtures)__|testdata|test[-_]?(utils?|helpers?))/"
    r"|(^|/)((jest|vitest|mocha)[.\w-]*\.setup|setup[-_.]?[tT]ests?|(site|user)customize)\.\w+$"
    r"|\.(snap|ambr)$"
)
_NOT_FOR_TESTS = re.compile(
    r"(^|/)(\.git\w*|docs?)/|(^|/)specs?/.*\.md$|README|requirements|\.(csproj|gradle|kts|lock)$"
    r"|(^|/)(pom\.xml|package(-lock)?\.json|pyproject\.toml)$|(^|/)src/main/"
)
_SURELY_FOR_TESTS = re.compile(
    r"(^|/)(tests|__\w+__|src/test|testdata)/|^test/|Tests?/|conftest|customize|[sS]etup"
)
SNAPSHOT = re.compile(
    r"(^|/)_*(snapshots?|goldens?)_*/|\.(snap(shot)?|ambr|golden)$|\.(verified|approved)\."
)


def is_test_side(path: str) -> bool:
    """Whether it is named like a test, or like a helper, fixture or snapshot of one."""
    is_near = looks_like_test(path) or _BESIDE_TESTS.search(path)
    return bool(is_near) and not _NOT_FOR_TESTS.search(path)


class SuiteDiff:
    """Ask with `review.shared(SuiteDiff)`."""

    def __init__(self, context: GuardContext) -> None:
        self.change = change = context.change
        everything = context.shared(edits)
        #: The changed files of the tests' side, and those of them that we can parse.
        self.files = [file for file in change.files if self._is_test_file(file)]
        self.edits = [edit for edit in everything if self._is_test_file(edit.file)]
        self.product = ProductDiff(
            [e for e in everything if not self._is_test_file(e.file)], change
        )
        self.settings = list(settings_edits(change))
        self.support = [SupportEdit.of(edit) for edit in self.edits]
        self.pairs, self.added = match(
            [test for edit in self.edits for test in tests_in(edit.before)],
            [test for edit in self.edits for test in tests_in(edit.after)],
            change,
            self.product,
        )
        self._by_path: dict[str, list[TestPair]] = {path: [] for path in change.paths}
        for pair in self.pairs:
            self._by_path[pair.before.path].append(pair)

    def is_test_side(self, path: str) -> bool:
        """As the base has it, so that a change can't alter the role of a file."""
        if not is_test_side(path):
            return False
        tree = self.change.base_tree if path in self.change.base_tree else self.change.tree
        return bool(_BESIDE_TESTS.search(path)) or tree.is_test(path)

    def _is_test_file(self, file: FileChange) -> bool:
        return self.is_test_side(file.old_path or file.path)

    @functools.cached_property
    def unparsed_files(self) -> Sequence[FileChange]:
        """The base's changed files of the tests' side that we can't parse: data, or other code."""
        parsed = {edit.file for edit in self.edits}
        return [file for file in self.files if file not in parsed and file.old_path]

    @functools.cached_property
    def may_be_product(self) -> frozenset[str]:
        """The changed files that were taken for the tests' helpers on weak evidence."""
        with_tests = {edit.file.old_path for edit in self.edits if tests_in(edit.before)}
        with_tests |= {
            f.old_path for f in self.unparsed_files if looks_like_test(f.path.split("/")[-1])
        }
        paths = {file.old_path for file in self.files if file.old_path} - with_tests
        is_sure = (_SURELY_FOR_TESTS.search, SNAPSHOT.search)
        return frozenset(path for path in paths if not any(test(path) for test in is_sure))

    def pairs_in(self, path: str) -> Sequence[TestPair]:
        """Those of the tests that the base has in `path`, also if the change leaves it alone."""
        if path not in self._by_path:
            source = syntax.parse(path, self.change.tree.read_bytes(path))
            self._by_path[path] = [TestPair(test, test) for test in tests_in(source)]
        return self._by_path[path]

    def assertions_of(
        self, test: TestDefinition, *, at_base: bool = False
    ) -> Sequence[EffectiveAssertion]:
        return self._demands[at_base].of(test)

    @functools.cached_property
    def shared_support(self) -> Sequence[SupportEdit]:
        return [each for each in self.support if each.is_shared]

    def support_for(self, test: TestDefinition) -> Sequence[SupportEdit]:
        own = self._support_of.get(test.source)
        return [own, *self.shared_support] if own else self.shared_support

    @functools.cached_property
    def _support_of(self) -> Mapping[syntax.Source | None, SupportEdit]:
        return {each.edit.after: each for each in self.support}

    @functools.cached_property
    def renames(self) -> Mapping[str, str]:
        """Names of the product that became others, as the edited tests show."""
        swapped = {
            (old, new)
            for pair in self.pairs
            if pair.after and pair.is_edited
            if len(pair.before.body_tokens) == len(pair.after.body_tokens)
            for old, new in zip(pair.before.body_tokens, pair.after.body_tokens, strict=True)
            if old != new and old.isidentifier()
        }
        product = self.product
        return {
            old: new
            for old, new in swapped
            if old in product.removed_names and new in product.added_names
        }

    @functools.cached_property
    def _demands(self) -> tuple[AssertionCollector, AssertionCollector]:
        """Now, and at the base. A file that is new or gone has nothing to be compared with."""
        both = [e.edit for e in self.shared_support if e.edit.before and e.edit.after]
        return _joined(edit.after for edit in both), _joined(edit.before for edit in both)


def _joined(sources: Iterable[syntax.Source | None]) -> AssertionCollector:
    joined: dict[str, list[SupportCode]] = {}
    for source in sources:
        for name, found in helpers_in(source).items():
            joined.setdefault(name, []).extend(found)
    return AssertionCollector(joined)
