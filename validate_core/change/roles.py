"""The role of a file: product, test, generated or vendored."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING, Literal

from validate_core.host.language_lookup import (
    all_languages,
    any_of,
    any_word,
    combined_pattern,
    dependency_folders,
    language_of,
    package_markers,
)

if TYPE_CHECKING:
    from validate_core.change.tree import Tree

Role = Literal["product", "test", "generated", "vendored"]

_TEST_FOLDER = re.compile(r"(^|/)(tests?|testing|__tests__|specs?|e2e|[^/]+\.\w*Tests?)/")
#: No product has these, whereas `spec/`, `chat/e2e/` and `web/test/` may well be its own.
_ONLY_FOR_TESTS = re.compile(
    r"(^|/)(tests|__tests__|src/test|[^/]+\.\w*Tests?)/|^(test|e2e)/|\.(test|spec)\.\w+$"
)
_ASSERTS = re.compile(r"\bassert|\bexpect\(|\bAssert\.")
_DEFINES = re.compile(r"\b(def|class|function|func|fn)\b|=>")
_GENERATED_PATH = r"(^|/)_*generated_*/|[._](generated|gen|g|min|[dD]esigner|pb)\.\w+$"
_GENERATED_HEADER = rb"(?i)@generated|auto-?generated|generated (by|from)|do not edit"
_HEADER_BYTES = 600


def role_of(path: str, tree: Tree) -> Role:
    """Return the first role that fits, of vendored, generated, test and product."""
    if is_vendored(path):
        return "vendored"
    if _is_generated(path, tree):
        return "generated"
    return "test" if tree.is_test(path) else "product"


def is_vendored(path: str) -> bool:
    """Return whether the path is in a folder of installed or vendored packages."""
    return bool(_vendored_folder().search(path))


def looks_like_test(path: str) -> bool:
    """Return whether the path follows a common convention for tests and their helpers."""
    return bool(_TEST_FOLDER.search(path) or _test_name().search(path))


def is_test(path: str, tree: Tree) -> bool:
    """Return whether the file is a test or serves tests."""
    if not looks_like_test(path):
        return False
    if _ONLY_FOR_TESTS.search(path):
        return True
    if language := language_of(path):
        test_files = language.test_files
        if posixpath.splitext(posixpath.basename(path))[0] in test_files.support_names:
            return True
        if test_files.by_name:
            return bool(re.search(test_files.path, path))
    return _is_test_by_content(path, tree)


def _is_test_by_content(path: str, tree: Tree) -> bool:
    """Decide by the file's content and its neighbours, where its name leaves doubt."""
    source = tree.read_source(path)
    if _test_hint().search(source):
        return True
    is_code = bool(_DEFINES.search(source))
    if is_code and _has_tests_named_after_it(path, tree):
        return False
    found = _TEST_FOLDER.search(path)
    test_folder = path[: found.end() - 1] if found else None
    if test_folder and any(map(_test_name().search, tree.under(test_folder))):
        return True
    if _is_shipped(posixpath.dirname(test_folder or path), tree):
        return False
    return test_folder is None or not is_code or bool(_ASSERTS.search(source))


def _has_tests_named_after_it(path: str, tree: Tree) -> bool:
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    names = (f"test_{stem}", f"{stem}_test", f"{stem}.test", f"{stem}.spec", f"{stem}Test")
    return any(tree.ending_in(name + suffix) for name in names)


def _is_shipped(folder: str, tree: Tree) -> bool:
    """Return whether the folder is a package, or lies among the sources of one."""
    if any(f"{folder}/{marker}" in tree for marker in package_markers()):
        return True
    return not {"src", "lib"}.isdisjoint(folder.split("/"))


def _is_generated(path: str, tree: Tree) -> bool:
    language = language_of(path)
    if re.search(_GENERATED_PATH, path) or (
        language and re.search(language.layout.generated, path)
    ):
        return True
    return bool(re.search(_GENERATED_HEADER, tree.read_bytes(path)[:_HEADER_BYTES]))


@combined_pattern
def _test_name() -> str:
    support = any_word(name for each in all_languages() for name in each.test_files.support_names)
    stems = rf"tests?([_-][^/]*)?|{support}|[^/]*[._-](tests?|spec)|[^/]*[a-z0-9](Tests?|IT)"
    return rf"(^|/)({stems})\.\w+$"


@combined_pattern
def _test_hint() -> str:
    """Every language's hints apply to every file, since a test's helper may be in any."""
    test_files = [language.test_files for language in all_languages()]
    frameworks = any_word(name for each in test_files for name in each.frameworks)
    hints = any_of(each.hint for each in test_files)
    return rf"(?im)(import|from|require|using)\b.*\b({frameworks})\b|{hints}"


@combined_pattern
def _vendored_folder() -> str:
    installed = any_word(dependency_folders())
    return rf"(?i)(^|/)(_?vendor(ed)?|(third|3rd)[_-]?party|{installed})/"
