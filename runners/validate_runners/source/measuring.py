"""Runs one check: reads the product's files, and takes the measures that the check provides."""

from __future__ import annotations

import functools
import importlib.metadata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from validate_core.api import CheckError, Evidence, Job, Location, Sample, programs, syntax
from validate_runners.source import (
    complexity,
    documentation,
    duplication,
    subsets,
    type_hints,
    unused,
)
from validate_runners.source.code_file import CodeFile
from validate_runners.source.leftovers.search import SEARCHES
from validate_runners.source.product import Product

_OF_FUNCTIONS: Mapping[str, Callable[[CodeFile, syntax.Node], int]] = {
    "cyclomatic_complexity": complexity.cyclomatic,
    "cognitive_complexity": complexity.cognitive,
    "nesting_depth": complexity.nesting_depth,
    "function_lines": CodeFile.code_lines_in,
    "function_parameters": lambda file, function: len(file.queries.parameters(function)),
}
_OF_HINTS = ("type_hint_coverage_pct", "public_type_hint_coverage_pct", "type_coverage_pct")
_OF_PYTHON = (*_OF_HINTS, "module_docstring_coverage_pct")


def measure(job: Job) -> Evidence:
    names = [name for name in job.check.provides if not name.startswith("new_")]
    search = SEARCHES.get(names[0])
    subset = search.subset if search else subsets.PYTHON if names[0] in _OF_PYTHON else subsets.ALL
    product = Product(job, subset)
    able = search.able if search and search.able.title else subset
    if able.title and not any(able.holds(product.tree, path) for path in product.paths):
        said = f"no product code to measure: {names[0]} is only of {able.title} files"
        raise CheckError(said, cause="code")
    # Any language's lines can be counted.
    needs_syntax = not set(names) <= {"file_lines", "line_length"}
    count = len(product.files if needs_syntax else product.paths)
    if not count:
        raise CheckError(product.why_empty(), cause="code")
    job.log(f"measuring {', '.join(names)} in {count} files")
    evidence = Evidence(examined=programs.plural(count))
    if search:
        evidence += search.run(product)
    elif "unused_code" in names:
        evidence += Evidence(diagnostics=tuple(unused.find(product)))
    else:
        evidence += Evidence(samples=tuple(_samples(product, names)))
    return evidence + product.gaps(needs_syntax)


@functools.cache
def grammar_versions() -> str:
    installed = ((each.name, each.version) for each in importlib.metadata.distributions())
    return str(sorted(pair for pair in installed if pair[0].lower().startswith("tree")))


def _samples(product: Product, names: Sequence[str]) -> Iterator[Sample]:
    if of_functions := [name for name in names if name in _OF_FUNCTIONS]:
        for file in product.each_file():
            yield from _function_samples(file, of_functions)
    if "file_lines" in names:
        yield from _file_samples(product)
    if "line_length" in names:
        yield from _longest_lines(product)
    if "duplicated_lines_pct" in names:
        yield from duplication.samples(product)
    if "docstring_coverage_pct" in names:
        yield from documentation.samples(product)
    if "module_docstring_coverage_pct" in names:
        yield from documentation.module_samples(product)
    if of_hints := [name for name in names if name in _OF_HINTS]:
        yield from type_hints.samples(product, of_hints)


def _function_samples(file: CodeFile, names: Iterable[str]) -> Iterator[Sample]:
    for function in file.functions:
        place, title = file.place(function), file.title(function)
        for name in names:
            value = _OF_FUNCTIONS[name](file, function)
            yield Sample(name, value, place, title)
            if file.is_new(function):
                yield Sample(f"new_{name}", value, place, title)


def _file_samples(product: Product) -> Iterator[Sample]:
    files = {file.path: file for file in product.files}
    for path in product.paths:
        count = len(product.tree.read_bytes(path).splitlines())
        for region in files[path].tests if path in files else ():
            count -= region.end_point[0] + 2 - syntax.line_of(syntax.with_annotations(region)[0])
        yield Sample("file_lines", count, Location(path, 1), path)
        if product.is_added(path) or product.new_lines(path):
            yield Sample("new_file_lines", count, Location(path, 1), path)


def _longest_lines(product: Product) -> Iterator[Sample]:
    """Yield the longest line of each file, and the longest that the change wrote there."""
    for path in product.paths:
        lengths = dict(enumerate(map(len, product.tree.read_source(path).split("\n")), 1))
        for name, lines in (("line_length", lengths), ("new_line_length", product.new_lines(path))):
            if line := max(sorted(lengths.keys() & lines), key=lengths.__getitem__, default=0):
                yield Sample(name, lengths[line], Location(path, line), "the line")
