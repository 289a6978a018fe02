"""What a shell command would run and write, as far as its words tell."""

from __future__ import annotations

import itertools
import posixpath
import re
from collections.abc import Iterator

from validate_core.api import shell

_SHELLS = ("sh", "bash", "zsh", "dash", "eval")
_MAX_DEPTH = 3
_OUR_PROGRAMS = ("validate", "validate_core", "validate-runner")
# Their arguments are only words, never a program to start.
_PRINTERS = ("echo", "printf", "grep", "rg", "git", "gh", "cat", "ls", "man", "sed", "awk")
# Word by word, since options may stand between `uv` and `run`.
_LAUNCHERS = ("uv", "poetry", "run")
_WRITE_ALL = ("rm", "rmdir", "mv", "tee", "touch", "truncate", "chmod", "unlink", "mkdir")
_WRITE_LAST = ("cp", "ln", "install", "rsync")
_EDIT_IN_PLACE = ("sed", "perl", "yq")
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl")
_WRITING_CODE = re.compile(r"""write|dump\(|unlink|remove|rmtree|['"][wa]b?\+?['"]""")
_QUOTED = re.compile(r"""['"]([^'"\s]+)['"]""")


def commands_in(text: str, depth: int = 0) -> Iterator[shell.Command]:
    """Yield each command in `text`, followed by those of any script that it hands to a shell."""
    for command in shell.parse(text).commands:
        yield command
        program, arguments = _program_and_arguments(command)
        if program in _SHELLS and depth < _MAX_DEPTH:
            inline = shell.inline_script([program, *arguments]) or ""
            for script in (inline, *_inputs(command)):
                yield from commands_in(script, depth + 1)


def validate_arguments(command: shell.Command) -> list[str]:
    """Return the arguments that `command` gives to validate, behind any launcher."""
    if command.program in _PRINTERS:
        return []
    for index, word in enumerate(command.words):
        if posixpath.basename(word) in _OUR_PROGRAMS:
            # `uvx --from validate-runner validate` names us twice.
            return list(itertools.dropwhile(_OUR_PROGRAMS.__contains__, command.words[index + 1 :]))
    return []


def written_paths(command: shell.Command) -> list[str]:
    """Return the paths that `command` may write to or remove."""
    redirected: list[str] = [each.target for each in command.redirects if each.writes_file]
    return redirected + _written_by_program(command)


def _written_by_program(command: shell.Command) -> list[str]:
    program, arguments = _program_and_arguments(command)
    files = [word for word in arguments if not word.startswith("-")]
    is_in_place = any(re.match(r"-[a-zA-Z]*i|--in-?place", word) for word in arguments)
    if program in _WRITE_ALL or (program in _EDIT_IN_PLACE and is_in_place):
        return files
    if program in _WRITE_LAST:
        return files[-1:]
    if program == "find" and ("-delete" in arguments or "rm" in arguments):
        return list(itertools.takewhile(files.__contains__, arguments))
    if program == "dd":
        return [word.removeprefix("of=") for word in arguments if word.startswith("of=")]
    if _INTERPRETER.fullmatch(program):
        code = " ".join([*arguments, *_inputs(command)])
        if _WRITING_CODE.search(code):
            return _QUOTED.findall(code)
    return []


def _program_and_arguments(command: shell.Command) -> tuple[str, list[str]]:
    words = shell.unwrap(command.words, _LAUNCHERS)
    return posixpath.basename(words[0]) if words else "", list(words[1:])


def _inputs(command: shell.Command) -> list[str]:
    """Return the text of the command's here-documents and here-strings."""
    return [redirect.body for redirect in command.redirects if redirect.body]
