"""ESLint and tsc hold a row to the options that it names."""

from tests.runners.node.projects import manifest
from tests.runners.project.rows import lens, statuses


def test_options_decide_although_the_findings_are_old(node_repo):
    rows = ["`npm run lint`", "`eslint src`", "`npx tsc --noEmit`", "`tsc --noEmit --strict`"]
    files = {
        "package.json": manifest(
            None, "eslint", "typescript", scripts={"lint": "eslint . --max-warnings 0"}
        ),
        "eslint.config.js": "module.exports = [{ rules: { 'no-console': 'warn' } }];\n",
        "tsconfig.json": '{"compilerOptions": {"strict": false, "types": [], "lib": ["es5"]}}',
        "src/log.js": "console.log(1);\n",
        "src/same.ts": "export function same(value) {\n  return value;\n}\n",
    }
    repo = node_repo(files | lens(rows))
    repo.commit({"README.md": "A shop.\n"})

    ran = repo.run()

    assert [repo.result(name)["exit"] for name in ("eslint", "gate.g1")] == [1, 0]
    assert statuses(repo) == ["failed", "met", "met", "failed"], ran


def test_a_row_about_one_rule_or_strictness_is_held_to_just_that(node_repo):
    rows = [
        ("Complexity", "≤ 1 per function", "ESLint"),
        ("Nesting depth", "≤ 3", "ESLint"),
        ("Images", "always have a size", "ESLint"),
        ("Types", "no errors", "`npx tsc --noEmit`"),
        ("Strict types", "no errors", "`npx tsc --noEmit`"),
    ]
    files = {
        "package.json": manifest(None, "eslint", "typescript"),
        "eslint.config.js": "module.exports = [{ rules: { 'no-console': 'error' } }];\n",
        "tsconfig.json": '{"compilerOptions": {"strict": false, "types": [], "lib": ["es5"]}}',
        "src/log.js": "function log(a) {\n  if (a) console.log(a);\n}\n",
        "src/same.ts": "export function same(value) {\n  return value;\n}\n",
    }
    repo = node_repo(files | lens(rows))
    repo.commit({"README.md": "A shop.\n"})

    ran = repo.run()

    assert statuses(repo) == ["failed", "met", "unmeasured", "met", "failed"], ran
    assert "no-console" not in ran.finding(id="complexity")["citation"]
