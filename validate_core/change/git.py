"""Runs git. Nothing else in the core starts it."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from validate_core.errors import InputError
from validate_core.system.processes import Captured, capture, inherited_environment

_SETTINGS = (
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.hooksPath=/dev/null",
    "core.ignoreStat=false",
    "core.safecrlf=false",
)
# These carry `safe.directory` in containers, and name no repository.
_CONFIG_VARIABLES = ("GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS")


@dataclass(frozen=True)
class Git:
    """Git commands in one folder. File names are strings, decoded by `os.fsdecode`."""

    root: Path
    env: Mapping[str, str] = field(default_factory=dict)

    def attempt(
        self, *arguments: str, send: bytes | None = None, offline: bool = False
    ) -> Captured:
        """Run a command that may fail. If `offline`, a partial clone downloads nothing for it."""
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        env = inherited_environment() | {
            n: os.environ[n] for n in _CONFIG_VARIABLES if n in os.environ
        }
        if offline:
            env["GIT_NO_LAZY_FETCH"] = "1"
        return capture(
            ["git", "--literal-pathspecs", "--no-optional-locks", *settings, *arguments],
            cwd=self.root,
            env={**env, **self.env},
            send=send,
            timeout=None,
        )

    def output(self, *arguments: str, send: bytes | None = None) -> bytes:
        """Return a command's output. Raise InputError if it fails."""
        answer = self.attempt(*arguments, send=send)
        if answer.exit:
            raise InputError(f"git {arguments[0]} failed: {os.fsdecode(answer.stderr).strip()}")
        return answer.stdout

    def names(self, *arguments: str) -> list[str]:
        """Return the fields in the output of a command that was given `-z`."""
        return os.fsdecode(self.output(*arguments)).split("\0")[:-1]

    def feed(self, names: Iterable[str], *arguments: str) -> None:
        """Run a command that reads `names` from its input, unless there are none."""
        if sent := os.fsencode("".join(f"{name}\0" for name in names)):
            self.output(*arguments, send=sent)

    def ask(self, *arguments: str) -> str | None:
        """Return a command's output as a string, or None if it fails or prints nothing."""
        answer = self.attempt(*arguments)
        return answer.text or None if answer.exit == 0 else None


@dataclass(frozen=True)
class Repository:
    root: Path
    #: This work tree's own git folder, and the one that all its work trees share.
    git_dir: Path
    common_dir: Path

    @classmethod
    def containing(cls, folder: Path) -> Repository:
        """Return the repository that `folder` is in. Raise InputError if there is none."""
        options = ("--show-toplevel", "--git-dir", "--git-common-dir")
        answer = Git(folder).attempt("rev-parse", *options)
        if answer.exit:
            message = os.fsdecode(answer.stderr).strip()
            raise InputError(f"this needs git and a repository's work tree; git says: {message}")
        lines = os.fsdecode(answer.stdout).removesuffix("\n").split("\n")
        if len(lines) != len(options):
            # A newline in a folder's name.
            lines = [os.fsdecode(Git(folder).output("rev-parse", q))[:-1] for q in options]
        return cls(*((folder / line).resolve() for line in lines))

    @property
    def git(self) -> Git:
        return Git(self.root)

    @property
    def state_dir(self) -> Path:
        """Where this work tree's own state lives, out of reach of any commit."""
        return self.git_dir / "validate"

    @property
    def head(self) -> str | None:
        """The commit that is checked out; None before the first."""
        return self.git.ask("rev-parse", "-q", "--verify", "HEAD")

    @functools.cached_property
    def branch(self) -> str | None:
        """The branch that is checked out; in CI's detached checkout, the one that CI names."""
        ref = self.git.ask("symbolic-ref", "-q", "HEAD")
        # A merge queue's own branch only stands for the pull request's.
        if ref and not ref.startswith("refs/heads/gh-readonly-queue/"):
            return ref.removeprefix("refs/heads/")
        names = (
            "GITHUB_HEAD_REF",
            "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
            "CI_COMMIT_BRANCH",
            "GITHUB_REF_NAME",
            "CI_COMMIT_REF_NAME",
        )
        return next(filter(None, map(os.environ.get, names)), None)

    def display(self, path: Path) -> str:
        """Return `path` from the root if it is inside, and else in full."""
        return (
            path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)
        )
