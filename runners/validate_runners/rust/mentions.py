"""The checks for Cargo's commands and suites, as bars name them."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from validate_core.api import Check, folder_of, is_within, join_path
from validate_runners.common.own_checks import answers, tool_uses
from validate_runners.common.own_checks.answers import Answer, Query, Stack, SuiteName
from validate_runners.common.own_checks.model import Step
from validate_runners.rust import workspaces
from validate_runners.rust.arguments import Arguments

_COVERAGE_TOOLS = ("tarpaulin", "llvm-cov")
_TEST_COMMAND = re.compile(r"cargo (test|t|nextest run|tarpaulin|llvm-cov( test| nextest)?)( |$)")
#: We pass these ourselves where they apply, or they leave the outcome as it is.
_IMPLIED = ("--workspace", "--all", "--locked", "--frozen", "--offline")
#: Those of a coverage tool's options that say how to report, with any value.
_REPORTING = re.compile(
    r" (--(out|output-(dir|path)|engine|timeout|fail-under(-\w+)?)|-[ot])[ =]\S+( (Xml|Html|Lcov))*"
    r"| --(lcov|html|json|text|cobertura|codecov|summary-only|skip-clean|ignore-tests|branch)(?!\S)"
)
_VARIABLES_OF_REPORTS = {"RUST_BACKTRACE", "RUST_LOG"}


class RustStack(Stack):
    def of_step(self, step: Step, query: Query) -> Answer | None:
        line = shlex.join((step.program, *step.words[1:]))
        if join_path(step.folder, workspaces.MANIFEST) not in query.tree:
            return None
        if re.fullmatch(r"cargo build( --(workspace|all|locked|verbose))*", line):
            builds = query.builds("rust", step.folder)
            return Answer(builds) if builds else None
        start = _TEST_COMMAND.match(line)
        if not start or re.search(r" (--no-run|--target|--manifest-path|report)(?![\w-])", line):
            return None
        rest = f" {line[start.end() :]}"
        words = shlex.split(rest if start[1] in ("test", "t") else _REPORTING.sub("", rest))
        # Options that only another tool has would be an error to `cargo test`.
        is_foreign = start[1] not in ("test", "t") and not _is_shared(words)
        stated = answers.values_of(line, "--fail-under(?:-lines)?")
        floors = [floor for value in stated for floor in answers.floor(value)]
        variables = tool_uses.usable_variables(step.env).keys() - _VARIABLES_OF_REPORTS
        is_exact = not (variables or re.search(r"--fail-under-(?!lines)", line))
        check = _check(query, step.folder, words)
        return None if is_foreign else Answer([check], floors=floors, is_exact=is_exact)

    def of_tool(self, name: str, options: Sequence[str], query: Query) -> Answer | None:
        name = name.replace("cargo-test", "cargo test")
        if name != "cargo test" and re.sub(r"^cargo[ -]", "", name) not in _COVERAGE_TOOLS:
            return None
        planned = query.suites("rust")
        if options and name == "cargo test":
            planned = [_check(query, check.cwd, options) for check in planned]
        return answers.checks_or_obstacle(planned, name)

    def of_suite(self, name: SuiteName, query: Query) -> Answer | None:
        crates = map(folder_of, query.tree.named(workspaces.MANIFEST))
        roots = [check.cwd for check in query.suites("rust")]
        own = (crate for crate in crates if workspaces.root_of(query.tree, crate) in roots)
        return answers.joined(_of_suite(name, query, crate) for crate in own)


def _is_shared(words: Sequence[str]) -> bool:
    shared = re.compile(r"--(\S*features(=.*)?|all-targets|lib|tests|release|package|verbose)|-p")
    return all(shared.fullmatch(w) or w in _IMPLIED for w in words if w.startswith("-"))


def _check(query: Query, folder: str, words: Sequence[str]) -> Check:
    new = Check("", "rust", "tests", cwd=folder, options={"args": shlex.join(words)})
    planned = (c for c in query.suites("rust") if c.cwd == folder and not c.command)
    return next((check for check in planned if _work(query, check) == _work(query, new)), new)


def _work(query: Query, check: Check) -> tuple[object, ...]:
    arguments = Arguments.of(check)
    workspace = workspaces.manifest_of(query.tree, check.cwd).get("workspace") or {}
    is_all = "default-members" in workspace and bool({"--workspace", "--all"} & {*arguments.cargo})
    words = (part for word in arguments.cargo if word not in _IMPLIED for part in word.split("="))
    return sorted(words), arguments.harness, is_all


def _of_suite(name: SuiteName, query: Query, crate: str) -> Answer | None:
    tree, home = query.tree, join_path(crate, "tests")
    matches = (
        re.fullmatch(r"([^/]+)(/main)?\.rs", path[len(home) + 1 :]) for path in tree.under(home)
    )
    targets = [match[1] for match in matches if match]
    declared = workspaces.manifest_of(tree, crate).get("test")
    tables = (
        [each for each in declared if isinstance(each, dict)] if isinstance(declared, list) else []
    )
    targets = list(dict.fromkeys([*targets, *(str(table.get("name")) for table in tables)]))
    # Cargo calls every test outside the crate an integration test.
    named = [each for each in targets if name.holder(f"{each}.rs")]
    chosen = named or (targets if name.key == "integration" else [])
    if not chosen:
        return None
    words = [f"--test={target}" for target in chosen]
    needs = (t.get("required-features", ()) for t in tables if t.get("name") in chosen)
    features = {str(feature) for each in needs for feature in each}
    features |= set(filter(name.fits, workspaces.manifest_of(tree, crate).get("features", ())))
    words += [f"--features={','.join(sorted(features))}"] if features else []
    files = (p for p in tree.under(home, ".rs") if any(_is_of(p, home, each) for each in named))
    # A suite that needs a service is often ignored whole, to keep it out of the default run.
    texts = "".join(map(tree.read_source, files))
    if 0 < len(re.findall(r"#\[[\w:]*test\b", texts)) <= texts.count("#[ignore"):
        words += ["--", "--include-ignored"]
    return Answer([_check(query, crate, words)])


def _is_of(path: str, home: str, target: str) -> bool:
    return is_within(path.removesuffix(".rs"), join_path(home, target))
