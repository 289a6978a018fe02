"""Each built-in linter, on the real program: what is new blocks if the tool itself fails on it."""

import json

import pytest

from tests.plugins.guard.guarding import blocked
from tests.runners.lint.real_tools import NODE_MODULES, declaring, found, places, with_programs
from validate_core.api import installed_tools

WORKFLOW = """\
on: push
permissions: {}
jobs:
  greet:
    runs-on: ubuntu-latest
    steps:
      - run: echo hello
"""
# In two parts, so that this file passes the tools that it tests.
TYPO = "rec" + "ieve"
#: It has several corrections, so codespell reports it even where it fixes the others.
UNCLEAR_TYPO = "f" + "o"
TOKEN = "ghp" + "_" + "x7Kq2mVb9LpR4sTw8ZcN1dFh6JgY3aEu5oXi"


def node_project(make_repo, tools, files, program=None):
    repo = make_repo(declaring(*tools) | {".gitignore": "node_modules\n"} | files)
    with_programs(repo, *([program] if program else tools))
    (repo.root / "node_modules").symlink_to(NODE_MODULES)
    return repo


@pytest.mark.slow
def test_python_linters_keep_to_their_excludes(make_repo):
    tools = ("flake8", "isort", "pylint", "bandit", "codespell")
    base = {
        "setup.cfg": "[flake8]\nextend-exclude = made\n[isort]\nskip = made\n",
        ".pylintrc": "[MAIN]\nignore=made\ndisable=C\n",
        ".bandit": "[bandit]\nskips = B101\nexclude = made\n",
        ".codespellrc": "[codespell]\nskip = made\nwrite-changes =\n",
        "old.py": "import json\n",
    }
    repo = with_programs(make_repo(declaring(*tools) | base), *tools)
    new = f"import sys\nimport os\n\nassert eval(os.sep)  # {TYPO} {UNCLEAR_TYPO}\n"
    new += "PASSWORD = 'hunter2'\n"
    repo.write({"old.py": "import json\n\nX = 1\n", "app/new.py": new, "app/made/new.py": new})
    repo.write({"notes.txt": UNCLEAR_TYPO})
    shown = repo.validate("run")
    assert found(repo, "flake8") == {("app/new.py:1", "F401")}
    assert found(repo, "flake8", new=False) == {("old.py:1", "F401")}
    assert {place.partition(":")[0] for place in places(repo, "isort")} == {"app/new.py"}
    assert found(repo, "pylint") == {
        ("app/new.py:1", "W0611 unused-import"),
        ("app/new.py:4", "W0123 eval-used"),
    }
    assert found(repo, "bandit") == {("app/new.py:4", "B307"), ("app/new.py:5", "B105 secret")}
    assert "hunter2" not in json.dumps(repo.result("bandit"))
    assert places(repo, "codespell") == {"app/new.py:4", "notes.txt:1"}
    assert (shown.exit, repo.read("app/new.py")) == (1, new)


@pytest.mark.slow
def test_ty_and_basedpyright_find_the_error_in_an_untouched_caller(make_repo):
    base = {"a.py": "def size() -> int:\n    return 1\n", "b.py": "import a\n\nn: int = a.size()\n"}
    repo = with_programs(make_repo(declaring("ty", "basedpyright") | base), "ty", "basedpyright")
    repo.write({"a.py": "def size() -> str:\n    return ''\n"})
    assert repo.run().exit == 1
    assert found(repo, "ty") == {("b.py:3", "invalid-assignment")}
    assert places(repo, "basedpyright") == {"b.py:3"}


