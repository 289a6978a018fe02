"""How to read tests written for Rust's own harness, in files of their own or inline."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from validate_core.api import NEVER, looks_like_test, syntax
from validate_runners.rust import attributes
from validate_runners.rust.queries import doc_tests, macros


class RustAssertions(syntax.AssertionQueries):
    calls = r".*\.(\w*assert\w*|panic|unreachable|unwrap_err|expect_err)"
    # `expect` takes a message, and no matcher follows it.
    fluent_calls = ("assert_that",)
    lossy_names = (*syntax.AssertionQueries.lossy_names, "count", "is_ok", "is_err", "is_some")
    awaited_names = NEVER

    def obstacle(
        self, parent: syntax.Node, child: syntax.Node, function: syntax.Node
    ) -> syntax.Obstacle | None:
        if parent.type == "block":
            for attribute in syntax.with_annotations(child)[:-1]:
                if skip := _conditional_compilation(attribute):
                    verb = "is" if skip.always else "may be"
                    effect = f"{verb} left out by `{syntax.quote(attribute)}`"
                    return syntax.Obstacle(attribute, effect, skip.always)
        if parent.type == "call_expression" and syntax.dotted(parent).endswith("catch_unwind"):
            return syntax.Obstacle(parent, "may fail unseen, inside `catch_unwind`", certain=False)
        return None


class RustMarks(syntax.MarkQueries):
    calls = {}
    hint = NEVER

    def on_test(self, test: syntax.TestDefinition) -> Iterable[syntax.Mark]:
        return _marks_on(test.node)

    def on_group(self, group: syntax.Node, source: syntax.Source) -> Iterable[syntax.Mark]:
        return _marks_on(group)

    def on_file(self, source: syntax.Source) -> Iterable[syntax.Mark]:
        return _marks_on(source.root)


class RustOutcomes(syntax.OutcomeQueries):
    exit_calls = r"(std\.)?process\.exit|exit"
    hint = r"exit"


class RustSuite(syntax.SuiteQueries):
    assertions = RustAssertions()
    marks = RustMarks()
    outcomes = RustOutcomes()

    title_separator = "::"
    row_decorations = ("case", "test_case")
    container_types = ("declaration_list",)
    setup_path = NEVER

    def respell(self, content: bytes) -> bytes:
        return macros.as_calls(content)

    def find_tests(self, source: syntax.Source) -> Iterator[syntax.TestDefinition]:
        for function in syntax.find(source.root, ("function_item",), prune=("block",)):
            if attributes.is_test(function):
                around = (each for each in syntax.ancestors(function) if each.type == "mod_item")
                groups = tuple(around)[::-1]
                name, suite = syntax.name_of(function), tuple(map(syntax.name_of, groups))
                yield syntax.TestDefinition(source, name, suite, groups, function, function)

    def test_regions(self, source: syntax.Source) -> Sequence[syntax.Node]:
        if b"test" not in source.content or _is_test_file(source):
            return ()
        return list(attributes.test_items(source.root))

    def with_doc_tests_of(self, before: syntax.Source, after: syntax.Source) -> bytes | None:
        return doc_tests.with_examples_of(before, after)

    def is_hidden_by_move(
        self, before: syntax.TestDefinition, after: syntax.TestDefinition
    ) -> bool:
        # A test runs in any file that is compiled.
        return False

    def is_hook(self, name: str, definition: syntax.Node) -> bool:
        return any(syntax.dotted(each) == "ctor" for each in syntax.decorations(definition))

    def runs_before_tests(self, definition: syntax.Node) -> bool:
        return self.is_hook("", definition)

    def read_import(self, statement: syntax.Node) -> syntax.Import:
        argument = syntax.field(statement, "argument") or statement
        listed = syntax.field(argument, "list")
        module = syntax.text(syntax.field(argument, "path") or argument)
        items = syntax.parts(listed) if listed else [argument]
        return syntax.Import(statement, module, {_bound_name(item): item for item in items})

    def module_name(self, module: str) -> str:
        return module.removesuffix("::*").rpartition("::")[2]


def _is_test_file(source: syntax.Source) -> bool:
    """Return whether all of the file is on the tests' side, as `Tree.is_test` has it."""
    if re.search(r"(^|/)tests/", source.path):
        return True
    hint = source.language.test_files.hint.encode()
    return looks_like_test(source.path) and bool(re.search(hint, source.content, re.MULTILINE))


def _bound_name(item: syntax.Node) -> str:
    return syntax.text(syntax.field(item, "alias", "name") or item)


def _marks_on(item: syntax.Node) -> Iterator[syntax.Mark]:
    for attribute in attributes.attributes_of(item):
        words = attributes.words_of(attribute)
        if skip := _conditional_compilation(attribute):
            yield skip
        elif words[:1] == ["ignore"]:
            yield syntax.Mark("skip", attribute)
        elif words[:1] == ["cfg_attr"] and "ignore" in words:
            yield syntax.Mark("skip", attribute, always=False)
        elif "should_panic" in words:
            # With a message, only one failure in particular will do.
            yield syntax.Mark("inverted", attribute, always="=" not in words)


def _conditional_compilation(attribute: syntax.Node) -> syntax.Mark | None:
    words = attributes.words_of(attribute)
    value = attributes.holds(words, under_test=True) if words[:1] == ["cfg"] else True
    return None if value else syntax.Mark("skip", attribute, always=value is False)
