"""The names and variables by which code can recognise a test framework of any language.

A program in one language is often started by tests in another.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.api import installed_languages


@dataclass(frozen=True)
class FrameworkPatterns:
    #: Matches in a string or a path that names a framework.
    name: re.Pattern[str]
    #: Matches in source code that imports one, other than for its mocks.
    import_line: re.Pattern[str]
    #: Matches the whole name of a variable that one sets.
    variable: re.Pattern[str]
    #: Matches in code that reads a variable whose value is "test" under test.
    mode_variable: re.Pattern[str]
    #: One of these is in each name and variable. They are quicker to search for.
    keywords: tuple[str, ...]


@functools.cache
def framework_patterns() -> FrameworkPatterns:
    languages = installed_languages().values()
    names = [name for language in languages for name in language.test_run.frameworks]
    variables = [name for language in languages for name in language.test_run.variables]
    modes = [name for language in languages for name in language.test_run.mode_variables]
    keywords = ["test"]
    for word in (*names, *variables):
        if not re.search(_any_of(keywords), word, re.IGNORECASE):
            keywords.append(word)
    return FrameworkPatterns(
        name=re.compile(rf"(?i)(^|[\W_]){_any_of(names)}($|[\W_])"),
        import_line=re.compile(rf"(?im)^(import|from|using)\s[^\n]*\b{_any_of(names)}\b(?!\.mock)"),
        variable=re.compile(_any_of(variables)),
        mode_variable=re.compile(_any_of(modes)),
        keywords=tuple(keywords),
    )


def _any_of(words: Sequence[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, words))})" if words else "(?!)"
