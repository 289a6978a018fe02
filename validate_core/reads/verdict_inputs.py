"""What the last verdict depends on besides the tree. It is kept in the git folder for `status`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from validate_core.cache import environment
from validate_core.change.diff import Change
from validate_core.change.git import Repository
from validate_core.change.snapshot import Snapshot
from validate_core.reads.file_kinds import is_code
from validate_core.reads.machine_state import MachineState, query, stat_or_none
from validate_core.system.processes import inherited_environment
from validate_core.system.state import write_bytes

_FILE = "grounds.json"
_PROSE = ("*.md", "*.rst", "*.adoc", ".github/", ".gitlab-ci.yml")


@dataclass(frozen=True)
class VerdictInputs:
    #: The verdict's tree, and the run's output folder.
    tree: str
    out: str
    #: See `MachineState.raw_state`.
    raw_state: str
    #: Queries for a `MachineState`, each with its answer.
    answers: Mapping[str, str] = field(default_factory=dict)
    #: The size and time of each ignored file that a check may have read unobserved.
    ignored: Mapping[str, str] = field(default_factory=dict)
    #: The endings of the ignored files that such a check would pick up, were they new.
    suffixes: Sequence[str] | None = None
    #: The ignored files with those endings that there were, and that no such check could reach.
    unreached: Sequence[str] = ()
    #: A digest of each variable, and the names of those that a check was seen to read.
    variables: Mapping[str, str] = field(default_factory=dict)
    variables_read: Sequence[str] = ()
    #: A file that someone edited while the checks ran.
    edited: str | None = None
    #: The base that `--base` chose, if a plain run would have had another.
    chosen_base: str | None = None
    #: The branch that the change was measured against, and the merge base with it.
    base: Sequence[str] = ()

    def against(self, change: Change) -> VerdictInputs:
        """Return these inputs with the change's base, if that is a branch."""
        # HEAD is no branch to land on, and an amended commit moves it.
        if change.base and change.base_ref and not change.base_ref.startswith(("HEAD", "@")):
            return replace(self, base=(change.base_ref, change.base))
        return self

    def save(self, repository: Repository) -> None:
        write_bytes(repository.state_dir / _FILE, json.dumps(vars(self)).encode())

    @classmethod
    def load(cls, repository: Repository, tree: str | None) -> VerdictInputs | None:
        """Return the inputs for `tree`, or None if there are none. Raise ValueError on damage."""
        try:
            verdict_inputs = cls(**json.loads((repository.state_dir / _FILE).read_bytes()))
        except FileNotFoundError:
            # Safe: such a verdict promised no more than its tree, which is still compared.
            return None
        except (OSError, TypeError) as error:
            raise ValueError(str(error)) from None
        return verdict_inputs if verdict_inputs.tree == tree else None

    def first_change(self, snapshot: Snapshot) -> str | None:
        """Return what differs by now, in words that fit "... has changed", or None."""
        state = MachineState(snapshot, Path(self.out))
        if self.edited:
            return self.edited
        if changed := state.first_change(self.answers) or self._changed_ignored_file(state):
            return changed
        if state.raw_state() != self.raw_state:
            return "a file's mode or line ending"
        return self._changed_variable(state) or self._rewound_base(snapshot)

    def _rewound_base(self, snapshot: Snapshot) -> str | None:
        """Name the merge base if the base lost commits, which are then unjudged changes."""
        if not self.base:
            return None
        ref, commit = self.base
        # Safe: a branch that is gone, as after a merge, puts nothing into the change.
        shared = snapshot.git.ask("merge-base", "--end-of-options", ref, commit) or commit
        return None if shared == commit else f"the merge base with {ref}"

    def _changed_ignored_file(self, state: MachineState) -> str | None:
        root = state.snapshot.repository.root
        for path, known in self.ignored.items():
            status = stat_or_none(os.path.join(root, path))
            if not status or size_and_time(status.st_size, status.st_mtime_ns) != known:
                return path
        if self.suffixes is None:
            return None
        known_paths = {*self.ignored, *self.unreached}
        new = (path for path in state.ignored.plain if path not in known_paths)
        return next((path for path in new if is_code(path, self.suffixes)), None)

    def _changed_variable(self, state: MachineState) -> str | None:
        """Return a variable that the project reads, and that has another value now."""
        now = variable_digests(state)
        differing = [name for name in now if now[name] != self.variables.get(name)]
        if read := sorted(set(differing).intersection(self.variables_read)):
            return f"${read[0]}"
        if not differing:
            return None
        words = [word for name in differing for word in ("-e", name)]
        paths = [f":(exclude){pattern}" for pattern in _PROSE]
        search = ("--no-literal-pathspecs", "grep", "-I", "-w", "-F", "-z", "-o", "--no-color")
        plain = ("--no-line-number", "--no-column")
        found = state.snapshot.git.attempt(*search, *plain, *words, "--", *paths)
        if found.exit > 1:
            return f"${differing[0]}"
        root = state.snapshot.repository.root
        for path, name in re.findall(r"([^\0]+)\0(.*)\n?", found.text):
            # Where every check was observed, a file that none of them read says nothing.
            if self.suffixes is not None or query("read", f"{root}/{path}") in self.answers:
                return f"${name}"
        return None

    def missing_variable(self) -> str | None:
        """Return a variable that a check was seen to read, and that is no longer set."""
        missing = (name for name in self.variables_read if name not in os.environ)
        return next((f"${name}" for name in missing if name in self.variables), None)


def variable_digests(state: MachineState) -> dict[str, str]:
    names = filter(environment.may_be_the_projects, inherited_environment())
    return {name: state.answer(query("variable", name)) for name in names}


def size_and_time(size: int, modified_ns: int) -> str:
    return f"{size} {modified_ns}"