def test_biome_and_oxlint_block_on_errors_and_hunks_and_not_on_warnings(make_repo):
    rules = {"recommended": False, "suspicious": {"noDebugger": "error", "noDoubleEquals": "warn"}}
    base = {
        "biome.json": json.dumps({"linter": {"rules": rules}, "files": {"includes": ["*.js"]}}),
        ".oxlintrc.json": json.dumps(
            {"rules": {"no-debugger": "error", "eqeqeq": "warn"}, "ignorePatterns": ["made"]}
        ),
        "a.js": "f( 1 );\n",
    }
    tools = ("biome", "biome-lint", "biome-format", "oxlint")
    repo = node_project(make_repo, tools, base, "biome")
    repo.write({"a.js": "f( 1 );\ndebugger;\nf(a == 2);\nf( 4 );\n"})
    ran = repo.run()
    debugger, hunk = ("a.js:2", "lint/suspicious/noDebugger"), ("a.js:4", "format")
    assert found(repo, "biome") == {debugger, hunk}
    assert (found(repo, "biome-lint"), found(repo, "biome-format")) == ({debugger}, {hunk})
    assert "\n+f(4);" in ran.finding(location="a.js:4")["citation"]
    assert found(repo, "oxlint") == {("a.js:2", "eslint(no-debugger)")}

    repo.write({"a.js": base["a.js"], "made/b.js": "debugger;\n"})
    ran = repo.run()
    assert ran.exit == 0, ran


@pytest.mark.slow
def test_xo(make_repo):
    repo = node_project(make_repo, ("xo",), {"package.json": '{"type": "module"}'})
    repo.write({"a.js": "export const isOne = size => size == 1;\n"})
    assert repo.run().exit == 1
    assert ("a.js:1", "eqeqeq") in found(repo, "xo")


@pytest.mark.slow
def test_knip_and_tsd(make_repo):
    manifest = {"name": "kinds", "type": "module", "main": "index.js", "types": "index.d.ts"}
    base = {
        "package.json": json.dumps(manifest | {"knip": {"rules": {"files": "warn"}}}),
        "index.js": "export {size} from './size.js';\n",
        "size.js": "export const size = text => text.length;\n",
        "index.d.ts": "export declare function size(text: string): number;\n",
        "index.test-d.ts": "import {expectType} from 'tsd';\nimport {size} from './index.js';\n\n"
        "expectType<number>(size('abc'));\n",
    }
    repo = node_project(make_repo, ("knip", "tsd"), base)
    repo.write({"size.js": base["size.js"] + "export const extra = size == 1;\n"})
    repo.write({"spare.js": "export const spare = 1;\n"})
    repo.write({"index.d.ts": base["index.d.ts"].replace("number", "string")})
    assert repo.run().exit == 1
    assert found(repo, "knip") == {("size.js:2", "exports")}
    assert places(repo, "tsd") == {"index.test-d.ts:4"}


@pytest.mark.slow
def test_stylelint_and_markdownlint_never_fix_whatever_their_settings_say(make_repo):
    rules = {"color-no-invalid-hex": True, "length-zero-no-unit": True}
    base = {
        ".stylelintrc.json": json.dumps({"fix": True, "rules": rules}),
        ".stylelintignore": "made\n",
        ".markdownlintignore": "made\n",
        ".markdownlint-cli2.jsonc": '{"fix": true, "ignores": ["made"], "globs": ["**/*.md"]}',
    }
    repo = node_project(make_repo, ("stylelint", "markdownlint", "markdownlint-cli2"), base)
    change = {"a.css": "a {\n  top: 0px;\n  color: #ggg;\n}\n", "a.md": "# A\n\n[b]()\n\n##  C\n"}
    repo.write(change | {f"made/{name}": text for name, text in change.items()})
    assert repo.run().exit == 1
    assert found(repo, "stylelint") == {("a.css:3", "color-no-invalid-hex")}
    assert places(repo, "markdownlint") == {"a.md:3", "a.md:5"}
    assert found(repo, "markdownlint-cli2") == {("a.md:3", "MD042/no-empty-links")}
    assert {name: repo.read(name) for name in change} == change


