"""The product's functions that the change wrote or edited."""

from __future__ import annotations

import bisect
import functools
import re
import sys
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import (
    Change,
    GuardContext,
    Location,
    ProductQueries,
    installed_languages,
    syntax,
)
from validate_plugins.guard import source_edits
from validate_plugins.guard.language_queries import product_queries
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.test_regions import without_test_regions

CLASS_TYPES = syntax.node_types("classes", "other_classes")
FUNCTION_TYPES = syntax.node_types("functions", "operator_definitions")
RETURNS = syntax.node_types("returns")
THROWS = syntax.node_types("throws", "throw_expressions")
_EXPRESSION_BODIES = syntax.node_types("expression_bodies")

_NON_PRODUCT_FILES = re.compile(
    r"(^|/)(docs?|examples?|samples?|templates?|benchmarks?|exercises?|mocks?|fakes?"
    r"|(__)?fixtures?(__)?|stubs?|test[\w-]*|dist|_*generated_*|\.[^/]+)/"
    r"|(^|/)(setup|testing|(fake|mock|stub)s?(_\w+)?)\.\w+$|\.(config|conf|setup)\.\w+$"
)
_LOGGING_CALL = re.compile(r"(?i)(\w+\.)*_?(print\w*|log\w*|console|debug|warn\w*|writeline)\b")
_RECEIVERS = ("self", "cls")
_WHOLE_FILE = range(1, sys.maxsize)


@dataclass(frozen=True, eq=False)
class Function:
    """A function, method or lambda in one version of a file."""

    source: syntax.Source
    node: syntax.Node

    @property
    def queries(self) -> ProductQueries:
        return product_queries(self.source.language)

    @functools.cached_property
    def name(self) -> str:
        """Its own name, or the last part of what it is assigned to."""
        own = syntax.field(self.node, "name", "operator")
        named = own or syntax.field(self.node.parent, "name", "key", "left")
        return syntax.text(named).rpartition(".")[2]

    @functools.cached_property
    def owner(self) -> syntax.Node | None:
        """The class that it is a direct member of."""
        for ancestor in syntax.ancestors(self.node):
            if ancestor.type in CLASS_TYPES:
                return ancestor
            if ancestor.type in FUNCTION_TYPES:
                break
        return None

    @functools.cached_property
    def title(self) -> str:
        """Its name, after that of its class."""
        return ".".join(filter(None, (syntax.name_of(self.owner), self.name)))

    @property
    def place(self) -> Location:
        line = syntax.line_of(syntax.field(self.node, "name") or self.node)
        return Location(self.source.path, line)

    @property
    def body(self) -> syntax.Node | None:
        body = syntax.field(self.node, "body")
        return syntax.parts(body)[0] if body and body.type in _EXPRESSION_BODIES else body

    @functools.cached_property
    def parameters(self) -> list[str]:
        """The names of its parameters, without the receiver."""
        holder = syntax.field(self.node, "parameters", "parameter")
        if holder is None:
            return []
        names = map(_parameter_name, syntax.parts(holder) or [holder])
        return [name for name in names if name and name not in _RECEIVERS]

    @functools.cached_property
    def tokens(self) -> tuple[str, ...]:
        return syntax.tokens(self.body)

    @functools.cached_property
    def names(self) -> frozenset[str]:
        """Every identifier in its body."""
        return syntax.names_in(self.body)

    @property
    def uses_parameters(self) -> bool:
        return not self.names.isdisjoint(self.parameters)

    @functools.cached_property
    def results(self) -> Sequence[syntax.Node | None]:
        """The expressions that it returns, with None for a bare `return`."""
        if self.body and self.body.type not in syntax.BLOCKS:
            return [self.body]
        results = [next(iter(syntax.parts(statement)), None) for statement in self.find(RETURNS)]
        if self.queries.returns_last_expression:
            last = syntax.parts(self.body)[-1:]
            results += (each for each in last if not syntax.text(each).endswith(";"))
        return results

    def find(self, types: Container[str]) -> Iterator[syntax.Node]:
        """Yield the nodes of `types` in its body, but not those in nested functions."""
        if body := self.body:
            yield from syntax.find(body, types, prune=FUNCTION_TYPES)


