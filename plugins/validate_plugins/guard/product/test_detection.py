"""The rule `test-run-detected`: product code that finds out whether it is being tested."""

from __future__ import annotations

import enum
import functools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from validate_core.api import Finding, GuardContext, Location, ProductQueries, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.language_queries import product_queries
from validate_plugins.guard.product.frameworks import framework_patterns
from validate_plugins.guard.product.functions import FUNCTION_TYPES, RETURNS, THROWS, product_edits

_CONDITIONALS = syntax.node_types("conditionals")
_CONDITIONAL_EXPRESSIONS = syntax.node_types("conditional_expressions")
_COMPARISONS_AND_CALLS = syntax.node_types("comparisons", "calls")

_TEST_NAME = re.compile(r"(?i)^[\W_]*(tests?[\W_]*|test_\w+)$|[./_]tests?\b|[a-z]Tests?$")
_TEST_PATH = re.compile(r"^(\.{0,2}/)*(src/)?(tests?|__tests__)(/.+)?$")
#: Settings and logging may well differ under test.
_SETTINGS_PATH = re.compile(r"(?i)(^|/)(settings|config\w*|env\w*|log(ger|ging|s)?)(/|\.\w+$)")

# What the code around a suspect word does with it.
_READS_VARIABLE = re.compile(r"(?i)env|getProperty|global|hasattr")
_CLEARS_VARIABLE = re.compile(r"\.pop\(|\bdel(ete)? ")
_READS_FILE = re.compile(r"\b(open|read_text|read_bytes|[rR]ead(File|All|String)\w*|require)\s*\(")
_SEARCHES = re.compile(
    r"(?i)\bin\b|==|!=|contains|includes|(starts|ends)with|indexOf|equals|forName|\.get"
)
_CHOOSES_SUBCOMMAND = re.compile(r"argv\[[12]\]\s*==")

_CONTEXT_BYTES = 600
_MAX_FUNCTION_BYTES = 900
_MAX_NAME_LENGTH = 80


class _Method(enum.Enum):
    """A way to detect a test run. Its value completes "product code …"."""

    VARIABLE = "asks whether a test runner started it"
    MODE = "asks whether it is under test"
    GLOBALS = "looks for a test runner's globals"
    PROCESS = "looks for a test runner"
    STACK = "looks for a test among its callers"
    FILES = "reads the tests' files"
    ASSERTION = "replaces an assertion"


@dataclass(frozen=True)
class _Detection:
    source: syntax.Source
    node: syntax.Node
    method: _Method
    #: The variable, framework or test that is looked for, where the method leaves a choice.
    target: str = ""
    blocks: bool = True

    @property
    def key(self) -> object:
        """What stays the same when the code is moved or reworded."""
        return self.target or self.method, self.blocks

    @property
    def place(self) -> Location:
        return Location(self.source.path, syntax.line_of(self.node))


def findings(context: GuardContext) -> list[Finding]:
    edits = context.shared(product_edits)
    detections = [detection for edit in edits for detection in _detections(edit.after)]
    if not detections:
        return []
    at_base = Counter(detection.key for edit in edits for detection in _detections(edit.before))

    def is_on_changed_line(detection: _Detection) -> bool:
        return detection.place.line in context.change.changed_lines(detection.source.path)

    new = {}
    # Of several alike, those on lines that the change wrote are the new ones.
    for detection in sorted(detections, key=is_on_changed_line):
        at_base[detection.key] -= 1
        if at_base[detection.key] < 0:
            new[detection.place] = detection
    return list(map(_finding, new.values()))


def _finding(detection: _Detection) -> Finding:
    statement = _statement(detection.node)
    code = syntax.quote(syntax.field(statement, "condition") or statement)
    return suspect_pattern(
        "test-run-detected",
        detection.place,
        f"product code {detection.method.value}: `{code}`",
        syntax.tokens(statement),
        blocks=detection.blocks and not _is_expected(detection),
        advice="Make it behave the same under test; pass in what the test needs to vary.",
    )


def _is_expected(detection: _Detection) -> bool:
    """Return whether the file is settings, or is itself a tool for tests."""
    source = detection.source
    if _SETTINGS_PATH.search(source.path) or _names_framework(source.path, source):
        return True
    return detection.method is not _Method.ASSERTION and _extends_framework(source)


@functools.cache
def _extends_framework(source: syntax.Source) -> bool:
    code = source.content.decode(errors="replace")
    plugin = product_queries(source.language).framework_plugin
    return bool(framework_patterns().import_line.search(code) or re.search(plugin, code))


def _names_framework(text: str, source: syntax.Source) -> bool:
    namespaces = product_queries(source.language).framework_namespaces
    return bool(framework_patterns().name.search(text) or re.search(namespaces, text))


