import json

import pytest

from tests.core.commands import check, config
from validate_plugins.harness import shell_effects

TEST = "from calc import double\n\n\ndef test_double():\n    assert double(2) == 4\n"
PROJECT = {"calc.py": "def double(x):\n    return x * 2\n", "test_calc.py": TEST}
QUICK = {"validate.yaml": config(check("price", "grep -qx '1.' price")), "price": "10\n"}
MANUAL = "## Gates\n|Dimension|Bar|How checked|\n|-|-|-|\n|Looks|on brand|Manual|\n"


def hook(repo, command, event, **fields):
    sent = {"session_id": "s1", "cwd": str(repo.root), "hook_event_name": event, **fields}
    return repo.validate("hook", *command.split(), send=json.dumps(sent))


def prompt(repo):
    return hook(repo, "context", "UserPromptSubmit", prompt="Go on")


def stop(repo, command="stop"):
    """The hook's reply; empty if it lets the agent stop with nothing to say."""
    ran = hook(repo, command, "Stop", stop_hook_active=True)
    assert ran.exit == 0
    return ran.json if ran.stdout else {}


def denial(repo, tool, **tool_input):
    ran = hook(repo, "pre-tool", "PreToolUse", tool_name=tool, tool_input=tool_input)
    assert ran.exit == 0
    if not ran.stdout:
        return None
    assert ran.json["hookSpecificOutput"]["permissionDecision"] == "deny"
    return ran.json["hookSpecificOutput"]["permissionDecisionReason"]


def test_the_whole_loop(make_repo, tmp_path):
    repo = make_repo(PROJECT)
    repo.env["HOME"] = str(tmp_path / "home")
    assert repo.validate("harness", "init").exit == 0
    repo.commit()
    prompt(repo)

    repo.write({"calc.py": "def double(x):\n    return x * 3\n"})
    blocked = stop(repo)
    assert blocked["decision"] == "block"
    assert "Fix exactly these" in blocked["reason"] and "test_calc.py:5" in blocked["reason"]

    skipped = TEST.replace("def test", "@pytest.mark.skip\ndef test")
    other = "def test_other():\n    assert double(0) == 0\n"
    repo.write({"test_calc.py": f"import pytest\n{skipped}\n\n{other}"})
    assert "suspect-pattern" in stop(repo)["reason"]

    repo.write({"test_calc.py": TEST, "calc.py": "def double(x):\n    return x + x\n"})
    assert stop(repo) == {}
    assert not (tmp_path / "home/.claude").exists()


def test_an_agent_that_cannot_fix_it_is_released_and_the_user_is_told(make_repo):
    repo = make_repo(QUICK)
    prompt(repo)
    for wrong in ("21", "22", "23"):
        repo.write({"price": wrong})
        assert stop(repo)["decision"] == "block"
    released = stop(repo)
    assert "decision" not in released
    assert "not validated" in released["systemMessage"]


def test_progress_earns_more_tries(make_repo):
    checks = (check(name, f"test -e {name}") for name in "ab")
    repo = make_repo({"validate.yaml": config(next(checks), next(checks) | {"needs": ["a"]})})
    replies = [stop(repo) for _ in range(3)]
    repo.write({"a": ""})
    assert all("decision" in reply for reply in (*replies, stop(repo)))


def test_only_a_turn_that_changed_nothing_goes_unchecked(make_repo):
    repo = make_repo({**QUICK, "price": "broken"})
    prompt(repo)
    assert stop(repo) == {}
    repo.write({"notes": "edited\n"})
    hook(repo, "context", "SessionStart", source="compact")
    assert stop(repo)["decision"] == "block"
    prompt(repo)
    assert stop(repo)["decision"] == "block"


def test_a_verdict_on_the_agents_own_terms_does_not_count(make_repo, tmp_path):
    repo = make_repo(QUICK)
    repo.write({"price": "broken"})
    (tmp_path / "easy.yaml").write_text("checks: [{check_id: a, command: 'true'}]")
    assert repo.run("--manifest", str(tmp_path / "easy.yaml")).exit == 0
    assert stop(repo)["decision"] == "block"


def test_a_commit_on_the_default_branch_hides_nothing(make_repo):
    repo = make_repo(PROJECT, branch="main")
    prompt(repo)
    repo.commit({"other.py": "print(undefined)\n"})
    assert "other.py:1" in stop(repo)["reason"]


def test_what_only_a_person_can_mend_releases_at_once(make_repo):
    repo = make_repo({**QUICK, "quality.md": MANUAL})
    assert "validate accept" in stop(repo)["systemMessage"]


def test_no_verdict_is_no_pass(make_repo):
    repo = make_repo({"validate.yaml": config(check("slow", "sleep 300"))})
    assert "did not finish" in stop(repo, "stop --deadline 2")["reason"]
    repo.write({"validate.yaml": "chekcs: []\n"})
    assert "validate.yaml:1" in stop(repo)["reason"]
    assert repo.validate("hook", "stop", send="not json").json["decision"] == "block"


