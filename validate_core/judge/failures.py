"""From result records to findings: one for each root cause."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from validate_core.change.diff import Change
from validate_core.jobs.paths import LineCounts
from validate_core.judge.regressions import FailureOrigin
from validate_core.records.evidence import Diagnostic, Fault, Location, TestCase
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.result import Result

_MOST_OLD_NOTES = 200
_MOST_NAMED = 10
_VOLATILE = re.compile(r"0x[0-9a-fA-F]+|@[0-9a-f]{6,}|/(tmp|private|var)/\S+|\d+\.\d+ ?m?s\b")
_VALUES = re.compile(r"""b?'[^']*'|b?"[^"]*"|-?\d+(\.\d+)?""")


def findings_of(
    results: Sequence[Result],
    origins: Mapping[tuple[str, str], FailureOrigin],
    change: Change,
    wanted: frozenset[str],
) -> list[Finding]:
    """Return the findings and notes of `results`. `origins` is keyed by check and test."""
    results = [_without_unrelated_debt(result, change, wanted) for result in results]
    lines = LineCounts(change.tree)
    findings: list[Finding] = []
    for result in results:
        if not result.blocked_by:
            findings += (_at_a_real_line(f, lines) for f in _of_result(result, origins, change))
    # Accepting a failure doesn't run the checks that it held back, so those get findings too.
    unacceptable = {finding.id for finding in findings if finding.blocks and not finding.acceptable}
    not_run: dict[str, list[str]] = {}
    for result in results:
        if result.blocked_by and unacceptable.isdisjoint(result.blocked_by):
            findings += _of_result(result, origins, change)
        for root in unacceptable.intersection(result.blocked_by):
            not_run.setdefault(root, []).append(result.check_id)
    merged = []
    for finding in _one_per_cause(findings):
        if finding.blocks:
            for check_id in (finding.id, *finding.related_checks):
                finding = _with_related(finding, not_run.get(check_id, ()))
        merged.append(finding)
    return merged


def _without_unrelated_debt(result: Result, change: Change, wanted: frozenset[str]) -> Result:
    """Drop the old findings in files that the change leaves alone, unless a bar counts them."""
    if not (result.diagnostics and change.files) or not wanted.isdisjoint(result.measures):
        return result
    # Safe: they don't block, and the result record keeps them.
    kept = (d for d in result.diagnostics if d.new or not d.place or d.place.path in change.paths)
    return replace(result, diagnostics=tuple(kept))


def _at_a_real_line(finding: Finding, lines: LineCounts) -> Finding:
    path, _, line = finding.location.rpartition(":")
    if not (path and line.isdecimal()):
        return finding
    return replace(finding, location=str(lines.cited(Location(path, int(line)))))


def _of_result(
    result: Result, origins: Mapping[tuple[str, str], FailureOrigin], change: Change
) -> Iterator[Finding]:
    for finding in _all_of_result(result, origins, change):
        if result.advisory and finding.blocks:
            # Safe: the team has said so, of the check or of each bar that it was planned for.
            finding = replace(finding, blocks=False, acceptable=False)
        yield finding


def _all_of_result(
    result: Result, origins: Mapping[tuple[str, str], FailureOrigin], change: Change
) -> Iterator[Finding]:
    yield from _failed_tests(result, origins)
    yield from _flaky_tests(result, change)
    yield from _diagnostics(result)
    for fault in result.faults:
        if fault.kind == "unchecked":
            yield _unchecked(result, fault, change)
        else:
            yield _of_fault(result, fault, "check-failed")
    for fault in result.errors:
        yield replace(_of_fault(result, fault, "check-errored"), owner=result.cause)
    yield from _notes(result)
    if result.surface_check and result.check_class == "tests" and result.status == "error":
        fault = Fault(f"the tests that measure the {result.surface_check} surface gave no answer")
        yield replace(_of_fault(result, fault, "surface-unmeasured"), owner=result.cause)


