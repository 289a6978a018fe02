import json
import zipfile

import pytest

from tests.runners.lint.advisories import advisory
from tests.runners.lint.checks import cited, lens, only, planned
from validate_core.testing import require_tools

AUDIT = only("lint", "audit")
WAIVER = '[[IgnoredVulns]]\nid = "TEST-1"\nreason = "Not reachable."\n'


def lock(**versions):
    packages = (f'\n[[package]]\nname = "{n}"\nversion = "{v}"\n' for n, v in versions.items())
    return {"Cargo.lock": "version = 3\n" + "".join(packages)}


@pytest.fixture
def audited(make_repo, tmp_path):
    """A repository whose audits read a local database that knows only crates."""
    require_tools("osv-scanner")
    folder = tmp_path / "db/osv-scanner/crates.io"
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "all.zip", "w") as database:
        for number, name in enumerate(["leaky", "rusty"], 1):
            record = advisory(number, "crates.io", name, "2.0.0")
            database.writestr(f"{record['id']}.json", json.dumps(record))

    def make(files):
        repo = make_repo(files)
        repo.env["OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY"] = str(tmp_path / "db")
        return repo

    return make


def test_only_the_advisory_that_the_change_brings_blocks(audited):
    repo = audited({**AUDIT, **lock(rusty="1.0.0")})
    repo.write(lock(leaky="2.0.0", rusty="1.1.0"))
    ran = repo.run()
    assert ran.exit == 0, ran
    assert cited(ran.notes) == {("Cargo.lock:8", "TEST-2")}
    repo.write(lock(leaky="1.0.0", rusty="1.1.0"))
    assert cited(repo.run().findings) == {("Cargo.lock:4", "TEST-1")}


def test_the_bases_waivers_hold_and_the_changes_do_not(audited):
    waived = audited({**AUDIT, **lock(safe="1.0.0"), "osv-scanner.toml": WAIVER})
    waived.write(lock(leaky="1.0.0"))
    assert waived.run().exit == 0
    waiving = audited({**AUDIT, **lock(safe="1.0.0")})
    waiving.write({**lock(leaky="1.0.0"), "osv-scanner.toml": WAIVER})
    assert cited(waiving.run().findings) == {("Cargo.lock:4", "TEST-1")}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"requirements.txt": "flask==1.0\n"}, "PyPI"),
        ({"requirements.txt": "flask==1.0\n", **lock(leaky="1.0.0")}, "PyPI"),
        ({"requirements.txt": "flask\n"}, "no package was audited"),
        ({"README.md": "No lock file.\n"}, "no package was audited"),
        ({"a/Cargo.lock": "[[package\n", **lock(safe="1.0.0")}, "Cargo.lock"),
        ({"Cargo.lock": "[[package\n"}, "Cargo.lock"),
    ],
    ids=["no database", "one of two databases", "unpinned", "nothing", "one broken", "broken"],
)
def test_an_audit_with_a_gap_is_an_error(audited, files, said):
    repo = audited(AUDIT)
    repo.write(files)
    assert said in repo.run().finding(kind="check-errored")["citation"]


def test_it_is_planned_where_configured_or_asked_for(audited):
    repo = audited(lock(safe="1.0.0"))
    repo.write(lock(safe="1.1.0"))
    assert not planned(repo, "lint")
    repo.write({"osv-scanner.toml": ""})
    assert set(planned(repo, "lint")) == {"osv-scanner"}
    repo.write({"osv-scanner.toml": None, **lens("Dependencies", "0 known vulnerabilities")})
    assert set(planned(repo, "lint")) == {"osv-scanner"}
