"""Which Python functions have type hints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.api import Sample, syntax
from validate_runners.common.products import is_beside_product
from validate_runners.source.code_file import CodeFile
from validate_runners.source.product import Product


def samples(product: Product, names: Sequence[str]) -> Iterator[Sample]:
    for file in product.each_file():
        for function in () if is_beside_product(file.path) else file.functions:
            if function.type not in file.queries.lambdas:
                yield from _function_samples(file, function, names)


def _function_samples(
    file: CodeFile, function: syntax.Node, names: Sequence[str]
) -> Iterator[Sample]:
    value, place, title = (
        int(_is_hinted(file, function)),
        file.place(function),
        file.title(function),
    )
    for name in names:
        if not name.startswith("public_") or _is_public(file, function):
            yield Sample(name, value, place, title, whole=1)
            if file.is_new(function):
                yield Sample(f"new_{name}", value, place, title, whole=1)


def _is_hinted(file: CodeFile, function: syntax.Node) -> bool:
    """As for mypy, a constructor's hinted parameter stands for its `-> None`."""
    parameters = file.queries.parameters(function)
    if not all(syntax.field(each.parent, "type") for each in parameters):
        return False
    is_constructor = syntax.name_of(function) == file.queries.constructor
    return bool(syntax.field(function, "return_type") or (is_constructor and parameters))


def _is_public(file: CodeFile, function: syntax.Node) -> bool:
    queries = file.queries
    is_special = syntax.name_of(function).endswith("__")
    return (is_special or queries.is_public(function)) and not any(
        outer.type in queries.functions or not queries.is_public(outer)
        for outer in syntax.ancestors(function)
    )
