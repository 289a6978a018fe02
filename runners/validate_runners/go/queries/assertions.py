"""How Go's tests assert: with `if` and `t.Fatal`, or with testify and its like."""

from __future__ import annotations

import re
from dataclasses import replace

from validate_core.api import syntax

_TEST_HANDLE = re.compile(r"t|tb|tt|b|t\d|\w+\.T\(\)|\w+\.t")
_SUITE_METHODS = (
    r"(Not)?(Equal|Nil|Empty|Zero|Contains|Panics|Same|Regexp|Error|Exactly)\w*"
    r"|(NoError|True|False|Len|Greater|Less|InDelta|ElementsMatch|IsType|JSONEq|Fail)\w*"
)
#: The names that say the same in the English of other libraries.
_SYNONYMS = {
    **dict.fromkeys(("Error", "NotZero", "Implements"), "NotNil"),
    **dict.fromkeys(("NoError", "NilError", "NoErr"), "Nil"),
    **dict.fromkeys(("EqualValues", "EqualError", "Exactly", "JSONEq", "YAMLEq"), "Equal"),
    **dict.fromkeys(("ErrorContains", "Subset"), "Contains"),
    **dict.fromkeys(("InDelta", "InEpsilon"), "Near"),
    **dict.fromkeys(("Assert", "Check"), "True"),
    "Len": "Length",
}
_EXPECTED_FIRST = ("Equal", "EqualValues", "Exactly", "JSONEq", "YAMLEq", "InDelta", "InEpsilon")


class GoAssertions(syntax.AssertionQueries):
    calls = (
        r"(assert|require|Assert|Require|is|must)\.(?!New$)[A-Z]\w*"
        rf"|(s|ts|\w*[sS]uite)\.({_SUITE_METHODS})|\w*\.(assert|require)[A-Z]\w*"
    )
    failing_calls = r"(?!(fmt|s?log|logger|http|errors)\.Error)\w+\.((Error|Fatal)f?|Fail(Now)?)"
    equality_calls = r"reflect\.DeepEqual|errors\.Is|\w+\.Equal"
    fluent_calls = ()

    def plain_call(self, link: syntax.Link) -> syntax.Link:
        name, arguments = link.name.removesuffix("f"), list(link.arguments)
        if arguments and _TEST_HANDLE.fullmatch(syntax.text(arguments[0])):
            del arguments[0]
        if name in _EXPECTED_FIRST:
            arguments[:2] = reversed(arguments[:2])
        return replace(link, name=_SYNONYMS.get(name, name), arguments=arguments)