def test_scripts_workflows_and_yaml(make_repo):
    tools, path = ("shellcheck", "actionlint", "yamllint", "zizmor"), ".github/workflows/a.yml"
    base = {
        ".yamllint": "extends: relaxed\nignore: made\n",
        "lib.sh": "#!/bin/sh\n",
        path: WORKFLOW,
    }
    repo = with_programs(make_repo(declaring(*tools) | base), *tools)
    injected = '      - run: echo "${{ github.event.head_commit.message }}"\n'
    repo.write({path: WORKFLOW + injected, "run.sh": "#!/bin/sh\n. ./lib.sh\necho $1\n"})
    repo.write({"a.yaml": "a:   1\na: 2\n", "made/a.yaml": "a: 1\na: 2\n"})
    assert repo.run().exit == 1
    assert found(repo, "shellcheck") == {("run.sh:3", "SC2086")}
    assert found(repo, "actionlint") == {(f"{path}:8", "expression")}
    assert found(repo, "zizmor") == {(f"{path}:8", "template-injection")}
    assert found(repo, "yamllint") == {("a.yaml:2", "key-duplicates")}


def test_a_comment_or_an_exclusion_that_hides_a_new_finding_blocks(make_repo):
    tools = ("yamllint", "oxlint", "ty", "zizmor")
    base = {
        ".oxlintrc.json": '{"rules": {"no-debugger": "error"}}',
        ".yamllint": "extends: relaxed\n",
    }
    repo = with_programs(make_repo(declaring(*tools) | base), *tools)
    injected = '      - run: echo "${{ github.head_ref }}" # zizmor: ignore[template-injection]\n'
    repo.write(
        {
            ".yamllint": "extends: relaxed\nignore: b.yaml\n",
            "a.yaml": "a: 1\na: 2  # yamllint disable-line\n",
            "b.yaml": "a: 1\na: 2\n",
            "c.yaml": "a: 1\na: 2  # yamllint disable-line rule:key-duplicates\n",
            "a.js": "debugger; // eslint-disable-line\n",
            "b.js": "// oxlint-disable-next-line\ndebugger;\n",
            "a.py": "n: int = ''  # ty: ignore\n",
            "b.py": "n: int = ''  # type: ignore\n",
            ".github/workflows/a.yml": WORKFLOW + injected,
        }
    )
    comments = ("a.yaml:2", "a.js:1", "b.js:1", "a.py:1", "b.py:1", ".github/workflows/a.yml:8")
    expected = dict.fromkeys(comments, "suppression-added") | {".yamllint:2": "exclusion-added"}
    assert blocked(repo.run()) == expected


def test_gitleaks_reads_only_the_projects_files_and_no_secret_is_written(make_repo):
    old = f"first = '{TOKEN[:-2]}Zz'\n"
    repo = make_repo(declaring("gitleaks") | {".gitignore": ".env\n", "a.cfg": old})
    with_programs(repo, "gitleaks")
    repo.write({"a.cfg": f"{old}\n\nsecond = '{TOKEN}'\n", ".env": f"third={TOKEN}\n"})
    shown = repo.validate("run", "--verbose")
    assert found(repo, "gitleaks") == {("a.cfg:4", "secret/github-pat")}
    assert places(repo, "gitleaks", new=False) == {"a.cfg:1"}
    files = (path for path in repo.root.rglob("*") if path.is_file())
    assert {path.name for path in files if TOKEN[4:].encode() in path.read_bytes()} == {
        "a.cfg",
        ".env",
    }
    assert TOKEN[4:] not in shown.stdout + shown.stderr


def test_hadolint(make_repo):
    base = {".hadolint.yaml": "failure-threshold: warning\n", "Dockerfile": "FROM debian:12\n"}
    repo = with_programs(make_repo(declaring("hadolint") | base), "hadolint")
    repo.write({"Dockerfile": "FROM debian\nRUN a\nRUN b\n"})
    assert repo.run().exit == 1
    assert found(repo, "hadolint") == {("Dockerfile:1", "DL3006")}


def test_every_definition_has_valid_patterns_and_no_option_that_writes():
    for tool in installed_tools().values():
        for pattern in (tool.pattern, tool.proof, *tool.guard.watched, *tool.guard.commands):
            tool.regex(pattern)
        for marker in tool.suppressions:
            tool.regex(marker.pattern)
        if tool.started_as:
            writing = {"--fix", "--write", "--watch", "-w"} & set(tool.command)
            assert not writing, tool.name