def _finding(
    result: Result, kind: str, citation: str, place: Location | None, identity: object, **rest: Any
) -> Finding:
    return Finding(
        kind=kind,
        id=result.check_id,
        citation=citation,
        location=str(place or result.raw_log_path),
        fingerprint=fingerprint(result.former_id or result.check_id, identity),
        raw_log_path=result.raw_log_path,
        **{"reproduce": result.reproduce, **rest},
    )


def _of_fault(result: Result, fault: Fault, kind: str) -> Finding:
    headline = re.sub(r"\d+", "", _stable_headline(fault.message))
    identity = (fault.kind or kind, fault.rule, fault.place and fault.place.path, headline)
    citation = fault.message.strip() or result.summary
    return _finding(result, fault.kind or kind, citation, fault.place, identity, rule=fault.rule)


def _unchecked(result: Result, fault: Fault, change: Change) -> Finding:
    """Return a finding that a person can accept for as long as its file is unchanged."""
    path = fault.place and fault.place.path
    identity = (fault.rule, fault.message, path, change.tree.entries.get(path or ""))
    citation, place = fault.message, fault.place
    return _finding(
        result, "unchecked", citation, place, identity, rule=fault.rule, acceptable=True
    )


def _notes(result: Result) -> Iterator[Finding]:
    """Yield one note for each distinct message, with all of its places."""
    alike: dict[tuple[str | None, str | None, str], list[Fault]] = {}
    for fault in result.notes:
        alike.setdefault((fault.kind, fault.rule, fault.message), []).append(fault)
    for first, *others in alike.values():
        note = replace(_of_fault(result, first, "check-note"), blocks=False)
        places = [str(fault.place) for fault in others if fault.place]
        yield (
            replace(note, citation=f"{note.citation} (also {_listed(places)})") if places else note
        )


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _failed_tests(
    result: Result, origins: Mapping[tuple[str, str], FailureOrigin]
) -> Iterator[Finding]:
    """Yield a finding for each group of tests that fail at one line with a like message."""
    failed = [test for test in result.tests or () if test.failed]
    subtests = _failed_for_a_subtest(failed)
    groups: dict[object, list[TestCase]] = {}
    for test in sorted(failed, key=lambda test: test.id in subtests):
        source = subtests.get(test.id, test)
        place = _failing_place(source)
        cause = (place, _VALUES.sub("", _stable_headline(source.message)))
        if not (place and place.line):
            cause = (None, source.id)
        groups.setdefault((cause, origins.get((result.check_id, source.id))), []).append(test)
    for tests in groups.values():
        others = [test.id for test in tests[1:] if test.id not in subtests]
        yield _failed_test(result, tests, others, origins.get((result.check_id, tests[0].id)))


def _failed_for_a_subtest(failed: Sequence[TestCase]) -> dict[str, TestCase]:
    """Map the id of each test that failed only because a subtest did to that subtest."""
    by_id = {test.id: test for test in failed}
    subtests: dict[str, TestCase] = {}
    for test in sorted(failed, key=lambda test: -test.id.count("/")):
        name = test.id
        while name := name.rpartition("/")[0]:
            parent = by_id.get(name)
            if parent and (parent.message, parent.frames) == (test.message, test.frames):
                subtests.setdefault(name, test)
    return subtests


def _failed_test(
    result: Result, tests: Sequence[TestCase], others: Sequence[str], origin: FailureOrigin | None
) -> Finding:
    first = tests[0]
    lines = [f"{first.id}: {first.message.strip() or first.detail.strip() or first.outcome}"]
    if first.frames[1:]:
        lines.append("called from " + ", ".join(map(str, first.frames[1:6])))
    if others:
        lines.append(f"failing the same way: {_listed(others)}")
    inherited = origin == "inherited"
    if inherited:
        lines.append("inherited: it fails at the base too")
    return _finding(
        result,
        "regression-broken" if origin == "regression" else "check-failed",
        "\n".join(lines),
        _failing_place(first),
        # An acceptance must lapse when the failure becomes another.
        [(test.id, _stable_headline(test.message)) for test in tests] if inherited else first.id,
        rule=first.id,
        reproduce=first.reproduce or result.reproduce,
        acceptable=inherited,
    )


