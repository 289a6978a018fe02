"""Holding a `cli` surface's output to its `must_open`: names, subcommands, files and prose."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from validate_core.api import Evidence, Fault, Job, ProcessResult, shell

#: They say what kind of thing is shown, and the output need not repeat them.
_KINDS = frozenset(("page", "view", "screen", "report", "table", "list", "section", "line"))
_DESCRIBES = re.compile(
    r"\b(the|an?|is|are|of|for|with|that|each|its|when|shows?|prints?|lists)\b.|"
    r"\S (output|results?|text|message|listing)$|^(\S+\s+){5}",
    re.IGNORECASE,
)
_CALLED_A_COMMAND = re.compile(r"(?:the )?`?(.+?)`? (?:sub-?)?command", re.IGNORECASE)
_ARGUMENT = re.compile(r"-{0,2}[a-z][a-z\d:_-]*")


def check(
    job: Job,
    command: str,
    outcome: ProcessResult,
    entries: Sequence[str],
    run: Callable[[str], ProcessResult],
) -> Evidence:
    """`run` runs one more command as the target was run."""
    words = _words_of(command)
    program = _program(words, job)
    missing = [e for e in entries if not (_is_shown(e, outcome.lines()) or _is_written(e, job))]
    asked = {entry: _arguments(entry, program) for entry in missing}
    known = set(words)
    if program and any(not known.issuperset(each) for each in asked.values()):
        usage = run(f"{' '.join(word.raw for word in program)} --help")
        known.update(word for line in usage.lines() for word in _ARGUMENT.findall(line))
    output = outcome.tail()
    evidence = Evidence()
    for entry, arguments in asked.items():
        if not (arguments and known.issuperset(arguments)):
            evidence += _missed(entry, command, output, is_subcommand=bool(arguments))
        elif not set(words).issuperset(arguments):
            # Safe: the help shows that it is there, and we don't know what it needs to run.
            evidence += Evidence(notes=(Fault(f'"{entry}" is in the help, and was not run'),))
    return evidence


def _missed(entry: str, command: str, output: str, *, is_subcommand: bool) -> Evidence:
    if is_subcommand or not _DESCRIBES.search(entry):
        nor = ", nor does its `--help`" if is_subcommand else ""
        message = f'`{command}` does not show "{entry}"{nor}\n{output or "It printed nothing."}'
        return Evidence(faults=(Fault(message, rule="must-open"),))
    if not output:
        message = f'`{command}` printed nothing, so "{entry}" was not seen'
        return Evidence(faults=(Fault(message, rule="must-open", kind="unchecked"),))
    # Safe: no text can be held to a description, and the command ran and printed.
    message = f'"{entry}" describes the output of `{command}`, so a person has to compare them'
    return Evidence(notes=(Fault(message),))


def _is_shown(entry: str, lines: Iterable[str]) -> bool:
    """Return whether one line has the entry's words, whatever their case and number."""
    wanted = _stems(entry)
    if len(wanted) > 1 and wanted[-1] in _KINDS:
        wanted.pop()
    if not wanted:
        return any(entry in line for line in lines)
    return any(set(wanted) <= set(_stems(line)) for line in lines)


def _stems(text: str) -> list[str]:
    return [word.removesuffix("s") for word in re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", text.lower())]


def _is_written(entry: str, job: Job) -> bool:
    """Return whether it names a file with content, such as a report that the command writes."""
    if not re.fullmatch(r"\w[\w./-]{0,200}\.\w{1,8}", entry):
        return False
    return (job.cwd / entry).is_file() and (job.cwd / entry).stat().st_size > 0


def _words_of(command: str) -> Sequence[shell.Word]:
    commands = [each for each in shell.parse(command).commands if each.words]
    return commands[0].words if len(commands) == 1 else ()


def _program(words: Sequence[shell.Word], job: Job) -> Sequence[shell.Word]:
    """Return the words that start the product, without its arguments."""
    for count, word in enumerate(words[:4], 1):
        is_launched = count > 1 and words[count - 2] in ("-m", "-jar", "run", "exec")
        if (count < 3 and job.places.path(word)) or is_launched:
            return words[:count]
    return words[:1]


def _arguments(entry: str, program: Sequence[str]) -> list[str]:
    """Return the subcommands and options that the entry names, or none if it is other text."""
    called = _CALLED_A_COMMAND.fullmatch(entry)
    words = (called[1].lower() if called else entry).split()
    names = {*program, *(re.sub(r".*/|\.\w+$", "", word) for word in program)}
    arguments = [word for word in words if word not in names]
    is_command_line = bool(words) and words[0] in names
    if is_command_line:
        return [word for word in arguments if _ARGUMENT.fullmatch(word)] or list(program[-1:])
    is_one = len([word for word in arguments if not word.startswith("-")]) <= 1
    return arguments if (called or is_one) and all(map(_ARGUMENT.fullmatch, arguments)) else []
