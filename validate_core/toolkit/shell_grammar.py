"""Splits shell text into words and operators, with tree-sitter-bash.

The tree is flattened, since its shape can't be relied on: it hangs a redirection on a whole list,
and after a long pipeline it reads the next line as more arguments. Its leaves are right.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

import tree_sitter
import tree_sitter_bash
from tree_sitter import Node

from validate_core.toolkit.shell_tokens import Span, Token, substitutions

_SUBSTITUTIONS = ("command_substitution", "process_substitution")
#: These lie within one word, whatever spaces and operators they hold.
_WITHIN_A_WORD = frozenset(
    (*_SUBSTITUTIONS, "string", "raw_string", "ansi_c_string", "translated_string", "array")
) | {"expansion", "arithmetic_expansion", "brace_expression", "subscript", "regex"}
_OPERATORS = ("&&", "||", "|", "|&", ";", "&", ";;", ";&", ";;&", "(", ")")
_REDIRECTS = ("file_redirect", "herestring_redirect", "heredoc_redirect")
# What the grammar misreads: `{placeholder}`, an escaped blank or letter, and all but ASCII, whose
# offsets in bytes would differ. The first branch keeps what must stay.
_MISREAD = re.compile(r"(<<-?[ \t]*\\\w|\\[!-/:-@\[-^`{-~\n]|\$\{)|\\.|\{\w+\}|[^\x01-\x7f]", re.S)
_BACKTICKS = re.compile(r"`(?:\\.|[^`\\])*+`", re.DOTALL)
_UNBROKEN = re.compile(r"(?:\\.|\S)+", re.DOTALL)


def tokens(text: str, start: int, end: int) -> list[Token] | None:
    """Return the tokens of `text[start:end]`, or None if the grammar refuses it."""
    source = _MISREAD.sub(lambda match: match[1] or "x" * len(match[0]), text[start:end])
    root = tree_sitter.Parser(_language()).parse(source.encode()).root_node
    if root.has_error:
        return None
    return [_moved(token, start) for token in _Flattener(source).flatten(root)]


@functools.cache
def _language() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_bash.language())


def _moved(token: Token, by: int) -> Token:
    inner = tuple((start + by, end + by) for start, end in token.substitutions)
    body = (token.body[0] + by, token.body[1] + by) if token.body else None
    return Token(token.kind, token.start + by, token.end + by, inner, body)


class _Flattener:
    def __init__(self, source: str) -> None:
        self._source = source
        self._tokens: list[Token] = []
        #: The end of the last leaf that was read.
        self._at = 0
        #: The span of the last `[[ ]]` or `(( ))`, in which operators are only words.
        self._expression = (0, 0)

    def flatten(self, root: Node) -> list[Token]:
        stack = [(root, root)]
        while stack:
            node, parent = stack.pop()
            stack.extend((child, node) for child in reversed(self._read(node, parent)))
        return self._tokens

    def _read(self, node: Node, parent: Node) -> list[Node]:
        """Add the node's own tokens, and return the children that are still to be read."""
        kind, (start, end) = node.type, node.byte_range
        if kind in ("comment", "heredoc_body", "heredoc_end", "program", "\n"):
            self._skip_to(start)
            self._at = start if kind in ("program", "\n") else end
            return node.children if kind == "program" else []
        if kind == "function_definition":
            self._add(Token("function", start, start))
            body = node.child_by_field_name("body") or node
            self._at = body.start_byte
            return [child for child in node.children if child.start_byte >= self._at]
        if kind == "case_item":
            self._add(Token("newline", start, start))
            self._at = next(child.end_byte for child in node.children if child.type == ")")
            return [child for child in node.children if child.start_byte >= self._at]
        if kind in ("[[", "((") and start >= self._expression[1]:
            closers = (child for child in parent.children if child.type in ("]]", "))"))
            self._expression = (start, next(closers, parent).end_byte)
        if kind == "command_substitution" and self._source[start:end].lstrip().startswith("`"):
            for span in self._substitutions(node):
                self._add(Token("word", *span, (span,)))
        elif kind in _WITHIN_A_WORD:
            start = end - len(self._source[start:end].lstrip())
            self._add(Token("word", start, end, tuple(self._substitutions(node))))
        elif node.child_count:
            return node.children
        elif parent.type in _REDIRECTS and not node.is_named and kind.startswith(("<", ">", "&>")):
            self._add_redirect(node, parent)
        elif kind in _OPERATORS and start >= self._expression[1]:
            self._add(Token("operator", start, end))
        else:
            for piece in _UNBROKEN.finditer(self._source, start, end):
                self._add(Token("word", *piece.span()))
        return []

    def _add_redirect(self, operator: Node, redirect: Node) -> None:
        start, end = operator.byte_range
        if operator.type.endswith("&-"):
            self._add(Token("redirect", start, end - 1))
            self._add(Token("word", end - 1, end))
        elif redirect.type == "heredoc_redirect":
            parts = {child.type: child for child in redirect.children}
            first, last = parts["heredoc_body"].start_byte, parts["heredoc_end"].start_byte
            # The grammar leaves out the blanks that open the body.
            first = self._source.rfind("\n", 0, first) + 1
            last = max(first, self._source.rfind("\n", 0, last) + 1)
            is_quoted = re.search(rb"""['"\\]""", parts["heredoc_start"].text or b"")
            inner = () if is_quoted else substitutions(self._source, first, last, in_quotes=True)
            self._add(Token("redirect", start, end, inner, (first, last)))
        else:
            self._add(Token("redirect", start, end))

    def _add(self, token: Token) -> None:
        """Add a token, or join it to the word that it touches."""
        last = self._tokens[-1] if self._tokens else None
        if last and last.kind == token.kind == "word" and self._touches(last, token):
            inner = last.substitutions + token.substitutions
            self._tokens[-1] = Token("word", last.start, token.end, inner)
        else:
            self._skip_to(token.start)
            self._tokens.append(token)
        self._at = token.end

    def _touches(self, first: Token, second: Token) -> bool:
        return not self._source[first.end : second.start].replace("\\\n", "")

    def _skip_to(self, position: int) -> None:
        is_in_expression = self._expression[0] < position < self._expression[1]
        if "\n" in self._source[self._at : position].replace("\\\n", "") and not is_in_expression:
            self._tokens.append(Token("newline", position, position))

    def _substitutions(self, root: Node) -> Iterator[Span]:
        stack = [root]
        while stack:
            node = stack.pop()
            start, end = node.byte_range
            if node.type not in _SUBSTITUTIONS:
                stack.extend(reversed(node.children))
                continue
            start = end - len(self._source[start:end].lstrip())
            if self._source[start] == "`":
                # The grammar takes `a` `b` for one substitution.
                yield from (pair.span() for pair in _BACKTICKS.finditer(self._source, start, end))
            else:
                yield start, end
