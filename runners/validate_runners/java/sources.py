"""Which files of a JVM module hold tests."""

from __future__ import annotations

import re
from dataclasses import dataclass

from validate_core.api import Tree
from validate_runners.builds.modules import Module
from validate_runners.builds.sources import code_of

SUFFIXES = (".java", ".kt", ".groovy", ".scala")
LINTERS = ("checkstyle", "pmd", "spotbugs")

_TEST = re.compile(
    r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|ArchTest)\b"
    r"|\bextends\s+(?:[\w.]+\.)?(?:TestCase|Specification)\b"
)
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


def holds_tests(tree: Tree, path: str) -> bool:
    """An abstract class or an interface has no results of its own, nor has a test library."""
    if not path.endswith(SUFFIXES) or _NOT_RUN_HERE.search(path):
        return False
    source = tree.read_source(path)
    if not _TEST.search(source):
        return False
    code, name = code_of(source), re.escape(class_name(path))
    is_abstract = re.search(rf"\b(?:abstract\s+(?:\w+\s+)*class|interface)\s+{name}\b", code)
    return bool(_TEST.search(code)) and not is_abstract


def is_product(path: str) -> bool:
    return bool(re.search(r"(^|/)src/main/(?!resources)", path)) and path.endswith(SUFFIXES)


def class_name(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
