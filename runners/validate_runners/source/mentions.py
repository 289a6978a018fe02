"""Where names are mentioned: in code, in strings, and in templates and settings."""

from __future__ import annotations

import bisect
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from validate_core.api import syntax
from validate_runners.source.code_file import CodeFile
from validate_runners.source.tokens import Token

WORD = re.compile(r"[^\W\d][\w$]*")
_MEMBER_SIGNS = (".", "?.", "::", "->")
#: In a sentence, only a word that is written as code is a name.
_AS_CODE = re.compile(r"\b(\w+_\w+|_\w+|[A-Za-z][a-z]+[A-Z]\w*)|\b(\w+)\(|[.:#{|]\s?(\w+)\s?[}|]")
_PATH = re.compile(r"(\.\.?|[@~$#]\w*)?/")
#: The fixed start of a name that is put together, such as "visit_" or `on${event}`.
_PREFIX = re.compile(r"([A-Za-z_]\w+?)(?:(?<=_)$|%s$|\$?\{[^{}]*\}$)")


class FileMentions:
    """The offsets at which one file mentions each name, other than to define or import it."""

    def __init__(self, file: CodeFile) -> None:
        self._offsets: dict[str, list[int]] = defaultdict(list)
        #: How often each name may mean a function of another file.
        self.outward: Counter[str] = Counter()
        #: The names that are passed around, and not just called.
        self.values: set[str] = set()
        #: The words of its strings, and the modules that they name, as "/stem".
        self.quoted: Counter[str] = Counter()
        self.prefixes: set[str] = set()
        #: All that its imports name, as "/stem".
        self.imported: set[str] = set()
        self._read(file, file.tokens())

    def count(self, name: str, within: syntax.Node | None = None) -> int:
        offsets = self._offsets.get(name, [])
        if within is None:
            return len(offsets)
        after = bisect.bisect_left(offsets, within.end_byte)
        return after - bisect.bisect_left(offsets, within.start_byte)

    def _read(self, file: CodeFile, tokens: Sequence[Token]) -> None:
        queries = file.queries
        defined = {name.start_byte for name in map(queries.name, file.functions) if name}
        variables = _variables(file) - {token.text for token in tokens if token.is_listed}
        texts = ["", *(token.text for token in tokens), ""]
        for token, before, after in zip(tokens, texts, texts[2:], strict=False):
            name = token.text
            if token.is_listed:
                self.imported.add(module_key(name.strip("'\"")))
            if token.is_string:
                self._read_string(token, after)
            elif token.start in defined or not WORD.match(name.lstrip("$#")):
                continue
            elif not token.is_listed or after == "as":
                self._offsets[name].append(token.start)
                is_called = after in ("(", "<")
                if is_called or before in _MEMBER_SIGNS or name not in variables:
                    self.outward[name] += 1
                    if not is_called:
                        self.values.add(name)

    def _read_string(self, token: Token, after: str) -> None:
        text = re.sub(r"""^\w*["'`]+|["'`]+$""", "", token.text)
        if "/" in text and " " not in text:
            self.quoted[module_key(text)] += 1
        if token.is_listed or _PATH.match(text):
            return
        for word in _names_in(text):
            self.quoted[word] += 1
            self._offsets[f'"{word}'].append(token.start)
        if prefix := _PREFIX.fullmatch(text + "{}" * (after == "+")):
            self.prefixes.add(prefix[1])


def module_key(path: str) -> str:
    """Return what a path and the imports of its file have in common."""
    stem = re.sub(r"/index$", "", re.sub(r"\.([a-z]{2,3}|svelte)$", "", path))
    return f"/{posixpath.basename(stem)}"


def _names_in(text: str) -> Iterator[str]:
    if " " not in text or re.search(r"</|/>", text):
        return iter(WORD.findall(text))
    return ("".join(groups) for groups in _AS_CODE.findall(text))


def _variables(file: CodeFile) -> set[str]:
    """Return the names that the file gives to its own variables and parameters."""
    declared = [
        *(each for function in file.functions for each in file.queries.parameters(function)),
        *(syntax.assignment_sides(a)[0] for a in syntax.find(file.source.root, syntax.ASSIGNMENTS)),
    ]
    return {syntax.text(each) for each in declared if each and each.named_child_count <= 1}
