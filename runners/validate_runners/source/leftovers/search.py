"""Counts one kind of leftover, in the files that can have it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from validate_core.api import Diagnostic, Evidence, Fault, Location
from validate_runners.source import subsets
from validate_runners.source.code_file import CodeFile
from validate_runners.source.leftovers import any_types, comments, imports, output
from validate_runners.source.product import Product
from validate_runners.source.subsets import Subset


class Search(NamedTuple):
    rule: str
    #: Yields the line and the message of each one in a file.
    find: Callable[[CodeFile], Iterator[tuple[int, str]]]
    #: The files that the measure is about.
    subset: Subset = subsets.ALL
    #: Those of them that it can judge.
    able: Subset = subsets.ALL

    def run(self, product: Product) -> Evidence:
        found, unchecked, old = [], [], 0
        for file in product.each_file():
            if self.able.holds(product.tree, file.path):
                found += [
                    Diagnostic(self.rule, said, Location(file.path, line), "error")
                    for line, said in self.find(file)
                ]
            elif product.is_changed(file.path):
                said = f"{file.path} was not measured: only {self.able.title} is"
                unchecked.append(Fault(said, Location(file.path), kind="unchecked"))
            else:
                old += 1
        notes = [Fault(f"only {self.able.title} is measured, and not {old} other files")]
        return Evidence(
            diagnostics=tuple(found), faults=tuple(unchecked), notes=tuple(notes if old else ())
        )


def _calls(rule: str, callees: output.Callees) -> Search:
    return Search(rule, partial(output.calls, callees), subsets.of_languages(*callees))


def _comments(rule: str, pattern: str, subset: Subset = subsets.ALL) -> Search:
    return Search(rule, partial(comments.matching, pattern), subset)


SEARCHES: Mapping[str, Search] = {
    "explicit_any": Search("explicit-any", any_types.everywhere, subsets.TYPESCRIPT),
    "any_casts": Search("any-cast", any_types.in_casts, subsets.TYPESCRIPT),
    "ts_ignores": _comments("ts-ignore", comments.TS_IGNORE, subsets.of_languages("javascript")),
    "type_ignores": _comments("type-ignore", comments.TYPE_IGNORE, subsets.PYTHON),
    "todo_comments": _comments("todo", comments.REMINDER),
    "fixme_comments": _comments("fixme", comments.FIXME),
    "print_calls": _calls("print", output.PRINTS),
    "console_logs": _calls("console-log", output.CONSOLE_LOGS),
    "console_calls": _calls("console", output.CONSOLE_CALLS),
    "debugger_calls": _calls("debugger", output.DEBUGGERS),
    "debug_statements": Search(
        "debug-statement",
        partial(output.calls, output.DEBUG_STATEMENTS),
        able=subsets.of_languages(*output.DEBUG_STATEMENTS),
    ),
    "unused_imports": Search(
        "unused-import", imports.unused, able=subsets.of_languages(*imports.BINDINGS)
    ),
}
