"""What a plugin says about a linter, formatter, scanner or other program."""

from __future__ import annotations


class Tool:
    name: str
