"""An old error that keeps tsc from checking the change is no pass."""

import json

import pytest

from tests.runners.node.projects import manifest
from tests.runners.node.test_node_static import config

pytestmark = pytest.mark.slow


def test_an_old_syntax_error_blocks_in_a_file_that_the_change_edits(node_repo):
    files = {"package.json": manifest(None, "typescript"), "tsconfig.json": config(["src"])}
    repo = node_repo(files | {"src/a.ts": "export const a = (1;\n"})
    repo.write({"src/a.ts": "export const a = (1;\n\n\nexport const b: number = 'two';\n"})

    assert "checks no types" in repo.run().finding(id="tsc")["citation"]

    repo.write({"src/a.ts": "export const a = 1;\n"})
    assert repo.run().exit == 0


def test_a_project_that_tsc_leaves_out_blocks(node_repo):
    repo = node_repo(
        {
            "package.json": manifest(None, "typescript"),
            "tsconfig.json": json.dumps({"files": [], "references": [{"path": "app"}]}),
            "lib/tsconfig.json": config(["."], composite=True),
            "lib/a.ts": "export const a: number = 'one';\n",
            "app/tsconfig.json": config(["."], ["../lib"], composite=True),
            "app/b.ts": "export const b: number = 1;\n",
        }
    )
    repo.write({"app/b.ts": "export const b: number = 2;\n"})
    assert repo.run().exit == 0

    # With this flag the real tsc does what all versions before 5.6 do.
    link = repo.root / "node_modules/.bin/tsc"
    flag = '[ "$1" = -b ] && set -- "$@" --stopBuildOnErrors'
    script = f'#!/bin/sh\n{flag}\nexec {link.resolve()} "$@"\n'
    assert link.parent.resolve().is_relative_to(repo.root)
    link.unlink()
    repo.write({"node_modules/.bin/tsc": script})

    assert repo.run("--no-cache").finding(kind="unchecked")["location"] == "app/tsconfig.json"
