import datetime

import pytest

from tests.plugins.claims.builder.support import (
    BROKEN_CART,
    GATES,
    INTENT,
    LOG,
    METADATA,
    PROFILE,
    SHOP,
    TRUE_LOG,
    audit,
    gate,
    gates,
    line_of,
    profile_of,
)

LOGGED = {**SHOP, LOG: TRUE_LOG}


def found(ran, kind):
    return [each for each in ran.findings if each["kind"] == kind]


def lines(ran, kind):
    return [int(each["location"].rpartition(":")[2]) for each in found(ran, kind)]


def test_a_true_log_is_upheld_and_a_false_pass_overturned(make_repo):
    repo = make_repo(LOGGED)
    upheld = audit(repo)
    assert (upheld.exit, upheld.findings) == (0, [])
    repo.write({"src/cart.py": BROKEN_CART})
    ran = audit(repo)
    overturned = ran.finding(kind="claim-overturned")
    assert (ran.exit, overturned["location"]) == (1, f"{LOG}:{line_of(TRUE_LOG, '| 3 |')}")
    assert "Gate 3 is logged as PASS" in overturned["citation"]
    assert "4 != 3" in ran.finding(kind="check-failed")["citation"]
    resting = [each["citation"] for each in found(ran, "claim-unsupported")]
    assert ["gate 3, which is FAIL now" in citation for citation in resting] == [True, True]
    assert repo.read(LOG) == TRUE_LOG


def test_a_logged_failure_stands_until_the_gate_passes(make_repo):
    log = TRUE_LOG.replace("Verified", "Provisional").replace("PASS", "FAIL").replace("2/2", "—")
    ran = audit(make_repo({**SHOP, LOG: log, "src/cart.py": BROKEN_CART}))
    assert (ran.exit, [each["kind"] for each in ran.findings]) == (1, ["check-failed"])


def test_a_gate_in_a_section_of_its_own_is_a_claim_too(make_repo):
    log = "## Gate 3: Tests\n**Exit code:** 0\n**Status:** PASS\n**Tests passed:** 40/40\n"
    assert lines(audit(make_repo({**SHOP, LOG: log})), "log-drifted") == [3]


def test_the_documents_must_exist(make_repo):
    repo = make_repo({**SHOP, INTENT: SHOP[INTENT].replace("Standard", "Full (a new product)")})
    assert [each["id"] for each in audit(repo).findings] == [LOG, "docs/shop-design.md"]
    repo.write({LOG: TRUE_LOG, "docs/shop-design.md": "# Design\n"})
    assert audit(repo).exit == 0
    repo.write({INTENT: None})
    assert [each["id"] for each in audit(repo).findings] == [INTENT]


def test_a_row_stands_for_one_behavior(make_repo):
    intent = (
        "## Behavior\n\n- A user can edit a task\n- A user can delete a task\n"
        "- Given a list\n- When it is empty\n- Then a hint is shown\n"
        "- B4: Tasks survive a restart\n"
    )
    rows = ("User edits a task", "A user can edit a task", "A user can add a task", "B4")
    rows += ("Empty list shows a hint",)
    log = TRUE_LOG[: TRUE_LOG.index("| Given")] + "".join(
        f"| {r} | Provisional | |\n" for r in rows
    )
    ran = audit(make_repo({**SHOP, INTENT: intent, LOG: log}))
    assert [each["location"] for each in ran.findings] == [f"{INTENT}:4"]


def test_verified_needs_a_source_that_resolves(make_repo):
    holding = (
        "`src/cart.py:2`",
        "see src/cart.py, on Node.js",
        "[the test](../tests/test_cart.py#L7)",
        "`test_sum`",
        f"`{LOG} → Gate 3 PASS`",
        "Gates 1 and 3",
        "Pitfall 1 found nothing",
    )
    broken = ("", "manual review", "`src/cart.py:99`", "`src/gone.py`", "Gate 2 PASS", f"`{LOG}`")
    broken += (
        "`tests/test_cart.py::test_su`",
        "Gate 3, `tests/test_gone.py`",
        "`../../etc/passwd`",
    )
    rows = "".join(f"| Item | Verified | {cell} |\n" for cell in (*broken, *holding))
    log = f"{TRUE_LOG}\n### Review Checklist\n\n| Item | Status | Evidence |\n|-|-|-|\n"
    first = log.count("\n") + 1
    log += rows + "| Item | Done | Gate 3 |\n| Item | Provisional | |\n| Item | N/A | |\n"
    ran = audit(make_repo({**SHOP, LOG: log}))
    assert lines(ran, "claim-unsupported") == list(range(first, first + len(broken)))
    assert lines(ran, "claim-state-unknown") == [line_of(log, "| Item | Done")]


