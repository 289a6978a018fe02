"""For `--fail-fast`: the tests that are likeliest to fail. A wrong guess costs only time."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from validate_core.api import Job
from validate_runners.python import function_map, module_diff, source_tests, suites
from validate_runners.python.function_map import SHARED, FunctionMap

# If they all pass they run again with the rest, so they may take only this share of its time.
_SHARE_OF_SUITE = 0.25
_MIN_SECONDS = 0.5
_MAX_FILES = 8


def groups(job: Job) -> list[list[str]]:
    """Return the last run's failures, then the changed tests, then those that reach the change."""
    files = list(suites.test_sources(job.settings.tree, job.check.cwd))
    known = function_map.load(job)
    failed = {function_map.key_of(test) for test in job.settings.failed_before}
    homes = {*files, *(key.partition("::")[0] for key in (known.tests if known else ()))}
    found = [
        sorted(key for key in failed if key.partition("::")[0] in homes),
        list(_changed_tests(job, files)),
        (known and _by_map(job, known)) or list(_by_name(job, files)),
    ]
    seen: set[str] = set()
    for keys in found:
        keys[:] = [key for key in dict.fromkeys(keys) if key not in seen]
        seen.update(keys)
    return [keys for keys in found if keys]


def _changed_tests(job: Job, files: Iterable[str]) -> Iterator[str]:
    """Yield the edited tests, or a whole file if the edit lies outside its tests."""
    change = job.settings.change
    for path in (path for path in files if path in change.paths):
        lines = change.changed_lines(path)
        written = source_tests.tests_in(job.settings.tree.read_source(path))
        touched = [f"{path}::{test.name}" for test in written if not lines.isdisjoint(test.lines)]
        yield from touched or [path]


def _by_map(job: Job, known: FunctionMap) -> list[str]:
    """Return the tests that entered a changed function in the last whole run, or failed there."""
    functions: list[str] = []
    for path in known.changed_files(job):
        functions.append(f"{path}::{function_map.READ}")
        if path.endswith(".py"):
            edit = module_diff.compare(
                known.text(job, path) or "", job.settings.tree.read_source(path)
            )
            edited = [name for f in edit.functions if (name := f"{path}::{f}") in known.entered]
            functions += edited or (n for n in known.entered if n.startswith(f"{path}::"))
    failing = {key for key, (_, _, failed) in known.tests.items() if failed}
    return _affordable((known.reaching(functions) | failing) - {SHARED}, known.tests)


def _affordable(keys: set[str], tests: Mapping[str, tuple[int, float, bool]]) -> list[str]:
    """Return the quickest of `keys`, up to a share of the suite's time."""
    left = max(_SHARE_OF_SUITE * sum(seconds for _, seconds, _ in tests.values()), _MIN_SECONDS)
    chosen = []
    for key in sorted(keys, key=lambda key: (tests[key][1], key)):
        chosen.append(key)
        if (left := left - tests[key][1]) < 0:
            break
    return chosen


def _by_name(job: Job, files: list[str]) -> Iterator[str]:
    """Yield the tests that name a changed function, and the files named after its module."""
    tree, change = job.settings.tree, job.settings.change
    edited = [f for f in change.files if f.path.endswith(".py") and f.path not in files]
    names: set[str] = set()
    for file in edited[:50]:
        old = change.base_tree.read_source(file.old_path or "")
        functions = module_diff.compare(old, tree.read_source(file.path)).functions
        names.update(re.sub(r"\.__\w+__$", "", name).rpartition(".")[2] for name in functions)
    mentions = re.compile(rf"\b({'|'.join(map(re.escape, names))})\b").search
    naming = [path for path in files if names and mentions(tree.read_source(path))]
    for path in naming[:_MAX_FILES]:
        lines = tree.read_source(path).split("\n")
        for test in source_tests.tests_in("\n".join(lines)):
            if mentions("\n".join(lines[test.lines.start - 1 : test.lines.stop - 1])):
                yield f"{path}::{test.name}"
    stems = {_stem(file.path) for file in edited}
    namesakes = [p for p in files if re.sub(r"^test_|_test$", "", _stem(p)) in stems]
    if len(namesakes) * 2 <= len(files):
        yield from namesakes


def _stem(path: str) -> str:
    return path.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2].lstrip("_")
