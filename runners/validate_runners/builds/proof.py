"""Holding each module's test results against its test sources."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from validate_core.api import Change, Evidence, Fault, Job, Place, TestCase, Tree

#: Whether the file at a path of a tree holds tests.
HoldsTests = Callable[[Tree, str], bool]
_MOST_NAMED = 5


def deleted_tests(change: Change, holds_tests: HoldsTests) -> list[str]:
    """The base's test sources that the change deleted or emptied of tests; not those it moved."""
    return [
        file.path
        for file in change.files
        if file.status in ("deleted", "modified")
        and holds_tests(change.base_tree, file.path)
        and not holds_tests(change.tree, file.path)
    ]


def silence(what: str, sources: Sequence[str], tests: Sequence[TestCase], hint: str) -> list[Fault]:
    """An error if there are `sources` and none of `tests` ran."""
    if not sources or any(test.failed or test.outcome == "passed" for test in tests):
        return []
    why = f"all {len(tests)} were skipped" if tests else hint
    message = f"no test ran in {what}, which has tests in {_named(sources)}: {why}"
    return [Fault(message, Place(sources[0]), rule="no-tests-ran")]


def all_deleted(what: str, deleted: Sequence[str], file: str) -> Fault:
    message = f"no test ran in {what}: the change removed its last tests, in {_named(deleted)}"
    return Fault(message, Place(file), rule="no-tests-ran")


def unheard(job: Job, sources: Iterable[str], tests: Sequence[TestCase]) -> Evidence:
    """A note on test sources with no result. A build may leave some out on purpose."""
    heard = {test.place.path for test in tests if test.place}
    silent = [path for path in sources if path not in heard]
    if not silent or job.site.only_tests:
        return Evidence()
    silent.sort(key=lambda path: path not in job.site.change.paths)
    message = f"the build ran none of the tests in {_named(silent)}"
    return Evidence(notes=(Fault(message, Place(silent[0]), rule="tests-not-run"),))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _named(paths: Sequence[str]) -> str:
    more = len(paths) - _MOST_NAMED
    names = ", ".join(path.rpartition("/")[2] for path in paths[:_MOST_NAMED])
    return f"{names} and {more} more" if more > 0 else names
