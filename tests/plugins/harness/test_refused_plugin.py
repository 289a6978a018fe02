"""To the agent, a hook's exit 2 blocks the user's prompt or the tool."""

import json

import pytest

from tests.core.plugins import install

SECOND_BOARD = "import click\n@hookimpl\ndef validate_commands(): return [click.Command('board')]"


@pytest.mark.parametrize(
    ("source", "cause"),
    [("validate_api_version = 99", "needs version 99"), (SECOND_BOARD, "both register `board`")],
    ids=["version", "name"],
)
def test_a_refused_plugin_blocks_no_prompt_and_passes_no_work(make_repo, source, cause):
    repo = make_repo({"taskBoard.md": "## TaskNode: T1\n**Status:** done\n"})
    install(repo, source)
    event = json.dumps({"session_id": "a", "cwd": str(repo.root)})
    for name in ("context", "pre-tool"):
        ran = repo.validate("hook", name, send=event)
        assert ran.exit in (0, 1), ran
        assert "permissionDecision" not in ran.stdout
    stopped = repo.validate("hook", "stop", send=event)
    assert cause in stopped.stdout + stopped.stderr
    verified = repo.validate("board", "verify")
    assert (verified.exit, cause in verified.stderr) == (2, True)
