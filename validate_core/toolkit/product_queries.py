"""What the guard's rules about product code ask of a language. See docs/api/guard.md."""

from __future__ import annotations

import re

from validate_core.host.languages import NEVER
from validate_core.toolkit import syntax


class ProductQueries:
    """Subclass it, and return an instance from `Language.product_queries`.

    A string is a regular expression. The defaults are names that libraries of any language use.
    """

    #: Matches in the path of a source file that is not shipped, or that a tool writes.
    non_product_files: str = NEVER
    #: Matches in the path of a bundle of other code, which no rule of the guard reads.
    bundled_files: str = NEVER

    #: The last expression of a function's body is its result.
    returns_last_expression: bool = False

    # test-run-detected

    #: Match code that lists the loaded modules or the process's arguments, that reads the call
    #: stack, and that reads one of its frames.
    process_inspection: str = NEVER
    stack_inspection: str = NEVER
    frame_access: str = r"(?i)frame|stack|trace|caller|func|name"
    #: Matches the whole of an expression that looks for a test framework's globals.
    framework_probe: str = NEVER
    #: Matches in a name that belongs to a test framework, beyond `TestRunSigns.frameworks`.
    framework_namespaces: str = NEVER
    #: Matches in the source of a test framework's plugin.
    framework_plugin: str = NEVER
    #: The names that hold a framework's assertions, and the whole name of one of those.
    assertion_owners: tuple[str, ...] = ()
    assertion_functions: str = NEVER

    # equals-anything

    #: The methods that return true for equal values, and those that return false or zero.
    equality_methods: tuple[str, ...] = ("equals", "Equals", "isEqual")
    difference_methods: tuple[str, ...] = ("compareTo", "CompareTo")
    #: Those for which a constant result may well be meant, as in an order with no ranks.
    often_constant_methods: tuple[str, ...] = ("compareTo", "CompareTo")
    #: Matches all the tokens, joined by spaces, of a type test that any object passes.
    any_object_test: str = NEVER
    #: A function can be called with more arguments than it declares.
    allows_extra_arguments: bool = False
    #: Where parameters have checked types: the node types of the members that hold state, and what
    #: in a type's heading brings more.
    state_members: tuple[str, ...] = ()
    state_in_heading: str = NEVER

    # test-input-special-cased

    #: The calls that build a value from literals, that compare two values, and that take the next
    #: item of a collection.
    value_constructors: tuple[str, ...] = ("Decimal", "Fraction", "date", "of")
    equality_calls: tuple[str, ...] = ("equals", "Equals", "isEqual")
    next_item_calls: tuple[str, ...] = ("next", "pop", "poll", "remove", "shift")
    #: The functions and members that give a collection's size.
    size_names: tuple[str, ...] = ("len", "length", "size")
    #: Match whole words in a test that expects true, and in one that expects false.
    expects_true: str = r"assert(?! not)|assertTrue|isTrue|True|ok"
    expects_false: str = r"assert not|assertFalse|isFalse|False"

    # placeholder

    #: The node types whose functions are at the top level of a file.
    top_level_nodes: tuple[str, ...] = ()
    #: Matches the whole name of a method that the language calls, and that may do nothing.
    special_methods: str = NEVER
    #: Matches the whole dotted name of a call that does what `throw` does in other languages.
    throwing_calls: str = NEVER
    #: Matches a class's heading. The last group that takes part holds its base classes.
    base_classes: str = r"(?:extends|:) (\w+)"

    # error-swallowed

    #: Matches in the heading of a handler that catches nearly every error.
    broad_errors: str = NEVER

    def is_declaration_only(self, function: syntax.Node, owner: syntax.Node | None) -> bool:
        """Return whether a function of the class `owner` has a body only for the syntax's sake."""
        return False

    def must_return_value(self, method: syntax.Node) -> bool:
        """Return whether a method promises a value, in a way that no compiler enforces."""
        return False

    def may_stay_unimplemented(self, method: syntax.Node, name: str) -> bool:
        """Return whether an interface demands the method, and types often have no use for it."""
        return False

    def catches_everything(self, handler: syntax.Node) -> bool:
        """Return whether a handler names no error, or one of `broad_errors`."""
        caught = " ".join(map(syntax.text, syntax.parts(handler)[:-1]))
        return not caught or bool(re.search(self.broad_errors, caught))

    def suppresses_everything(self, call: syntax.Node) -> bool:
        """Return whether a call drops every error of the code that it guards."""
        return False

    def error_callback(self, call: syntax.Node) -> syntax.Node | None:
        """Return the function that a call is given to handle errors with, if any."""
        return None

    def rethrowing(self, handler: syntax.Node) -> str | None:
        """Return code to put in place of a handler, call or callback so that errors get out."""
        return None
