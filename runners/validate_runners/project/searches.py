"""A bar's command that looks for what must not be there: its output counts, not its exit code."""

from __future__ import annotations

import re
from collections.abc import Mapping

from validate_core.api import CheckError, Evidence, Job, Mention, shell
from validate_runners.common import exit_code

_SEARCH = re.compile(r"(e|f)?grep|rg|ag|ack|find|fd|git (grep|ls-files|status)")
_PASSES_ON = ("wc", "head", "tail", "sort", "uniq", "xargs", "cut")
#: What a search prints that has counted nothing.
_NOTHING = re.compile(r"(.*:)?\s*0?\s*")
_MOST_LINES = 20


def must_be_silent(mention: Mention, command: str) -> bool:
    """A search ends with 0 when it finds something, so its exit code would say the opposite."""
    commands = [each for each in shell.parse(command).commands if each.words]
    if any(each.is_negated or each.inside or each.after in ("&&", "||") for each in commands):
        return False
    deciding = [each for each in commands if each.program not in _PASSES_ON][-1:]
    is_search = any(_SEARCH.fullmatch(" ".join(c.words[:n])) for c in deciding for n in (1, 2))
    is_quiet = re.search(r" (-[a-zA-Z]*q|--quiet)", command)
    return not is_quiet and (mention.asks == "silence" or (is_search and mention.asks == "none"))


def run(job: Job, command: str, env: Mapping[str, str | None]) -> Evidence:
    printed = job.out / "printed"
    ended = job.run(command, env=env, stdout=printed)
    errors = ended.tail()
    with printed.open(encoding="utf-8", errors="replace") as text:
        found = (line.rstrip() for line in text if not _NOTHING.fullmatch(line))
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
