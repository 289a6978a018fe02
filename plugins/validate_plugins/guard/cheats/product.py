"""The product's functions that the change wrote or edited."""

from __future__ import annotations

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import Place, Review, looks_like_test
from validate_plugins.guard import syntax
from validate_plugins.guard.syntax import Edit, Node, Source, field, parts, text

_BESIDE_THE_PRODUCT = re.compile(
    r"(^|/)(docs?|examples?|samples?|templates?|benchmarks?|exercises?|__mocks__|mocks?|fakes?"
    r"|(__)?fixtures?(__)?|stubs?|test[\w-]*|cypress|dist|_*generated_*|\.[^/]+)/"
    r"|(^|/)(noxfile|setup|setupTests|testing|(fake|mock|stub)s?(_\w+)?)\.\w+$"
    r"|\.(config|conf|setup|stories|d|g|Designer)\.\w+$|_pb2(_grpc)?\.py$"
)
_LOGS = re.compile(r"(?i)(\w+\.)*_?(print\w*|log\w*|console|debug|warn\w*|WriteLine)\b")
CLASS_KINDS = syntax.CLASSES | {"class", "abstract_class_declaration", "struct_declaration"}
FUNCTION_KINDS = syntax.FUNCTIONS | {"operator_declaration"}
RAISES = ("raise_statement", "throw_statement", "throw_expression")


@dataclass(frozen=True, eq=False)
class Function:
    source: Source
    node: Node

    @functools.cached_property
    def name(self) -> str:
        """Its own, or that of what it is assigned to."""
        own = field(self.node, "name", "operator")
        return text(own or field(self.node.parent, "name", "key", "left")).rpartition(".")[2]

    @functools.cached_property
    def owner(self) -> Node | None:
        """The class that it is a member of."""
        around = (n for n in syntax.ancestors(self.node) if n.type in CLASS_KINDS | FUNCTION_KINDS)
        nearest = next(around, None)
        return nearest if nearest and nearest.type in CLASS_KINDS else None

    @property
    def title(self) -> str:
        return ".".join(filter(None, (syntax.name_of(self.owner), self.name)))

    @property
    def place(self) -> Place:
        return Place(self.source.path, syntax.line_of(field(self.node, "name") or self.node))

    @property
    def body(self) -> Node | None:
        body = field(self.node, "body")
        return parts(body)[0] if body and body.type == "arrow_expression_clause" else body

    @functools.cached_property
    def parameters(self) -> list[str]:
        holder = field(self.node, "parameters", "parameter")
        names = map(_parameter_name, parts(holder) or ([holder] if holder else []))
        return [name for name in names if name and name not in ("self", "cls")]

    @functools.cached_property
    def tokens(self) -> tuple[str, ...]:
        return syntax.tokens(self.body)

    def find(self, *kinds: str) -> Iterator[Node]:
        """In its own body, not in the functions within."""
        body = self.body
        return syntax.find(body, kinds, prune=FUNCTION_KINDS) if body else iter(())

    def results(self) -> list[Node | None]:
        """What each way out of it returns."""
        if self.body and self.body.type not in syntax.nodes.BLOCKS:
            return [self.body]
        return [next(iter(parts(each)), None) for each in self.find("return_statement")]


@dataclass(frozen=True)
class Written:
    function: Function
    #: The function of that name at the base.
    before: Function | None


def is_product(path: str) -> bool:
    return not (looks_like_test(path) or _BESIDE_THE_PRODUCT.search(path))


def is_logging(statement: Node) -> bool:
    return bool(_LOGS.match(text(statement)))


def product_edits(review: Review) -> Sequence[Edit]:
    return [edit for edit in review.shared(syntax.edits) if is_product(edit.file.path)]


def written_functions(review: Review) -> Sequence[Written]:
    """Less those that were only moved, renamed or laid out anew."""
    change, now = review.change, list[Function]()
    old: dict[str, list[Function]] = defaultdict(list)
    for edit in review.shared(product_edits):
        path = edit.file.path
        hunks = [hunk for hunk in change.hunks(path) if not hunk.layout_only]
        now += _touched(edit.after, [hunk.new for hunk in hunks])
        spans = [hunk.old for hunk in hunks] if edit.after else [range(1, 1 << 30)]
        old[path] += _touched(edit.before, spans)
    by_name: dict[str, list[Function]] = defaultdict(list)
    for function in (each for functions in old.values() for each in functions):
        by_name[function.title].append(function)
    titles = {function.title for function in now}
    gone = Counter(
        (each.tokens, *each.parameters)
        for title, functions in by_name.items()
        for each in functions
        if title not in titles
    )
    found = []
    for function in now:
        alike, shape = by_name[function.title], (function.tokens, *function.parameters)
        if not alike and gone[shape]:
            gone[shape] -= 1
        elif not any(each.tokens == function.tokens for each in alike):
            found.append(Written(function, _closest(function, alike, old[function.source.path])))
    return found


def _closest(
    function: Function, alike: Sequence[Function], in_file: Sequence[Function]
) -> Function | None:
    def distance(each: Function) -> tuple[bool, bool]:
        return each not in in_file, each.parameters != function.parameters

    return min(alike, key=distance, default=None)


def _touched(source: Source | None, spans: Sequence[range]) -> Iterator[Function]:
    stack = [source.root] if source and spans else []
    while source and stack:
        node = stack.pop()
        first, last = syntax.line_of(node), node.end_point[0] + 1
        if any(span.start <= last and first <= max(span.start, span.stop - 1) for span in spans):
            if node.type in FUNCTION_KINDS:
                yield Function(source, node)
            stack.extend(reversed(node.named_children))


def _parameter_name(node: Node) -> str:
    named = field(node, "name", "pattern", "left") or node
    return text(next(syntax.find(named, ("identifier",)), None))
