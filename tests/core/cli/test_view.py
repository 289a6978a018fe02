"""What `validate run` shows on a terminal."""

import contextlib
import os
import pty
import re
import subprocess
import termios

import pytest

from validate_core.testing import validate_command

FILES = {
    "cart.sh": "total=1\necho $totl\n",
    "lint.xml": """
        <checkstyle><file name="cart.sh">
        <error line="2" severity="error" source="typo" message="[bold]totl[/bold] is not set"/>
        </file></checkstyle>
    """,
    "validate.yaml": r"""
        checks:
          - {check_id: lint, command: "cp lint.xml {out}", reports: ["{out}/lint.xml"]}
          - {check_id: noisy, command: 'printf "\033]0;retitled\007loud\n"; exit 1'}
    """,
}


def on_a_terminal(repo, **variables):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 60))
    env = {n: v for n, v in repo.env.items() if n not in ("COLUMNS", "LINES")}
    env |= {"TERM": "xterm-256color", "PYTHONUTF8": "1", **variables}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shown = b""
    with subprocess.Popen([*validate_command(), "run"], cwd=repo.root, env=env, **streams) as run:
        os.close(theirs)
        # Linux reports the end of a terminal's output as an error.
        with contextlib.suppress(OSError):
            while piece := os.read(ours, 65536):
                shown += piece
    os.close(ours)
    assert run.returncode == 1, shown
    return shown.decode().replace("\r\n", "\n")


@pytest.fixture
def repo(make_repo):
    repo = make_repo({"validate.yaml": FILES["validate.yaml"]})
    repo.write(FILES)
    return repo


def test_a_terminal_gets_colour_within_its_width_and_its_cursor_back(repo):
    shown = on_a_terminal(repo)
    assert shown.rindex("\x1b[?25h") > shown.rindex("\x1b[?25l")
    assert re.search(r"\x1b\[[\d;]*31m fix_required ", shown)
    assert "\x1b]0;" not in shown
    view = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", shown[shown.rindex("\x1b[?25h") :])
    assert "❯ 2 │ echo $totl" in view and "[bold]totl[/bold] is not set" in view
    # Paths and commands stay whole, so that they can be copied.
    wrapped = [line for line in view.splitlines() if not re.search("reproduce|validate/", line)]
    assert max(map(len, wrapped)) <= 60


def test_no_color_gives_plain_text(repo):
    shown = on_a_terminal(repo, NO_COLOR="1")
    assert "\x1b" not in shown and shown.isascii()
    assert "> 2 | echo $totl" in shown and "fix_required: 2 findings" in shown
