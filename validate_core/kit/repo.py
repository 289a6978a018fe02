"""A git repository built from a dict, and the commands that a test runs in it."""

from __future__ import annotations

import json
import os
import sys
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validate_core.system.processes import capture, inherited_environment

#: Paths and their content. Text is dedented, bytes are written as they are, None deletes.
Files = Mapping[str, str | bytes | None]

# The tests' own CI job, test runner and environment must not steer the run under test.
_AMBIENT = ("CI", "GITHUB_", "GITLAB_", "PYTEST_", "COVERAGE_", "COV_", "VIRTUAL_ENV", "VALIDATE_")
_COLOUR = ("FORCE_COLOR", "NO_COLOR")
_UNWANTED = (*_AMBIENT, *_COLOUR, "PRE_COMMIT")
TRACEBACK = "Traceback (most recent call last)"


@dataclass(frozen=True)
class Ran:
    """One finished command."""

    exit: int
    stdout: str
    stderr: str

    def __repr__(self) -> str:
        return f"exit {self.exit}\n{self.stdout}\n{self.stderr}"

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)

    @property
    def findings(self) -> list[dict[str, Any]]:
        return list(self.json["findings"])

    @property
    def notes(self) -> list[dict[str, Any]]:
        return list(self.json["notes"])

    def finding(self, **fields: object) -> dict[str, Any]:
        """Return the one finding that has these values, or fail the test."""
        matching = [found for found in self.findings if fields.items() <= found.items()]
        if len(matching) != 1:
            raise AssertionError(f"{len(matching)} findings have {fields}:\n{self!r}")
        return matching[0]


class Repo:
    """A real git repository with `files` committed on `main`, and the branch `work` checked out."""

    def __init__(self, root: Path, files: Files, branch: str = "work") -> None:
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        inherited = inherited_environment().items()
        #: The environment of every command; a test may change it.
        self.env = {n: v for n, v in inherited if not n.startswith(_UNWANTED)} | {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_AUTHOR_NAME": "Test",
            "GIT_AUTHOR_EMAIL": "test@example.com",
            "GIT_COMMITTER_NAME": "Test",
            "GIT_COMMITTER_EMAIL": "test@example.com",
            "VALIDATE_CACHE_DIR": f"{self.root}.cache",
        }
        self.git("init", "-q", "-b", "main")
        self.commit(files, "Start")
        if branch != "main":
            self.git("checkout", "-q", "-b", branch)

    def write(self, files: Files) -> None:
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).removeprefix("\n").encode()
            path.write_bytes(content)
            if content.startswith(b"#!"):
                path.chmod(0o755)

    def commit(self, files: Files | None = None, message: str = "Change") -> None:
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def read(self, name: str) -> str:
        return (self.root / name).read_text(encoding="utf-8")

    def git(self, *arguments: str) -> str:
        ran = self.command("git", *arguments)
        if ran.exit:
            raise AssertionError(f"git {arguments}: {ran!r}")
        return ran.stdout.strip()

    def command(self, *arguments: str, cwd: str = ".", send: str | None = None) -> Ran:
        """Run any program in the repository."""
        done = capture(
            arguments,
            cwd=self.root / cwd,
            env=self.env,
            send=None if send is None else send.encode(),
            timeout=900,
        )
        return Ran(done.exit, os.fsdecode(done.stdout), os.fsdecode(done.stderr))

    def validate(self, *arguments: str, cwd: str = ".", send: str | None = None) -> Ran:
        """Run `validate` with `arguments`. A traceback fails the test."""
        ran = self.command(*validate_command(), *arguments, cwd=cwd, send=send)
        if f"\n{TRACEBACK}" in f"\n{ran.stderr}":
            raise AssertionError(repr(ran))
        return ran

    def run(self, *arguments: str, cwd: str = ".") -> Ran:
        """Run `validate run --json`."""
        return self.validate("run", "--json", *arguments, cwd=cwd)

    def result(self, check_id: str) -> Any:
        """Return a check's result record from the last run."""
        return json.loads(self.read(f".validate/results/{check_id}.json"))


def validate_command() -> list[str]:
    """Return the arguments that start the `validate` of this environment."""
    return [sys.executable, "-P", "-m", "validate_core"]
