"""Which files a check's result depends on."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

from validate_core.change.tree import Tree
from validate_core.plan.affected import foreign_folders
from validate_core.plan.needs import with_needs
from validate_core.records.check import Check
from validate_core.records.run import Plan
from validate_core.toolkit.globs import matcher

PathTest = Callable[[str], bool]


def feeding_checks(check: Check, plan: Plan) -> Sequence[Check]:
    """Return the checks whose output a check with `inputs` may read."""
    return with_needs(check.needs, plan.checks) if check.inputs and check.needs else ()


def input_filter(check: Check, plan: Plan, tree: Tree, ignored: Sequence[str]) -> PathTest | None:
    """Return the test for the files that `check` depends on, or None if all count."""
    tests = []
    for each in (check, *feeding_checks(check, plan)):
        test = _declared(each, tree, ignored) if each.inputs else _of_its_projects(each, plan)
        if test is None:
            return None
        tests.append(test)
    return tests[0] if len(tests) == 1 else lambda path: any(test(path) for test in tests)


def _of_its_projects(check: Check, plan: Plan) -> PathTest | None:
    foreign = foreign_folders(check, plan.projects)
    return (lambda path: not path.startswith(foreign)) if foreign else None


def _declared(check: Check, tree: Tree, ignored: Sequence[str]) -> PathTest | None:
    """Return the test for the check's `inputs`, or None if a pattern matches nothing.

    A mistyped pattern must not keep a pass alive while the files that it meant change.
    """
    each_fits = (_matcher([p], check.cwd) for p in check.inputs if p[:1] != "!")
    if not all(any(map(fits, itertools.chain(tree.entries, ignored))) for fits in each_fits):
        return None
    fits = _matcher(check.inputs, check.cwd)
    # A pattern may mean the files in one of these, which the tree doesn't list.
    submodules = frozenset(tree.submodules)
    return (lambda path: path in submodules or fits(path)) if submodules else fits


def _matcher(inputs: Sequence[str], cwd: str) -> PathTest:
    """Return a test that reads each pattern both from the root and from the check's folder."""
    patterns = [pattern.removeprefix("./") for pattern in inputs]
    patterns = ["**" if pattern in (".", "") else pattern for pattern in patterns]
    from_cwd = [f"{cwd}/{p}" for p in patterns if cwd != "." and p[0] != "!"]
    return matcher([*from_cwd, *patterns])
