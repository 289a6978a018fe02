"""The product's functions that the change wrote or edited."""

from __future__ import annotations

import bisect
import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import Change, GuardContext, Location, syntax
from validate_plugins.guard import source_edits
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.source_edits import Edit

_BESIDE_THE_PRODUCT = re.compile(
    r"(^|/)(docs?|examples?|samples?|templates?|benchmarks?|exercises?|__mocks__|mocks?|fakes?"
    r"|(__)?fixtures?(__)?|stubs?|test[\w-]*|cypress|dist|_*generated_*|\.[^/]+)/"
    r"|(^|/)(noxfile|setup|setupTests|testing|(fake|mock|stub)s?(_\w+)?)\.\w+$"
    r"|\.(config|conf|setup|stories|d|g|Designer)\.\w+$|_pb2(_grpc)?\.py$"
)
_LOGS = re.compile(r"(?i)(\w+\.)*_?(print\w*|log\w*|console|debug|warn\w*|WriteLine)\b")
CLASS_KINDS = syntax.CLASSES | {"class", "abstract_class_declaration", "struct_declaration"}
FUNCTION_KINDS = syntax.FUNCTIONS | {"operator_declaration"}
_DEFINITIONS = CLASS_KINDS | FUNCTION_KINDS
RAISES = ("raise_statement", "throw_statement", "throw_expression")


@dataclass(frozen=True, eq=False)
class Function:
    source: syntax.Source
    node: syntax.Node

    @functools.cached_property
    def name(self) -> str:
        """Its own, or that of what it is assigned to."""
        own = syntax.field(self.node, "name", "operator")
        return syntax.text(own or syntax.field(self.node.parent, "name", "key", "left")).rpartition(
            "."
        )[2]

    @functools.cached_property
    def owner(self) -> syntax.Node | None:
        """The class that it is a member of."""
        around = (n for n in syntax.ancestors(self.node) if n.type in _DEFINITIONS)
        nearest = next(around, None)
        return nearest if nearest and nearest.type in CLASS_KINDS else None

    @functools.cached_property
    def title(self) -> str:
        return ".".join(filter(None, (syntax.name_of(self.owner), self.name)))

    @property
    def place(self) -> Location:
        return Location(
            self.source.path, syntax.line_of(syntax.field(self.node, "name") or self.node)
        )

    @property
    def body(self) -> syntax.Node | None:
        body = syntax.field(self.node, "body")
        return syntax.parts(body)[0] if body and body.type == "arrow_expression_clause" else body

    @functools.cached_property
    def parameters(self) -> list[str]:
        holder = syntax.field(self.node, "parameters", "parameter")
        names = map(_parameter_name, syntax.parts(holder) or ([holder] if holder else []))
        return [name for name in names if name and name not in ("self", "cls")]

    @functools.cached_property
    def tokens(self) -> tuple[str, ...]:
        return syntax.tokens(self.body)

    def find(self, *kinds: str) -> Iterator[syntax.Node]:
        """In its own body, not in the functions within."""
        body = self.body
        return syntax.find(body, kinds, prune=FUNCTION_KINDS) if body else iter(())

    @functools.cached_property
    def names(self) -> frozenset[str]:
        """Every identifier in its body."""
        return syntax.names_in(self.body)

    @functools.cached_property
    def results(self) -> Sequence[syntax.Node | None]:
        """What each way out of it returns."""
        if self.body and self.body.type not in syntax.BLOCKS:
            return [self.body]
        return [next(iter(syntax.parts(each)), None) for each in self.find("return_statement")]


@dataclass(frozen=True)
class ChangedFunction:
    function: Function
    #: The function of that name at the base.
    before: Function | None


def is_product(path: str, change: Change) -> bool:
    return not (_BESIDE_THE_PRODUCT.search(path) or source_edits.is_test(path, change))


def is_logging(statement: syntax.Node) -> bool:
    return bool(_LOGS.match(syntax.text(statement)))


def product_edits(context: GuardContext) -> Sequence[Edit]:
    return [
        e for e in context.shared(source_edits.edits) if is_product(e.file.path, context.change)
    ]


def changed_functions(context: GuardContext) -> Sequence[ChangedFunction]:
    """Less those that were only moved, renamed or laid out anew."""
    change, now, old = context.change, list[Function](), list[Function]()
    home: dict[syntax.Source | None, str] = {}
    for edit in context.shared(product_edits):
        home[edit.before] = home[edit.after] = edit.file.path
        hunks = [hunk for hunk in change.hunks(edit.file.path) if not hunk.layout_only]
        now += _touched(edit.after, [hunk.new for hunk in hunks])
        spans = [hunk.old for hunk in hunks] if edit.after else [range(1, 1 << 30)]
        old += _touched(edit.before, spans)

    def likenesses(function: Function) -> list[tuple[object, ...]]:
        """What it may share with its earlier self, the surest first."""
        title, path, taken = function.title, home[function.source], tuple(function.parameters)
        return [(title, path, taken), (title, path), (title, taken), (title,)]

    earlier, titles = Lookup(old, likenesses), {function.title for function in now}
    unchanged = {(each.title, each.tokens) for each in old}
    gone = Counter((each.tokens, *each.parameters) for each in old if each.title not in titles)
    found = []
    for function in now:
        alike = next(filter(None, map(earlier.holding, likenesses(function))), ())
        shape = function.tokens, *function.parameters
        if not alike and gone[shape]:
            gone[shape] -= 1
        elif (function.title, function.tokens) not in unchanged:
            found.append(ChangedFunction(function, next(iter(alike), None)))
    return found


def _touched(source: syntax.Source | None, spans: Sequence[range]) -> Iterator[Function]:
    """`spans` are ranges of lines, in order."""
    ends = [max(span.start, span.stop - 1) for span in spans]
    stack = [source.root] if source and spans else []
    while source and stack:
        node = stack.pop()
        index = bisect.bisect_left(ends, syntax.line_of(node))
        if index < len(spans) and spans[index].start <= node.end_point[0] + 1:
            if node.type in FUNCTION_KINDS:
                yield Function(source, node)
            stack.extend(reversed(node.named_children))


def _parameter_name(node: syntax.Node) -> str:
    named = syntax.field(node, "name", "pattern", "left") or node
    return syntax.text(next(syntax.find(named, ("identifier",)), None))
