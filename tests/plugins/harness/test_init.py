import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from validate_plugins.harness.json_edit import append_to_list

SETTINGS = ".claude/settings.json"
OWN_HOOK = {"hooks": [{"type": "command", "command": "./notify"}]}
EVENTS = {"SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "SubagentStop", "TaskCompleted"}


def is_within(before, after):
    """Every character of `before` is still there, in its order."""
    rest = iter(after)
    return all(character in rest for character in before)


def test_init_sets_the_loop_up_overwrites_nothing_and_changes_nothing_twice(make_repo):
    repo = make_repo({"docs/architecture.md": "Ours\n"})
    assert repo.validate("harness", "init").exit == 0
    assert repo.read("docs/architecture.md") == "Ours\n"
    assert len(repo.read("CLAUDE.md").splitlines()) < 80
    assert "validate contract" in repo.read(".claude/agents/evaluator.md")
    assert "validate docs" in repo.read(".claude/agents/doc-gardener.md")
    commands = {path.stem for path in (repo.root / ".claude/commands").iterdir()}
    assert commands == {"plan", "build", "qa", "sprint"}
    assert set(json.loads(repo.read(SETTINGS))["hooks"]) == EVENTS
    repo.commit()
    assert repo.validate("harness", "init").exit == 0
    assert repo.git("status", "--porcelain") == ""


def test_the_starter_docs_are_fresh_and_the_templates_criteria_bind(make_repo):
    repo = make_repo({"validate.yaml": "checks: [{check_id: make, class: build, command: 'true'}]"})
    repo.validate("harness", "init")
    assert repo.validate("docs").exit == 0
    contract = repo.read("docs/contracts/TEMPLATE.md").replace("FEATURE", "cart")
    repo.commit(
        {
            "docs/contracts/cart.md": contract,
            "docs/specs/cart.md": "# Cart",
            "tests/test_cart.py": "def test_cart():\n    assert sum([1, 2]) == 3\n",
            "SCRIPT": "#!/bin/sh\n",
        }
    )
    criteria = repo.validate("contract", "docs/contracts/cart.md", "--json").json["criteria"]
    assert [criterion["status"] == "PASS" for criterion in criteria] == [True, True, True, False]


def test_the_hooks_join_a_persons_settings_as_they_were_saved(make_repo):
    own = {"model": "é", "hooks": {"Stop": [OWN_HOOK]}, "n": 1.0}
    saved = json.dumps(own, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    repo = make_repo({SETTINGS: saved.encode("utf-8-sig")})
    assert repo.validate("harness", "init", "--hooks-only").exit == 0
    after = (repo.root / SETTINGS).read_bytes()
    assert is_within(saved.encode("utf-8-sig"), after)
    assert after.count(b"\n") == after.count(b"\r\n")
    ours = {"hooks": [{"type": "command", "command": "validate hook stop", "timeout": 600}]}
    assert json.loads(after)["hooks"]["Stop"] == [OWN_HOOK, ours]
    assert repo.git("status", "--porcelain") == f"M {SETTINGS}"


@pytest.mark.parametrize("text", ['{\n"a": 1,,\n}', '{"hooks": {\n"Stop": {}}}'])
def test_settings_that_cannot_be_read_are_exit_2_and_nothing_is_written(make_repo, text):
    repo = make_repo({SETTINGS: text})
    ran = repo.validate("harness", "init")
    assert ran.exit == 2
    assert f"{SETTINGS}:2" in ran.stderr
    assert repo.git("status", "--porcelain") == ""


VALUES = st.recursive(
    st.none() | st.integers() | st.text('{}[]",: \\a'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('{"a'), inner, max_size=3),
    max_leaves=6,
)
LISTS = st.dictionaries(st.sampled_from(["Stop", "Other"]), st.lists(VALUES, max_size=2))


@given(
    st.fixed_dictionaries({}, optional={"a": VALUES, "hooks": LISTS, "z": VALUES}),
    st.sampled_from([None, 0, 2, "\t"]),
)
def test_an_addition_keeps_every_character_and_adds_just_the_item(settings, indent):
    before = json.dumps(settings, indent=indent)
    after = append_to_list(before, ("hooks", "Stop"), OWN_HOOK)
    settings.setdefault("hooks", {}).setdefault("Stop", []).append(OWN_HOOK)
    assert json.loads(after) == settings
    assert is_within(before, after)
