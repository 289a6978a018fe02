"""Code that puts a stand-in in place of something, and whether that is what a test examines."""

from __future__ import annotations

import functools
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.bindings import (
    ASSIGNMENTS,
    any_value,
    imported_from,
    module_stem,
    sides,
)

_DEFINITIONS = syntax.FUNCTIONS | syntax.CLASSES
_BY_NAME = re.compile(r"(.*\.)?(patch|patch\.object|setattr|stub|replace|mock\.method|spyOn)")
_WHOLE_MODULE = re.compile(r"(jest|vi)\.(mock|doMock|unstable_mockModule)|(t\.)?mock\.module")
_GIVES_ANSWER = re.compile(
    r"mock(Return|Impl|Resolved)\w*|then(Return|Answer)|willReturn|Returns\w*"
)


@dataclass(frozen=True)
class Patch:
    node: syntax.Node
    source: syntax.Source
    #: The module, class or object whose member is replaced; empty for a name of this file.
    owner: str
    #: Empty if all of the module is replaced.
    name: str


def patches_in(
    code: syntax.Node, source: syntax.Source, earlier: syntax.Source | None = None
) -> Iterator[Patch]:
    """A name that `earlier`, the file at the base, imported counts as one from elsewhere too."""
    outside = _imported(source, earlier)
    for node in syntax.walk(code):
        target = None
        if node.type in syntax.CALLS:
            target = _of_call(node)
        elif node.type in ASSIGNMENTS:
            target = _of_assignment(node, outside)
        elif node.type in _DEFINITIONS and syntax.name_of(node) in outside and _is_free(node):
            target = "", syntax.name_of(node)
        if target:
            yield Patch(node, source, *target)


@functools.cache
def _imported(source: syntax.Source, earlier: syntax.Source | None) -> frozenset[str]:
    return frozenset([*imported_from(source), *imported_from(earlier)])


class Patches:
    """Some stand-ins, to be found by the calls that they may answer."""

    def __init__(self, patches: Iterable[Patch], source: syntax.Source) -> None:
        self._source = source
        # Of several for one target, the first speaks for all.
        distinct = {(each.owner, each.name): each for each in reversed(list(patches))}
        self._by_name = Lookup(distinct.values(), lambda patch: [patch.name or patch.owner])

    def answering(self, subject: syntax.Node | None) -> list[Patch]:
        """Those that give `subject`, an asserted expression, its value."""
        found, source = [], self._source
        for call in syntax.find(any_value(subject, source), syntax.CALLS) if subject else ():
            links = syntax.chain(call)
            home = module_stem(imported_from(source).get(links[0].name, ""))
            found += [patch for patch in self._by_name.holding(home) if not patch.name]
            for patch in self._by_name.holding(links[-1].name):
                if patch.name and _is_owner(patch, links, home, source):
                    found.append(patch)
        return found


def _is_owner(patch: Patch, links: Sequence[syntax.Link], home: str, source: syntax.Source) -> bool:
    if len(links) == 1:
        return patch.owner in ("", home, module_stem(source.path.removesuffix(".py")))
    receiver = links[-2]
    made_by = syntax.text(any_value(receiver.node, source)) if receiver.node else ""
    is_instance = re.match(rf"(new )?([\w.]+\.)?{re.escape(patch.owner)}\(", made_by)
    is_alias = len(links) == 2 and home == patch.owner
    return bool(patch.owner) and (receiver.name == patch.owner or is_alias or bool(is_instance))


def _is_free(definition: syntax.Node) -> bool:
    """Not a method."""
    holder = definition.parent
    in_class = holder and holder.parent and holder.parent.type in syntax.CLASSES
    return holder is not None and holder.type in syntax.BLOCKS and not in_class


def _of_call(call: syntax.Node) -> tuple[str, str] | None:
    links = syntax.chain(call)
    if _GIVES_ANSWER.fullmatch(links[-1].name) and len(links) > 1:
        return _stubbed(links[-2], links[:-1])
    if len(links) > 2 and links[-2].name == "when" and links[0].name.startswith("do"):
        return syntax.text(next(iter(links[-2].arguments), None)), links[-1].name
    name, last = ".".join(link.name for link in links), links[-1]
    given = [syntax.string(argument) for argument in last.arguments] + [None]
    if _WHOLE_MODULE.fullmatch(name) and given[0]:
        return module_stem(given[0]), ""
    if last.name == "setitem" and given[1:] and given[1] and "sys.modules" in syntax.text(call):
        return module_stem(given[1]), ""
    only_watches = last.name == "spyOn" or (last.name == "method" and len(last.arguments) < 3)
    if _BY_NAME.fullmatch(name) and not only_watches and "wraps" not in last.keywords:
        return _named_target(last)
    return None


def _named_target(link: syntax.Link) -> tuple[str, str] | None:
    given = [syntax.string(argument) for argument in link.arguments]
    if given and given[0] and re.fullmatch(r"\w+(\.\w+)+", given[0]) and link.name != "replace":
        owner, name = given[0].split(".")[-2:]
        return owner, name
    if given[1:] and given[0] is None and given[1]:
        return syntax.chain(link.arguments[0])[-1].name, given[1]
    return None


def _stubbed(link: syntax.Link, links: Sequence[syntax.Link]) -> tuple[str, str] | None:
    """The target of the link before `.thenReturn(…)` or the like."""
    if link.name == "spyOn":
        return _named_target(link)
    if link.name in ("when", "given", "Setup") and link.arguments:
        inner = syntax.chain(syntax.field(link.arguments[0], "body") or link.arguments[0])
        owner = links[0] if link.name == "Setup" else inner[max(len(inner) - 2, 0)]
        return owner.name, inner[-1].name
    # `jest.fn()` makes a new function, and replaces none.
    is_member = link.called and len(links) > 1 and links[0].name not in ("jest", "vi")
    return (links[-2].name, link.name) if is_member else None


def _of_assignment(assignment: syntax.Node, outside: Container[str]) -> tuple[str, str] | None:
    target, value = sides(assignment)
    if target is None or value is None or syntax.chain(value)[0].name in ("require", "import"):
        return None
    if target.type == "subscript" and syntax.text(syntax.field(target, "value")) == "sys.modules":
        return module_stem(syntax.string(syntax.field(target, "subscript")) or ""), ""
    names = [link.name for link in syntax.chain(target)]
    if names[-1] in ("return_value", "side_effect") or not all(names):
        return None
    if len(names) == 1:
        return ("", names[0]) if names[0] in outside else None
    is_stand_in = value.type in syntax.FUNCTIONS or re.search(
        r"mock|stub|fake|\.fn\(", syntax.text(value), re.I
    )
    if names[0] in outside or is_stand_in:
        return names[-3 if names[-2] == "prototype" and names[2:] else -2], names[-1]
    return None
