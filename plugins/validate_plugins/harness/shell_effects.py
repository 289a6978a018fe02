"""What a shell command would run and write, as far as its words tell."""

from __future__ import annotations

import itertools
import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

_HERE_DOCUMENT = re.compile(r"<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n(.*?)\n\s*\2\b", re.DOTALL)
_OPERATOR = "();<>|&`\n"
_SHELLS = ("sh", "bash", "zsh", "dash", "eval")
_OURS = ("validate", "validate_core", "validate-runner")
# Their arguments are only words, never a program to start.
_PRINTERS = ("echo", "printf", "grep", "rg", "git", "gh", "cat", "ls", "man", "sed", "awk")
# What may stand before a program's name: a keyword, a launcher with its options, or a variable.
_LEAD_IN = re.compile(
    r"if|then|else|elif|do|while|until|[!{]|(\S*/)?(sudo|env|time|timeout|nice|nohup)|command|exec"
    r"|uv|poetry|run|-.*|\d+[smh]?|\w+=.*"
)
_WRITE_ALL = ("rm", "rmdir", "mv", "tee", "touch", "truncate", "chmod", "unlink", "mkdir")
_WRITE_LAST = ("cp", "ln", "install", "rsync")
_EDIT_IN_PLACE = ("sed", "perl", "yq")
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl")
_WRITING_CODE = re.compile(r"""write|dump\(|unlink|remove|rmtree|['"][wa]b?\+?['"]""")
_QUOTED = re.compile(r"""['"]([^'"\s]+)['"]""")


class Step(NamedTuple):
    """One simple command."""

    words: list[str]
    redirected: list[str]

    @property
    def _programs(self) -> list[str]:
        return [posixpath.basename(word) for word in self.words]

    @property
    def validate_arguments(self) -> list[str]:
        """What validate is given, also behind a launcher such as `env` or `uv run`."""
        names = self._programs
        start = next((index for index, name in enumerate(names) if name in _OURS), None)
        if start is None or names[0] in _PRINTERS:
            return []
        return list(itertools.dropwhile(_OURS.__contains__, self.words[start + 1 :]))

    @property
    def written(self) -> list[str]:
        first, *rest = [*itertools.dropwhile(_LEAD_IN.fullmatch, self.words)] or [""]
        program = posixpath.basename(first)
        files = [word for word in rest if not word.startswith("-")]
        in_place = any(re.match(r"-[a-zA-Z]*i|--in-?place", word) for word in rest)
        if program in _WRITE_ALL or (program in _EDIT_IN_PLACE and in_place):
            return self.redirected + files
        if program == "find" and not {"-delete", "rm"}.isdisjoint(rest):
            return self.redirected + list(itertools.takewhile(files.__contains__, rest))
        if program == "dd":
            return self.redirected + [word[3:] for word in rest if word.startswith("of=")]
        if _INTERPRETER.fullmatch(program) and _WRITING_CODE.search(code := " ".join(rest)):
            return self.redirected + _QUOTED.findall(code)
        return self.redirected + (files[-1:] if program in _WRITE_LAST else [])


def steps(command: str, depth: int = 0) -> Iterator[Step]:
    for step in _split(command):
        yield step
        if depth < 3:
            is_script = posixpath.basename("".join(step.words[:1])) in _SHELLS
            for word in step.words[1:]:
                for inner in [word] if is_script else re.findall(r"\$\(([^()]*)\)", word):
                    yield from steps(inner, depth + 1)


def _split(command: str) -> Iterator[Step]:
    # A here-document becomes one more word of its command.
    command = _HERE_DOCUMENT.sub(lambda found: f" {shlex.quote(found[4])} {found[3]}", command)
    lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars=_OPERATOR)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = list(lexer)
    except ValueError:
        # Safe: the words are still looked at, and the stop hook checks the work whatever they say.
        tokens = command.split()
    step, is_target = Step([], []), False
    for token in tokens:
        if token and not token.strip(_OPERATOR):
            is_target = ">" in token
            if not is_target and "<" not in token:
                yield step
                step = Step([], [])
        else:
            (step.redirected if is_target else step.words).append(token)
            is_target = False
    yield step
