"""Which files of a JVM module hold tests."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from validate_core.api import TestCase, Tree
from validate_runners.common.builds.modules import Module
from validate_runners.common.builds.sources import blank_comments_and_strings
from validate_runners.java.filenames import SUFFIXES

LINTERS = ("checkstyle", "pmd", "spotbugs", "spotless")

_TEST = re.compile(
    r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|ArchTest)\b"
    r"|\bextends\s+(?:[\w.]+\.)?(?:TestCase|Specification)\b"
)
_PARENT = re.compile(r"(?:\bextends|\bimplements|[:,])\s*(?:\w+\.)*(\w+)")
_NOT_RUN_HERE = re.compile(
    r"(^|/)src/(main|it|testFixtures|androidTest|jmh|site|\w+Main|[^/]+/resources[^/]*)/"
)


@dataclass(frozen=True)
class JvmModule(Module):
    #: Maven's artifactId, or Gradle's project path.
    name: str = ""
    #: Those of LINTERS that the build sets up for it.
    linters: frozenset[str] = frozenset()

    @property
    def title(self) -> str:
        return "the root module" if self.folder == "." else f"the module {self.folder}"


def contains_tests(tree: Tree, path: str) -> bool:
    """Return whether the file has tests that give results: not an abstract class or a library."""
    if not path.endswith(SUFFIXES) or _NOT_RUN_HERE.search(path):
        return False
    source = tree.read_source(path)
    if not _TEST.search(source):
        return False
    code = blank_comments_and_strings(source)
    return bool(_TEST.search(code)) and not _is_abstract(path, code)


def is_abstract(tree: Tree, path: str) -> bool:
    return _is_abstract(path, blank_comments_and_strings(tree.read_source(path)))


def inheriting_classes(tree: Tree, paths: Iterable[str], tests: Sequence[TestCase]) -> list[str]:
    """Return the classes among `paths` whose only tests are inherited.

    An inherited nested test has its result under the abstract class, where it counts for all
    subclasses.
    """
    code = {
        path: blank_comments_and_strings(tree.read_source(path))
        for path in paths
        if not is_product(path)
    }
    with_results = {test.place.path for test in tests if test.place}
    declaring = {path for path in code if _TEST.search(code[path])}
    children: dict[str, list[str]] = {}
    for path in code.keys() - declaring:
        header = re.search(rf"\b{re.escape(class_name(path))}\b([^{{]*)", code[path])
        for parent in _PARENT.findall(header[1] if header else ""):
            children.setdefault(parent, []).append(path)
    pending = [
        path for path in declaring if not (path in with_results and _is_abstract(path, code[path]))
    ]
    found: list[str] = []
    while pending:
        inheriting = children.pop(class_name(pending.pop()), [])
        found += inheriting
        pending += inheriting
    return sorted({path for path in found if not _is_abstract(path, code[path])})


def _is_abstract(path: str, code: str) -> bool:
    name = re.escape(class_name(path))
    return bool(re.search(rf"\b(?:abstract\s+(?:\w+\s+)*class|interface)\s+{name}\b", code))


def is_product(path: str) -> bool:
    return bool(re.search(r"(^|/)src/main/(?!resources)", path)) and path.endswith(SUFFIXES)


def class_name(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
