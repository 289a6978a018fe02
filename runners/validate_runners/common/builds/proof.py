"""Holding each module's test results against its test sources."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from validate_core.api import Change, Evidence, Fault, Job, Location, TestCase, Tree
from validate_runners.common.builds.sources import code_of

#: Whether the file at a path of a tree holds tests.
HoldsTests = Callable[[Tree, str], bool]
_MOST_NAMED = 5
#: The guard finds the tests with no result by this rule.
_NOT_RUN = "tests-not-run"
_TEST_METHOD = re.compile(
    r"(?:@(?:\w+\.)*(?:Parameterized|Repeated)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)"
    r"[^;]{0,500}?\b(?:void|Task|fun)\s+(?P<name>\w+)\s*\("
)
_RUN_APART = re.compile(
    r"(^|/)src/(?!test/)\w+/(java|kotlin|groovy|scala)/|/IT[A-Z]\w*\.\w+$|IT(Case)?\.\w+$"
    r"|(?i:integration|e2e|benchmark|performance|manual)"
)
_BASE_CLASS = re.compile(r"(?:\bextends|:)\s+(?:\w+\.)*(\w+)")
# A tag, a condition or a type parameter. An annotation that we don't know may hold a tag.
_MARKED = re.compile(
    r"@([a-z.]+\.)?(Tags?|Category|Slow|(?!Parameterized|Repeated|SpringBoot)[A-Z]\w*Test)\b"
    r"|\bgroups\s*=|\b(Trait|(Test)?Category|Explicit)\s*[(\]]|#if\b|\bclass\s+\w+\s*<"
)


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
    return [Fault(message, Location(sources[0]), rule="no-tests-ran")]


def all_deleted(what: str, deleted: Sequence[str], file: str) -> Fault:
    message = f"no test ran in {what}: the change removed its last tests, in {_named(deleted)}"
    return Fault(message, Location(file), rule="no-tests-ran")


def unheard(
    job: Job, sources: Iterable[str], tests: Sequence[TestCase], heirs: Iterable[str] = ()
) -> Evidence:
    """The tests in `sources`, and the classes that only inherit tests, that have no result."""
    if job.settings.only_tests:
        return Evidence()
    heard: dict[str, list[TestCase]] = {}
    for test in tests:
        if test.place:
            heard.setdefault(test.place.path, []).append(test)
    sources = list(sources)
    silent = [path for path in sources if path not in heard]
    forgotten = _forgotten(job, silent, tests) if silent else []
    said = (
        "this new test file did not run\nCheck its name and its test framework against what the"
        " build runs, or tag it as one that is left out."
    )
    errors = [Fault(said, Location(path), _NOT_RUN) for path in forgotten]
    files = [path for path in (*silent, *heirs) if path not in heard and path not in forgotten]
    files.sort(key=lambda path: path not in job.settings.change.paths)
    # Safe: builds leave tests out on purpose, and the guard blocks those that ran at the base.
    notes = [
        Fault("the build ran no test of this file", Location(path), _NOT_RUN) for path in files
    ]
    for path in filter(heard.__contains__, sources):
        for line in _silent_methods(job.settings.tree.read_source(path), heard[path]):
            notes.append(Fault("the build did not run this test", Location(path, line), _NOT_RUN))
    return Evidence(errors=tuple(errors), notes=tuple(notes))


def _silent_methods(source: str, tests: Sequence[TestCase]) -> Iterator[int]:
    """The lines of a file's tests with no result, as when it mixes two test frameworks."""
    if not all(test.place and test.place.line for test in tests):
        # Some result could not be traced to its method, and may be any of these.
        return
    code, names = code_of(source), {test.name for test in tests}
    for found in _TEST_METHOD.finditer(code):
        if found["name"] not in names:
            yield code.count("\n", 0, found.start("name")) + 1


def _forgotten(job: Job, silent: Sequence[str], tests: Sequence[TestCase]) -> list[str]:
    """New ones with no sign of being meant for another run, where all the old ones ran."""
    site = job.settings
    if site.is_copy or job.check.declared_at or not tests or not all(t.place for t in tests):
        return []
    # The tests of a base class have their results under the classes that extend it.
    sources = map(site.tree.read_source, {test.place.path for test in tests if test.place})
    bases = {name for source in sources for name in _BASE_CLASS.findall(source)}
    unmarked = [
        path
        for path in silent
        if path.rpartition("/")[2].partition(".")[0] not in bases
        if not (_RUN_APART.search(path) or _MARKED.search(site.tree.read_source(path)))
    ]
    return [] if any(map(site.change.old_path, unmarked)) else unmarked


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _named(paths: Sequence[str]) -> str:
    more = len(paths) - _MOST_NAMED
    names = ", ".join(path.rpartition("/")[2] for path in paths[:_MOST_NAMED])
    return f"{names} and {more} more" if more > 0 else names
