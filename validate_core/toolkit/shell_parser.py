"""Groups the tokens of shell text into simple commands."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

from validate_core.lazy import lazy_imports
from validate_core.toolkit import shell_tokens
from validate_core.toolkit.shell_model import Block, BlockKind, Command, Redirect, Script, Word
from validate_core.toolkit.shell_tokens import Token

with lazy_imports():
    from validate_core.toolkit import shell_grammar

#: Text with none of these is flat, and needs no grammar.
_NEEDS_GRAMMAR = re.compile(
    r"[(`]|<<|\[\[|\$\[|\$\{(?!\w+\})|(?<![\w./-])(if|for|while|until|case|select|function)\s"
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(\[[^\]]*\])?\+?=")
#: Each word that opens a block, with the block's kind and the word that closes it.
_OPENERS: dict[str, tuple[BlockKind, str]] = {
    "(": ("subshell", ")"),
    "{": ("group", "}"),
    "if": ("if", "fi"),
    "for": ("for", "done"),
    "select": ("for", "done"),
    "while": ("while", "done"),
    "until": ("while", "done"),
    "case": ("case", "esac"),
}
_CLOSERS = frozenset(closer for _, closer in _OPENERS.values())
_CLAUSES = {"then": ("if",), "elif": ("if",), "else": ("if",), "do": ("for", "while")}
_MAX_DEPTH = 100


@functools.lru_cache(maxsize=256)
def parse(text: str) -> Script:
    parser = _ShellParser(text, ())
    parser.read(0, len(text))
    commands = sorted(parser.commands, key=lambda command: command.start)
    return Script(tuple(commands), parser.is_valid)


class _ShellParser:
    """Reads a script, or the inside of one substitution."""

    def __init__(self, text: str, outer: tuple[Block, ...]) -> None:
        self.commands: list[Command] = []
        self.is_valid = True
        self._text = text
        self._outer = outer
        #: The open blocks, each with the word that closes it.
        self._open: list[tuple[Block, str]] = []
        self._before = ""
        #: A block has just closed, so an operator may follow.
        self._follows_block = False
        #: The words that are being read belong to a `for` or a `case`.
        self._in_header = False
        self._in_function_header = False
        self._start_command()

    def _start_command(self) -> None:
        self._words: list[Word] = []
        self._assignments: list[Word] = []
        self._redirects: list[Redirect] = []
        #: A redirection that still lacks its target, with its descriptor.
        self._redirect: tuple[Token, str] | None = None
        self._is_negated = False
        self._span: tuple[int, int] | None = None

    def read(self, start: int, end: int) -> None:
        for token in self._tokens(start, end):
            source = self._text[token.start : token.end]
            if token.kind == "word":
                self._read_word(token, source)
            elif token.kind == "redirect":
                self._read_redirect(token)
            elif token.kind == "newline":
                self._read_newline()
            elif token.kind == "operator":
                self._read_operator(token, source)
            elif token.kind == "function":
                self._in_function_header = True
            else:
                self.is_valid = False
            for span in token.substitutions:
                self._read_substitution(*span)
        self._end_list()
        self._require(not self._open)

    def _tokens(self, start: int, end: int) -> Iterable[Token]:
        if _NEEDS_GRAMMAR.search(self._text, start, end):
            tokens = shell_grammar.tokens(self._text, start, end)
            if tokens is not None:
                return tokens
            self.is_valid = False
        return shell_tokens.tokens(self._text, start, end)

    def _read_word(self, token: Token, source: str) -> None:
        word = Word(shell_tokens.unquote(self._text, token.start, token.end, token.substitutions))
        word.raw, word.start, word.end = source, token.start, token.end
        if self._redirect:
            self._finish_redirect(self._redirect, word)
        elif self._in_header:
            self._read_header_word(word)
        elif self._span is None and self._read_keyword(source, token.start):
            pass
        else:
            is_assignment = not self._words and _ASSIGNMENT.match(source)
            (self._assignments if is_assignment else self._words).append(word)
            self._extend(token.start, token.end)

    def _read_keyword(self, keyword: str, start: int) -> bool:
        """Return False if it is no keyword."""
        if keyword == "!":
            self._is_negated = not self._is_negated
        elif keyword in _OPENERS:
            self._open_block(keyword, start)
        elif keyword in _CLOSERS:
            self._close_block(keyword)
        elif keyword in _CLAUSES:
            self._require(bool(self._open) and self._open[-1][0].kind in _CLAUSES[keyword])
            self._end_list()
        else:
            return False
        return True

    def _read_header_word(self, word: Word) -> None:
        is_case = self._open[-1][0].kind == "case"
        if len(self._words) == 1 and word.raw == ("in" if is_case else "do"):
            self._end_command("")
        else:
            self._words.append(word)

    def _read_redirect(self, token: Token) -> None:
        self._require(self._redirect is None)
        descriptor = ""
        last = self._words[-1] if self._words else None
        if last and last.end == token.start and last.raw.isdigit() and self._text[last.end] != "&":
            descriptor = str(self._words.pop())
        self._redirect = (token, descriptor)
        self._extend(token.start, token.end)

    def _finish_redirect(self, pending: tuple[Token, str], target: Word) -> None:
        token, descriptor = pending
        operator = self._text[token.start : token.end]
        body = self._text[slice(*token.body)] if token.body else None
        if operator == "<<<":
            body = str(target)
        self._redirects.append(Redirect(operator, target, descriptor, body))
        self._redirect = None
        self._extend(target.start, target.end)

    def _read_newline(self) -> None:
        if self._span or self._follows_block or self._in_header:
            self._end_command(";")

    def _read_operator(self, token: Token, operator: str) -> None:
        if operator == "(":
            self._open_block(operator, token.start)
        elif operator == ")":
            self._close_block(operator)
        elif operator in (";;", ";&", ";;&"):
            self._require(bool(self._open) and self._open[-1][0].kind == "case")
            self._end_list()
        else:
            self._require(bool(self._span) or self._follows_block or self._in_header)
            self._end_command("|" if operator == "|&" else operator)

    def _read_substitution(self, start: int, end: int) -> None:
        inside = (*self._inside(), Block("substitution", start))
        if len(inside) > _MAX_DEPTH:
            self.is_valid = False
        elif not self._text.startswith("$((", start):
            inner = _ShellParser(self._text, inside)
            inner.read(start + (1 if self._text[start] == "`" else 2), end - 1)
            self.commands += inner.commands
            self._require(inner.is_valid)

    def _open_block(self, opener: str, start: int) -> None:
        self._end_command("")
        if len(self._open) >= _MAX_DEPTH:
            self.is_valid = False
            return
        kind, closer = _OPENERS[opener]
        self._open.append((Block("function" if self._in_function_header else kind, start), closer))
        self._in_function_header = False
        self._in_header = kind in ("for", "case")

    def _close_block(self, closer: str) -> None:
        self._end_list()
        if self._open and self._open[-1][1] == closer:
            self._open.pop()
        else:
            self.is_valid = False
        self._follows_block = True

    def _end_list(self) -> None:
        self._require(bool(self._span) or self._before not in ("&&", "||", "|"))
        self._end_command("")

    def _end_command(self, after: str) -> None:
        self._require(self._redirect is None)
        if self._in_header:
            block, closer = self._open[-1]
            words = self._words if block.kind == "case" else self._words[2:]
            is_arithmetic = block.kind == "for" and self._words[1:2] != ["in"]
            self._open[-1] = (block._replace(words=() if is_arithmetic else tuple(words)), closer)
        elif self._span:
            start, end = self._span
            command = Command(
                words=tuple(self._words),
                assignments=tuple(self._assignments),
                redirects=tuple(self._redirects),
                before=self._before,
                after=after,
                is_negated=self._is_negated,
                inside=self._inside(),
                text=self._text[start:end],
                start=start,
                end=end,
            )
            self.commands.append(command)
        self._before = after
        self._follows_block = self._in_header = False
        self._start_command()

    def _extend(self, start: int, end: int) -> None:
        self._span = (self._span[0] if self._span else start, end)

    def _inside(self) -> tuple[Block, ...]:
        return (*self._outer, *(block for block, _ in self._open))

    def _require(self, condition: bool) -> None:
        self.is_valid = self.is_valid and condition
