"""What a plugin says about a number that bars can ask for."""

from __future__ import annotations


class Measure:
    name: str
