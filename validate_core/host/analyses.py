"""A step after the checks, which adds evidence to their results."""

from __future__ import annotations


class Analysis:
    name: str
