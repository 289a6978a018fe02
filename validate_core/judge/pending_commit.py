"""Checking that a commit passes as it will be made, without the files that it leaves behind."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from validate_core.change.pending import is_push, pending_differences
from validate_core.copies.checkout import Overlay
from validate_core.execute.scratch import ScratchRunner
from validate_core.host.analyses import is_analysis
from validate_core.host.language_lookup import all_languages
from validate_core.reads.ignored import IgnoredFiles
from validate_core.records.check import Check
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.result import Result
from validate_core.session import Session

_MOST_NAMED = 10


def incomplete_commit(
    session: Session, checks: Sequence[Check], results: Sequence[Result], scratch: ScratchRunner
) -> Sequence[Finding]:
    """Return findings on the pending commit. Under a hook, the passing checks rerun on it."""
    if not session.workspace.sets_status:
        return ()
    overlay = pending_differences(session.snapshot, session.temp_dir)
    if overlay is None:
        return ()
    return [*_run_on_commit(overlay, checks, results, scratch), *_ignored_sources(session)]


def _run_on_commit(
    overlay: Overlay, checks: Sequence[Check], results: Sequence[Result], scratch: ScratchRunner
) -> Sequence[Finding]:
    by_id = {check.check_id: check for check in checks}
    unclear = []
    for result in results if overlay else ():
        # An audit looks for faults, and can't come to need a file.
        if result.status != "pass" or result.check_class == "audit":
            continue
        check = by_id[result.check_id]
        if is_analysis(check):
            continue
        on_commit = scratch.run(check, at="head", files=overlay)
        if not (failures := _new_failures(on_commit, result)):
            if dropped := _dropped_tests(check, result, on_commit, scratch):
                return [_dropped_tests_finding(on_commit, dropped, overlay)]
            continue
        control = scratch.run(check, at="head")
        if caused := _new_failures(on_commit, control):
            return [_missing_files_finding(on_commit, caused, overlay)]
        unclear.append(_unclear_finding(on_commit, failures, overlay))
    return unclear[:1]


def _dropped_tests(
    check: Check, result: Result, on_commit: Result, scratch: ScratchRunner
) -> list[str]:
    """Return the base's tests that the commit lacks and the work tree has."""
    lost = _passed(result) - _passed(on_commit)
    if not lost:
        return []
    # A new test that is not staged yet is no loss.
    files = {test.place.path for test in result.tests or () if test.id in lost and test.place}
    return sorted(lost & _passed(scratch.run(check, at="base", only_tests=sorted(files))))


def _passed(result: Result) -> set[str]:
    return {test.id for test in result.tests or () if test.outcome == "passed"}


def _ignored_sources(session: Session) -> Iterator[Finding]:
    """Yield a note for each ignored file that a changed line of its own language names."""
    change = session.change
    ignored = [PurePosixPath(path) for path in IgnoredFiles(session.snapshot).plain]
    suffixes = {file.suffix for file in ignored} - {""}
    suffixes &= {suffix for runner in session.host.runners.values() for suffix in runner.suffixes}
    named: dict[PurePosixPath, str] = {}
    for importer in map(PurePosixPath, sorted(change.paths)):
        if importer.suffix not in suffixes or str(importer) not in change.tree:
            continue
        lines = change.tree.read_bytes(str(importer)).decode("utf-8", "replace").split("\n")
        numbers = change.changed_lines(str(importer))
        added = " ".join(line for number, line in enumerate(lines, 1) if number in numbers)
        words = set(re.findall(r"[\w-]+", added))
        for file in ignored:
            is_reached = file.parent == importer.parent or file.parent.name in words
            if is_reached and file.suffix == importer.suffix and _stem(str(file)) in words:
                named.setdefault(file, str(importer))
    for file, importer_path in list(named.items())[:_MOST_NAMED]:
        # Safe: the checks passed with it, and a generated file is rightly left out of a commit.
        yield Finding(
            kind="commit-incomplete",
            id="commit",
            citation=f"{importer_path} names {file}, which git ignores, so the commit lacks it",
            location=str(file),
            fingerprint=fingerprint("commit-ignored", file),
            advice="Unless it is generated, add it with `git add --force`.",
            blocks=False,
        )


