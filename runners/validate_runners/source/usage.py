"""Whether anything in the repository uses a function. Uses are traced by name."""

from __future__ import annotations

import functools
import re
from collections import Counter, defaultdict

from validate_core.api import folder_of, language_of, syntax
from validate_runners.source.code_file import CodeFile
from validate_runners.source.mentions import WORD, FileMentions, module_key
from validate_runners.source.product import Product

#: Files that only talk about code, or that tools write.
_PROSE = re.compile(
    r"(?i)\.(md|rst|txt|adoc|lock|sum|log|map|snap|svg|csv|patch|diff|min\.js|d\.[cm]?ts|pyi)$"
    r"|(^|/)(readme|changelog|changes|history|news|licen[cs]e|notice|authors)[^/]*$|-lock\.\w+$"
)
_TEST_MODULES = {"/test", "/tests"}
_LARGEST_TEXT = 1_000_000


class Usage:
    def __init__(self, product: Product) -> None:
        self._product = product
        #: The code that can use a function: the whole product's, and what is generated for it.
        self.files: list[CodeFile] = []
        self._mentions: dict[str, FileMentions] = {}
        self._outward: dict[str, Counter[str]] = defaultdict(Counter)
        self._values: dict[str, set[str]] = defaultdict(set)
        self._quoted: Counter[str] = Counter()
        self._prefixes: set[str] = set()
        measured, tree = {file.path: file for file in product.files}, product.tree
        for path in tree.files:
            product.watch_clock()
            if _PROSE.search(path) or self._role(path) in ("test", "vendored"):
                continue
            file = measured.get(path) or product.read(path)
            if file:
                self._add_code(file)
            if not (file and syntax.can_parse(path)):
                self._add_text(tree.read_bytes(path), file)
        self._add_imported_tests()

    def has_read(self, file: CodeFile) -> bool:
        return file.path in self._mentions

    def mentions_in(self, file: CodeFile) -> FileMentions:
        return self._mentions[file.path]

    def is_used(self, file: CodeFile, function: syntax.Node, name: str) -> bool:
        """Return whether anything but tests and the function itself mentions it."""
        own = self._mentions[file.path]
        if own.count(name) > own.count(name, function):
            return True
        if self._outward[file.source.language.name][name] > own.outward[name]:
            return True
        if self._quoted[name] > own.count(f'"{name}', function) or self._is_put_together(name):
            return True
        is_imported = module_key(file.path) in self._quoted
        return is_imported and file.queries.is_default_export(file.source, function)

    def is_passed_around(self, file: CodeFile, function: syntax.Node, name: str) -> bool:
        """Return whether it may be a callback, whose parameters its caller chooses."""
        return (
            name in self._values[file.source.language.name]
            or self._quoted[name] > self._mentions[file.path].count(f'"{name}', function)
            or self._is_put_together(name)
            or file.queries.is_default_export(file.source, function)
        )

    def is_in_tests(self, file: CodeFile, name: str) -> bool:
        return name in self._test_words or any(name in syntax.names_in(t) for t in file.tests)

    @functools.cached_property
    def _test_words(self) -> set[str]:
        tests = (path for path, role in self._product.roles.items() if role == "test")
        return {
            word for path in tests for word in WORD.findall(self._product.tree.read_source(path))
        }

    def _is_put_together(self, name: str) -> bool:
        cuts = (m.start() for m in re.finditer(r"(?<=_)[^_]|(?<=[a-z])[A-Z]", name))
        return any(name[:cut] in self._prefixes for cut in cuts)

    def _role(self, path: str) -> str:
        return self._product.roles[path] if language_of(path) else self._product.tree.role(path)

    def _add_imported_tests(self) -> None:
        """A file that is only named like a test, and that the product imports, is a part of it."""
        roles = self._product.roles
        folders = {folder_of(path) for path, role in roles.items() if role == "product"}
        waiting = {
            module_key(path): path
            for path, role in roles.items()
            if role == "test" and folder_of(path) in folders
        }
        # The list grows while it is read.
        for importer in self.files:
            for key in (waiting.keys() & self._mentions[importer.path].imported) - _TEST_MODULES:
                if file := self._product.read(waiting.pop(key)):
                    self._add_code(file)

    def _add_code(self, file: CodeFile) -> None:
        self.files.append(file)
        mentions = self._mentions[file.path] = FileMentions(file)
        language = file.source.language.name
        self._outward[language].update(mentions.outward)
        self._values[language] |= mentions.values
        self._quoted.update(mentions.quoted)
        self._prefixes |= mentions.prefixes

    def _add_text(self, content: bytes, code: CodeFile | None) -> None:
        """Read settings, a template or another language. `code` is a part that was parsed."""
        if len(content) > _LARGEST_TEXT or b"\0" in content:
            return
        text = content.decode("utf-8", "replace")
        words = Counter(WORD.findall(text))
        if code:
            words -= Counter(WORD.findall(code.source.content.decode()))
        self._quoted.update(words)
        self._quoted.update(map(module_key, re.findall(r"/[\w./-]+", text)))
