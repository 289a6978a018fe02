"""The audit, with the real npm and a registry on loopback."""

import json

import pytest

from tests.runners.lint.rows import statuses, table
from tests.runners.node.projects import blocking, manifest, only
from validate_runners.node.locks import pins

OLD = {"old-leak": "1.0.0"}
NEW = OLD | {"@acme/parser": "2.0.0"}


def npm_lock(versions):
    entries = {f"node_modules/{n}": {"version": v, "dev": True} for n, v in versions.items()}
    return json.dumps({"lockfileVersion": 3, "packages": {"": {}, **entries}}, indent=2)


LOCKS = {
    "package-lock.json": npm_lock,
    "node_modules/.package-lock.json": npm_lock,
    "pnpm-lock.yaml": lambda versions: (
        "lockfileVersion: '9.0'\npackages:\n"
        + "".join(f"  '{name}@{version}': {{}}\n" for name, version in versions.items())
    ),
    "yarn.lock": lambda versions: "".join(
        f'"{name}@^{version}":\n  version "{version}"\n\n' for name, version in versions.items()
    ),
}


def project(lock, versions):
    wishes = {name: f"^{version}" for name, version in versions.items()}
    return {"package.json": manifest(devDependencies=wishes), lock: LOCKS[lock](versions)}


@pytest.mark.parametrize(
    ("lock", "location"),
    [
        ("package-lock.json", "package-lock.json:9"),
        ("pnpm-lock.yaml", "pnpm-lock.yaml:4"),
        ("yarn.lock", "yarn.lock:4"),
        ("node_modules/.package-lock.json", "package.json:6"),
    ],
)
def test_only_the_advisory_that_the_change_brought_blocks(node_repo, lock, location):
    repo = node_repo(project(lock, OLD) | {".npmrc": "offline=true\nomit=dev\n"}, installed=())
    repo.write(project(lock, NEW))
    ran = repo.run()
    finding = ran.finding(id="npm-audit")
    assert (finding["location"], finding["rule"]) == (location, "GHSA-1111-new")
    assert "@acme/parser 2.0.0: Prototype pollution" in finding["citation"]
    assert "GHSA-0000-old" in [note["rule"] for note in ran.notes]


def test_a_safe_dependency_validates_and_untouched_ones_are_not_audited(node_repo, registry):
    tests = {"a.test.js": "require('node:test')('works', () => {});"}
    repo = node_repo(project("package-lock.json", {"tidy": "1.0.0"}) | tests, installed=())
    repo.write({"README.md": "A shop."})
    assert (repo.run().exit, registry.asked) == (0, [])
    repo.write(project("package-lock.json", {"tidy": "1.0.0", "@acme/parser": "2.0.1"}))
    repo.write({".npmrc": f"registry={registry.url}\n"})
    chosen = repo.run().finding(kind="unchecked", location=".npmrc:1")
    assert registry.asked == [{"tidy": ["1.0.0"], "@acme/parser": ["2.0.1"]}]
    assert repo.run("--accept", chosen["fingerprint"]).exit == 0
    repo.write({".npmrc": None})
    assert repo.run().exit == 0


@pytest.mark.parametrize(
    ("status", "exit_code", "owner"), [(503, 3, "service"), (405, 1, "environment")]
)
def test_no_answer_is_neither_a_pass_nor_a_vulnerability(
    node_repo, registry, status, exit_code, owner
):
    repo = node_repo(project("package-lock.json", OLD), installed=())
    repo.write(project("package-lock.json", NEW))
    registry.status = status
    assert repo.run().exit == exit_code
    result = repo.result("npm-audit")
    assert (result["status"], result["cause"]) == ("error", owner)
    assert "vulnerabilities" not in result["measures"]


def test_a_rows_level_and_omissions_hold_and_no_answer_is_no_failure(node_repo, registry):
    commands = {"Any": "", "High": " --audit-level=high", "Shipped": " --omit=dev"}
    rows = table(*(f"{title} | passes | `npm audit{rest}`" for title, rest in commands.items()))
    repo = node_repo(rows | project("package-lock.json", OLD), installed=())
    repo.write({"README.md": "A shop."})
    repo.run()
    assert statuses(repo) == {"any": "failed", "high": "met", "shipped": "met"}
    registry.status = 405
    repo.run()
    assert statuses(repo)["high"] == "unmeasured"


def test_a_dependency_that_the_lock_file_lacks_is_not_passed_over(node_repo):
    repo = node_repo(project("package-lock.json", OLD), installed=())
    repo.write({"package.json": project("package-lock.json", NEW)["package.json"]})
    assert blocking(only(repo, "npm-audit")) == {"package.json:6": "check-errored"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pnpm-lock.yaml", "packages:\n  /@a/b/1.2.3-rc.1_react@18.0.0:\n    dev: true\n"),
        ("pnpm-lock.yaml", "packages:\n  /@a/b@1.2.3-rc.1(react@18.0.0):\n    dev: true\n"),
        ("pnpm-lock.yaml", "packages:\n  '@a/b@1.2.3-rc.1': {}\noverrides:\n  c@1.0.0: 1.0.1\n"),
        ("yarn.lock", '\n"@a/b@npm:^1.0.0, @a/b@npm:^1.2.0":\n  version: 1.2.3-rc.1\n'),
        ("yarn.lock", '\n"c@npm:@a/b@1":\n  version "1.2.3-rc.1"\n"d@link:.":\n  version: 0.0.0'),
        ("bun.lock", '{"packages": {\n    "c/@a/b": ["@a/b@1.2.3-rc.1", "", {}],\n}}'),
        ("package-lock.json", '{"dependencies": {\n"@a/b": {"version": "1.2.3-rc.1"}}}'),
    ],
)  # fmt: skip
def test_each_version_of_each_lock_format_is_read(path, text):
    found = [(pin.name, pin.version, pin.place.line) for pin in pins(path, text)]
    assert found == [("@a/b", "1.2.3-rc.1", 2)]
