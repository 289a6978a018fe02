"""A Python service, a TypeScript front end and SQL migrations get one verdict."""

import json

import pytest

from tests.runners.node.projects import link_toolchain, toolchain
from validate_core.testing import require_tools

PACKAGE = {
    "name": "web",
    "type": "module",
    "scripts": {"test": "vitest run"},
    "devDependencies": {"vitest": "4", "typescript": "7"},
}
FILES = {
    ".gitignore": "node_modules\n",
    "api/pyproject.toml": '[project]\nname = "api"\nversion = "1"\n',
    "api/orders.py": "def total(prices):\n    return sum(prices)\n\n\ndef spare():\n    return 0\n",
    "api/test_orders.py": """
        from orders import total

        def test_total():
            assert total([1, 2]) == 3
    """,
    "web/package.json": json.dumps(PACKAGE),
    "web/tsconfig.json": '{"compilerOptions": {"strict": true}, "files": ["src/price.ts"]}',
    "web/src/price.ts": "export function price(n: number): number {\n  return n / 100;\n}\n",
    "web/src/price.test.ts": """
        import { expect, test } from "vitest";
        import { price } from "./price";
        test("price", () => {
          expect(price(200)).toBe(2);
        });
    """,
    "db/migrations/1_orders.sql": "CREATE TABLE orders (id integer PRIMARY KEY);\n",
    "quality.md": """
        ## Gates
        | Dimension | Bar | How checked |
        |---|---|---|
        | Suite size | at least 2 | `tests_passed` |
        | Coverage | ≥ 80% | |
    """,
}


@pytest.mark.slow
def test_three_stacks_get_one_verdict_with_their_measures_joined(make_repo):
    require_tools("node", "npm")
    toolchain()
    repo = make_repo(FILES)
    link_toolchain(repo.root / "web", ())
    repo.write({"db/migrations/2_note.sql": "ALTER TABLE orders ADD COLUMN note text;\n"})
    ran = repo.run()
    assert ran.exit == 0, ran
    gates = {
        gate["id"]: gate for gate in json.loads(repo.read(".validate/gates-map.json"))["gates"]
    }
    assert gates["suite-size"]["readings"][0]["value"] == 2
    # 3 of 4 lines and 1 of 1: neither alone, nor their mean.
    assert gates["coverage"]["readings"][0]["value"] == 80

    repo.write(
        {
            "api/orders.py": FILES["api/orders.py"].replace("sum(", "len("),
            "web/src/price.ts": FILES["web/src/price.ts"].replace("): number", "): string"),
            "db/migrations/2_note.sql": "-- A note.\nALTER TABLE lines ADD COLUMN note text;\n",
        }
    )
    cited = {finding["location"] for finding in repo.run().findings}
    assert {"api/test_orders.py:4", "web/src/price.ts:2", "db/migrations/2_note.sql:2"} <= cited
