"""A claim that no fresh run bears out, and runs that must leave the environment alone."""

import venv

from tests.plugins.claims.builder.support import (
    LOG,
    PROBES,
    PROFILE,
    SHOP,
    TRUE_LOG,
    audit,
    gate,
    gates,
    profile_of,
)

TESTS = "python3 -B -m unittest discover -s tests -t ."
WRITE = (
    "python3 -c \"import site, pathlib; pathlib.Path(site.getsitepackages()[0], 'mark').touch()\""
)


def test_a_logged_pass_of_a_gate_that_the_profile_lacks_blocks(make_repo):
    row = "| 4 | `make release` | 0 | PASS | — | — | — |\n"
    repo = make_repo({**SHOP, LOG: TRUE_LOG.replace("\n## Self-Review", f"{row}\n## Self-Review")})

    found = audit(repo).finding(kind="claim-unchecked")

    assert found["id"] == "gate-4"
    assert audit(repo, "--accept", found["fingerprint"]).exit == 0


def test_a_cited_test_must_have_been_run_by_some_gate(make_repo):
    log = TRUE_LOG.replace("Gate 3", "Gate 2").replace("| 3 |", "| 2 |").replace("2/2", "—")
    scaffold = gate(1, "test -f src/cart.py")
    repo = make_repo({**SHOP, LOG: log, PROFILE: profile_of(scaffold, gate(2, TESTS))})
    assert audit(repo).exit == 0

    repo.write({PROFILE: profile_of(scaffold, gate(2, "test -d src"))})

    assert "no gate ran" in audit(repo).finding(kind="claim-unsupported")["citation"]


def test_the_replay_of_a_dropped_gate_leaves_the_environment_alone(make_repo):
    before = profile_of(gate(1, WRITE), gate(3, TESTS), rest=PROBES)
    repo = make_repo({**SHOP, PROFILE: before, ".gitignore": ".venv\n"})
    venv.create(repo.root / ".venv", symlinks=True)
    repo.write({PROFILE: profile_of(gate(1, "test -d src"), gate(3, TESTS), rest=PROBES)})

    gates(repo)

    assert list(repo.root.glob(".validate/builder/gates/results/gate-1.files/copy-*"))
    assert not list(repo.root.glob(".venv/lib/*/site-packages/mark"))


def test_gate_4_does_not_fall_back_on_the_environment_itself(make_repo):
    repo = make_repo({**SHOP, PROFILE: profile_of(gate(4, WRITE)), ".gitignore": ".venv\n"})
    venv.create(repo.root / ".venv", symlinks=True)
    packages = next(repo.root.glob(".venv/lib/*/site-packages"))
    assert gates(repo).exit == 0
    (packages / "no_venv.pth").write_text("import sys; sys.modules['venv'] = None\n")

    ran = gates(repo)

    assert (ran.exit, (packages / "mark").exists()) == (1, False)
