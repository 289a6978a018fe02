"""The programs that a shell command starts, as far as its text shows them."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

_SHELL_WORDS = ("if", "then", "else", "elif", "do", "while", "until", "!", "{", "}", "fi", "done")
#: These start the program that follows them.
_WRAPPERS = ("env", "time", "exec", "nohup", "sudo", "timeout", "npx", "bunx", "uvx", "xargs")
_RUNNERS = re.compile(r"(uv|poetry|pdm|hatch|pipx|pipenv) run|(npm|pnpm|yarn|bundle) (exec|dlx)")
_SHELLS = ("sh", "bash", "zsh", "dash")
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|(ba|z|da)?sh")
_BEFORE_PROGRAM = re.compile(r"\w+=.*|-.*|[\d.]+[smh]?", re.DOTALL)


def invocations(command: str) -> Iterator[list[str]]:
    """Each program's bare name and its arguments: `uv run python -m x a` gives ["x", "a"]."""
    for words in _simple_commands(command):
        words = _unwrapped(words)
        if not words:
            continue
        flag = next((word for word in words[1:-1] if re.fullmatch("-[a-z]*c", word)), None)
        if words[0] in _SHELLS and flag:
            yield from invocations(words[words.index(flag) + 1])
        elif _INTERPRETER.fullmatch(words[0]) and not flag and _runs_a_file(words):
            yield _unwrapped(words[1:]) or words
        else:
            yield words


def _runs_a_file(words: list[str]) -> bool:
    """`sh -n` only reads its script, and `node -e` is given code."""
    return words[1:2] != ["-n" if words[0] in _SHELLS else "-e"]


def _simple_commands(command: str) -> Iterator[list[str]]:
    text = re.sub(r"(?m)^\s*#.*", "", command.replace("\\\n", " "))
    lexer = shlex.shlex(text, posix=True, punctuation_chars="();|&\n`")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = list(lexer)
    except ValueError:
        # Safe: its words are still read, more loosely.
        tokens = re.findall(r"[();|&\n`]|[^\s();|&`'\"]+", text)
    words: list[str] = []
    for token in [*tokens, ";"]:
        if token.strip("();|&\n`") or not token:
            words.append(token)
        else:
            yield words
            words = []


def _unwrapped(words: list[str]) -> list[str]:
    while words:
        name = words[0].rpartition("/")[2]
        if _RUNNERS.fullmatch(" ".join(words[:2])):
            words = words[2:]
        elif name in _SHELL_WORDS + _WRAPPERS or _BEFORE_PROGRAM.fullmatch(words[0]):
            words = words[1:]
        else:
            return [name, *words[1:]]
    return []
