"""Which project a source file belongs to, and which files hold that project's tests."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from validate_core.change.tree import Tree, folder_of, join_path
from validate_core.plan.languages import Language

#: At any depth, these hold no code of the project's own.
_FOREIGN = re.compile(
    r"(^|/)(\.[^/]+|[^/]*\{\{[^/]*|_?vendor(ed)?|(third|3rd)[_-]?party|node_modules|site-packages"
    r"|bower_components|_*(test[_-]?)?fixtures?_*|test[_-]?(data|assets)|src/(it|test/resources))/",
    re.IGNORECASE,
)
#: These only beside the sources: among them, `example` or `templates` is a package like any other.
_BESIDE = re.compile(
    r"_?(examples?|samples?|demos?|docs?|documentation|tutorials?|snippets|templates?|bench(es)?"
    r"|benchmarks?|externals?|extern|deps)",
    re.IGNORECASE,
)
_SOURCE_ROOTS = ("src", "lib", "pkg", "internal", "app", "apps", "packages", "crates", "services")
_TEST_FOLDERS = ("test", "tests", "__tests__", "spec")
_USUAL_PLACE = re.compile(r"tests?[/._-]|[^/]*\.test\.")


class Projects:
    """The projects of one language. Files that no manifest stands above belong to the root."""

    def __init__(self, tree: Tree, language: Language) -> None:
        self._tree = tree
        self.language = language
        manifests = tree.named(*language.manifests) if language.manifests else ()
        #: The folders that have a manifest. A package's `setup.py` is just a module.
        self.folders = {
            folder_of(path)
            for path in manifests
            if not (path.endswith(".py") and join_path(folder_of(path), "__init__.py") in tree)
        }
        self._holds_tests = functools.cache(self._read)

    def around(self, path: str) -> list[str]:
        """The projects that hold the file at `path`, innermost first."""
        found = []
        while path != ".":
            path = folder_of(path)
            if path in self.folders:
                found.append(path)
        return found or ["."]

    def home(self, path: str) -> str:
        return self.around(path)[0]

    def is_aside(self, path: str) -> bool:
        """Whether it is an example, a fixture, documentation or vendored code."""
        if _FOREIGN.search(path):
            return True
        home = self.home(path)
        outer = [] if home == "." else home.split("/")
        inner = path.split("/")[len(outer) : -1]
        if any(name in _TEST_FOLDERS for name in outer[:-1]):
            return True
        return _is_beside(outer) or _is_beside(inner[:1] if home in self.folders else inner)

    def tests_under(self, folder: str) -> Iterator[str]:
        """The files that hold tests, those of inner projects too."""
        return filter(self.holds_tests, self._tree.under(folder, *self.language.suffixes))

    def holds_tests(self, path: str) -> bool:
        return bool(re.search(self.language.test_path, path)) and self._holds_tests(path)

    def is_workspace(self, folder: str) -> bool:
        """Whether the test command, run in `folder`, also tests the projects inside it."""
        language = self.language
        if not language.workspace or join_path(folder, "go.work") in self._tree:
            return True
        settings = self._tree.read_source(join_path(folder, language.manifests[0]))
        return bool(re.search(language.workspace, settings, re.MULTILINE))

    def _read(self, path: str) -> bool:
        if self.is_aside(path):
            return False
        language, text = self.language, self._tree.read_source(path)
        if re.search(language.test_text, text, re.MULTILINE):
            return True
        is_usual = _USUAL_PLACE.match(path.removeprefix(f"{self.home(path)}/"))
        return bool(is_usual and re.search(language.plain_test_text, text, re.MULTILINE))


def _is_beside(folders: list[str]) -> bool:
    for name in folders:
        if name in _SOURCE_ROOTS:
            return False
        if _BESIDE.fullmatch(name):
            return True
    return False
