"""Checks each module's test results against its test sources."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from validate_core.api import Change, Evidence, Fault, Job, Location, TestCase, Tree
from validate_runners.common.builds.sources import blank_comments_and_strings

#: Whether the file at a path of a tree holds tests.
ContainsTests = Callable[[Tree, str], bool]
_MAX_LISTED = 5
#: The guard finds the tests with no result by this rule.
_NOT_RUN = "tests-not-run"
_TEST_METHOD = re.compile(
    r"(?:@(?:\w+\.)*(?:Parameterized|Repeated)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)"
    r"[^;]{0,500}?\b(?:void|Task|fun)\s+(?P<name>\w+)\s*\("
)
_RUN_SEPARATELY = re.compile(
    r"(^|/)src/(?!test/)\w+/(java|kotlin|groovy|scala)/|/IT[A-Z]\w*\.\w+$|IT(Case)?\.\w+$"
    r"|(?i:integration|e2e|benchmark|performance|manual)"
)
_BASE_CLASS = re.compile(r"(?:\bextends|:)\s+(?:\w+\.)*(\w+)")
# A tag, a condition or a type parameter. An annotation that we don't know may hold a tag.
_TAGGED = re.compile(
    r"@([a-z.]+\.)?(Tags?|Category|Slow|(?!Parameterized|Repeated|SpringBoot)[A-Z]\w*Test)\b"
    r"|\bgroups\s*=|\b(Trait|(Test)?Category|Explicit)\s*[(\]]|#if\b|\bclass\s+\w+\s*<"
)


def deleted_tests(change: Change, contains_tests: ContainsTests) -> list[str]:
    """Return the base's test sources that the change deleted or emptied, not those it moved."""
    return [
        file.path
        for file in change.files
        if file.status in ("deleted", "modified")
        and contains_tests(change.base_tree, file.path)
        and not contains_tests(change.tree, file.path)
    ]


def with_tests_required(job: Job, found: Evidence) -> Evidence:
    """Keep a declared test check from passing in a build that has no tests.

    The host then says that no test ran. A detected build with no tests has the class `build`.
    """
    is_declared = job.check.declared_at and job.check.check_class == "tests"
    if is_declared and found.tests is None and not (found.errors or found.faults):
        return found + Evidence(tests=())
    return found


def no_tests_ran(
    module_title: str, sources: Sequence[str], tests: Sequence[TestCase], hint: str
) -> list[Fault]:
    """Return an error if there are `sources` and none of `tests` ran."""
    if not sources or any(test.failed or test.outcome == "passed" for test in tests):
        return []
    why = f"all {len(tests)} were skipped" if tests else hint
    message = f"no test ran in {module_title}, which has tests in {_list_files(sources)}: {why}"
    return [Fault(message, Location(sources[0]), rule="no-tests-ran")]


def all_deleted(module_title: str, deleted: Sequence[str], file: str) -> Fault:
    names = _list_files(deleted)
    message = f"no test ran in {module_title}: the change removed its last tests, in {names}"
    return Fault(message, Location(file), rule="no-tests-ran")


def files_without_results(
    job: Job, sources: Iterable[str], tests: Sequence[TestCase], subclasses: Iterable[str] = ()
) -> Evidence:
    """Report the tests in `sources`, and the inheriting `subclasses`, that have no result."""
    if job.settings.only_tests:
        return Evidence()
    with_results: dict[str, list[TestCase]] = {}
    for test in tests:
        if test.place:
            with_results.setdefault(test.place.path, []).append(test)
    sources = list(sources)
    without_results = [path for path in sources if path not in with_results]
    forgotten = _forgotten_files(job, without_results, tests) if without_results else []
    message = (
        "this new test file did not run\nCheck its name and its test framework against what the"
        " build runs, or tag it as one that is left out."
    )
    errors = [Fault(message, Location(path), _NOT_RUN) for path in forgotten]
    files = [
        path
        for path in (*without_results, *subclasses)
        if path not in with_results and path not in forgotten
    ]
    files.sort(key=lambda path: path not in job.settings.change.paths)
    # Safe: builds leave tests out on purpose, and the guard blocks those that ran at the base.
    notes = [
        Fault("the build ran no test of this file", Location(path), _NOT_RUN) for path in files
    ]
    for path in sources:
        if path not in with_results:
            continue
        source = job.settings.tree.read_source(path)
        for line in _methods_without_results(source, with_results[path]):
            notes.append(Fault("the build did not run this test", Location(path, line), _NOT_RUN))
    return Evidence(errors=tuple(errors), notes=tuple(notes))


def _methods_without_results(source: str, tests: Sequence[TestCase]) -> Iterator[int]:
    """Yield the lines of a file's tests with no result, as when it mixes two frameworks."""
    if not all(test.place and test.place.line for test in tests):
        # Some result could not be traced to its method, and may be any of these.
        return
    code, names = blank_comments_and_strings(source), {test.name for test in tests}
    for found in _TEST_METHOD.finditer(code):
        if found["name"] not in names:
            yield code.count("\n", 0, found.start("name")) + 1


def _forgotten_files(
    job: Job, without_results: Sequence[str], tests: Sequence[TestCase]
) -> list[str]:
    """Return the new test files that don't look meant for another run, if all old ones ran."""
    settings = job.settings
    if settings.is_copy or job.check.declared_at or not tests or not all(t.place for t in tests):
        return []
    # The tests of a base class have their results under the classes that extend it.
    sources = map(settings.tree.read_source, {test.place.path for test in tests if test.place})
    bases = {name for source in sources for name in _BASE_CLASS.findall(source)}
    untagged = [
        path
        for path in without_results
        if path.rpartition("/")[2].partition(".")[0] not in bases
        if not (_RUN_SEPARATELY.search(path) or _TAGGED.search(settings.tree.read_source(path)))
    ]
    return [] if any(map(settings.change.old_path, untagged)) else untagged


def _list_files(paths: Sequence[str]) -> str:
    more = len(paths) - _MAX_LISTED
    names = ", ".join(path.rpartition("/")[2] for path in paths[:_MAX_LISTED])
    return f"{names} and {more} more" if more > 0 else names
