"""Tells, without running it, whether a shell command can fail."""

from __future__ import annotations

import re
from collections.abc import Sequence

from validate_core.api import installed_languages, shell
from validate_plugins.guard.known_tools import hint_words

IDLE_PROGRAMS = frozenset(("true", ":", "echo", "printf", "sleep", "cd", "pwd", "set", "touch"))
_ENDS_IN_SUCCESS = re.compile(r"(\|\||;)\s*(true|:|exit 0|echo\b[^;&|]*)\s*$")
#: A program in an interpreter's `-c` or `-e` that does nothing, prints, or exits with 0.
_EMPTY_PROGRAM = re.compile(r"(pass|(\w+\.)?exit\(0?\)|print\([^()]*\))?")
_MAX_DEPTH = 3


def cannot_fail(command: str | None, depth: int = 0) -> bool:
    """Return whether the command exits with 0 whatever the code is like."""
    if not command or "$(" in command or "`" in command or depth > _MAX_DEPTH:
        return False
    script = shell.parse(command)
    # Safe: the shell refuses an invalid script too, so the check fails.
    if not script.is_valid:
        return False
    if len(script.commands) == 1 and _runs_empty_program(script.commands[0].words):
        return True
    return all(_is_idle(step, depth) for step in script.commands)


def ignores_failure(command: str | None) -> bool:
    """Return whether the command discards its tool's exit code."""
    if not command:
        return False
    options = (rf"{re.escape(option)}\b" for option in hint_words("never_fails_with"))
    return bool(_ENDS_IN_SUCCESS.search(command)) or any(re.search(o, command) for o in options)


def is_interpreter(program: str) -> bool:
    languages = installed_languages().values()
    return any(re.fullmatch(language.commands.interpreters, program) for language in languages)


def _runs_empty_program(words: Sequence[str]) -> bool:
    if len(words) != 3 or words[1] not in ("-c", "-e") or not _EMPTY_PROGRAM.fullmatch(words[2]):
        return False
    return is_interpreter(words[0])


def _is_idle(step: shell.Command, depth: int) -> bool:
    words = step.words
    if not words or step.assignments or step.is_negated or step.inside:
        return False
    # A relative path is the project's own script, whatever its name.
    program = step.program if words[0].startswith("/") else words[0]
    if program in ("sh", "bash") and words[1:2] == ("-c",):
        return cannot_fail(shell.inline_script(words), depth + 1)
    is_exit = words in (("exit",), ("exit", "0"))
    return program in IDLE_PROGRAMS or is_exit or words[1:] == ("--version",)
