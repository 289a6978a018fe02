import json

import pytest

from tests.core.commands import LINTER, config, linter
from tests.plugins.forges.forge_server import Trouble

FILES = {"validate.yaml": config(linter()), "linter": LINTER}
THREADS = {"github": "issues/7", "gitlab": "merge_requests/7"}


def in_ci(repo, forge, platform="github"):
    event = repo.root.with_name("event.json")
    event.write_text(json.dumps({"pull_request": {"number": 7}}))
    repo.env |= forge.env(platform)
    if platform == "gitlab":
        repo.env |= {"GITLAB_CI": "true", "CI_MERGE_REQUEST_IID": "7"}
    else:
        repo.env |= {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(event)}
        repo.env["GITHUB_STEP_SUMMARY"] = str(repo.root.with_name("summary.md"))
    return repo


def test_each_place_is_filled_within_its_limit_and_says_what_was_cut(make_repo, forge):
    repo = in_ci(make_repo(FILES), forge)
    repo.write({"a,100%.txt": "".join(f"BAD {number}\n" for number in range(600))})
    summary = repo.root.with_name("summary.md")
    summary.write_text("x" * 1_000_000)
    ran = repo.validate("run", "--no-stamp")
    errors = [line for line in ran.stdout.splitlines() if line.startswith("::error")]
    assert errors[0] == (
        "::error file=a%2C100%25.txt,line=1,title=check-failed%3A words::no-bad: bad word"
    )
    assert len(errors) == 10 and "591 more" in errors[-1]
    assert summary.stat().st_size <= 1024 * 1024
    [comment] = forge.bodies("issues/7")
    assert all("Cut to fit" in text for text in (summary.read_text(), comment))


@pytest.mark.parametrize("platform", THREADS)
def test_one_comment_is_updated_in_place(make_repo, forge, platform):
    repo = in_ci(make_repo(FILES), forge, platform)
    repo.write({"a.txt": "BAD\n"})
    assert repo.run().json["verdict"] == "fix_required"
    assert "a.txt:1" in forge.bodies(THREADS[platform])[0]
    repo.write({"a.txt": "good\n"})
    repo.run()
    [comment] = forge.bodies(THREADS[platform])
    assert "validated" in comment and "a.txt" not in comment


def test_a_read_only_token_costs_the_comment_and_not_the_verdict(make_repo, forge):
    repo = in_ci(make_repo(FILES), forge)
    assert (repo.run("--no-post").exit, forge.requests) == (0, [])
    forge.troubles.append(Trouble("POST", 403, message="Resource not accessible by integration"))
    ran = repo.run()
    assert (ran.exit, ran.json["errors"]) == (0, [])
    assert "was not posted" in ran.stderr


@pytest.mark.parametrize("platform", THREADS)
def test_only_a_reviewer_with_write_access_accepts(make_repo, forge, platform):
    repo, thread = in_ci(make_repo(FILES), forge, platform), THREADS[platform]

    def command(digit, reason="is fine"):
        return f"/validate accept {digit * 16} {reason}"

    forge.comment(thread, "author", command("1"))
    forge.comment(thread, "reader", command("2"))
    forge.comment(thread, "stranger", command("3"))
    forge.comment(thread, "reviewer", command("4"), updated_at="2026-01-02T10:00:00Z")
    forge.comment(thread, "reviewer", f"> {command('5')}\nNo.")
    forge.comment(thread, "reviewer", f"Don't write\n```\n{command('6')}\n```")
    forge.comment(thread, "reviewer", command("7", ""))
    forge.comment(thread, "reviewer", f"{command('a')}\r\n{command('B', '$(id)')}\r\n\r\nThanks")
    ran = repo.validate("ci", "accepted")
    assert ran.stdout.splitlines() == [
        f"--accept={'a' * 16}=reviewer: is fine",
        f"--accept={'b' * 16}=reviewer: $(id)",
    ]
    assert ran.stderr.count("doesn't count") == 5
