"""tsc and ESLint."""

import json
import os
from shutil import which

import pytest

from tests.runners.lint.checks import lens
from tests.runners.node.projects import blocking, manifest, only

pytestmark = pytest.mark.slow
OPTIONS = {"strict": True, "types": [], "lib": ["es5"], "skipLibCheck": True}


def config(include, references=(), **options):
    listed = [{"path": path} for path in references]
    return json.dumps(
        {"compilerOptions": OPTIONS | options, "include": include, "references": listed}
    )


def written(repo):
    status = repo.git("status", "--porcelain", "--ignored").split("\n")
    return {line.split()[1] for line in status} - {".validate/", "node_modules/"}


def test_a_solution_style_config_is_checked_and_old_errors_are_notes(node_repo):
    solution = '{\n// Two projects.\n"files": [], "references": [{"path": "./tsconfig.app.json"},]}'
    repo = node_repo(
        {
            "package.json": manifest(None, "typescript"),
            "tsconfig.json": solution,
            "tsconfig.app.json": config(["src"], composite=True),
            "src/old.ts": "export const old: number = 'one';\n",
        }
    )
    repo.write({"README.md": "A shop."})
    assert repo.run().exit == 0
    repo.write({"src/cart.ts": "// The cart.\nexport const total: string = 1;\n"})
    finding = only(repo, "tsc").finding(id="tsc")
    assert (finding["location"], finding["rule"]) == ("src/cart.ts:2", "TS2322")
    assert written(repo) == {"README.md", "src/cart.ts"}


def test_projects_that_need_each_others_output_are_built_elsewhere(node_repo):
    repo = node_repo(
        {
            "package.json": manifest(None, "typescript"),
            "tsconfig.json": config(["app"], ["core"], outDir="dist", rootDir="app"),
            "core/tsconfig.json": config(["*.ts"], composite=True, outDir="dist"),
            "core/rate.ts": "export const rate = 20;\n",
            "app/cart.ts": "import { rate } from '../core/rate';\nexport const a: number = rate;\n",
        }
    )
    repo.write({"core/rate.ts": "export const rate = '20';\n"})
    assert blocking(only(repo, "tsc")) == {"app/cart.ts:2": "check-failed"}
    assert written(repo) == {"core/rate.ts"}


@pytest.mark.parametrize(
    ("files", "owner", "said"),
    [
        ({"tsconfig.json": config(["nothing"])}, "code", "checked no file"),
        ({"src/a.ts": "export const a = (;"}, "code", "checks no types"),
        ({"src/a.ts": "import pad from 'left-pad';\npad(1);"}, "environment", "npm install"),
    ],
)
def test_what_keeps_tsc_from_checking_is_never_an_old_finding(node_repo, files, owner, said):
    start = {"tsconfig.json": config(["src"]), "src/a.ts": "export {};"}
    repo = node_repo({"package.json": manifest(None, "typescript", "left-pad")} | start | files)
    repo.write({"README.md": "A shop."})
    finding = repo.run().finding(kind="check-errored")
    assert finding["owner"] == owner
    assert said in finding["citation"]


RULES = """
    module.exports = [
      { ignores: ['src/made.js'] },
      { rules: { 'no-debugger': 'error', 'no-var': 'warn' } },
    ];
"""


def linted(node_repo, script):
    package = manifest(None, "eslint", scripts={"lint": script})
    return node_repo(
        {"package.json": package, "eslint.config.js": RULES, "src/old.js": "debugger;"}
    )


def test_only_new_findings_block_and_nothing_is_fixed(node_repo):
    repo = linted(node_repo, "eslint --fix --cache .")
    code = "debugger;\nfunction f() {\n  var a = 1;\n}\n"
    repo.write({"src/old.js": code, "src/made.js": "debugger;"})
    assert blocking(only(repo, "eslint")) == {"src/old.js:3": "check-failed"}
    assert repo.result("eslint")["summary"] == "1 new finding, 1 old, 1 file"
    assert (repo.read("src/old.js"), written(repo)) == (code, {"src/old.js", "src/made.js"})


def test_the_lint_scripts_options_and_paths_hold(node_repo):
    repo = linted(node_repo, "eslint src --rule 'eqeqeq: 2' -f stylish")
    repo.write({"src/new.js": "// New.\nif (a == 1) {}", "tools/x.js": "debugger;"})
    assert blocking(only(repo, "eslint")) == {"src/new.js:2": "check-failed"}


def test_a_config_that_ignores_everything_is_no_pass(node_repo):
    repo = linted(node_repo, "eslint . --no-error-on-unmatched-pattern")
    repo.write({"eslint.config.js": "module.exports = [{ ignores: ['**'] }];"})
    assert only(repo, "eslint").finding(id="eslint")["kind"] == "check-errored"


def test_a_tool_that_is_configured_but_not_declared_is_still_planned(node_repo):
    files = {"eslint.config.js": RULES, "tsconfig.json": config(["src"]), "src/a.ts": ""}
    left_over = {"old/package.json": "{}", "old/.eslintrc": "{}", "old/tsconfig.json": "{}"}
    repo = node_repo({"package.json": "{}"} | files | left_over, without=["eslint"])
    repo.env["PATH"] = os.pathsep.join(
        folder for folder in repo.env["PATH"].split(os.pathsep) if not which("eslint", path=folder)
    )
    checks = repo.validate("doctor", "--json").json["checks"]
    assert {c["check_id"]: c["missing"] for c in checks if c["tool"] != "semgrep"} == {
        "tsc": [],
        "eslint": [{"name": "eslint", "install": "npm install -D eslint"}],
    }


def test_tsc_is_the_build_only_where_there_is_no_script_and_then_old_errors_count(node_repo):
    files = {"tsconfig.json": config(["src"]), "src/old.ts": "export const old: number = 'one';\n"}
    repo = node_repo(files | {"package.json": manifest(None, "typescript")} | lens("Build", "ok"))
    assert only(repo, "tsc").finding(id="build")["kind"] == "gate-failed"
    assert repo.result("tsc")["samples"][0]["place"] == {"path": "src/old.ts", "line": 1}
    repo.commit(
        {"package.json": '{"scripts": {"build": "x"}, "dependencies": {"typescript": "*"}}'}
    )
    checks = repo.validate("plan", "--json").json["checks"]
    assert [c["check_id"] for c in checks if "build_failures" in c["provides"]] == ["build"]