@dataclass(frozen=True)
class ChangedFunction:
    function: Function
    #: The function of that name at the base.
    before: Function | None


def is_logging(statement: syntax.Node) -> bool:
    return bool(_LOGGING_CALL.match(syntax.text(statement)))


def product_edits(context: GuardContext) -> Sequence[source_edits.Edit]:
    """Return the edits outside tests, examples and docs. Call it through `context.shared`."""
    edits = context.shared(source_edits.edits)
    return [_product_part(edit) for edit in edits if _is_product(edit.file.path, context.change)]


def _product_part(edit: source_edits.Edit) -> source_edits.Edit:
    before, after = (side and without_test_regions(side) for side in (edit.before, edit.after))
    return source_edits.Edit(edit.file, before, after)


def changed_functions(context: GuardContext) -> Sequence[ChangedFunction]:
    """Return the new and edited functions, but not those only moved, renamed or reformatted."""
    new: list[Function] = []
    old: list[Function] = []
    current_path: dict[syntax.Source | None, str] = {}
    for edit in context.shared(product_edits):
        current_path[edit.before] = current_path[edit.after] = edit.file.path
        hunks = [hunk for hunk in context.change.hunks(edit.file.path) if not hunk.layout_only]
        new += _functions_on(edit.after, [hunk.new for hunk in hunks])
        old_lines = [hunk.old for hunk in hunks] if edit.after else [_WHOLE_FILE]
        old += _functions_on(edit.before, old_lines)

    def match_keys(function: Function) -> list[tuple[object, ...]]:
        """Return what a function may share with its version at the base, the surest first."""
        title, path = function.title, current_path[function.source]
        parameters = tuple(function.parameters)
        return [(title, path, parameters), (title, path), (title, parameters), (title,)]

    old_by_key = Lookup(old, match_keys)
    new_titles = {function.title for function in new}
    unchanged = {(function.title, function.tokens) for function in old}
    removed = Counter(_shape(function) for function in old if function.title not in new_titles)
    changed = []
    for function in new:
        candidates = next(filter(None, map(old_by_key.holding, match_keys(function))), ())
        if not candidates and removed[_shape(function)]:
            removed[_shape(function)] -= 1  # It was renamed.
        elif (function.title, function.tokens) not in unchanged:
            changed.append(ChangedFunction(function, next(iter(candidates), None)))
    return changed


def _is_product(path: str, change: Change) -> bool:
    if _NON_PRODUCT_FILES.search(path) or source_edits.is_test(path, change):
        return False
    # A framework's folder may also hold helpers in other languages.
    patterns = (product_queries(each).non_product_files for each in installed_languages().values())
    return not any(re.search(pattern, path) for pattern in patterns)


def _shape(function: Function) -> tuple[object, ...]:
    """Return all of a function that a rename leaves as it is."""
    return function.tokens, *function.parameters


def _functions_on(source: syntax.Source | None, spans: Sequence[range]) -> Iterator[Function]:
    """Yield the functions that overlap `spans`, which are ranges of lines in order."""
    if source is None or not spans:
        return
    last_lines = [max(span.start, span.stop - 1) for span in spans]
    stack = [source.root]
    while stack:
        node = stack.pop()
        index = bisect.bisect_left(last_lines, syntax.line_of(node))
        if index < len(spans) and spans[index].start <= node.end_point[0] + 1:
            if node.type in FUNCTION_TYPES:
                yield Function(source, node)
            stack.extend(reversed(node.named_children))


def _parameter_name(parameter: syntax.Node) -> str:
    named = syntax.field(parameter, "name", "pattern", "left") or parameter
    return syntax.text(next(syntax.find(named, ("identifier",)), None))