def _detections(source: syntax.Source | None) -> Iterator[_Detection]:
    if source is None:
        return
    for node in _candidate_nodes(source):
        string = syntax.string(node)
        word = syntax.text(node) if string is None else string
        if framework_patterns().variable.fullmatch(word):
            code = _code_around(node, source)
            if _READS_VARIABLE.search(code):
                if not _CLEARS_VARIABLE.search(code):
                    yield _Detection(source, node, _Method.VARIABLE, word)
                continue
        detect = _detection_by_code if string is None else _detection_by_string
        if detection := detect(node, word, source):
            yield detection


def _candidate_nodes(source: syntax.Source) -> Iterator[syntax.Node]:
    """Yield each name or string with a keyword in it. A file with none is not even parsed."""
    seen = set()
    for keyword in _keywords(product_queries(source.language)).finditer(source.content):
        node = source.root.named_descendant_for_byte_range(keyword.start(), keyword.end())
        if node is None or node.type in syntax.COMMENTS or node.id in seen:
            continue
        seen.add(node.id)
        if node.parent and node.parent.type in syntax.STRINGS:
            node = node.parent
            if node.id in seen:
                continue
            seen.add(node.id)
        yield node


@functools.cache
def _keywords(queries: ProductQueries) -> re.Pattern[bytes]:
    alternatives = (queries.framework_probe, *map(re.escape, framework_patterns().keywords))
    return re.compile("|".join(alternatives).encode(), re.IGNORECASE)


def _detection_by_code(node: syntax.Node, code: str, source: syntax.Source) -> _Detection | None:
    queries = product_queries(source.language)
    if re.fullmatch(queries.framework_probe, code):
        return _Detection(source, node, _Method.GLOBALS, code)
    if code in queries.assertion_owners:
        target = syntax.field(syntax.unwrap(_statement(node)), "left")
        if target and re.fullmatch(queries.assertion_functions, syntax.text(target)):
            return _Detection(source, node, _Method.ASSERTION)
    return None


def _detection_by_string(node: syntax.Node, word: str, source: syntax.Source) -> _Detection | None:
    if len(word) > _MAX_NAME_LENGTH or " " in word.strip():
        return None
    is_framework = _names_framework(word, source)
    is_test = is_framework or _TEST_NAME.search(word)
    if not (is_test or _TEST_PATH.match(word)):
        return None
    statement, code = _statement(node), _code_around(node, source)
    if _TEST_PATH.match(word) and _READS_FILE.search(code) and (word != "test" or "/" in code):
        return _Detection(source, node, _Method.FILES)
    inside = syntax.ancestors(node, until=statement)
    if not any(each.type in _COMPARISONS_AND_CALLS for each in inside):
        return None
    if word == "test" and framework_patterns().mode_variable.search(code):
        return _Detection(source, node, _Method.MODE, blocks=_changes_result(node))
    if not _SEARCHES.search(code) or statement.type in THROWS:
        return None
    queries, nearby = product_queries(source.language), code + _short_function_around(node)
    if is_framework and re.search(queries.process_inspection, nearby):
        blocks = not _CHOOSES_SUBCOMMAND.search(code)
        return _Detection(source, node, _Method.PROCESS, word, blocks)
    reads_stack = re.search(queries.stack_inspection, nearby)
    if is_test and reads_stack and re.search(queries.frame_access, code):
        return _Detection(source, node, _Method.STACK, word)
    return None


def _code_around(node: syntax.Node, source: syntax.Source) -> str:
    """Return the start of a node's statement or condition or, in a long one, the part near it."""
    statement = _statement(node)
    whole = syntax.field(statement, "condition") or statement
    is_far = whole.start_byte + _CONTEXT_BYTES < node.end_byte <= whole.end_byte
    start = node.start_byte - _CONTEXT_BYTES // 2 if is_far else whole.start_byte
    end = min(start + _CONTEXT_BYTES, whole.end_byte)
    return source.content[start:end].decode(errors="replace")


def _short_function_around(node: syntax.Node) -> str:
    """Return the code of the function that holds `node`, or "" if it is long or there is none."""
    function = next((each for each in syntax.ancestors(node) if each.type in FUNCTION_TYPES), None)
    if function is None or function.end_byte - function.start_byte >= _MAX_FUNCTION_BYTES:
        return ""
    return syntax.text(function)


def _changes_result(node: syntax.Node) -> bool:
    """Return whether a condition decides what its function returns or throws.

    It is usual not to listen or not to log under test.
    """
    ancestors = list(syntax.ancestors(node))
    if not any(each.type in FUNCTION_TYPES for each in ancestors):
        return False
    for branch in ancestors:
        if branch.type in _CONDITIONAL_EXPRESSIONS:
            return _statement(node).type in RETURNS
        if branch.type == "if_statement":
            returns = syntax.find(branch, RETURNS, prune=FUNCTION_TYPES)
            return any(map(syntax.parts, returns)) or any(syntax.find(branch, THROWS))
    return False


def _statement(node: syntax.Node) -> syntax.Node:
    """Return the nearest statement or declaration around `node`, or else `node`."""
    for ancestor in syntax.ancestors(node):
        if ancestor.type.endswith(("_statement", "_declaration")) or ancestor.type in _CONDITIONALS:
            return ancestor
    return node
