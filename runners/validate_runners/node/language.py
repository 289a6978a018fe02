"""JavaScript and TypeScript as one language: its files, its projects, and how its tests look."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from validate_core.api import (
    Commands,
    Environment,
    Language,
    ProjectLayout,
    StatementRules,
    TestFiles,
    TestOutput,
    TestRunSigns,
    folder_of,
    is_within,
    join_path,
    lazy_imports,
)

if TYPE_CHECKING:
    from validate_core.api import Job, Tree

with lazy_imports():
    import tree_sitter_javascript
    import tree_sitter_typescript

    from validate_core.api import settings
    from validate_runners.node import mentions, project_environment, statements
    from validate_runners.node.queries import measured, nodes, product, replay, suite
    from validate_runners.node.queries import settings as settings_queries

_MANAGERS = ("npm", "pnpm", "yarn", "bun")
#: The arguments by which a package manager runs a script in the members of a workspace.
_IN_MEMBERS = r"-ws?|-r|-F|--(workspaces?|recursive|filter)(=.*)?|workspaces?"
#: What is no script's name.
_NOT_A_SCRIPT = r"-|\w+=|\d+$|run$|run-script$"


def _javascript() -> object:
    return tree_sitter_javascript.language()


def _typescript() -> object:
    return tree_sitter_typescript.language_typescript()


def _tsx() -> object:
    return tree_sitter_typescript.language_tsx()


class JavaScript(Language):
    name = "javascript"
    title = "JavaScript"
    suffixes = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
    grammars = {
        **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), _javascript),
        **dict.fromkeys((".ts", ".mts", ".cts"), _typescript),
        ".tsx": _tsx,
    }
    runners = ("node", "frontend")
    version_names = ("node", "node.js", "react", "angular", "vue")
    test_suffixes = (
        *(".js", ".jsx", ".mjs", ".cjs", ".mjsx", ".cjsx"),
        *(".ts", ".tsx", ".mts", ".cts", ".mtsx", ".ctsx"),
    )
    order = 20
    layout = ProjectLayout(
        manifests=("package.json", "deno.json", "deno.jsonc"),
        dependency_folders=("node_modules", "bower_components"),
        bundle_folder="dist",
        settings=r"(^|/)package\.json$",
        tooling=r"[^/]*\.config|[^/]*\.d",
        index_stem="index",
    )
    test_files = TestFiles(
        path=(
            r"(?!.*\.(d|test-d|min|config)\.\w+$)(.*(^|/)(t|tests?|specs?|__tests__)/"
            r"|(^|.*/)(tests?([_-][^/]*)?|[^/]*[._]([tT]ests?|[sS]pec)|[^/]*[a-z]Spec)\.\w+$)"
        ),
        source=(
            r"(?<![\w.$])(it|describe|test|suite|specify|QUnit\.\w+|Deno\.test)(\.\w+)* ?[(`]"
            r"""|["'](node:test|(node:)?assert(/strict)?|tape?|ava|uvu)["']"""
        ),
        script=r"\bassert\b|\bthrow\b|\bprocess\.exit",
        frameworks=(
            *("jest", "vitest", "mocha", "chai", "ava", "tape", "sinon"),
            *("node:test", "node:assert"),
        ),
        hint=r"^\s*(describe|context|it|test)\b[.( ]",
    )
    commands = Commands(
        test="npm test",
        runs_tests=(
            r"\b(jest|vitest|_?mocha|ava|tape?|uvu|jasmine|karma|qunit|wtr|web-test-runner)( |$)"
            r"|\b(node|tsx)\b.* --test\b|\b(deno|bun|ng|ember|playwright|react-scripts) test\b"
        ),
        interpreters=r"node|tsx|ts-node|deno",
        runs_no_tests=r" --listTests( |$)|\b(npm|pnpm|yarn) (install|add|get|i)\b",
        other_programs=r"prettier|tsc",
        traced_interpreters=r"node",
        task_runners=_MANAGERS,
        package_managers=("npm", "pnpm", "yarn", "npx"),
    )
    test_run = TestRunSigns(
        frameworks=("jest", "vitest", "mocha"),
        variables=(
            *("JEST_WORKER_ID", "MOCHA_WORKER_ID", "NODE_TEST_CONTEXT"),
            *("VITEST", "VITEST_WORKER_ID", "VITEST_POOL_ID", "__vitest_worker__"),
        ),
        mode_variables=("NODE_ENV", "import.meta.env.MODE"),
    )
    test_output = TestOutput(
        passed=(
            r"^Tests: +[1-9]|^ +Tests +\d+ passed|^ +[1-9]\d* passing\b|^[#\u2139] pass +[1-9]"
        ),
        no_tests=r"^[#\u2139] tests 0$|^ +0 passing\b|^No test(s| files) found",
        failed=r"^ *Tests:? +\d+ failed|^ +\d+ failing$|^[#\u2139] fail +[1-9]",
        missing_module=".*Cannot find (module|package)",
    )

    @property
    def node_types(self) -> Mapping[str, str]:
        return nodes.NODE_TYPES

    @property
    def suite_queries(self) -> suite.JavaScriptSuite:
        return suite.JavaScriptSuite()

    @property
    def suite_settings(self) -> settings_queries.JavaScriptSuiteSettings:
        return settings_queries.JavaScriptSuiteSettings()

    @property
    def product_queries(self) -> product.JavaScriptProductQueries:
        return product.JavaScriptProductQueries()

    @property
    def source_queries(self) -> measured.JavaScriptSourceQueries:
        return measured.JavaScriptSourceQueries()

    @property
    def replay_queries(self) -> replay.JavaScriptReplayQueries:
        return replay.JavaScriptReplayQueries()

    def environment(self, job: Job, folder: str) -> Environment:
        return project_environment.NodeEnvironment(job, folder)

    def task_scripts(self, tree: Tree, folder: str, words: Sequence[str]) -> Sequence[str] | None:
        program = words[0].rpartition("/")[2].removeprefix("$").lower()
        if program not in _MANAGERS or any(re.fullmatch(_IN_MEMBERS, word) for word in words):
            return None
        name = next((word for word in words[1:] if not re.match(_NOT_A_SCRIPT, word)), "")
        if name == "t":
            name = "test"
        packages = map(folder_of, tree.named("package.json"))
        package = max((each for each in packages if is_within(folder, each)), key=len, default=".")
        # Safe: a script that can't be read shows no test command, so it accounts for nothing.
        scripts = settings.read_json(tree, join_path(package, "package.json"), "scripts")
        return [str(scripts.get(f"{hook}{name}", "")) for hook in ("pre", "", "post")]

    @property
    def stack(self) -> mentions.NodeStack:
        return mentions.NodeStack()

    @property
    def statement_rules(self) -> StatementRules:
        return statements.JavaScriptStatements()
