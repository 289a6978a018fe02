"""What a check's own command mentions."""

from __future__ import annotations

import re

from validate_core.api import Check

WORD = r"[\w./+@-]+"


def words_of(check: Check) -> list[str]:
    """Return each word that may name a program or a file, quoted or not."""
    return list(dict.fromkeys([*re.findall(WORD, check.command or ""), *check.tool_bins]))
