"""Which of a package's files are tests, and which are the product."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import Tree, join_path, looks_like_test
from validate_runners.common.npm.packages import SUFFIXES, Package, own_files

_NOT_RUN = re.compile(
    r"(^|/)(_*fixtures?_*|__mocks__|test[-_]?data|vendor|dist|cypress|templates?|examples?)/"
    r"|\.(d|cy|test-d|stories|bench|min)\.\w+$"
)
_NOT_PRODUCT = re.compile(
    r"^(docs?|scripts?|tools|bench(marks?)?|build|public|static|coverage|demos?)/|(^|/)\."
    r"|(^|/)([^/]*[.-](config|conf|setup|workspace)|setupTests|[gG](ulp|runt)file|bench(mark)?"
    r"|example)\.\w+$"
)
_DEFINES_TESTS = re.compile(
    rb"(?<![\w.$])(x?it|x?describe|test|suite|specify|QUnit)(\.\w+)*\s*[(`]"
    rb"""|["'](node:test|(node:)?assert(/strict)?|tape?|ava|uvu)["']"""
)
_IN_A_BROWSER = re.compile(rb"""["'](@playwright/[\w-]+|k6(/\w+)?|@wdio/globals)["']""")
_BROWSER_TOOLS = {"@playwright/test", "cypress", "@wdio/cli", "testcafe"}
_SETTINGS = ("package.json", "jest.config.", "vitest.config.", "vite.config.", ".c8rc", ".nycrc")


def test_sources(tree: Tree, package: Package) -> Iterator[str]:
    """Yield the files that define tests, without those of a browser's runner."""
    has_browser = not _BROWSER_TOOLS.isdisjoint(package.dependencies)
    for path in own_files(tree, package, *SUFFIXES):
        inner = relative_path(package, path)
        is_browsers = has_browser and re.search(r"(^|[/.-])e2e[/.-]", inner)
        if looks_like_test(inner) and not (is_browsers or _NOT_RUN.search(inner)):
            source = tree.read_bytes(path)
            if _DEFINES_TESTS.search(source) and not _IN_A_BROWSER.search(source):
                yield path


def product_sources(tree: Tree, package: Package) -> list[str]:
    """Return the files that its tests should cover."""
    return [path for path in own_files(tree, package, *SUFFIXES) if is_product(package, path, tree)]


def is_product(package: Package, path: str, tree: Tree) -> bool:
    inner = relative_path(package, path)
    is_test = looks_like_test(inner) and tree.is_test(path)
    return not (is_test or _NOT_RUN.search(inner) or _NOT_PRODUCT.search(inner))


def relative_path(package: Package, path: str) -> str:
    """Return `path` relative to the package's folder."""
    return path.removeprefix(f"{package.folder}/")


def test_settings(tree: Tree, package: Package) -> str:
    """Return the joined text of the files that may configure its tests and their coverage."""
    starts = tuple(join_path(package.folder, name) for name in (*_SETTINGS, "nyc.config."))
    return "\n".join(
        tree.read_source(p) for p in tree.under(package.folder) if p.startswith(starts)
    )
