"""Tasks, as a project writes them down, and the single commands that they come to."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Literal

from validate_core.api import Location, lazy_imports

with lazy_imports():
    from identify import identify

Source = Literal["hook", "tox", "nox", "script", "make", "just", "shell", "workflow", "row"]
#: Stands for the folder being checked, which may be a scratch copy.
ROOT = "$VALIDATE_ROOT"
#: Stands for a value that only a run would know.
UNKNOWN = "$UNKNOWN"
_TITLES = {
    "hook": "the hook `{}`",
    "tox": "tox's `{}`",
    "nox": "the nox session `{}`",
    "script": "the script `{}`",
    "make": "`make {}`",
    "just": "`just {}`",
    "shell": "`{}`",
    "workflow": "the job `{}`",
    "row": "its row",
}


@dataclass(frozen=True)
class HookFiles:
    """The files that pre-commit gives to a hook."""

    #: A path must match all of `include`, and none of `exclude`.
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    types_or: tuple[str, ...] = ()
    exclude_types: tuple[str, ...] = ()

    def holds(self, path: str) -> bool:
        if not all(re.search(pattern, path) for pattern in self.include):
            return False
        if any(re.search(pattern, path) for pattern in self.exclude):
            return False
        if not (self.types or self.types_or or self.exclude_types):
            return True
        tags = {"file", *identify.tags_from_filename(path)}
        has_one = not self.types_or or not tags.isdisjoint(self.types_or)
        return has_one and tags.issuperset(self.types) and tags.isdisjoint(self.exclude_types)

    def to_text(self) -> str:
        return json.dumps({key: value for key, value in asdict(self).items() if value})

    @classmethod
    def from_text(cls, text: str) -> HookFiles:
        return cls(**{key: tuple(value) for key, value in json.loads(text or "{}").items()})


@dataclass(frozen=True)
class Hook:
    """What a task that is one of pre-commit's hooks has besides."""

    #: Its repository's address, or "local".
    repo: str
    #: The release that `rev` names, or "".
    version: str
    #: None if it finds its own files.
    files: HookFiles | None
    #: It gets an environment of its own, without the project's packages.
    is_isolated: bool
    needs_docker: bool = False


@dataclass(frozen=True)
class Task:
    """Shell text under a name: a script, a target, an environment, a hook or a job's step."""

    source: Source
    name: str
    text: str
    place: Location
    folder: str = "."
    env: Mapping[str, str] = field(default_factory=dict)
    #: What is installed for it, such as "mypy==1.11".
    requirements: tuple[str, ...] = ()
    #: Its failure fails nothing.
    may_fail: bool = False
    hook: Hook | None = None
    #: What it needs that a run on this machine lacks, such as "a service container".
    obstacle: str = ""

    @property
    def title(self) -> str:
        return _TITLES[self.source].format(self.name)


@dataclass(frozen=True)
class Step:
    """One command, behind any launcher such as `uv run` or `npx`."""

    words: tuple[str, ...]
    #: The command as it is written, launcher and all.
    text: str
    place: Location
    folder: str
    env: Mapping[str, str]
    requirements: tuple[str, ...]
    #: The tasks that lead to it. The last one holds it.
    chain: tuple[Task, ...]
    may_fail: bool = False
    #: It means the same when it runs alone: it is in no pipe or block, and uses no variable.
    stands_alone: bool = True

    @property
    def task(self) -> Task:
        return self.chain[-1]

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]

    @property
    def is_in_ci(self) -> bool:
        return self.chain[0].source == "workflow"

    @property
    def obstacle(self) -> str:
        return next((task.obstacle for task in self.chain if task.obstacle), "")

    @property
    def reason(self) -> str:
        """Where it comes from, for `validate plan`."""
        if self.task.hook:
            return f"{self.place} has {self.task.title}"
        return f"{self.place} runs `{self.text.replace(UNKNOWN, '…'):.120}`, in {self.task.title}"


def join_variables(env: Mapping[str, str]) -> str:
    """Return variables as the text of a check's option."""
    return shlex.join(f"{name}={value}" for name, value in sorted(env.items()))


def split_variables(text: str, root: object) -> dict[str, str]:
    """Return the variables of a check's option, with paths that lead into `root`."""
    pairs = (word.partition("=") for word in shlex.split(text))
    return {name: value.replace(ROOT, str(root)) for name, _, value in pairs}


def typed_variables(text: str, folder: str) -> str:
    """Return the variables of a check's option as a person would type them before a command."""
    env = split_variables(text, posixpath.relpath(".", folder))
    return "".join(f"{name}={shlex.quote(value)} " for name, value in env.items())
