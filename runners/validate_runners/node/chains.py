"""A `package.json` script as a chain of links, which can be run one at a time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.api import shell


@dataclass(frozen=True)
class ScriptLink:
    """What stands between two of `&&` and `;`: a command, with any `|` or `||` after it."""

    text: str
    #: Its words as they are written, up to the first pipe, `||` or redirection.
    words: tuple[str, ...]
    #: The shell would carry on if it failed.
    may_fail: bool = False


def split(script: str) -> list[ScriptLink]:
    """Return the links. A script with loops, groups or background jobs is one, with no words."""
    parsed = shell.parse(script)
    commands = [each for each in parsed.commands if not _is_substituted(each)]
    if not parsed.is_valid or not all(map(_can_run_alone, commands)):
        return [ScriptLink(script, ())]
    groups: list[list[shell.Command]] = []
    for command in commands:
        if command.before in ("|", "||"):
            groups[-1].append(command)
        else:
            groups.append([command])
    links = []
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        may_fail = following is not None and (group[-1].after != "&&" or _ends_or_true(following))
        links.append(ScriptLink(_text(script, group), _leading_words(group[0]), may_fail))
    return links


def _is_substituted(command: shell.Command) -> bool:
    return any(block.kind == "substitution" for block in command.inside)


def _can_run_alone(command: shell.Command) -> bool:
    has_here_document = any(each.operator in ("<<", "<<-") for each in command.redirects)
    return not (command.inside or command.is_negated or command.after == "&" or has_here_document)


def _ends_or_true(group: Sequence[shell.Command]) -> bool:
    return group[-1].before == "||" and group[-1].text == "true"


def _leading_words(command: shell.Command) -> tuple[str, ...]:
    end = command.redirects[0].target.start if command.redirects else command.end
    return tuple(word.raw for word in (*command.assignments, *command.words) if word.start < end)


def _text(script: str, group: Sequence[shell.Command]) -> str:
    """Return the source of `group` on one line, with one space wherever it has any."""
    text = ""
    for command in group:
        if text:
            text += f" {command.before} "
        targets = (redirect.target for redirect in command.redirects)
        position = command.start
        for word in sorted((*command.assignments, *command.words, *targets), key=lambda w: w.start):
            text += re.sub(r"(\s|\\\n)+", " ", script[position : word.start]) + word.raw
            position = word.end
    return text
