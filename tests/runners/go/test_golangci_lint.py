"""The real golangci-lint, in both of its versions."""

import os

import pytest

from tests.runners.go.projects import go_file, go_mod
from tests.support import TOOLCHAINS
from validate_core.testing import require_tools

# Its own limit on like findings, its fixes and its idea of what is new must not apply.
ISSUES = "issues: {max-same-issues: 1, fix: true, new-from-rev: HEAD}\n"
SETTINGS = {
    "1": "linters: {disable-all: true, enable: [misspell]}\n" + ISSUES,
    "2": 'version: "2"\nlinters: {default: none, enable: [misspell, errcheck]}\n' + ISSUES,
}


def misspelled(name, more=""):
    return f'const {name} = "{name} will re{"ci"}eve" {more}'


@pytest.mark.slow
@pytest.mark.parametrize("version", SETTINGS)
def test_new_findings_and_blanket_suppressions_block_in_each_module(make_repo, version):
    folder = TOOLCHAINS / f"golangci-lint-{version}" / "bin"
    require_tools(str(folder / "golangci-lint"))
    files = {"api/go.mod": go_mod("api"), "api/a.go": go_file("api", "", misspelled("Old"))}
    repo = make_repo(files | {".golangci.yml": SETTINGS[version]})
    repo.env["PATH"] = f"{folder}{os.pathsep}{repo.env['PATH']}"
    repo.env["GOLANGCI_LINT_CACHE"] = f"{repo.root}.lint"
    lines = (
        misspelled("Old"),
        misspelled("New"),
        misspelled("Named", "//nolint:misspell // It is the protocol's spelling."),
        misspelled("Blanket", "//nolint"),
    )
    repo.commit({"api/a.go": go_file("api", "", *lines)})
    ran = repo.run()
    assert {found["location"]: found["rule"] for found in ran.findings} == {
        "api/a.go:4": "misspell",
        "api/a.go:6": "suppression-added",
    }, ran
    assert {"api/a.go:3", "api/a.go:5"} <= {note["location"] for note in ran.notes}
    assert ran.finding(rule="misspell")["reproduce"] == "cd api && golangci-lint run"
    assert repo.git("status", "--porcelain") == ""
    if version == "2":
        # No linter reads code that doesn't compile, even if the base has that fault too.
        repo.commit({"api/b.go": go_file("api", "", "var B = missing")})
        repo.commit({"api/c.go": "package api\n"})
        repo.run("--base", "HEAD~1", "--only", "golangci-lint.api")
        assert repo.result("golangci-lint.api")["status"] == "fail"
