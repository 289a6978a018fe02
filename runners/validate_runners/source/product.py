"""The product's source files, and what could not be read of them."""

from __future__ import annotations

import functools
import posixpath
from collections.abc import Callable, Iterator, Sequence

from validate_core.api import (
    CheckError,
    Evidence,
    Fault,
    Job,
    Location,
    Tree,
    installed_languages,
    is_within,
    language_of,
    new_code_lines,
    syntax,
)
from validate_runners.source.code_file import CodeFile
from validate_runners.source.subsets import Subset

#: Projects in every language have some, and a bar on functions doesn't mean them.
_SCRIPTS = "shell"
_LISTED = 5


class Product:
    def __init__(self, job: Job, subset: Subset) -> None:
        self._job = job
        self._change = job.settings.change
        self.tree = job.settings.tree
        code = [path for path in self.tree.files if language_of(path)]
        #: The role of every source file in the repository.
        self.roles = {path: self._role(path) for path in code}
        #: The product's files in the check's folder, and those of them that can be parsed.
        self.paths = [
            path
            for path in code
            if self.roles[path] == "product"
            and is_within(path, job.check.cwd)
            and subset.holds(self.tree, path)
        ]
        self.files = [file for file in map(self.read, self.paths) if file]

    def read(self, path: str) -> CodeFile | None:
        return _parsed(self.tree, path, functools.partial(self.new_lines, path))

    def changed_files_at_base(self) -> Iterator[CodeFile]:
        base = self._change.base_tree
        paths = (path for path in self._change.paths if path in base and language_of(path))
        return filter(None, (_parsed(base, path, frozenset) for path in paths))

    def each_file(self) -> Iterator[CodeFile]:
        for file in self.files:
            self.watch_clock()
            yield file

    def watch_clock(self) -> None:
        """No process runs here that the host could end."""
        if self._job.seconds_left < 0:
            raise CheckError(f"timed out after {self._job.check.timeout:g} s", cause="code")

    def new_lines(self, path: str) -> frozenset[int]:
        return new_code_lines(self._change, path) if self.is_changed(path) else frozenset()

    def is_changed(self, path: str) -> bool:
        """In a copy of the base, no file is."""
        entry = self.tree.entries.get(path)
        return path in self._change.paths and entry == self._change.tree.entries.get(path)

    def is_added(self, path: str) -> bool:
        return self.is_changed(path) and self._change.old_path(path) is None

    def why_empty(self) -> str:
        known = (each for each in installed_languages().values() if each.source_queries)
        suffixes = " ".join(sorted(suffix for each in known for suffix in each.grammars))
        return f"no product code to measure: no file but tests or generated code ends in {suffixes}"

    def gaps(self, needs_syntax: bool) -> Evidence:
        """Return what went unmeasured. It blocks only where the change has a part in it."""
        files = {file.path: file for file in self.files}
        faults, old = [], []
        for path in self.paths if needs_syntax else ():
            file, language = files.get(path), language_of(path)
            if (file and not file.flaws) or (language and language.name == _SCRIPTS):
                continue
            if fault := self._unchecked(path, file):
                faults.append(fault)
            else:
                old.append(path)
        generated = [
            p for p, role in self.roles.items() if role == "generated" and self.is_added(p)
        ]
        notes = [
            *_note("not measured in full, for their language or their syntax", old),
            *_note("new, and not measured since they say that they are generated", generated),
        ]
        return Evidence(faults=tuple(faults), notes=tuple(notes))

    def _unchecked(self, path: str, file: CodeFile | None) -> Fault | None:
        if not self.is_changed(path):
            return None
        if file is None:
            why = f"no grammar reads {posixpath.splitext(path)[1]} files"
            why = "it is binary or too large" if syntax.can_parse(path) else why
            return Fault(f"{path} was not measured: {why}", Location(path), kind="unchecked")
        # A grammar also stumbles over some valid code, which the change need not answer for.
        changed = self._change.changed_lines(path)
        old_path, base = self._change.old_path(path), self._change.base_tree
        before = _parsed(base, old_path, frozenset) if old_path else None
        for flaw in file.flaws:
            lines = range(syntax.line_of(flaw), flaw.end_point[0] + 2)
            if not (before and before.flaws and changed.isdisjoint(lines)):
                said = f"{path} was not measured in full: it can't be parsed here"
                return Fault(said, Location(path, lines[0]), kind="unchecked")
        return None

    def _role(self, path: str) -> str:
        role = self.tree.role(path)
        if role == "generated" and self.is_changed(path) and self._change.old_path(path) == path:
            # A header that the change wrote excuses nothing.
            return self._change.base_tree.role(path)
        return role


def _parsed(tree: Tree, path: str, new_lines: Callable[[], frozenset[int]]) -> CodeFile | None:
    language = language_of(path)
    queries = language.source_queries if language else None
    source = queries.parse(path, tree.read_bytes(path)) if queries else None
    whole_text = functools.partial(tree.read_source, path)
    return CodeFile(source, queries, new_lines, whole_text) if queries and source else None


def _note(what: str, paths: Sequence[str]) -> list[Fault]:
    more = f" and {len(paths) - _LISTED} more" if paths[_LISTED:] else ""
    return [Fault(f"{what}: {', '.join(paths[:_LISTED])}{more}")] if paths else []