def test_a_task_is_blocked_by_exit_code_within_the_output_limit(make_repo):
    loud = (check(f"c{n}", "seq -f '%0300g' 20; exit 127") for n in range(8))
    ran = hook(make_repo({"validate.yaml": config(*loud)}), "stop", "TaskCompleted")
    assert (ran.exit, ran.stdout) == (2, "")
    assert "not validated" in ran.stderr
    assert len(ran.stderr) < 10_000


def test_a_block_stays_within_the_output_limit_however_much_is_escaped(make_repo):
    loud = (check(f"c{n}", "cat noise; exit 127") for n in range(8))
    repo = make_repo({"validate.yaml": config(*loud), "noise": ('ü"' * 150 + "\n") * 20})
    ran = hook(repo, "stop", "SubagentStop")
    assert "Fix exactly these" in ran.json["reason"]
    assert len(ran.stdout) < 10_000


def test_context_gives_the_branch_the_bars_and_the_last_verdict(make_repo):
    repo = make_repo({**QUICK, "price": "broken", "quality.md": MANUAL})
    repo.run()
    said = prompt(repo).json["hookSpecificOutput"]
    assert said["hookEventName"] == "UserPromptSubmit"
    assert all(w in said["additionalContext"] for w in ("work", "Looks: on brand", "fix_required"))


def test_trouble_of_ours_never_blocks_a_prompt_or_a_tool(make_repo):
    repo = make_repo({"validate.yaml": "chekcs: []\n"})
    assert "validate.yaml:1" in prompt(repo).json["hookSpecificOutput"]["additionalContext"]
    assert repo.validate("hook", "pre-tool", send="[").exit == 1


def test_the_fifth_edit_with_no_passing_check_is_denied_once(make_repo):
    repo = make_repo(QUICK)

    def edits(count):
        path = str(repo.root / "price")
        return [bool(denial(repo, "Edit", file_path=path)) for _ in range(count)]

    for _ in range(2):
        assert edits(3) == [False] * 3
        assert repo.run().exit == 0
    assert edits(6) == [False, False, False, False, True, False]


def test_accepting_and_our_state_are_not_the_agents(make_repo):
    repo = make_repo(QUICK)
    assert "a person" in denial(repo, "Bash", command="validate accept 12ab --reason fine")
    assert denial(repo, "Write", file_path=str(repo.root / "src/../.validate/verdict.json"))
    assert denial(repo, "Bash", command="cd .git && echo {} >validate/acceptances.json")
    assert denial(repo, "Bash", command="validate run --accept=12ab")
    assert not denial(repo, "Bash", command="validate run; cat .validate/report.md >notes 2>&1")
    assert denial(repo, "Bash", command='echo {} >"$PWD/.validate/verdict.json"')
    assert not denial(repo, "Bash", command="pytest tests/validate --accept")
    assert not denial(repo, "Read", file_path=str(repo.root / ".validate/report.md"))


@pytest.mark.parametrize(
    ("command", "accepts"),
    [
        ("make && .venv/bin/validate  'accept' 12ab", True),
        ("X=1 uv run validate accept 12ab", True),
        ("uvx --from validate-runner validate accept 12ab", True),
        ("python -m validate_core accept 12ab", True),
        ("bash -lc 'ls\nvalidate accept 12ab'", True),
        ('echo "$(validate accept 12ab)"', True),
        ("bash <<EOF\nvalidate accept 12ab\nEOF", True),
        ("git commit -m 'Say how validate accept works'", False),
        ("echo ask for validate accept", False),
        ("cat >notes.md <<'EOF'\nvalidate accept isn't mine\nEOF", False),
    ],
)
def test_a_command_is_told_from_a_mention(command, accepts):
    given = map(shell_effects.validate_arguments, shell_effects.commands_in(command))
    assert any(arguments[:1] == ["accept"] for arguments in given) == accepts


@pytest.mark.parametrize(
    ("command", "writes"),
    [
        ("rm -rf state", True),
        ("sed -Ei s/a/b/ state", True),
        ("cp mine state", True),
        ("""python3 -c "open('state', 'w')" """, True),
        ("if true; then X=1 timeout 5 /bin/rm state; fi", True),
        ("find state -name '*.json' -delete", True),
        ("dd if=mine of=state", True),
        ("{ echo a; echo b; } > state", True),
        ("sudo -u me uv -q run sh -c 'rm state'", True),
        ("python3 - <<EOF\nopen('state', 'w')\nEOF", True),
        ("tee mine < state", False),
        ("find . -name state -print", False),
        ("cp state mine", False),
        ("sed -n 1p state | tee mine", False),
        ("""python3 -c "print(open('state').read())" """, False),
    ],
)
def test_a_write_is_told_from_a_read(command, writes):
    written = map(shell_effects.written_paths, shell_effects.commands_in(command))
    assert any("state" in paths for paths in written) == writes
