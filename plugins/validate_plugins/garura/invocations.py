"""The programs that a shell command starts, as far as its text shows them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence

from validate_core.api import shell

#: These start the program that follows them, beside those that `shell.unwrap` knows.
_WRAPPERS = (
    *("npx", "bunx", "uvx", "xargs"),
    *(f"{tool} run" for tool in ("uv", "poetry", "pdm", "hatch", "pipx", "pipenv")),
    *(f"{tool} {verb}" for tool in ("npm", "pnpm", "yarn", "bundle") for verb in ("exec", "dlx")),
)
_SHELLS = ("sh", "bash", "zsh", "dash")
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|(ba|z|da)?sh")
_MAX_DEPTH = 8


def invocations(text: str, depth: int = 0) -> Iterator[list[str]]:
    """Yield each program's bare name and arguments: `uv run python -m x a` gives ["x", "a"].

    Programs in a substitution come last, since they only serve the others.
    """
    for command in sorted(shell.parse(text).commands, key=_is_substituted):
        words = _unwrapped(command.words)
        if not words or command.words[:2] in (("command", "-v"), ("command", "-V")):
            continue
        script = shell.inline_script(words)
        if script is None:
            yield _program_run_by(words)
        elif depth < _MAX_DEPTH:
            yield from invocations(script, depth + 1)
    for body in _here_documents(text) if depth < _MAX_DEPTH else ():
        yield from invocations(body, depth + 1)


def _here_documents(text: str) -> list[str]:
    """Return the bodies of the here-documents, any of which may be piped to a shell."""
    redirects = (each for command in shell.parse(text).commands for each in command.redirects)
    return [each.body for each in redirects if each.body and each.operator != "<<<"]


def _is_substituted(command: shell.Command) -> bool:
    return any(block.kind == "substitution" for block in command.inside)


def _program_run_by(words: list[str]) -> list[str]:
    """Return the script or module that an interpreter runs, or else `words`."""
    if not _INTERPRETER.fullmatch(words[0]):
        return words
    # `sh -n` only reads its script, and `node -e` and `python -c` are given code.
    if words[1:2] == ["-n" if words[0] in _SHELLS else "-e"]:
        return words
    if any(re.fullmatch("-[a-z]*c", word) for word in words[1:-1]):
        return words
    script = list(itertools.dropwhile(lambda word: word.startswith("-"), words[1:]))
    return _unwrapped(script) or words


def _unwrapped(words: Sequence[str]) -> list[str]:
    """Return the command behind any wrappers, with its program's folder left out."""
    inner = [str(word) for word in shell.unwrap(words, _WRAPPERS)]
    return [inner[0].rpartition("/")[2], *inner[1:]] if inner else []
