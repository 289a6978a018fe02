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
