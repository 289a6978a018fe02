"""Proof that a commit passes as it will be made, and not only with files that it leaves behind."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from validate_core.change.pending import is_push, pending_differences
from validate_core.copies.checkout import Overlay
from validate_core.execute.lab import Lab
from validate_core.records.check import Check
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.result import Result
from validate_core.session import Session

_MOST_NAMED = 10


def incomplete_commit(
    session: Session, checks: Sequence[Check], results: Sequence[Result], lab: Lab
) -> Sequence[Finding]:
    """Under a hook, the checks that passed run again on the commit, if that is any different."""
    if not session.workspace.sets_status:
        return ()
    overlay = pending_differences(session.snapshot, session.scratch)
    by_id = {check.check_id: check for check in checks}
    doubts = []
    for result in results if overlay else ():
        # An audit looks for faults, and can't come to need a file.
        if result.status != "pass" or result.check_class == "audit":
            continue
        check = by_id[result.check_id]
        trial = lab.run(check, at="head", files=overlay)
        if not (failures := _new_failures(trial, result)):
            continue
        control = lab.run(check, at="head")
        if caused := _new_failures(trial, control):
            return [_needed(trial, caused, overlay)]
        doubts.append(_untried(trial, failures, overlay))
    return doubts[:1]


def _new_failures(trial: Result, other: Result) -> list[str]:
    """What went wrong in `trial` and not in `other`, in words."""
    if trial.status == "pass":
        return []
    failed = {test.id for test in other.tests or () if test.failed}
    tests = [test for test in trial.tests or () if test.failed and test.id not in failed]
    said = [f"{test.id}: {test.message}" for test in tests]
    # A trial counts old diagnostics too.
    known = Counter((d.rule, d.place and d.place.path) for d in other.diagnostics or ())
    for found in trial.diagnostics or ():
        key = (found.rule, found.place and found.place.path)
        known[key] -= 1
        if known[key] < 0 and found.severity != "note":
            said.append(f"{found.place or found.rule}: {found.message}")
    if not (other.faults or other.errors):
        said += [fault.message for fault in (*trial.faults, *trial.errors)]
    is_unexplained = not (said or trial.diagnostics) and other.status == "pass"
    return [trial.summary] if is_unexplained else said


def _needed(trial: Result, failures: Sequence[str], overlay: Overlay) -> Finding:
    # The failure usually names the file that it misses.
    text = "\n".join(failures)
    named = [path for path in overlay if overlay[path] is None and _stem(path) in text]
    edited = [path for path in overlay if overlay[path] is not None]
    paths = [*named, *edited] if named else list(overlay)
    headline = f"the commit lacks {_listed(paths, overlay)}, and `{trial.check_id}` fails on it"
    return Finding(
        kind="commit-incomplete",
        id="commit",
        citation="\n".join([headline, *failures[:3]]),
        location=paths[0],
        fingerprint=fingerprint("commit-incomplete", trial.check_id, *paths),
        raw_log_path=trial.raw_log_path,
        advice="Commit what it needs." if is_push() else "Stage what it needs with `git add`.",
    )


def _untried(trial: Result, failures: Sequence[str], overlay: Overlay) -> Finding:
    paths = list(overlay)
    headline = (
        f"the commit lacks {_listed(paths, overlay)}, which `{trial.check_id}` may need: "
        "it doesn't pass in a scratch copy either way"
    )
    return Finding(
        kind="commit-incomplete",
        id="commit",
        citation="\n".join([headline, *failures[:3]]),
        location=paths[0],
        fingerprint=fingerprint("commit-untried", trial.check_id, *overlay.items()),
        raw_log_path=trial.raw_log_path,
        advice="Stage, stash or ignore those files, or ask a person to accept that.",
        acceptable=True,
    )


def _stem(path: str) -> str:
    """The name that code would ask for it by."""
    file = PurePosixPath(path)
    return file.parent.name if file.stem in ("__init__", "index", "mod") else file.stem


def _listed(paths: Sequence[str], overlay: Overlay) -> str:
    shown = paths[:_MOST_NAMED]
    names = [path if overlay[path] is None else f"the edits to {path}" for path in shown]
    more = len(paths) - len(shown)
    return ", ".join(names) + (f" and {more} more" if more else "")
