"""What attributes say about an item: that it is a test, or is only compiled for tests."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from validate_core.api import syntax

_TEST = re.compile(r"\w*test|test_(case|matrix)|quickcheck")
_TEST_MODULE = re.compile(r"tests?|\w+_tests?|tests?_\w+")
_CONTAINERS = ("mod_item", "impl_item", "trait_item")
_NOT_ITEMS = ("attribute_item", "inner_attribute_item")


def attributes_of(item: syntax.Node) -> list[syntax.Node]:
    """Return the attributes before an item, and the inner ones of a module or a file."""
    inside = syntax.parts(item if item.parent is None else syntax.field(item, "body"))
    inner = [each for each in inside if each.type == "inner_attribute_item"]
    return syntax.with_annotations(item)[:-1] + inner


def words_of(attribute: syntax.Node) -> list[str]:
    """Return what stands between an attribute's brackets, as tokens without commas."""
    return [token for part in syntax.parts(attribute) for token in syntax.tokens(part)]


def is_test(item: syntax.Node) -> bool:
    if item.type != "function_item":
        return False
    return any(_TEST.fullmatch(syntax.dotted(each)) for each in syntax.decorations(item))


def holds(
    predicate: list[str], *, under_test: bool, features: Collection[str] | None = None
) -> bool | None:
    """Return the value of a `cfg` predicate, or None if the machine or the features decide."""
    # Each open bracket has its operator and the values of its operands so far.
    stack: list[tuple[str, list[bool | None]]] = [("all", [])]
    known = {"test": under_test, "true": True, "false": False}
    for index, word in enumerate(predicate):
        following, *value = predicate[index + 1 : index + 3] or [""]
        if word == "feature" and value and features is not None:
            stack[-1][1].append(value[0].strip('"') in features)
        elif following == "(":
            stack.append((word, []))
        elif word == ")" and stack[1:]:
            result = _combined(*stack.pop())
            stack[-1][1].append(result)
        elif word.isidentifier():
            stack[-1][1].append(known.get(word))
    return _combined(*stack[0])


def _combined(operator: str, values: list[bool | None]) -> bool | None:
    decisive = operator == "any"
    result = decisive if decisive in values else None if None in values else not decisive
    return not result if operator == "not" and result is not None else result


def features_needed(item: syntax.Node, enabled: Collection[str]) -> Iterator[str]:
    """Yield the features that would get an item compiled, if `enabled` doesn't."""
    for words in map(words_of, attributes_of(item)):
        if words[:1] != ["cfg"] or holds(words, under_test=True, features=enabled) is not False:
            continue
        named = [word.strip('"') for word in words if word.startswith('"')]
        for chosen in (*([name] for name in named), named):
            if holds(words, under_test=True, features={*enabled, *chosen}) is not False:
                yield from chosen
                break


def is_only_for_tests(item: syntax.Node) -> bool:
    """Return whether an item, or a whole file, is left out of the product."""
    for words in map(words_of, attributes_of(item)):
        if words[:1] == ["cfg"] and "test" in words and holds(words, under_test=False) is False:
            return True
    if item.type != "mod_item" or not _TEST_MODULE.fullmatch(syntax.name_of(item)):
        return is_test(item)
    # Such a module is the tests' even if its `cfg(test)` was edited away.
    body = syntax.field(item, "body")
    if body is None:
        return syntax.name_of(item) == "tests" and not syntax.text(item).startswith("pub")
    return any(map(is_test, syntax.parts(body)))


def test_items(root: syntax.Node) -> Iterator[syntax.Node]:
    """Yield, in order, the outermost items of a file that are only for tests."""
    is_all_for_tests = is_only_for_tests(root)
    pending = syntax.parts(root)[::-1]
    while pending:
        item = pending.pop()
        if item.type in _NOT_ITEMS:
            continue
        if is_all_for_tests or is_only_for_tests(item):
            yield item
        elif item.type in _CONTAINERS:
            pending += syntax.parts(syntax.field(item, "body"))[::-1]