def _failing_place(test: TestCase) -> Location | None:
    return test.frames[0] if test.frames else test.place


def _flaky_tests(result: Result, change: Change) -> Iterator[Finding]:
    tests = result.tests or ()
    for test in (test for test in tests if test.flaky and not test.failed):
        # Safe: a test that the change didn't write has passed against it, if not at once.
        is_ours = _is_new_or_edited(test, tests, change)
        said = f"; at first: {test.message.strip()}" if test.message.strip() else ""
        yield _finding(
            result,
            "check-failed" if is_ours else "check-note",
            f"{test.id} is flaky: it passed only when run again{said}",
            test.place or _failing_place(test),
            ("flaky", test.id),
            rule=test.id,
            reproduce=test.reproduce or result.reproduce,
            advice="A new or changed test must pass the first time." if is_ours else None,
            blocks=is_ours,
        )


def _is_new_or_edited(test: TestCase, tests: Sequence[TestCase], change: Change) -> bool:
    place = test.place or (test.frames[-1] if test.frames else None)
    if place is None:
        return False
    changed = change.changed_lines(place.path)
    if not (test.place and test.place.line):
        return bool(changed)
    # A test reaches to where the next one in its file begins.
    start = test.place.line
    starts = (t.place.line or 0 for t in tests if t.place and t.place.path == place.path)
    end = min((line for line in starts if line > start), default=None)
    source = change.tree.read_source(place.path).split("\n")
    inside = (line for line in changed if line >= start and (end is None or line < end))
    return any("".join(source[line - 1 : line]).strip() for line in inside)


def _diagnostics(result: Result) -> Iterator[Finding]:
    seen: Counter[object] = Counter()
    notes = 0
    for found in result.diagnostics or ():
        identity = (found.rule, found.content, found.place and found.place.path)
        seen[identity] += 1
        blocks = found.new and found.severity != "note" and result.status != "pass"
        notes += not blocks
        # Safe: only what doesn't block is cut.
        if blocks or notes <= _MOST_OLD_NOTES:
            yield _of_diagnostic(result, found, (identity, seen[identity]), blocks)
    if notes > _MOST_OLD_NOTES:
        said = f"{notes - _MOST_OLD_NOTES} more findings that don't block are in its result record"
        yield _finding(result, "check-note", said, None, "more", blocks=False)


def _of_diagnostic(result: Result, found: Diagnostic, identity: object, blocks: bool) -> Finding:
    citation = ": ".join(filter(None, (found.rule, found.message.strip()))) or found.severity
    note_kind = "check-note" if found.new else "old-finding"
    kind = "check-failed" if blocks else note_kind
    rule = found.rule or None
    return _finding(result, kind, citation, found.place, identity, rule=rule, blocks=blocks)


def _one_per_cause(findings: Iterable[Finding]) -> list[Finding]:
    """Return `findings`, with those of several checks on one line merged into the first."""
    merged: list[Finding] = []
    first_at: dict[str, int] = {}
    for finding in findings:
        has_line = finding.location.rpartition(":")[2].isdigit()
        # A person's acceptance of one finding must not cover another.
        is_separate = finding.acceptable or finding.kind == "suspect-pattern"
        if finding.blocks and has_line and not is_separate:
            index = first_at.setdefault(finding.location, len(merged))
            first = merged[index] if index < len(merged) else finding
            if finding.id != first.id:
                said = finding.citation.partition("\n")[0]
                if said not in first.citation and first.citation.count("\n") < 30:
                    first = replace(
                        first, citation=f"{first.citation}\nalso, from {finding.id}: {said}"
                    )
                merged[index] = _with_related(first, [finding.id])
                continue
        merged.append(finding)
    return merged


def _with_related(finding: Finding, checks: Sequence[str]) -> Finding:
    related = tuple(dict.fromkeys((*finding.related_checks, *checks)))
    return (
        finding if related == finding.related_checks else replace(finding, related_checks=related)
    )


def _stable_headline(message: str) -> str:
    """Return the message's first line, without addresses, temporary paths and timings."""
    return _VOLATILE.sub("", message.strip().partition("\n")[0])
