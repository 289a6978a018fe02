"""Which project a source file belongs to, and which files hold that project's tests."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from validate_core.change.roles import is_vendored
from validate_core.change.tree import Tree, folder_of, join_path
from validate_core.host.languages import Language

#: Hidden folders, templates and test data, at any depth, hold no code of the project's own.
_FOREIGN = re.compile(
    r"(^|/)(\.[^/]+|[^/]*\{\{[^/]*|(_+|test[_-]?)fixtures?_*|test[_-]?(data|assets)"
    r"|src/(it|test/resources))/",
    re.IGNORECASE,
)
_FIXTURES = re.compile(r"fixtures?", re.IGNORECASE)
#: These count only beside the sources. Among them, `templates` is a package like any other.
_AUXILIARY = re.compile(
    r"_?(examples?|samples?|demos?|docs?|documentation|tutorials?|snippets|templates?|bench(es)?"
    r"|benchmarks?|externals?|extern|deps)",
    re.IGNORECASE,
)
_SOURCE_ROOTS = ("src", "lib", "pkg", "internal", "app", "apps", "packages", "crates", "services")
_TEST_FOLDERS = ("test", "tests", "__tests__", "spec")
_USUAL_PLACE = re.compile(r"tests?[/._-]|[^/]*\.test\.")
_TEST_DATA = re.compile(r"(^|/)tests?/(.*/)?(data|cases|inputs?|resources|golden|samples|load)/")
_IMPORT = re.compile(
    r"""^[ \t]*(?:from|import|use|(?:pub )?mod|using|require\w*|#include)\b.*"""
    r"""|(?:require\(|from )["']\..*|^\t(?:\w+ )?"\S+"$""",
    re.MULTILINE,
)


class Projects:
    """The projects of one language. Files under no manifest belong to the root."""

    def __init__(self, tree: Tree, language: Language) -> None:
        self._tree = tree
        self.language = language
        #: The folders that are projects.
        self.folders = set(self._find_folders())
        self._imports = functools.cache(self._imported_names)
        self._holds_tests = functools.cache(self._reads_as_tests)

    def enclosing(self, path: str) -> list[str]:
        """Return the projects that hold the file at `path`, innermost first."""
        found = []
        while path != ".":
            path = folder_of(path)
            if path in self.folders:
                found.append(path)
        return found or ["."]

    def project_of(self, path: str) -> str:
        """Return the innermost project that holds the file at `path`."""
        return self.enclosing(path)[0]

    def is_auxiliary(self, path: str) -> bool:
        """Return whether the file is an example, a fixture, documentation or vendored code."""
        if self._is_foreign(path):
            return True
        name = self._auxiliary_folder(path)
        return name is not None and name not in self._imports(self.project_of(path))

    def tests_under(self, folder: str) -> Iterator[str]:
        """Yield the files that hold tests, also those of inner projects."""
        return filter(self.holds_tests, self._tree.under(folder, *self.language.suffixes))

    def holds_tests(self, path: str) -> bool:
        """Return whether the file defines tests that its project's test command should run."""
        return bool(re.search(self.language.test_files.path, path)) and self._holds_tests(path)

    def is_workspace(self, folder: str) -> bool:
        """Return whether the test command, run in `folder`, also tests the projects inside it."""
        return self.language.is_workspace(self._tree, folder)

    def _find_folders(self) -> Iterator[str]:
        layout = self.language.layout
        if layout.manifests:
            for path in self._tree.named(*layout.manifests):
                # Inside a package, a source file with a manifest's name is just a module.
                is_source = path.endswith(self.language.suffixes)
                if not (is_source and self._is_package(folder_of(path))):
                    yield folder_of(path)
        if layout.weak_manifests:
            folders = set(map(folder_of, self._tree.named(*layout.weak_manifests)))
            yield from filter(self._has_code_and_tests, folders)

    def _is_package(self, folder: str) -> bool:
        marker = self.language.layout.package_marker
        return bool(marker) and join_path(folder, marker) in self._tree

    def _has_code_and_tests(self, folder: str) -> bool:
        tree = self._tree
        if folder == "." or self._is_package(folder):
            return False
        paths = tree.under(folder, *self.language.suffixes)
        tests = [path for path in paths if tree.is_test(path)]
        has_test = re.compile(self.language.test_files.source, re.MULTILINE).search
        return len(tests) < len(paths) and any(has_test(tree.read_source(path)) for path in tests)

    def _is_foreign(self, path: str) -> bool:
        """Return whether it is vendored or test data, or its project is an example or fixture."""
        if is_vendored(path) or _FOREIGN.search(path):
            return True
        outer = self.project_of(path).split("/")
        is_in_tests = any(name in _TEST_FOLDERS for name in outer[:-1])
        return bool(is_in_tests or _fixtures_among(outer) or _auxiliary_among(outer))

    def _auxiliary_folder(self, path: str) -> str | None:
        """Return the name of a folder above the file that suggests it is no product code."""
        project = self.project_of(path)
        inner = path.removeprefix(f"{project}/").split("/")[:-1]
        name = _fixtures_among(inner) or _auxiliary_among(
            inner[:1] if project in self.folders else inner
        )
        test_files = self.language.test_files
        if name and test_files.by_folder and project in self.folders and name[0] != "_":
            # The test command runs a folder's tests, whatever the folder is called.
            folder = folder_of(path)
            for other in self._tree.under(folder, *self.language.suffixes):
                if folder_of(other) == folder and re.search(test_files.path, other):
                    return None
        return name

    def _imported_names(self, project: str) -> set[str]:
        """Return the words in the imports of the project's product code."""
        names: set[str] = set()
        for path in self._tree.under(project, *self.language.suffixes):
            if not (
                self._tree.is_test(path) or self._is_foreign(path) or self._auxiliary_folder(path)
            ):
                imports = _IMPORT.findall(self._tree.read_source(path))
                names.update(re.findall(r"\w+", " ".join(imports)))
        return names

    def _reads_as_tests(self, path: str) -> bool:
        if self._is_foreign(path) or self._auxiliary_folder(path):
            return False
        language, text, project = self.language, self._tree.read_source(path), self.project_of(path)
        is_named = bool(re.search(language.test_files.path, path.rpartition("/")[2]))
        is_input = not is_named and bool(_TEST_DATA.search(path))
        if re.search(language.test_files.source, text, re.MULTILINE):
            return project in self.folders or not is_input
        if is_input or not _USUAL_PLACE.match(path.removeprefix(f"{project}/")):
            return False
        # With no project of its language, a script that only throws may be for any other tool.
        is_likely = is_named or project in self.folders or "assert" in text
        return is_likely and bool(re.search(language.test_files.script, text, re.MULTILINE))


def _fixtures_among(folders: list[str]) -> str | None:
    return next(filter(_FIXTURES.fullmatch, folders), None)


def _auxiliary_among(folders: list[str]) -> str | None:
    for name in folders:
        if name in _SOURCE_ROOTS:
            return None
        if _AUXILIARY.fullmatch(name):
            return name
    return None
