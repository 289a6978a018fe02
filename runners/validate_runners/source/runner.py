"""The `source` runner: a check for each group of measures that a bar asks for."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from validate_core.api import (
    Check,
    Evidence,
    InputError,
    Job,
    PlanContext,
    Runner,
    Tree,
    installed_measures,
    lazy_imports,
)
from validate_runners.source import subsets
from validate_runners.source.leftovers import measures as leftovers
from validate_runners.source.measures import MEASURES

with lazy_imports():
    from validate_runners.source import measuring


class _Group(NamedTuple):
    check_id: str
    check_class: Literal["gate", "lint"]
    measures: tuple[str, ...]


_GROUPS = (
    _Group(
        "complexity", "gate", ("cyclomatic_complexity", "cognitive_complexity", "nesting_depth")
    ),
    _Group(
        "code-size", "gate", ("function_lines", "function_parameters", "file_lines", "line_length")
    ),
    _Group("duplication", "gate", ("duplicated_lines_pct",)),
    _Group("doc-comments", "gate", ("docstring_coverage_pct",)),
    _Group("unused-code", "lint", ("unused_code",)),
)
#: Each needs a check of its own: it reads only some languages, or counts all of its findings.
_APART = (
    _Group("module-docstrings", "gate", ("module_docstring_coverage_pct",)),
    _Group(
        "type-hints",
        "gate",
        ("type_hint_coverage_pct", "public_type_hint_coverage_pct", "type_coverage_pct"),
    ),
    # With the measure's name alone, a check would claim the row of that title, whatever its bar.
    *(
        _Group(f"find-{each.name.replace('_', '-')}", "lint", (each.name,))
        for each in leftovers.MEASURES
    ),
)


class SourceRunner(Runner):
    name = "source"
    learnings = Path(__file__).with_name("learnings")
    # Only a bar brings its checks.
    detects_config = True

    def detect(self, context: PlanContext) -> Iterable[Check]:
        wanted = {name.removeprefix("new_") for name in context.wanted}
        # A plugin may have registered one of the names for a measure of its own.
        wanted &= {each.name for each in MEASURES if installed_measures().get(each.name) is each}
        if "type_coverage_pct" in wanted and _has_typescript(context.tree):
            # There it is the number of the tool `type-coverage`, which takes a compiler.
            wanted.remove("type_coverage_pct")
        for group in (*_GROUPS, *_APART):
            if names := [name for name in group.measures if name in wanted]:
                yield Check(
                    group.check_id,
                    self.name,
                    check_class=group.check_class,
                    tool=self.name,
                    reason=f"a bar asks for {', '.join(names)}",
                    provides=_with_twins(names),
                    # The bar says how many may be left, and where.
                    only_counts=group.check_class == "lint" and group in _APART,
                )

    def complete(self, check: Check, context: PlanContext) -> Check:
        names = [n for g in _GROUPS if g.check_class == check.check_class for n in g.measures]
        if not names or check.command:
            raise InputError(
                "the `source` runner takes no `command`, and has the classes lint, for unused code,"
                " and gate, for its other measures"
            )
        asked = [name.removeprefix("new_") for name in check.provides]
        apart = (g for g in _APART if g.check_class == check.check_class)
        names = next((list(g.measures) for g in apart if set(asked[:1]) & set(g.measures)), names)
        if unknown := [name for name in asked if name not in names]:
            raise InputError(f"it can't provide `{unknown[0]}`, only {', '.join(names)}")
        return replace(check, tool=self.name, provides=_with_twins(asked or names))

    def run(self, job: Job) -> Evidence:
        return measuring.measure(job)

    def cache_key(self, job: Job) -> str | None:
        return measuring.grammar_versions()


def _has_typescript(tree: Tree) -> bool:
    return any(subsets.TYPESCRIPT.holds(tree, p) and tree.role(p) == "product" for p in tree.files)


def _with_twins(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(each for name in dict.fromkeys(names) for each in (name, f"new_{name}"))
