"""What a plugin says about a programming language."""

from __future__ import annotations


class Language:
    """Subclass it, and hand an instance to the hook `validate_languages`."""

    name: str
    #: The endings of its source files.
    suffixes: tuple[str, ...] = ()
