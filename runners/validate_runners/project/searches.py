"""A bar's command that looks for what must not be there: its output counts, not its exit code."""

from __future__ import annotations

import re
from collections.abc import Mapping

from validate_core.api import CheckError, Evidence, Job, Mention, shell
from validate_runners.common import exit_code

_SEARCH = re.compile(r"(e|f)?grep|rg|ag|ack|find|fd|git (grep|ls-files|status)")
#: A formatter that lists what it would change, and succeeds all the same.
_LISTS_FILES = re.compile(r"(gofmt|gofumpt|goimports)( -s)? -[ld] [^;&|]*")
_ONLY_SHOWS = re.compile(
    r"(git (status|log|diff|branch)|wc|du|cloc|tree|cargo tree)\b"
    r"(?!.*--(exit-code|check|quiet))[^;&|]*"
)
_PASSES_ON = ("wc", "head", "tail", "sort", "uniq", "xargs", "cut", "true", ":", "echo", "printf")
#: What a search prints that has counted nothing.
_ZERO = re.compile(r"(\S+:)?\s*0\s*")
_COUNTS = re.compile(r"\bwc\b| -[a-zA-Z]*c\b| --count\b")
_MOST_LINES = 20


def must_be_silent(mention: Mention, command: str) -> bool:
    """A search ends with 0 when it finds something, so its exit code would say the opposite."""
    is_forbidden = mention.asks == "none" and _is_search(command)
    return mention.asks == "silence" or is_forbidden or bool(_LISTS_FILES.fullmatch(command))


def doubt(mention: Mention, command: str) -> str:
    """Return why a search's outcome can't be told, or ""."""
    is_read = mention.prints or mention.reads_output or mention.measures
    if _ONLY_SHOWS.fullmatch(command) and not (is_read or must_be_silent(mention, command)):
        return f"`{command}` only shows something, and succeeds whatever that is"
    if not (must_be_silent(mention, command) and _is_search(command)):
        return ""
    if not re.search(r" (-[a-zA-Z]*q|--quiet)| >|\b(echo|printf)\b", command):
        return ""
    return (
        f"`{command}` succeeds when it finds something; if it must find nothing, put `!` before it"
    )


def _is_search(command: str) -> bool:
    """Return whether a search has the last word, and nothing turns its exit code round."""
    commands = [each for each in shell.parse(command).commands if each.words]
    if any(c.is_negated or c.inside or c.program in ("exit", "test", "[") for c in commands):
        return False
    deciding = [each for each in commands if each.program not in _PASSES_ON][-1:]
    return any(_SEARCH.fullmatch(" ".join(c.words[:n])) for c in deciding for n in (1, 2))


def run(job: Job, command: str, env: Mapping[str, str | None]) -> Evidence:
    printed = job.out / "printed"
    ended = job.run(command, env=env, stdout=printed)
    errors = ended.tail()
    with printed.open(encoding="utf-8", errors="replace") as text:
        counts = _COUNTS.search(command)
        found = (line.rstrip() for line in text if line.strip())
        found = (line for line in found if not (counts and _ZERO.fullmatch(line)))
        lines = [line[:500] for _, line in zip(range(_MOST_LINES), found, strict=False)]
    # A search that finds nothing ends with 1, and says nothing.
    if not lines and ended.exit and (errors or ended.exit not in (1, 123)):
        raise CheckError(f"`{command}` ended with exit {ended.exit}\n{errors}", cause="code")
    if not lines:
        return Evidence(examined="it printed nothing")
    job.log("\n".join(lines))
    message = "\n".join((f"`{command}` must print nothing, and prints: {lines[0]}", *lines[1:]))
    failure = exit_code.failure(job, job.check.tool, message, lines, exit_code.origin_of(job))
    return Evidence(exit=1, diagnostics=(failure,))
