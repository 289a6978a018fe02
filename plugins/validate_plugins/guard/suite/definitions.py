"""The tests that a source file defines."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import syntax


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


@functools.cache
def first_line(node: syntax.Node) -> str:
    """Cached, since each test of a large group may cite the group."""
    return syntax.text(node).partition("\n")[0]


JS_TESTS = kinds("it test specify xit xtest xspecify fit")
JS_GROUPS = kinds("describe context suite xdescribe xcontext fdescribe")
_JS_MODIFIERS = kinds(
    "only skip todo each for concurrent sequential serial parallel failing fails fixme fail"
    " skipIf runIf shuffle"
)
_TEST_MARK = re.compile(r"\w*(Test|Fact|Theory|TestMethod)|Test(Case|CaseSource|Factory|Template)")
_NOT_A_TEST = re.compile(
    r"^(Before|After|Obsolete|MethodImpl|Suppress|Conditional|Trait|Category|Ignore|Timeout)"
    r"|(SetUp|TearDown|Initialize|Cleanup|Data|DataRow)$"
)


@dataclass(frozen=True, eq=False)
class TestDefinition:
    """A test as it is written. One with parameters stands for all its cases."""

    __test__ = False

    source: syntax.Source
    name: str
    #: The names of the classes or `describe` blocks around it, outermost first, and their nodes.
    suite: tuple[str, ...]
    groups: tuple[syntax.Node, ...]
    #: All of it, with its decorations.
    node: syntax.Node
    #: None for a test that is only a title.
    function: syntax.Node | None

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def line(self) -> int:
        return syntax.line_of(syntax.field(self.function, "name") or self.node)

    @property
    def lines(self) -> range:
        return range(syntax.line_of(self.node), self.node.end_point[0] + 2)

    @property
    def title(self) -> str:
        joint = " > " if self.source.language.name == "javascript" else "."
        return joint.join((*self.suite, self.name))

    @property
    def body(self) -> syntax.Node | None:
        return syntax.field(self.function, "body")

    @functools.cached_property
    def tokens(self) -> tuple[str, ...]:
        return syntax.tokens(self.node)

    @functools.cached_property
    def body_tokens(self) -> tuple[str, ...]:
        return syntax.tokens(self.body)

    @functools.cached_property
    def names(self) -> frozenset[str]:
        """Every identifier in it."""
        return syntax.names_in(self.node)


@functools.cache
def tests_in(source: syntax.Source | None) -> Sequence[TestDefinition]:
    """Its tests by the usual conventions of its language, whatever the file is called."""
    if source is None:
        return ()
    return list(_called(source) if source.language.name == "javascript" else _declared(source))


def js_role(call: syntax.Node) -> str | None:
    """ "test" or "group" for a call such as `it.each(rows)("title", …)` that declares one."""
    links = syntax.chain(call)
    names = [link.name for link in links if link.name]
    if len(names) > 1 and names[0] in ("t", "test", "Deno") and names[1] in JS_TESTS | JS_GROUPS:
        names = names[1:]
    if not (names and links[-1].arguments and _JS_MODIFIERS.issuperset(names[1:])):
        return None
    is_titled = syntax.string(links[-1].arguments[0]) is not None
    if links[-1].name in ("each", "for", "skipIf", "runIf") or not (is_titled or callback(call)):
        return None
    return "test" if names[0] in JS_TESTS else "group" if names[0] in JS_GROUPS else None


def callback(call: syntax.Node) -> syntax.Node | None:
    """The function that a call is given, also through a wrapper such as `fakeAsync(…)`."""
    arguments = [
        syntax.unwrap(argument) for argument in syntax.parts(syntax.field(call, "arguments"))
    ]
    wrapped = [
        a
        for w in arguments[1:]
        if w.type in syntax.CALLS
        for a in syntax.parts(syntax.field(w, "arguments"))
    ]
    return next((each for each in (*arguments, *wrapped) if each.type in syntax.FUNCTIONS), None)


def _declared(source: syntax.Source) -> Iterator[TestDefinition]:
    for function in syntax.find(source.root, syntax.FUNCTIONS, prune=syntax.FUNCTIONS):
        marks = [syntax.dotted(mark) for mark in syntax.decorations(function)]
        if source.language.name == "python":
            is_fixture = any(mark.endswith("fixture") for mark in marks)
            is_test = syntax.name_of(function).startswith("test") and not is_fixture
        else:
            is_test = _is_marked(function, marks, source) or _is_junit3(function)
        if is_test:
            groups = tuple(
                each for each in syntax.ancestors(function) if each.type in syntax.CLASSES
            )[::-1]
            whole = function.parent if marks and source.language.name == "python" else function
            suite = tuple(map(syntax.name_of, groups))
            yield TestDefinition(
                source, syntax.name_of(function), suite, groups, whole or function, function
            )


def _is_marked(method: syntax.Node, marks: Sequence[str], source: syntax.Source) -> bool:
    others = [mark for mark in marks if not _NOT_A_TEST.search(mark)]
    if any(map(_TEST_MARK.fullmatch, others)):
        return True
    # A .NET test adapter may bring an attribute of any name.
    owner = syntax.name_of(method.parent and method.parent.parent)
    is_in_suite = source.language.name == "csharp" and owner.endswith(("Test", "Tests"))
    return (
        is_in_suite
        and bool(others)
        and syntax.text(syntax.field(method, "returns")) in ("void", "Task")
    )


def _is_junit3(method: syntax.Node) -> bool:
    owner = method.parent and method.parent.parent
    return syntax.name_of(method).startswith("test") and "TestCase" in syntax.quote(
        syntax.field(owner, "superclass")
    )


def _called(source: syntax.Source) -> Iterator[TestDefinition]:
    found: list[TestDefinition] = []
    groups: list[syntax.Node] = []
    for call in syntax.find(source.root, syntax.CALLS):
        role = js_role(call)
        if role is None:
            continue
        groups = [group for group in groups if group.end_byte > call.start_byte]
        is_inside = bool(found) and found[-1].node.end_byte > call.start_byte
        # A bare `test.skip("why")` within a test is a statement of that test.
        if role == "test" and not (is_inside and callback(call) is None):
            suite = tuple(map(_title, groups))
            found.append(
                TestDefinition(source, _title(call), suite, tuple(groups), call, callback(call))
            )
        groups.append(call)
    return iter(found)


def _title(call: syntax.Node) -> str:
    first = syntax.chain(call)[-1].arguments[0]
    literal = syntax.string(first)
    if literal is None:
        return (
            syntax.name_of(first)
            if first.type in syntax.FUNCTIONS
            else "${" + syntax.quote(first) + "}"
        )
    return re.sub(r"\\(['\"`\\])", r"\1", literal)
