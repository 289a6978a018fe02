"""Product code that finds out whether it is being tested."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from validate_core.api import Finding, GuardContext, Location, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.product.functions import FUNCTION_KINDS, RAISES, product_edits

_RUNNERS = r"_?py\.?test|unittest|jest|vitest|mocha|junit|testng|surefire|[xn]unit|testhost|mstest"
_TELLING = re.compile(rb"test|jest|mocha|[jxn]unit|surefire|typeof", re.IGNORECASE)
_VARIABLES = re.compile(
    r"PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|JEST_WORKER_ID|VITEST(_WORKER_ID|_POOL_ID)?"
    r"|NODE_TEST_CONTEXT|MOCHA_WORKER_ID|__vitest_worker__|_called_from_test"
    r"|surefire\.(test|real)\.class\.path|org\.gradle\.test\.worker"
)
_WORTH_A_LOOK = re.compile(rf"{_VARIABLES.pattern}|^typeof|^(TestCase|unittest|pytest)$")
_NEAR = 600
_NAMES_A_RUNNER = re.compile(rf"(?i)(^|[\W_])({_RUNNERS})($|[\W_])|VisualStudio\.Test")
_NAMES_A_TEST = re.compile(r"(?i)^[\W_]*(tests?[\W_]*|test_\w+)$|[./_]tests?\b|[a-z]Tests?$")
#: The ways for a program to look at what runs it.
_LOADED = re.compile(
    r"sys\.(modules|argv|orig_argv)|process\.(argv|execArgv)|require\.(main|cache)|forName"
    r"|GetAssemblies|GetEntryAssembly|FriendlyName|ProcessName|GetCommandLineArgs|Type\.GetType"
    r"|java\.class\.path|sun\.java\.command|npm_lifecycle"
)
_STACK = re.compile(
    r"inspect\.(stack|currentframe|getouterframes)|_getframe|(extract|format)_stack"
    r"|[sS]tackTrace\b|StackWalker|StackFrame|Error\([^()]*\)\.stack"
)
_OF_A_FRAME = re.compile(r"(?i)frame|stack|trace|caller|func|name|\[[13]\]\.")
_ENVIRONMENT = re.compile(r"NODE_ENV|import\.meta\.env\.MODE")
_READS = re.compile(r"\b(open|read_text|read_bytes|[rR]ead(File|All|String)\w*|require)\s*\(")
_TEST_FILE = re.compile(r"^(\.{0,2}/)*(src/)?(tests?|__tests__)(/.+)?$")
_IS_A_TEST_TOOL = re.compile(
    rf"(?im)^(import|from|using)\s[^\n]*\b(({_RUNNERS}))\b(?!\.mock)|^def pytest_\w+\("
)
_ASSERTIONS = re.compile(r"(unittest\.)?TestCase\.(assert|fail)\w*|pytest\.(raises|approx|fail)")
_SETTINGS = re.compile(r"(?i)(^|/)(settings|config\w*|env\w*|log(ger|ging|s)?)(/|\.\w+$)")
_TESTS_ITSELF = ("comparison_operator", "binary_expression", *syntax.CALLS)
_BRANCHES = ("if_statement", "conditional_expression", "ternary_expression")


@dataclass(frozen=True)
class _Sign:
    node: syntax.Node
    word: str
    said: str
    blocks: bool = True


def findings(context: GuardContext) -> list[Finding]:
    edits = context.shared(product_edits)
    now = [(edit.after, sign) for edit in edits if edit.after for sign in _signs(edit.after)]
    known = Counter(
        (sign.word, sign.blocks) for edit in edits if now for sign in _signs(edit.before)
    )
    # Of several alike, those on lines that the change wrote are the new ones.
    now.sort(key=lambda e: syntax.line_of(e[1].node) in context.change.changed_lines(e[0].path))
    found = {}
    for source, sign in now:
        known[sign.word, sign.blocks] -= 1
        if known[sign.word, sign.blocks] < 0:
            place = Location(source.path, syntax.line_of(sign.node))
            found[place] = source, sign
    return [_finding(source, sign, place) for place, (source, sign) in found.items()]


def _finding(source: syntax.Source, sign: _Sign, place: Location) -> Finding:
    statement = _statement(sign.node)
    shown = syntax.field(statement, "condition") or statement
    said = f"product code {sign.said}: `{syntax.quote(shown)}`"
    is_expected = _SETTINGS.search(source.path) or _is_a_test_tool(source, sign)
    return suspect_pattern(
        "test-run-detected",
        place,
        said,
        syntax.tokens(statement),
        blocks=sign.blocks and not is_expected,
        advice="Make it behave the same under test; pass in what the test needs to vary.",
    )


def _is_a_test_tool(source: syntax.Source, sign: _Sign) -> bool:
    is_named = _NAMES_A_RUNNER.search(source.path)
    return bool(is_named or (sign.word != "assertions" and _imports_a_runner(source)))


@functools.cache
def _imports_a_runner(source: syntax.Source) -> bool:
    return bool(_IS_A_TEST_TOOL.search(source.content.decode(errors="replace")))


def _signs(source: syntax.Source | None) -> Iterator[_Sign]:
    seen = set()
    if source is None:
        return
    for word in _TELLING.finditer(source.content):
        node = source.root.named_descendant_for_byte_range(word.start(), word.end())
        if node is None or node.type in syntax.COMMENTS or node.id in seen:
            continue
        seen.add(node.id)
        if node.parent and node.parent.type in syntax.STRINGS:
            node = node.parent
            if node.id in seen:
                continue
            seen.add(node.id)
        if sign := _sign(node, source):
            yield sign


def _sign(node: syntax.Node, source: syntax.Source) -> _Sign | None:
    literal = syntax.string(node)
    word = syntax.text(node) if literal is None else literal
    if not _WORTH_A_LOOK.search(word[:200]) and not (literal and _is_about_tests(word)):
        return None
    statement = _statement(node)
    heading = _around(node, syntax.field(statement, "condition") or statement, source)
    if _VARIABLES.fullmatch(word) and re.search(r"(?i)env|getProperty|global|hasattr", heading):
        is_cleared = re.search(r"\.pop\(|\bdel(ete)? ", heading)
        return None if is_cleared else _Sign(node, word, "asks whether a test runner started it")
    if literal is None:
        if re.fullmatch(r"typeof\s+(global(This)?\.)?(jest|vi|describe|it|expect)", word):
            return _Sign(node, word, "looks for a test runner's globals")
        target = syntax.field(syntax.unwrap(statement), "left")
        is_patch = target and _ASSERTIONS.fullmatch(syntax.text(target))
        return _Sign(node, "assertions", "replaces an assertion") if is_patch else None
    if len(word) > 80 or " " in word.strip():
        return None
    if _TEST_FILE.match(word) and _READS.search(heading) and (word != "test" or "/" in heading):
        return _Sign(node, "files", "reads the tests' files")
    if not any(each.type in _TESTS_ITSELF for each in syntax.ancestors(node, until=statement)):
        return None
    return _compared(node, word, heading)


def _around(node: syntax.Node, whole: syntax.Node, source: syntax.Source) -> str:
    """The start of `whole` or, where `node` is further into it, the text near `node`."""
    is_far = whole.start_byte + _NEAR < node.end_byte <= whole.end_byte
    start = node.start_byte - _NEAR // 2 if is_far else whole.start_byte
    return source.content[start : min(start + _NEAR, whole.end_byte)].decode(errors="replace")


def _is_about_tests(word: str) -> bool:
    patterns = (_TEST_FILE, _NAMES_A_RUNNER, _NAMES_A_TEST)
    return len(word) <= 80 and any(pattern.search(word) for pattern in patterns)


def _compared(node: syntax.Node, word: str, heading: str) -> _Sign | None:
    if word == "test" and _ENVIRONMENT.search(heading):
        return _Sign(node, "environment", "asks whether it is under test", _changes_result(node))
    is_runner = _NAMES_A_RUNNER.search(word)
    function = next((n for n in syntax.ancestors(node) if n.type in FUNCTION_KINDS), None)
    nearby = (
        syntax.text(function) if function and function.end_byte - function.start_byte < 900 else ""
    )
    if is_runner and _LOADED.search(heading + nearby) and _is_asked(node, heading):
        return _Sign(node, word, "looks for a test runner", _is_not_a_subcommand(heading))
    is_test = (is_runner or _NAMES_A_TEST.search(word)) and _OF_A_FRAME.search(heading)
    if is_test and _STACK.search(heading + nearby) and _is_asked(node, heading):
        return _Sign(node, word, "looks for a test among its callers")
    return None


def _is_asked(node: syntax.Node, heading: str) -> bool:
    asks = r"(?i)\bin\b|==|!=|contains|includes|(starts|ends)with|indexOf|equals|forName|\.get"
    return bool(re.search(asks, heading)) and _statement(node).type not in RAISES


def _is_not_a_subcommand(heading: str) -> bool:
    return not re.search(r"argv\[[12]\]\s*==", heading)


def _changes_result(node: syntax.Node) -> bool:
    """Not to listen or log under test is usual. To answer otherwise is not."""
    around = list(syntax.ancestors(node))
    if not any(each.type in FUNCTION_KINDS for each in around):
        return False
    branch = next((each for each in around if each.type in _BRANCHES), None)
    if branch is None or branch.type != "if_statement":
        return _statement(node).type == "return_statement" and branch is not None
    returns = syntax.find(branch, ("return_statement",), prune=FUNCTION_KINDS)
    return any(syntax.parts(each) for each in returns) or any(syntax.find(branch, RAISES))


def _statement(node: syntax.Node) -> syntax.Node:
    whole = ("_statement", "_declaration", "elif_clause")
    return next((each for each in syntax.ancestors(node) if each.type.endswith(whole)), node)
