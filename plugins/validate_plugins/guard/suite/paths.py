"""What a file's path says about its part in the tests, in any installed language."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence

from validate_core.api import SuiteSettings, Tree, installed_languages, looks_like_test

# Names that are usual in many languages. Each language adds its own.
_SUPPORT = (
    r"(^|/)(__(mocks|snapshots|fixtures)__|testdata|test[-_]?(utils?|helpers?))/"
    r"|(^|/)setup[-_.]?[tT]ests?\.\w+$|\.snap$"
)
_CERTAIN_SUPPORT = r"(^|/)(tests|__\w+__|testdata)/|^test/|Tests?/|[sS]etup"
_NON_TEST = r"(^|/)(\.git\w*|docs?)/|(^|/)specs?/.*\.md$|README|\.lock$"
_SNAPSHOT = r"(^|/)_*(snapshots?|goldens?)_*/|\.(snap(shot)?|golden)$|\.(verified|approved)\."


def all_suite_settings() -> Sequence[SuiteSettings]:
    """Return the settings of each installed language that has any."""
    return list(filter(None, (each.suite_settings for each in installed_languages().values())))


def combined(common: str, own: Callable[[SuiteSettings], str], flags: int = 0) -> re.Pattern[str]:
    """Return a pattern that matches where `common` does, or any language's `own` pattern."""
    patterns = (common, *map(own, all_suite_settings()))
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), flags)


def is_test_side(path: str, tree: Tree) -> bool:
    """Return whether the file is a test, or a helper, fixture or snapshot of one."""
    if _patterns().non_test.search(path):
        return False
    return bool(_patterns().support.search(path)) or (looks_like_test(path) and tree.is_test(path))


def is_snapshot(path: str) -> bool:
    return bool(_patterns().snapshot.search(path))


def is_certainly_for_tests(path: str) -> bool:
    """Return whether a file on the tests' side can't be product code that is named like a test."""
    return bool(_patterns().certain_support.search(path)) or is_snapshot(path)


def is_build_logic(path: str) -> bool:
    return any(re.search(each.build_logic_path, path) for each in all_suite_settings())


class _Patterns:
    def __init__(self) -> None:
        self.support = combined(_SUPPORT, lambda each: each.support_path)
        self.certain_support = combined(_CERTAIN_SUPPORT, lambda each: each.certain_support_path)
        self.non_test = combined(_NON_TEST, lambda each: each.non_test_path)
        self.snapshot = combined(_SNAPSHOT, lambda each: each.snapshot_path)


@functools.cache
def _patterns() -> _Patterns:
    return _Patterns()
