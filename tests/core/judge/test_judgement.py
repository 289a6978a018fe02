from tests.core.commands import SUITE, check, config, suite

FILES = {
    "validate.yaml": config(suite()),
    "suite": SUITE,
    "price": "10\n",
    "cases/price.sh": '[ "$(cat price)" = 10 ] || { echo "price is $(cat price)"; exit 1; }',
    "cases/other.sh": "true",
}


def test_a_test_that_passed_at_the_base_is_a_regression_that_no_one_can_accept(make_repo):
    repo = make_repo(FILES)
    repo.write({"price": "11\n"})
    finding = repo.run().finding(kind="regression-broken")
    assert (finding["location"], finding["citation"]) == ("cases/price.sh", "price: price is 11")
    assert repo.command("bash", "-c", finding["reproduce"]).exit == 1
    assert repo.validate("accept", finding["fingerprint"], "--reason", "please").exit == 2
    assert repo.run("--accept", finding["fingerprint"]).exit == 1


def test_an_inherited_failure_blocks_until_accepted_and_the_acceptance_lapses(make_repo):
    repo = make_repo({**FILES, "price": "9\n"})
    repo.write({"notes": "unrelated\n"})
    finding = repo.run().finding(kind="check-failed")
    assert "inherited" in finding["citation"]
    assert repo.run("--accept", finding["fingerprint"]).exit == 0
    assert repo.validate("accept", finding["fingerprint"], "--reason", "ticket 7").exit == 0
    assert repo.run().exit == 0
    assert "ticket 7" in repo.read(".validate/report.md")
    repo.write({"price": "8\n"})
    assert repo.run().exit == 1


def test_a_manual_gate_halts_until_it_is_signed_off_for_these_files(make_repo):
    lens = "## Gates\n| Dimension | Bar | How checked |\n|-|-|-|\n| Looks | on brand | Manual |\n"
    repo = make_repo({**FILES, "quality.md": lens})
    ran = repo.run()
    assert (ran.exit, ran.json["verdict"], ran.json["stamped"]) == (3, None, False)
    repo.validate("accept", ran.finding(id="looks")["fingerprint"], "--reason", "seen")
    assert repo.run().exit == 0
    repo.write({"logo": "another\n"})
    assert repo.run().exit == 3


def test_a_check_that_writes_to_a_tracked_file_is_found_and_the_file_left_alone(make_repo):
    fixes = check("a", "echo 12 >price; echo output >build.log")
    repo = make_repo({**FILES, "validate.yaml": config(fixes)})
    [finding] = repo.run().findings
    assert (finding["kind"], finding["location"]) == ("tree-modified", "price:1")
    assert repo.read("price") == "12\n"


def test_fail_fast_stops_at_the_first_failure_and_says_so(make_repo):
    checks = check("quick", "false"), check("long", "sleep 300")
    ran = make_repo({"validate.yaml": config(*checks)}).run("--fail-fast")
    assert [finding["id"] for finding in ran.findings] == ["quick"]
    assert "may be incomplete" in ran.notes[0]["citation"]


def test_an_empty_plan_is_exit_2_with_what_to_do(make_repo):
    ran = make_repo({"README": "words\n"}).run()
    assert (ran.exit, ran.json["verdict"]) == (2, None)
    assert "validate init" in ran.stderr
