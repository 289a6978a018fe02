"""Rows that name pycodestyle, pyflakes, Trivy, CPD or commitlint, on the real programs."""

import json

from tests.runners.lint import trivy_database
from tests.runners.lint.real_tools import with_programs
from tests.runners.lint.rows import HOME, statuses, table, with_folder
from validate_core.testing import require_tools

LONG = f"NAME = '{'x' * 80}'\n"
SUMS = "def total(rows):\n" + "".join(f"    rows[{n}] += rows[{n + 1}]\n" for n in range(4))


def test_pycodestyle_and_pyflakes(make_repo):
    rows = table(
        "Format | no finding, line length 100 | pycodestyle",
        "Style | passes | pycodestyle",
        "Lint | 0 errors | pyflakes",
    )
    repo = with_programs(make_repo(rows), "pycodestyle", "pyflakes")
    repo.write({"names.py": f"import os\n{LONG}"})
    ran = repo.run()
    assert statuses(repo) == {"format": "met", "style": "failed", "lint": "failed"}
    assert "names.py:2: E501" in str(ran.findings)
    assert "names.py:1: pyflakes 'os' imported but unused" in ran.finding(id="lint")["citation"]


def locked(*names):
    packages = {f"node_modules/{name}": {"version": "1.0.0"} for name in names}
    root = {"dependencies": dict.fromkeys(names, "1.0.0")}
    lock = {"lockfileVersion": 3, "packages": {"": root, **packages}}
    return {"package-lock.json": json.dumps(lock, indent=1)}


def test_trivy_fails_on_a_high_advisory_and_knows_nothing_without_a_database(make_repo, tmp_path):
    rows = table(
        "SCA | no HIGH or CRITICAL CVE | Trivy fs",
        "Scan | passes | `trivy fs --severity HIGH,CRITICAL --exit-code 1 .`",
        "Image | no HIGH CVE | Trivy image",
    )
    repo = with_folder(make_repo(rows | locked("slow")), "conda/bin")
    cache = tmp_path / "trivy"
    offline = ("SKIP_DB_UPDATE", "SKIP_JAVA_DB_UPDATE", "SKIP_CHECK_UPDATE", "OFFLINE_SCAN")
    repo.env |= {f"TRIVY_{name}": "true" for name in offline} | {"TRIVY_CACHE_DIR": str(cache)}
    repo.write({"README.md": "A shop."})
    repo.run()
    assert set(statuses(repo).values()) == {"unmeasured"}
    trivy_database.write(cache, {"slow": ("CVE-1", "LOW"), "leaky": ("CVE-2", "HIGH")})
    repo.run()
    assert statuses(repo) == {"sca": "met", "scan": "met", "image": "unmeasured"}
    repo.write(locked("slow", "leaky"))
    ran = repo.run()
    assert statuses(repo) == {"sca": "failed", "scan": "failed", "image": "unmeasured"}
    assert "package-lock.json:13: CVE-2 leaky 1.0.0" in str(ran.findings)


def test_cpd_takes_the_size_of_a_copy_from_its_row(make_repo):
    require_tools("java")
    rows = table("Duplication | none | PMD CPD (30+ tokens)")
    repo = with_folder(make_repo(rows | {"sums.py": SUMS}), "conda/bin")
    repo.env["CONDA_PREFIX"] = str(HOME / "conda")
    repo.write({"more.py": SUMS})
    ran = repo.run()
    assert statuses(repo) == {"duplication": "failed"}
    assert "more.py:1: clone These 5 lines are the same as sums.py:1" in str(ran.findings)


def test_commitlint_reads_the_commits_of_the_change_and_no_older_one(make_repo):
    rules = {".commitlintrc.json": json.dumps({"rules": {"type-empty": [2, "never"]}})}
    rows = table("Commits | Conventional Commits | commitlint")
    repo = with_folder(make_repo(rows | rules), "node/node_modules/.bin")
    repo.commit({"a.txt": "a"}, "feat: add a")
    repo.run()
    assert statuses(repo) == {"commits": "met"}
    repo.commit({}, "wip")
    repo.commit({}, "fix: nothing")
    ran = repo.run()
    assert statuses(repo) == {"commits": "failed"}
    assert 'the commit "wip": type may not be empty' in ran.finding(id="commits")["citation"]
