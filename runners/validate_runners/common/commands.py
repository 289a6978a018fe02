"""What a check's own command mentions."""

from __future__ import annotations

import re

from validate_core.api import Check, Config, installed_languages

WORD = r"[\w./+@-]+"


def words_of(check: Check) -> list[str]:
    """Return each word that may name a program or a file, quoted or not."""
    return list(dict.fromkeys([*re.findall(WORD, check.command or ""), *check.tool_bins]))


def declares_tests(config: Config, folder: str, language: str) -> bool:
    """Return whether the team runs the folder's tests with a command that is no other language's.

    If that command leaves them out after all, the host reports that they did not run.
    """
    patterns = {name: each.commands.runs_tests for name, each in installed_languages().items()}
    for check in config.checks:
        if (check.runner, check.check_class, check.cwd) == ("command", "tests", folder):
            started = {
                name for name, runs in patterns.items() if re.search(runs, check.command or "")
            }
            if not started or language in started:
                return True
    return False
