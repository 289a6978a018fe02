"""What can be told of a shell command without running it."""

from __future__ import annotations

import re
import shlex

_IDLE = frozenset(("true", ":", "echo", "printf", "sleep", "cd", "pwd", "set", "touch"))
_EXCUSED = re.compile(r"(\|\||;)\s*(true|:|exit 0|echo\b[^;&|]*)\s*$|--exit-zero\b")
_EMPTY_PROGRAM = re.compile(
    r"""(python[\d.]* -c|node -e) ["']?(pass|(sys\.|process\.)?exit\(0?\)|print\([^()]*\))?["']?"""
)


def cannot_fail(command: str | None, depth: int = 0) -> bool:
    """Whether it ends with 0 whatever the code is like."""
    if not command or "$(" in command or "`" in command or depth > 3:
        return False
    if _EMPTY_PROGRAM.fullmatch(command.strip()):
        return True
    return all(_is_idle(step, depth) for step in _steps(command))


def ignores_failure(command: str | None) -> bool:
    return bool(_EXCUSED.search(command or ""))


def _steps(command: str) -> list[list[str]]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=";&|\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    steps: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(";&|\n"):
                steps.append([])
            else:
                steps[-1].append(word)
    except ValueError:
        return [[command]]  # Safe: the shell refuses it too, so the check fails.
    return [step for step in steps if step and not step[0].startswith("#")]


def _is_idle(step: list[str], depth: int) -> bool:
    program = step[0].rpartition("/")[2] if step[0].startswith("/") else step[0]
    if program in ("sh", "bash") and step[1:2] == ["-c"]:
        return cannot_fail(" ".join(step[2:3]), depth + 1)
    return program in _IDLE or step in (["exit"], ["exit", "0"]) or step[1:] == ["--version"]
