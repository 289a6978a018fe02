"""Which methods may be overrides, though they don't say so."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from validate_core.api import SourceQueries, syntax
from validate_runners.source.code_file import CodeFile


class Hierarchy:
    """The classes of one language, by name."""

    def __init__(self, files: Sequence[CodeFile], queries: SourceQueries) -> None:
        self._queries = queries
        self._bases: dict[str, set[str]] = {}
        #: What may stand before a class's name: the words of its path, and the class around it.
        self._qualifiers: dict[str, set[str]] = defaultdict(set)
        self._homes: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for file in files:
            for definition in file.definitions:
                name = syntax.text(queries.name(definition))
                if definition.type in queries.classes:
                    self._bases.setdefault(name, set()).update(queries.bases(definition))
                    around = (*re.findall(r"\w+", file.path), queries.owner(definition), "")
                    self._qualifiers[name].update(around)
                elif owner := queries.owner(definition):
                    self._homes[name].add((file.path, owner))
                else:
                    self._homes[name].add(("", file.path))

    def has_outside_base(self, function: syntax.Node) -> bool:
        """Return whether its class has a base whose methods we can't see."""
        holder = self._queries.class_of(function)
        bases = self._queries.bases(holder) if holder else ()
        pending = [(self._queries.owner(function), base) for base in bases]
        seen = set()
        while pending:
            child, written = pair = pending.pop()
            *_, qualifier, base = f".{written}".split(".")
            if pair in seen or re.fullmatch(self._queries.plain_bases, base):
                continue
            seen.add(pair)
            # A class may be named after its base, as one that wraps a library's may be.
            if qualifier not in self._qualifiers.get(base, ()) or base == child:
                return True
            pending += ((base, each) for each in self._bases[base])
        return False

    def has_namesake(self, name: str, is_method: bool) -> bool:
        """Return whether another class, or module, has one that it may have to match."""
        return sum(bool(path) == is_method for path, _ in self._homes[name]) > 1
