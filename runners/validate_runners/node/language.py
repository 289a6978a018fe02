"""JavaScript and TypeScript as one language: its files, its projects, and how its tests look."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from validate_core.api import Environment, Language, lazy_imports

if TYPE_CHECKING:
    from validate_core.api import Job

with lazy_imports():
    import tree_sitter_javascript
    import tree_sitter_typescript

    from validate_runners.node import project_environment
    from validate_runners.node.queries import nodes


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
    manifests = ("package.json", "deno.json", "deno.jsonc")
    test_suffixes = (
        ".js",
        ".jsx",
        ".mjs",
        ".cjs",
        ".mjsx",
        ".cjsx",
        ".ts",
        ".tsx",
        ".mts",
        ".cts",
        ".mtsx",
        ".ctsx",
    )
    test_path = (
        r"(?!.*\.(d|test-d|min|config)\.\w+$)(.*(^|/)(t|tests?|specs?|__tests__)/"
        r"|(^|.*/)(tests?([_-][^/]*)?|[^/]*[._]([tT]ests?|[sS]pec)|[^/]*[a-z]Spec)\.\w+$)"
    )
    test_source = (
        r"(?<![\w.$])(it|describe|test|suite|specify|QUnit\.\w+|Deno\.test)(\.\w+)* ?[(`]"
        r"""|["'](node:test|(node:)?assert(/strict)?|tape?|ava|uvu)["']"""
    )
    plain_test_source = r"\bassert\b|\bthrow\b|\bprocess\.exit"
    test_command = "npm test"
    runs_tests = (
        r"\b(jest|vitest|_?mocha|ava|tape?|uvu|jasmine|karma|qunit|wtr|web-test-runner)( |$)"
        r"|\b(node|tsx)\b.* --test\b|\b(deno|bun|ng|ember|playwright|react-scripts) test\b"
    )
    interpreters = r"node|tsx|ts-node|deno"
    output_passed = (
        r"^Tests: +[1-9]|^ +Tests +\d+ passed|^ +[1-9]\d* passing\b|^[#\u2139] pass +[1-9]"
    )
    output_no_tests = r"^[#\u2139] tests 0$|^ +0 passing\b|^No test(s| files) found"
    output_failed = r"^ *Tests:? +\d+ failed|^ +\d+ failing$|^[#\u2139] fail +[1-9]"

    @property
    def node_types(self) -> Mapping[str, str]:
        return nodes.NODE_TYPES

    def environment(self, job: Job, folder: str) -> Environment:
        return project_environment.NodeEnvironment(job, folder)
