"""What a plan's checks don't look at, so that their verdict isn't taken for more."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping

from validate_core.change.diff import Change
from validate_core.change.snapshot import Snapshot
from validate_core.host.interfaces import Runner
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.run import Plan

_LANGUAGES = (
    *(".c", ".cc", ".clj", ".cpp", ".dart", ".erl", ".ex", ".go", ".hs", ".kt", ".lua", ".m"),
    *(".php", ".pl", ".rb", ".rs", ".scala", ".swift", ".zig"),
)


def gaps(plan: Plan, change: Change, runners: Mapping[str, Runner]) -> Iterator[Finding]:
    if any(check.declared_at for check in plan.checks):
        return
    known = {suffix for runner in runners.values() for suffix in runner.suffixes}
    unknown = tuple(suffix for suffix in _LANGUAGES if suffix not in known)
    if paths := sorted(p for p in change.paths if p.endswith(unknown) and p in change.tree):
        counts = Counter(posixpath.splitext(path)[1] for path in paths)
        listed = ", ".join(f"{count} {suffix}" for suffix, count in counts.items())
        yield _note(f"no runner knows these changed files: {listed}", paths[0])
    if not (plan.left_out or any(check.check_class == "tests" for check in plan.checks)):
        yield _note("no tests were found, so none ran", ".")


def conflicts(snapshot: Snapshot) -> Iterator[Finding]:
    for path in snapshot.unmerged:
        for number, line in enumerate(snapshot.tree.read_source(path).split("\n"), 1):
            if line.startswith("<<<<<<< "):
                citation, identity = f"a conflict is not resolved: {line}", ("conflict", path)
                location = f"{path}:{number}"
                yield Finding("check-failed", "tree", citation, location, fingerprint(*identity))
                break


def _note(citation: str, location: str) -> Finding:
    advice = "Declare the check that covers this under `checks` in validate.yaml."
    identity = fingerprint("gap", citation)
    return Finding("check-note", "plan", citation, location, identity, advice=advice, blocks=False)
