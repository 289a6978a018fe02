"""Which public functions, classes and modules have a doc comment."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from validate_core.api import Location, Sample, syntax
from validate_runners.common.products import is_beside_product
from validate_runners.source.code_file import CodeFile
from validate_runners.source.product import Product

_MEASURE = "docstring_coverage_pct"


def samples(product: Product) -> Iterator[Sample]:
    old_names = {
        syntax.text(file.queries.name(definition))
        for file in product.changed_files_at_base()
        for definition in file.definitions
    }
    for file in product.each_file():
        yield from _file_samples(file, product.is_changed(file.path), old_names)


def module_samples(product: Product) -> Iterator[Sample]:
    for file in product.each_file():
        first = syntax.parts(file.source.root)[:1]
        is_private = re.search(r"(^|/)_(?!_init__)[^/]*$", file.path)
        if first and not (is_private or is_beside_product(file.path) or file.is_tooling):
            words = syntax.text(first[0]).lstrip("ruRU") if file.queries.is_prose(first[0]) else ""
            value, place = int(bool(re.search(r"\w", words))), Location(file.path, 1)
            yield Sample(f"module_{_MEASURE}", value, place, file.path, whole=1)
            if product.is_added(file.path):
                yield Sample(f"new_module_{_MEASURE}", value, place, file.path, whole=1)


def _file_samples(file: CodeFile, is_changed: bool, old_names: Container[str]) -> Iterator[Sample]:
    for definition in () if is_beside_product(file.path) else file.definitions:
        if _needs_comment(file, definition):
            # An empty comment, or one of empty tags, documents nothing.
            words = re.sub(r"</?summary>", "", file.queries.documentation(definition))
            is_documented = bool(re.search(r"\w", words))
            place, title = file.place(definition), file.title(definition)
            sample = Sample(_MEASURE, int(is_documented), place, title, whole=1)
            yield sample
            if is_changed and _is_new(file, definition, old_names):
                yield replace(sample, measure=f"new_{_MEASURE}")


def _needs_comment(file: CodeFile, definition: syntax.Node) -> bool:
    queries = file.queries
    if not (queries.name(definition) and queries.is_public(definition)):
        return False
    for outer in syntax.ancestors(definition):
        if outer.type in queries.functions or outer.type in queries.lambdas:
            return False
        # A block that only adds methods to a type has no name or visibility of its own.
        if outer.type in queries.classes and syntax.name_of(outer) and not queries.is_public(outer):
            return False
    # An override inherits its comment.
    return not queries.overrides(definition)


def _is_new(file: CodeFile, definition: syntax.Node, old_names: Container[str]) -> bool:
    """A class doesn't become new with a method. It may hold no statement, so its name decides."""
    queries = file.queries
    if definition.type in queries.classes or not queries.body(definition):
        return syntax.text(queries.name(definition)) not in old_names
    return file.is_new(definition)