def test_nothing_verified_rests_on_a_blocked_gate(make_repo):
    repo = make_repo({**LOGGED, PROFILE: profile_of(gate(1, "true"), gate(3, "Look", "manual"))})
    forged = audit(repo)
    assert (forged.exit, len(found(forged, "claim-overturned"))) == (1, 1)
    assert gates(repo, "--log").exit == 3
    by_gate, by_test = (f for f in audit(repo).findings if f["kind"] == "claim-unsupported")
    assert "logged as BLOCKED" in by_gate["citation"] and "no gate ran" in by_test["citation"]
    repo.write({LOG: repo.read(LOG).replace("| Verified |", "| Provisional |")})
    assert audit(repo).exit == 0


def test_no_blocking_finding_is_left_open(make_repo):
    log = TRUE_LOG + (
        "\n### Independent Review\n\n"
        "| # | Severity | Finding | Evidence | Disposition |\n|-|-|-|-|-|\n"
        "| 1 | Blocking | open-1 | Verified | Fix now |\n| 2 | **Blocking** | open-2 | | |\n"
        "| 3 | Blocking | open-3 | | Not fixed |\n| 4 | Non-blocking | names | | Defer |\n"
        "| 5 | Blocking | leak | | Fix now (fixed) |\n| 6 | Blocking | tone | | Reject as noise |\n"
        "\n- **Blocking:** open-4 is closed twice\n- **Blocking:** a race (resolved)\n"
        "- [x] Blocking: a typo\n- Blocking: none\n"
    )
    ran = audit(make_repo({**SHOP, LOG: log}))
    assert lines(ran, "review-open") == [line_of(log, f"open-{n}") for n in range(1, 5)]
    assert len(ran.findings) == 4


@pytest.mark.parametrize(
    ("figures", "printed", "kinds"),
    [
        ("110/110 | 72%", "TOTAL 10 2 80%", []),
        ("111 passed | 71.9 %", "TOTAL 10 2 80%", ["log-drifted"] * 2),
        ("100/100 | 80%", "", ["log-unmeasured"]),
    ],
)
def test_logged_figures_are_within_a_tenth_of_a_fresh_run(make_repo, figures, printed, kinds):
    tests = gate(3, "echo 100 passed in 1s", more=f"- Coverage command: `echo {printed}`\n")
    log = TRUE_LOG.replace("2/2 | —", figures)
    ran = audit(make_repo({**SHOP, PROFILE: profile_of(gate(1, "true"), tests), LOG: log}))
    assert [each["kind"] for each in ran.findings] == kinds


SECTION = """
## Shard Manifest

**Target files:** `src/*.py`, `tests/test_cart.py`

| Shard | Files | Status |
|---|---|---|
| A | `src/cart.py` | done |
| B | {files} | {status} |
"""
YAML = """
targets: [src/*.py, tests/test_cart.py]
shards:
  - {{id: A, files: [src/cart.py], status: done}}
  - {{id: B, files: [{files}], status: {status}}}
"""


@pytest.mark.parametrize(
    ("path", "form"),
    [(LOG, TRUE_LOG + SECTION), ("docs/shop-shards.md", SECTION), ("docs/shop-shards.yaml", YAML)],
    ids=["section", "markdown", "yaml"],
)
def test_each_target_is_in_one_shard_and_all_are_done(make_repo, path, form):
    sound = form.format(files="src/tax.py, tests/", status="Done")
    repo = make_repo({**LOGGED, "src/tax.py": "", path: sound})
    assert audit(repo).findings == []
    repo.write({path: form.format(files="./src/cart.py, tests/", status="not done")})
    assert [each["citation"] for each in audit(repo).findings] == [
        "the shard B is not done: not done",
        "src/cart.py is in two shards: A and B",
        "the target src/tax.py is in no shard",
    ]


