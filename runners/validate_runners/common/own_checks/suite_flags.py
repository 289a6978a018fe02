"""The flags that a project gives to a test command such as `go test` or `cargo test`."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace

from validate_core.api import Check, Tree
from validate_runners.common.own_checks import reader
from validate_runners.common.own_checks.expansion import is_unresolved

#: The names of tasks that need more than this machine, or run the tests in an unusual way.
_SPECIAL = re.compile(r"e2e|integration|fuzz|bench|miri|wasm|cross|msrv|minimal|sanit|nightly")


def with_own_flags(
    check: Check, tree: Tree, start: str, kept: str, breadth: Callable[[str], int]
) -> Check:
    """Return `check` with the flags that match `kept`, of the broadest command that begins so.

    `breadth` ranks the flags of two commands.
    """
    candidates = [
        (" ".join(_flags(step.words[2:], kept)), step)
        for step in reader.steps(tree)
        if " ".join((step.program, *step.words[1:2])) == start and step.folder == check.cwd
        if not (step.may_fail or step.obstacle or "--target" in step.text)
        if not any(_SPECIAL.search(task.name.lower()) for task in step.chain)
    ]
    if not candidates:
        return check
    flags, step = max(candidates, key=lambda each: breadth(each[0]))
    options = {"args": flags} if flags else {}
    return replace(check, options=options, reason=step.reason, origin=str(step.place))


def _flags(words: Sequence[str], kept: str) -> list[str]:
    """Return each word that matches, joined to the next if only that makes it match."""
    found = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        flag = next((f for f in (word, f"{word}={following}") if re.fullmatch(kept, f)), "")
        if flag and not is_unresolved(flag):
            found.append(shlex.quote(flag))
    return found
