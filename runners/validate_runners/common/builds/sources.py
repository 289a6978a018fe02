"""Finding tests and their lines in Java-like and C#-like source, without parsing it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from validate_core.api import Location, TestCase, Tree

_NOT_CODE = re.compile(
    r'''//[^\n]*|/\*.*?\*/|""".*?"""|@"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)\'''',
    re.DOTALL,
)
_TYPE = re.compile(r"(?<![.:])\b(?:class|record|object|module|type|Class|Module)\s+([^\W\d]\w*)")
_NAMESPACE = re.compile(r"^\s*(?:package|namespace)\s+([\w.]+)", re.MULTILINE)


def blank_comments_and_strings(source: str) -> str:
    """Return `source` with spaces for its comments and strings. Offsets and lines are kept."""
    return _NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), source)


def types_in(source: str) -> list[str]:
    return _TYPE.findall(blank_comments_and_strings(source))


class Declarations:
    """Finds where the tests of one module are written."""

    def __init__(self, tree: Tree, paths: Iterable[str]) -> None:
        self._sources = {path: tree.read_source(path) for path in paths}
        self._code = {
            path: blank_comments_and_strings(source) for path, source in self._sources.items()
        }
        self._by_type: dict[str, list[str]] = defaultdict(list)
        for path, code in self._code.items():
            for name in dict.fromkeys(_TYPE.findall(code)):
                self._by_type[name].append(path)

    def locate(self, test: TestCase, method: str = "") -> TestCase:
        """Return `test` with its file and, where they are found, its method's line and name."""
        name = method or re.split(r"[(\[{<]", test.name, maxsplit=1)[0].strip()
        paths = self._declaring_files(test.suite)
        inner = re.split(r"[.$+]", test.suite)[-1]
        for path in paths:
            if found := self._method_by_name(path, inner, name) or self._method_by_display_name(
                path, test.name
            ):
                line = self._code[path].count("\n", 0, found.start(1)) + 1
                return replace(test, name=found[1], place=Location(path, line))
        return replace(test, place=Location(paths[0])) if paths else test

    def _declaring_files(self, suite: str) -> list[str]:
        """Return the files that declare the class `suite`: several, for a partial class."""
        outer = re.split(r"[$+(`<]", suite, maxsplit=1)[0]
        namespace, _, name = outer.rpartition(".")
        paths = self._by_type.get(name, [])
        exact = [p for p in paths if ".".join(_NAMESPACE.findall(self._code[p])) == namespace]
        return exact or (paths if len(paths) == 1 else [])

    def _method_by_name(self, path: str, owner: str, name: str) -> re.Match[str] | None:
        """Find a method's declaration, which unlike a call has a type or keyword before it."""
        code = self._code[path]
        start = next((found.end() for found in _TYPE.finditer(code) if found[1] == owner), 0)
        head = r"(?:\b(?:void|Task|ValueTask|fun|def|let|Sub|boolean|bool|int|string)|[\w\]]>)\s+`*"
        pattern = re.compile(rf"{head}({re.escape(name)})`*\s*[(<]")
        return (pattern.search(code, start) or pattern.search(code)) if name else None

    def _method_by_display_name(self, path: str, title: str) -> re.Match[str] | None:
        """Find the method that follows the display name `title`."""
        annotation = re.search(rf'DisplayName\s*[(=]\s*"{re.escape(title)}"', self._sources[path])
        method = re.compile(r"\b(?:void|fun|Task)\s+(\w+)\s*\(")
        return method.search(self._code[path], annotation.end()) if annotation else None


def with_distinct_ids(tests: Sequence[TestCase]) -> tuple[TestCase, ...]:
    """Number the repeated ids, since tools give some parameterised cases one name."""
    seen: Counter[str] = Counter()
    distinct = []
    for test in tests:
        seen[test.id] += 1
        count = seen[test.id]
        distinct.append(test if count == 1 else replace(test, id=f"{test.id}[#{count}]"))
    return tuple(distinct)
