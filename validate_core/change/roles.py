"""Whether a file belongs to the tests or to the product."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from validate_core.change.tree import Tree

_TEST_FOLDER = re.compile(r"(^|/)(tests?|testing|__tests__|specs?|e2e|[^/]+\.\w*Tests?)/")
_TEST_NAME = re.compile(
    r"(^|/)(tests?([_-][^/]*)?|conftest|[^/]*[._-](tests?|spec)|[^/]*[a-z0-9](Tests?|IT))\.\w+$"
)
#: No product has these. `spec`, `chat/e2e`, `api_spec.py` and `django/test` may well be its own.
_ONLY_FOR_TESTS = re.compile(
    r"(^|/)(tests|__tests__|src/test|[^/]+\.\w*Tests?)/|^(test|e2e)/"
    r"|(^|/)conftest\.py$|\.(test|spec)\.\w+$|_test\.go$"
)
_USES_A_TEST_TOOL = re.compile(
    r"(import|from|require|using)\b.*\b(pytest|unittest|mock|hypothesis|jest|vitest|mocha|chai|ava"
    r"|tape|sinon|node:test|node:assert|junit|testng|mockito|xunit|nunit|UnitTesting|spec_helper)\b"
    r"|^\s*(async )?def test|^\s*(RSpec\.)?(describe|context|it|test)\b[.( ]|#\[test\]",
    re.MULTILINE | re.IGNORECASE,
)
_ASSERTS = re.compile(r"\bassert|\bexpect\(|\bAssert\.")
_DEFINES = re.compile(r"\b(def|class|function|func|fn)\b|=>")


def looks_like_test(path: str) -> bool:
    """Whether the path follows a common convention for tests and their helpers."""
    return bool(_TEST_FOLDER.search(path) or _TEST_NAME.search(path))


def is_test(path: str, tree: Tree) -> bool:
    """Where the name leaves doubt, the file's content and its neighbours decide."""
    if not looks_like_test(path) or _ONLY_FOR_TESTS.search(path):
        return looks_like_test(path)
    if path.endswith(".go"):
        # Go compiles every other file into its package.
        return False
    source = tree.read_source(path)
    if _USES_A_TEST_TOOL.search(source):
        return True
    is_code = bool(_DEFINES.search(source))
    if is_code and _has_tests_named_after_it(path, tree):
        return False
    named = _TEST_FOLDER.search(path)
    folder = path[: named.end() - 1] if named else None
    if folder and any(map(_TEST_NAME.search, tree.under(folder))):
        return True
    if _is_shipped(posixpath.dirname(folder or path), tree):
        return False
    return folder is None or not is_code or bool(_ASSERTS.search(source))


def _has_tests_named_after_it(path: str, tree: Tree) -> bool:
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    names = (f"test_{stem}", f"{stem}_test", f"{stem}.test", f"{stem}.spec", f"{stem}Test")
    return any(tree.ending_in(name + suffix) for name in names)


def _is_shipped(folder: str, tree: Tree) -> bool:
    """Whether the folder is a package, or lies among the sources of one."""
    return f"{folder}/__init__.py" in tree or not {"src", "lib"}.isdisjoint(folder.split("/"))
