"""Shell text as the simple commands in it. Nothing is run or expanded. See docs/api/toolkit.md."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar

from validate_core.lazy import lazy_imports
from validate_core.toolkit.shell_model import Block, Command, Redirect, Script, Word

with lazy_imports():
    from validate_core.toolkit import shell_parser, shell_tokens

__all__ = [
    "Block",
    "Command",
    "Redirect",
    "Script",
    "Word",
    "inline_script",
    "parse",
    "unquote",
    "unwrap",
    "walk",
]

_SHELLS = ("sh", "bash", "zsh", "dash")
#: Programs that start the command after them, each with its options that take a value.
_WRAPPERS = {
    "command": (),
    "env": ("-u", "--unset", "-C", "--chdir"),
    "exec": ("-a",),
    "nice": ("-n", "--adjustment"),
    "nohup": (),
    "sudo": ("-u", "--user", "-g", "--group"),
    "time": ("-f", "--format", "-o", "--output"),
    "timeout": ("-k", "--kill-after", "-s", "--signal"),
}
_MAX_INLINE_DEPTH = 8
_Text = TypeVar("_Text", bound=str)


def parse(text: str) -> Script:
    """Return the simple commands in `text`. Never raises: see `Script.is_valid`."""
    return shell_parser.parse(text)


def walk(text: str) -> Iterator[Command]:
    """Yield each command in `text`, followed by those that it hands to `sh -c` or `eval`."""
    return _walk(text, 0)


def _walk(text: str, depth: int) -> Iterator[Command]:
    for command in parse(text).commands:
        yield command
        script = inline_script(unwrap(command.words))
        if script and depth < _MAX_INLINE_DEPTH:
            yield from _walk(script, depth + 1)


def unquote(word: str) -> str:
    """Return one word without its quotes and escapes."""
    return shell_tokens.unquote(word, 0, len(word), shell_tokens.substitutions(word, 0, len(word)))


def unwrap(words: Sequence[_Text], wrappers: Collection[str] = ()) -> tuple[_Text, ...]:
    """Return the command behind `env`, `time`, `sudo` and the like, and behind any `NAME=value`.

    `wrappers` names more of them, in one word or two: "xargs", "bundle exec".
    """
    at, valued = 0, None
    while at < len(words):
        word = words[at]
        name = word.rpartition("/")[2]
        if re.match(r"[A-Za-z_]\w*=", word):
            at += 1
        elif at + 1 < len(words) and f"{name} {words[at + 1]}" in wrappers:
            at, valued = at + 2, _WRAPPERS.get(name, ())
        elif name in _WRAPPERS or name in wrappers:
            at, valued = at + 1, _WRAPPERS.get(name, ())
        elif valued is not None and re.fullmatch(r"-.*|[\d.]+[smhd]?|[!{]", word, re.DOTALL):
            # An option, a duration, or what `time` may have before its command.
            at += 2 if word in valued else 1
        else:
            break
    return tuple(words[at:])


def inline_script(words: Sequence[str]) -> str | None:
    """Return the shell text that `sh -c TEXT` or `eval TEXT` runs; None for any other command."""
    program = words[0].rpartition("/")[2] if words else ""
    if program == "eval":
        return " ".join(words[1:])
    if program not in _SHELLS:
        return None
    has_script = False
    arguments = iter(words[1:])
    for word in arguments:
        if not word.startswith(("-", "+")):
            return str(word) if has_script else None
        if not word.startswith("--"):
            has_script = has_script or "c" in word
            if "o" in word.lower():
                next(arguments, None)
    return None
