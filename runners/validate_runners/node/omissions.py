"""Test sources that a run leaves out, and what to tell their author."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from validate_core.api import (
    Evidence,
    Fault,
    Job,
    Location,
    TestCase,
    check_id_for,
    globs,
    is_within,
    join_path,
    shell,
)
from validate_runners.common.npm.packages import Package, node_packages, package_at
from validate_runners.common.own_checks import outward
from validate_runners.node import scripts, sources, suites
from validate_runners.node.scripts import ScriptStep

_NAMED_AS_TEST = re.compile(r"\.(test|spec)\.\w+$")
_MOST_NAMED = 5


def is_own_command(job: Job, package: Package, steps: Sequence[ScriptStep]) -> bool:
    """Return whether a script that starts no known framework is how the project runs its tests.

    It is if the base has the same script, or if it is the first and names a test file.
    """
    tree, folder = job.settings.tree, package.folder
    own = [step.text for step in steps if step.kind == "other" and step.script != "pretest"]
    if all(outward.reaches_out(tree, folder, text, only_publishing=True) for text in own):
        return False
    script, base = job.check.options.get("script", "test"), job.settings.change.base_tree
    before = package_at(base, package.folder)
    earlier = scripts.steps_of(base, before, script) if before else []
    if earlier == scripts.steps_of(job.settings.tree, package, script):
        return True
    tests = sources.test_sources(job.settings.tree, package)
    names_tests = any(_is_named(package, path, steps) for path in tests)
    return names_tests and not any(step.kind == "test" for step in earlier)


def not_named(job: Job, package: Package, steps: Sequence[ScriptStep]) -> Evidence:
    """Return an error for each new test file that neither a plain script nor a file names."""
    tree, change = job.settings.tree, job.settings.change
    tests = list(sources.test_sources(tree, package))
    if not any(sources.relative_path(package, p) in step.words for p in tests for step in steps):
        return Evidence()
    texts = [tree.read_source(path) for path in tests]
    unreached = (
        path
        for path in tests
        if path in change.paths and change.old_path(path) is None
        if not _is_named(package, path, steps)
        if not any(_stem(path) in text or "readdir" in text for text in texts)
    )
    message = "this new test file did not run\nHave the `test` script start it."
    return Evidence(errors=tuple(Fault(message, Location(path)) for path in unreached))


def _is_named(package: Package, path: str, steps: Sequence[ScriptStep]) -> bool:
    inner = sources.relative_path(package, path)
    words = (join_path(".", shell.unquote(word)) for step in steps for word in step.words[1:])
    return any(
        word != "." and (is_within(inner, word) or globs.matches(inner, word)) for word in words
    )


def unknown_runner(job: Job, package: Package) -> Evidence:
    """Return the error for a script that starts no known framework, with the lines that fix it."""
    script = job.check.options.get("script", "test")
    text = package.scripts.get(script)
    if text:
        why = f"the `{script}` script, `{text}`, starts no test runner"
    else:
        why = f"no `{script}` script starts a test runner"
    usual = suites.default_command(job.settings.tree, package)
    command = usual or " ".join(package.script_command(script))
    reports = '\n    # reports: ["junit.xml"]  # if it writes one; else only its exit code counts'
    message = (
        f"its tests did not run: {why} whose results can be read\n"
        "Have it run vitest, jest, mocha, ava, tape or `node --test`, or add to validate.yaml:\n"
        f"{_declaration(package, command)}{'' if usual else reports}"
    )
    place = package.place_of(job.settings.tree, "scripts", script)
    return Evidence(errors=(Fault(message, place),))


def not_run(
    job: Job,
    package: Package,
    steps: Sequence[ScriptStep],
    ran: Collection[str],
    tests: Sequence[TestCase],
) -> Evidence:
    """Return an error for each new test file that nothing ran, and a note for the older ones."""
    tree, change = job.settings.tree, job.settings.change
    # Safe: a declared check is the team's choice of tests, and the host accounts for the package.
    if job.check.declared_at or not all(test.place for test in tests):
        return Evidence()
    # Tests that are compiled first run under another path.
    stems = {_stem(path) for path in ran if path not in tree}
    with_results = {test.place.path for test in tests if test.place}
    not_reached = [
        path
        for each in suites.tested_with(tree, package)
        for path in sources.test_sources(tree, each)
        if _NAMED_AS_TEST.search(path) and path not in with_results and _stem(path) not in stems
    ]
    new = []
    if not _has_other_test_scripts(job, package, steps):
        new = [path for path in not_reached if path not in ran and change.old_path(path) is None]
    advice = "Have the `test` script reach it, or give it a script and a check of its own."
    errors = tuple(Fault(f"this new test file did not run\n{advice}", Location(p)) for p in new)
    # Safe: the package's suite ran, and its own scripts or settings keep these for another run.
    rest = [path for path in not_reached if path not in new]
    more = f" and {len(rest) - _MOST_NAMED} more" if len(rest) > _MOST_NAMED else ""
    message = f"no test result came from {', '.join(rest[:_MOST_NAMED])}{more}"
    return Evidence(errors=errors, notes=(Fault(message, Location(rest[0])),) if rest else ())


def without_other_packages(job: Job, package: Package, evidence: Evidence) -> Evidence:
    """Drop the passed tests that an inner package's own check counts too."""
    tree = job.settings.tree
    if job.check.declared_at or not evidence.tests or len(node_packages(tree)) < 2:
        return evidence
    ours = suites.tested_with(tree, package)
    others = (each for each in node_packages(tree) if each not in ours and each.folder != ".")
    inner = (each for each in others if package_at(tree, each.root) == package)
    theirs = {path for each in inner for path in sources.test_sources(tree, each)}
    kept = (t for t in evidence.tests if t.failed or not (t.place and t.place.path in theirs))
    return replace(evidence, tests=tuple(kept))


def _has_other_test_scripts(job: Job, package: Package, steps: Sequence[ScriptStep]) -> bool:
    """Return whether another script may be the one that runs a file."""
    used = {"test", *(step.script for step in steps)}
    calls = {_files_chosen(step) for step in steps if step.kind == "test"}
    others = (
        step
        for name in package.scripts.keys() - used
        if re.search("test|e2e|integration|spec", name)
        for step in scripts.steps_of(job.settings.tree, package, name)
    )
    return any(
        step.kind in ("other", "idle") or (step.kind == "test" and _files_chosen(step) not in calls)
        for step in others
    )


def _files_chosen(step: ScriptStep) -> tuple[str, ...]:
    same_files = ("run", "watch", "--run", "--watch", "--watchAll", "--coverage", "--ui", "--ci")
    return step.framework, *(word for word in step.words[step.start :] if word not in same_files)


def _declaration(package: Package, command: str) -> str:
    keys = [f"check_id: {check_id_for('tests', package.folder)}", "runner: node", "class: tests"]
    if package.folder != ".":
        keys.append(f"cwd: {json.dumps(package.folder)}")
    return "checks:\n  - " + "\n    ".join([*keys, f"command: {command}"])


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]