def pitfall(number, severity, count, confidence, detection):
    return (
        f"\n### Pitfall {number}: Trap\n- **Severity:** {severity}\n"
        f"- **Occurrence count:** {count}\n"
        f"- **Confidence:** {confidence}\n- **Detection:** {detection}\n"
    )


def test_the_profile_must_be_sound(make_repo):
    pitfalls = (
        pitfall(1, "critical", 1, "heuristic", '`grep -rn "eval" src/` — no matches'),
        pitfall(2, "minor", 3, "confirmed", "`grep -r eval src` — no matches"),
        pitfall(3, "major", 2, "confirmed", "`grep -r exec gone`"),
        pitfall(4, "critical", 9, "inferred", "manual review"),
        pitfall(5, "critical", 1, "confirmed", "manual review"),
    )
    repo = make_repo({**LOGGED, PROFILE: METADATA + GATES + "".join(pitfalls)})
    ran = audit(repo)
    assert [(each["kind"], each["citation"][:9]) for each in ran.findings] == [
        ("detection-stale", "Pitfall 3"),
        ("detection-redundant", "Pitfall 2"),
    ]
    assert ran.json["heuristic"] == ["Pitfall 1: Trap"]
    assert ran.json["promotion"] == ["Pitfall 2: Trap", "Pitfall 5: Trap"]


@pytest.mark.parametrize(("days", "exit_code"), [(29, 0), (31, 1), (-9, 1)])
def test_the_profile_was_verified_lately(make_repo, days, exit_code):
    today = datetime.date.today()
    then = f"{today - datetime.timedelta(days):%d %B %Y}"
    ran = audit(make_repo({**LOGGED, PROFILE: SHOP[PROFILE].replace(str(today), then)}))
    assert (ran.exit, len(found(ran, "profile-outdated"))) == (exit_code, exit_code)


def test_a_skipped_test_verifies_nothing(make_repo):
    tests = SHOP["tests/test_cart.py"].replace(
        "def test_empty", '@unittest.skip("later")\n            def test_empty'
    )
    rows = ("`test_empty`", "`web/a.test.js > is blue`", "`test_sum`", "`web/a.test.js > is red`")
    log = TRUE_LOG.replace("2/2", "—") + "".join(f"| More | Verified | {row} |\n" for row in rows)
    script = "it.skip('is blue', blue);\nit('is red', red);\n"
    ran = audit(make_repo({**SHOP, LOG: log, "tests/test_cart.py": tests, "web/a.test.js": script}))
    first = line_of(log, "An empty cart")
    assert lines(ran, "claim-unsupported") == [first, first + 1, first + 2]


@pytest.mark.parametrize("head", ["", TRUE_LOG[TRUE_LOG.index("## Gates") : TRUE_LOG.index("| 3")]])
def test_a_cited_test_is_run_though_the_log_leaves_its_gate_out(make_repo, head):
    rest = TRUE_LOG[TRUE_LOG.index("\n## Self") :].replace("Gate 3 PASS", "`test_sum`")
    repo = make_repo({**SHOP, LOG: head + rest})
    assert audit(repo).exit == 0
    repo.write({"src/cart.py": BROKEN_CART})
    ran = audit(repo)
    assert (ran.exit, len(found(ran, "claim-unsupported"))) == (1, 2)


def test_a_behavior_goes_by_its_title_and_colour_codes_hide_none(make_repo):
    intent = "## Behavior\n" + "".join(
        f"\n**{title}**\n- **Given** a cart\n- **When** {act}\n- **Then** it is shown\n"
        for title, act in (("Summing", "prices are added"), ("Clearing", "all is removed"))
    )
    intent += "\n\x1b[32m- Orders survive a restart\x1b[0m\n"
    rows = "| Summing | Provisional | |\n| Clearing | Provisional | |\n"
    log = TRUE_LOG[: TRUE_LOG.index("| Given")] + rows
    ran = audit(make_repo({**SHOP, INTENT: intent, LOG: log}))
    assert [each["location"] for each in ran.findings] == [f"{INTENT}:{line_of(intent, 'Orders')}"]
