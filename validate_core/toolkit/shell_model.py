"""The values that `shell.parse` returns. Every position is an index into the parsed text."""

from __future__ import annotations

from typing import Literal, NamedTuple

BlockKind = Literal["subshell", "group", "substitution", "if", "for", "while", "case", "function"]


class Word(str):
    """A word without its quotes. `$NAME`, `$(...)` and globs stay as they are written."""

    #: The word as it is written, with its quotes.
    raw: str
    start: int
    end: int


class Redirect(NamedTuple):
    """A redirection, such as `> out.txt`, `2>&1` or a here-document."""

    #: Without the descriptor: ">", ">>", ">&", "&>", "<", "<<", "<<<" and so on.
    operator: str
    target: Word
    descriptor: str = ""
    #: The text of a here-document or a here-string.
    body: str | None = None

    @property
    def writes_file(self) -> bool:
        is_duplicate = self.operator == ">&" and (self.target.isdigit() or self.target == "-")
        return ">" in self.operator and not is_duplicate


class Block(NamedTuple):
    """A construct that holds commands. Two blocks are equal only if they are the same one."""

    kind: BlockKind
    start: int
    #: What a `for` loops over, or a `case` looks at.
    words: tuple[Word, ...] = ()


class Command(NamedTuple):
    """A simple command. One that only assigns, or redirects a whole block, has no words."""

    #: The program and its arguments.
    words: tuple[Word, ...]
    #: Each `NAME=value` before the program.
    assignments: tuple[Word, ...]
    redirects: tuple[Redirect, ...]
    #: The operators right before and after it: "&&", "||", "|", "&", ";" (also a newline) or "".
    before: str
    after: str
    #: It follows a `!`.
    is_negated: bool
    #: The blocks around it, outermost first.
    inside: tuple[Block, ...]
    #: Its source, without a `!` or the body of a here-document.
    text: str
    start: int
    end: int

    @property
    def program(self) -> str:
        """The first word without its folder, or "" if there is none."""
        return self.words[0].rpartition("/")[2] if self.words else ""


class Script(NamedTuple):
    #: All simple commands, nested ones too, in the order in which they start in the text.
    commands: tuple[Command, ...]
    #: False if the text is unfinished or could not be parsed. The commands are then a guess.
    is_valid: bool
