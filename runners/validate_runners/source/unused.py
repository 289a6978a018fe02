"""Functions that only tests use, and parameters that are never read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from validate_core.api import Diagnostic, Location, syntax
from validate_runners.common.products import is_beside_product
from validate_runners.source.code_file import CodeFile
from validate_runners.source.hierarchy import Hierarchy
from validate_runners.source.product import Product
from validate_runners.source.usage import Usage

_MEANT_UNREAD = r"(?i)_|unused|(ignored?|self|cls)$"
_REFUSALS = syntax.node_types("throws", "throw_expressions")


def find(product: Product) -> Iterator[Diagnostic]:
    usage = Usage(product)
    by_language: dict[str, list[CodeFile]] = defaultdict(list)
    for file in usage.files:
        by_language[file.source.language.name].append(file)
    finders = {name: _Finder(product, usage, files) for name, files in by_language.items()}
    for file in product.each_file():
        if usage.has_read(file) and not _is_exempt(file):
            for function in file.functions:
                yield from finders[file.source.language.name].findings(file, function)


def _is_exempt(file: CodeFile) -> bool:
    """Examples are there to be read, and a tool calls the functions of its own settings."""
    return is_beside_product(file.path) or file.is_tooling


class _Finder:
    """Judges the functions of one language."""

    def __init__(self, product: Product, usage: Usage, files: Sequence[CodeFile]) -> None:
        self._usage = usage
        self._queries = files[0].queries
        self._hierarchy = Hierarchy(files, self._queries)
        self._is_exported = self._queries.exports(product.tree, [file.source for file in files])

    def findings(self, file: CodeFile, function: syntax.Node) -> Iterator[Diagnostic]:
        queries, usage = self._queries, self._usage
        named = queries.name(function)
        if function.type in queries.lambdas or not (named and named.type.endswith("identifier")):
            return
        name, title = syntax.text(named), file.title(function)
        is_constructor = name in (queries.owner(function), queries.constructor)
        is_used = is_constructor or usage.is_used(file, function, name)
        unread = list(self._unread(file, function))
        if (is_used and not unread) or self._is_called_from_outside(file, function, is_constructor):
            return
        if not is_used and not self._is_exported(file.source, function):
            is_tested = usage.is_in_tests(file, name)
            said = f"`{title}` is {'used only by tests' if is_tested else 'never used'}"
            # The message may change with the tests, and its line with its parameters.
            yield Diagnostic("unused-function", said, file.place(function), "error", content=title)
        elif not self._has_fixed_signature(file, function, name, is_constructor):
            for parameter in unread:
                said = f"the parameter `{syntax.text(parameter)}` of `{title}` is never read"
                place = Location(file.path, syntax.line_of(parameter))
                yield Diagnostic("unused-parameter", said, place, "error")

    def _is_called_from_outside(
        self, file: CodeFile, function: syntax.Node, is_constructor: bool
    ) -> bool:
        queries = self._queries
        if is_constructor:
            return any(queries.decorators(function)) or self._hierarchy.has_outside_base(function)
        if queries.is_called_implicitly(file.source, function):
            return True
        return queries.may_override(function) and self._hierarchy.has_outside_base(function)

    def _unread(self, file: CodeFile, function: syntax.Node) -> Iterator[syntax.Node]:
        mentions = self._usage.mentions_in(file)
        for parameter in self._queries.parameters(function):
            name = syntax.text(parameter)
            if parameter.type != "identifier" or re.match(_MEANT_UNREAD, name):
                continue
            if mentions.count(name, function) <= 1:
                # A format string may read it.
                unnamed = rf"\{{{re.escape(name)}[}}:]|:\W?{re.escape(name)}\$"
                reads = f"{unnamed}|{self._queries.reads_all_parameters}"
                if not re.search(reads, syntax.text(function)):
                    yield parameter

    def _has_fixed_signature(
        self, file: CodeFile, function: syntax.Node, name: str, is_constructor: bool
    ) -> bool:
        queries = self._queries
        is_method = bool(queries.owner(function))
        body = syntax.statements(queries.body(function))
        if not body or syntax.unwrap(body[0]).type in _REFUSALS or function.has_error:
            return True
        if is_constructor:
            return False
        # A library's short method may be a hook, with parameters for those who override it.
        is_hook = is_method and len(body) == 1 and self._is_exported(file.source, function)
        return (
            is_hook
            or self._hierarchy.has_namesake(name, is_method)
            or self._usage.is_passed_around(file, function, name)
        )
