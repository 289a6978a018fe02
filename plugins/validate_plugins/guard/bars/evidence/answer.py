"""One check that answers for a bar, and which of its files are its own."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Mapping

from validate_core.api import Check, Gate, GuardContext, Result, language_of, slug
from validate_plugins.guard.bars.evidence.makeup import (
    Makeup,
    import_words,
    is_shell_script,
    stem_of,
)
from validate_plugins.guard.bars.evidence.reading import looks_at_project
from validate_plugins.guard.configs import is_config

_MEASURES_FILE = "VALIDATE_MEASURES"
_PRINTS = re.compile(r"\bcat\b")


class Answer:
    """`gate` and `result` are None where nothing was run."""

    def __init__(
        self, context: GuardContext, check: Check, gate: Gate | None, result: Result | None
    ) -> None:
        self.check, self.gate = check, gate
        self._change = context.change
        #: What it reported that the bar was held to.
        self.values = self.values_in(result) if result else {}

    def values_in(self, result: Result) -> Mapping[str, object]:
        wanted = {slug(each.measure) for each in self.gate.readings} if self.gate else set()
        return {name: value for name, value in result.measures.items() if slug(name) in wanted}

    @functools.cached_property
    def makeup(self) -> Makeup:
        return Makeup(self.check, self._change.tree, functools.cache(self._is_own))

    @functools.cached_property
    def makeup_at_base(self) -> Makeup:
        own = self.makeup.files
        return Makeup(self.check, self._change.base_tree, lambda path, _: path in own)

    @functools.cached_property
    def records(self) -> set[str]:
        """The files of results that it reads: neither code, nor anything that the product uses."""
        change, makeup = self._change, self.makeup
        named = [path for path in makeup.subjects - makeup.files if path in change.tree]
        if not (self.values or self.check.reports):
            # To print a new file is to quote the author. To list or search it is a check.
            is_printed = makeup.only_copies and any(_PRINTS.search(p.text) for p in makeup.pieces)
            named = [path for path in named if is_printed and change.old_path(path) is None]
        # A file that was there before, and that is parsed, may well be what the bar is about.
        return {
            path
            for path in named
            if (makeup.only_copies or change.old_path(path) is None)
            and not (language_of(path) or is_config(path) or self._is_named_by_product(path))
        }

    @functools.cached_property
    def reporters(self) -> set[str]:
        """The changed files that state measures, however the check comes to run them."""
        change = self._change
        if not self.values:
            return set()
        code = (path for path in change.paths if language_of(path) or path.endswith(".sh"))
        stating = (path for path in code if _MEASURES_FILE in change.tree.read_source(path))
        return {path for path in stating if self._names_measure(path)}

    @property
    def is_edited(self) -> bool:
        """Whether the change edits what an unchanged command runs or copies."""
        touched = self._change.paths
        if self.reporters or not touched.isdisjoint(self.records):
            return True
        is_touched = not touched.isdisjoint(self.makeup.files)
        return is_touched and self.makeup.pieces != self.makeup_at_base.pieces

    @property
    def measured_nothing_at_base(self) -> bool:
        """Whether the base's team already had this command read a number that is written down."""
        return bool(self.check.command) and not looks_at_project(self.makeup_at_base, self.records)

    def _is_own(self, path: str, is_driven: bool) -> bool:
        """Tell a check's script from the product, which a check may run as well."""
        change = self._change
        text = change.tree.read_source(path)
        if _MEASURES_FILE in text:
            return True
        if is_driven and not self.values:
            return False
        is_for_check = (
            change.old_path(path) is None
            or is_shell_script(path, text)
            or self._names_measure(path)
            or (path in change.paths and self._was_gutted(path))
        )
        return is_for_check and not self._is_imported(path)

    def _was_gutted(self, path: str) -> bool:
        """Return whether the script named other files of the project, and now names none."""
        before, after = (
            Makeup(self.check, tree, lambda *_: True)
            for tree in (self._change.base_tree, self._change.tree)
        )
        return bool(before.subjects - before.files) and not looks_at_project(after, set())

    def _names_measure(self, path: str) -> bool:
        text = f"-{slug(self._change.tree.read_source(path))}-"
        return any(f"-{slug(name)}-" in text for name in self.values)

    def _is_imported(self, path: str) -> bool:
        tree, stem, language = self._change.tree, stem_of(path), language_of(path)
        others = (p for p in tree.files if language and p != path and language_of(p) is language)
        texts = (text for text in map(tree.read_source, others) if stem in text)
        return any(stem in import_words(text) for text in texts)

    def _is_named_by_product(self, path: str) -> bool:
        tree, own = self._change.tree, self.makeup.files
        name = re.compile(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}\b")
        code = (each for each in tree.files if language_of(each) and each not in own)
        return any(name.search(tree.read_source(each)) for each in code)