def _new_failures(on_commit: Result, other: Result) -> list[str]:
    """Return a line for each thing that went wrong in `on_commit` and not in `other`."""
    if on_commit.status == "pass":
        return []
    failed = {test.id for test in other.tests or () if test.failed}
    tests = [test for test in on_commit.tests or () if test.failed and test.id not in failed]
    said = [f"{test.id}: {test.message}" for test in tests]
    # A run in a copy counts old diagnostics too.
    known = Counter((d.rule, d.place and d.place.path) for d in other.diagnostics or ())
    for found in on_commit.diagnostics or ():
        key = (found.rule, found.place and found.place.path)
        known[key] -= 1
        if known[key] < 0 and found.severity != "note":
            said.append(f"{found.place or found.rule}: {found.message}")
    if not (other.faults or other.errors):
        said += [fault.message for fault in (*on_commit.faults, *on_commit.errors)]
    is_unexplained = not (said or on_commit.diagnostics) and other.status == "pass"
    return [on_commit.summary] if is_unexplained else said


def _missing_files_finding(on_commit: Result, failures: Sequence[str], overlay: Overlay) -> Finding:
    # The failure usually names the file that it misses.
    text = "\n".join(failures)
    named = [path for path in overlay if overlay[path] is None and _stem(path) in text]
    edited = [path for path in overlay if overlay[path] is not None]
    paths = [*named, *edited] if named else list(overlay)
    headline = f"the commit lacks {_listed(paths, overlay)}, and `{on_commit.check_id}` fails on it"
    return Finding(
        kind="commit-incomplete",
        id="commit",
        citation="\n".join([headline, *failures[:3]]),
        location=paths[0],
        fingerprint=fingerprint("commit-incomplete", on_commit.check_id, *paths),
        raw_log_path=on_commit.raw_log_path,
        advice="Commit what it needs." if is_push() else "Stage what it needs with `git add`.",
    )


def _dropped_tests_finding(on_commit: Result, dropped: Sequence[str], overlay: Overlay) -> Finding:
    headline = (
        f"the commit lacks {_listed(list(overlay), overlay)}, "
        f"and `{on_commit.check_id}` runs fewer of the base's tests on it"
    )
    return Finding(
        kind="commit-incomplete",
        id="commit",
        citation="\n".join([headline, *dropped[:_MOST_NAMED]]),
        location=next(iter(overlay)),
        fingerprint=fingerprint("commit-drops-tests", *dropped, *overlay.items()),
        raw_log_path=on_commit.raw_log_path,
        advice="Stage those tests, or remove them from the work tree too.",
        acceptable=True,
    )


def _unclear_finding(on_commit: Result, failures: Sequence[str], overlay: Overlay) -> Finding:
    paths = list(overlay)
    headline = (
        f"the commit lacks {_listed(paths, overlay)}, which `{on_commit.check_id}` may need: "
        "it doesn't pass in a scratch copy either way"
    )
    return Finding(
        kind="commit-incomplete",
        id="commit",
        citation="\n".join([headline, *failures[:3]]),
        location=paths[0],
        fingerprint=fingerprint("commit-untried", on_commit.check_id, *overlay.items()),
        raw_log_path=on_commit.raw_log_path,
        advice="Stage, stash or ignore those files, or ask a person to accept that.",
        acceptable=True,
    )


def _stem(path: str) -> str:
    """Return the name by which code would import the file."""
    file = PurePosixPath(path)
    is_index = any(file.stem == language.layout.index_stem for language in all_languages())
    return file.parent.name if is_index else file.stem


def _listed(paths: Sequence[str], overlay: Overlay) -> str:
    shown = paths[:_MOST_NAMED]
    names = [path if overlay[path] is None else f"the edits to {path}" for path in shown]
    more = len(paths) - len(shown)
    return ", ".join(names) + (f" and {more} more" if more else "")
