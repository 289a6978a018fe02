"""The checks for Go's commands and suites, as bars name them."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from validate_core.api import Check, folder_of, join_path
from validate_runners.common.own_checks import answers, tool_uses
from validate_runners.common.own_checks.answers import Answer, Query, Stack, SuiteName
from validate_runners.common.own_checks.model import Step
from validate_runners.go import modules
from validate_runners.go.arguments import Arguments

#: These report or measure, and leave the outcome as it is.
_REPORTING = re.compile(r"--?(cover|covermode=.*|count=1|failfast|fullpath|(p|parallel)=\d+)")
#: A planned run with these does all that one without them does.
_STRICTER = re.compile(r"-race|-timeout=.*")
_NO_TESTS = re.compile(r" --?(bench|fuzz|list|c|C|exec)\b")
_CONSTRAINT = re.compile(r"^//(?:go:build| \+build) (.*)", re.MULTILINE)


class GoStack(Stack):
    def of_step(self, step: Step, query: Query) -> Answer | None:
        if step.program == "cover" and "go tool" in step.text:
            return Answer() if len(query.steps) > 1 else self._coverage(query)
        words = _as_go_command(step)
        if not words or join_path(step.folder, "go.mod") not in query.tree:
            return None
        if words[0] == "build" and set(words[1:]) <= {"./...", "-v"}:
            builds = query.builds("go", step.folder)
            return Answer(builds) if builds else None
        if words[0] not in ("test", "vet") or _NO_TESTS.search(step.text):
            return None
        found = _of_call(query, step.folder, words[0], words[1:])
        variables = tool_uses.usable_variables(step.env).keys() - {"CGO_ENABLED", "GO111MODULE"}
        named = answers.values_of(step.text, "--?coverpkg")
        paths = [_folder(query, step.folder, each) for each in named]
        return found + Answer(paths=paths, is_exact=not variables)

    def of_tool(self, name: str, options: Sequence[str], query: Query) -> Answer | None:
        action = {"go test": "test", "go vet": "vet"}.get(name.replace("-", " "))
        if action is None:
            return None
        planned = [check for check in query.planned if check.tool == f"go-{action}"]
        if not (options and planned):
            return answers.checks_or_obstacle(planned, name)
        return answers.joined(_of_call(query, c.cwd, action, [*options, "./..."]) for c in planned)

    def of_suite(self, name: SuiteName, query: Query) -> Answer | None:
        found = modules.sources_by_module(query.tree) if query.tree.named("go.mod") else {}
        return answers.joined(_of_suite(name, query, *each) for each in found.items())

    def _coverage(self, query: Query) -> Answer:
        return answers.checks_or_obstacle(query.suites("go"), "Go's coverage")


def _as_go_command(step: Step) -> Sequence[str]:
    if step.program == "gotestsum":
        has_own = "--" in step.words
        return ["test", *(step.words[step.words.index("--") + 1 :] if has_own else ["./..."])]
    return step.words[1:] if step.program == "go" else ()


def _folder(query: Query, module: str, pattern: str) -> str:
    inner = pattern.removeprefix(modules.module_path(query.tree, module) or "\0")
    return join_path(module, inner.removesuffix("...").strip("/") or ".")


def _of_call(query: Query, folder: str, action: str, words: Sequence[str]) -> Answer:
    # With no package named, go takes the one in its folder.
    stated = Arguments.of({"args": shlex.join(words)})
    # A row that names no package is about all of them.
    packages = stated.packages if stated.packages[0] in words else ("./...",)
    flags = [flag for flag in stated.flags if not _REPORTING.fullmatch(flag)]
    inside = [_folder(query, folder, each) for each in packages]
    sources = modules.sources_by_module(query.tree).get(folder, [])
    if packages == (".",) and all(folder_of(path) == folder for path in sources):
        packages = ("./...",)
    paths = inside if action == "test" and packages != ("./...",) else []
    for check in query.planned:
        if (check.tool, check.cwd, check.command) == (f"go-{action}", folder, None):
            own = Arguments.of(check.options)
            more = {flag for flag in own.flags if not _STRICTER.fullmatch(flag)}
            if own.packages == packages and more <= set(flags) <= set(own.flags):
                return Answer([check], paths=paths)
    options = {"flags": shlex.join([*flags, *packages])}
    if action == "vet":
        return Answer([Check("", "go", "lint", cwd=folder, options=options)])
    new = Check("", "go", "tests", cwd=folder, options=options, locks=answers.ALONE)
    return Answer([new], paths=paths)


def _of_suite(name: SuiteName, query: Query, module: str, sources: Sequence[str]) -> Answer | None:
    tree = query.tree
    texts = {path: tree.read_source(path) for path in sources if path.endswith("_test.go")}
    tags = {path: list(_tags(text)) for path, text in texts.items()}
    files = [p for p in texts if name.holder(p, module) or any(map(name.fits, tags[p]))]
    tests = [each for p in files for each in re.findall(r"^func (Test\w*)\(", texts[p], re.M)]
    tests = [each for each in tests if each != "TestMain"]
    if not tests:
        return None
    folders = sorted(set(map(folder_of, files)))
    words = [f"./{os.path.relpath(each, module)}".removesuffix("/.") for each in folders]
    if wanted := sorted({tag for path in files for tag in tags[path] if _is_own(name, tag)}):
        words.append(f"-tags={','.join(wanted)}")
    # Other tests of the same packages must not pass in the place of skipped ones.
    if any(folder_of(path) in folders and path not in files for path in texts):
        words.append(f"-run=^({'|'.join(sorted(set(tests)))})$")
    return Answer(_of_call(query, module, "test", words).checks)


def _tags(source: str) -> Iterator[str]:
    """Yield the tags that a file's constraint asks for."""
    for line in _CONSTRAINT.findall(source.partition("\npackage ")[0]):
        yield from re.findall(r"(?<![!\w.])\w[\w.]*", line)


def _is_own(name: SuiteName, tag: str) -> bool:
    """A platform's tag is not ours to set."""
    return name.fits(tag) or tag in ("integration", "e2e", "slow")
