import json

from tests.plugins.forges.forge_server import TOKEN, Trouble
from tests.plugins.garura.product import CONFIG, ISSUE, LENS, SPINE, quick
from validate_plugins.garura import self_check
from validate_plugins.garura.progress import PendingStamp


def test_a_report_that_is_not_posted_says_why_and_keeps_its_verdict(make_product, forge):
    product = make_product(quick() | {"bin/gh": "#!/bin/sh\nexit 1\n"})
    env = product.repo.env
    env["PATH"] = f"{product.repo.root}/bin:{env['PATH']}"
    forge.troubles = [Trouble("POST", 403, message="Resource not accessible")]
    for options, token, why in (
        (["--no-post"], TOKEN, "--no-post was given"),
        ([], "", "there is no token"),
        ([], TOKEN, "answered 403 Resource not accessible"),
    ):
        env["GITHUB_TOKEN"] = token
        ran = product.run(*options)
        assert (ran.exit, ran.json["stamped"], forge.comments) == (0, True, []), ran
        assert "The report was not posted: " in ran.stderr
        assert why in ran.stderr
        product.send_back()


def test_gitlab_gets_the_report_with_its_log_text_defused(make_product, forge):
    noisy = "  - {check_id: noisy, command: 'cat noise.txt; false'}\n"
    files = quick(checks=noisy) | {"noise.txt": "```\n/close\n@everyone fixes #3\n"}
    product = make_product(files)
    product.edit(CONFIG, "platform: github", "platform: gitlab")
    product.repo.env |= forge.env("gitlab")

    assert product.run("--yes").exit == 1

    [comment] = forge.bodies("issues/512")
    assert forge.requests[-1] == ("POST", "/api/v4/projects/acme%2Ftally/issues/512/notes")
    assert "@everyone" in comment.split("````")[1]
    assert "\n/close" not in comment
    assert "fixes #3" not in comment


def test_a_long_report_is_cut_to_githubs_limit(make_product, forge):
    rows = "".join(f"| Gate {number} | {'it is good ' * 20} | |\n" for number in range(150))
    files = quick()
    files[f"{LENS}/quality.md"] += rows
    product = make_product(files)
    assert product.run().exit == 1
    assert len(product.repo.read(f"{ISSUE}/context/report.md")) > 65_536
    assert "Cut to fit" in forge.bodies("issues/512")[0]


def test_only_the_evidence_is_committed_and_only_where_it_is_wanted(make_product):
    product = make_product(quick())
    repo = product.repo
    product.write({"staged.txt": "mine\n"})
    repo.git("add", "staged.txt")

    assert product.run("--commit-evidence").exit == 0

    [name] = product.names("evidence/validate/*")
    assert repo.git("show", "--name-only", "--format=") == f"{ISSUE}/{name}"
    assert repo.git("diff", "--cached", "--name-only") == "staged.txt"
    assert repo.validate("status").exit == 0

    product.send_back()
    product.edit(CONFIG, "record: true", "record: true\n  plays: {validate: off}")
    assert product.run("--commit-evidence").exit == 0
    assert product.names("evidence/validate/*") == [name]
    assert repo.git("rev-list", "--count", "HEAD") == "2"


def test_what_a_check_changed_is_saved_as_a_patch_and_put_back(make_product):
    product = make_product(quick(checks="  - {check_id: fixer, command: echo x >> tally.py}\n"))
    product.write({"tally.py": b"# not committed\r\n"})
    ran = product.run("--yes")
    assert ran.finding(kind="tree-modified")["location"] == "tally.py:2"
    assert (product.repo.root / "tally.py").read_bytes() == b"# not committed\r\n"
    assert "\n+x" in product.repo.read(f"{ISSUE}/context/tree-modified.patch")


def test_a_check_cannot_stamp_the_epic_itself(make_product):
    command = f"sed s/in_delivery/validated/ {SPINE} > {{out}}/s && cp {{out}}/s {SPINE}"
    product = make_product(quick(checks=f"  - {{check_id: sly, command: '{command}'}}\n"))
    ran = product.run("--yes")
    assert (ran.exit, product.records) == (3, [])
    assert "left `in_delivery` while the checks ran" in ran.stderr


def test_waiting_for_a_person_halts_and_spends_no_round(make_product, forge):
    files = quick()
    files[f"{LENS}/quality.md"] += "| Tone | Friendly | Manual review |\n"
    product = make_product(files)

    ran = product.run()

    assert (ran.exit, product.epic["status"], forge.comments) == (3, "in_delivery", []), ran
    stop = product.load("status/stop-condition-validate.yaml")
    assert (stop["exit_reason"], stop["conditions"]["stamped"]) == ("stop_condition_unmet", False)
    accepted = product.run("--accept", ran.findings[0]["fingerprint"])
    assert (accepted.exit, accepted.json["round"]) == (0, 1)


def test_the_self_check_sees_files_that_disagree(make_product):
    product = make_product(quick())
    product.write({"state.txt": "broken"})
    product.run()
    root = product.repo.root
    out, intent = root / ISSUE / "context", PendingStamp("fix_required", 3, "", "")

    def problems():
        spine = self_check.spine_problems(
            out / "spine-before.yaml", root / SPINE, "split-evenly", intent
        )
        return " ".join(self_check.verdict_problems(out) + spine)

    assert problems() == ""
    judged = product.load("context/findings.yaml")
    judged["findings"][0]["citation"] = ""
    (out / "findings.yaml").write_text(json.dumps(judged))
    assert "a finding of `unit` cites nothing" in problems()
    (out / "findings.yaml").write_text("findings: []\nnotes: []\n")
    product.edit(SPINE, "status: ready", "status: validated")
    for said in ("gives validated", "`unit` did not pass", "by more than the stamp"):
        assert said in problems()
