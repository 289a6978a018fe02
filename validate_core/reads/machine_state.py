"""Queries about the files, variables and git state around the tree, and their current answers."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import stat
from collections.abc import Mapping
from pathlib import Path

from validate_core.change.snapshot import Snapshot
from validate_core.reads.file_kinds import is_inherited_settings, is_junk_file, is_log
from validate_core.reads.ignored import FileStat, IgnoredFiles, PathTest

_MAX_HASHED_BYTES = 16_000_000
_LARGE_TREE = 2000
_CONVERTING = r"^core\.(autocrlf|filemode|attributesfile)$"


def query(kind: str, *subject: str) -> str:
    """Return a query as a string. `kind` is one of those in `MachineState._compute`."""
    return "\0".join((kind, *subject))


GIT, TAGS = query("git"), query("tags")


def digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class MachineState:
    """Answers queries. Each answer is cached, so make a new one after anything has run."""

    def __init__(self, snapshot: Snapshot, out: Path) -> None:
        self.snapshot = snapshot
        self.ignored = IgnoredFiles(snapshot)
        self._inside = f"{snapshot.repository.root}/"
        self._out = f"{out}/"
        self._answers: dict[str, str] = {}
        self._raw_states: dict[PathTest | None, str] = {}

    def answer(self, asked: str) -> str:
        if asked not in self._answers:
            self._answers[asked] = self._compute(*asked.split("\0"))
        return self._answers[asked]

    def _compute(self, kind: str, subject: str = "", *endings: str) -> str:
        match kind:
            case "read":
                return self._content(subject)
            case "probe":
                return self._presence(subject)
            case "list":
                return digest(self.names_in(subject, *endings))
            case "search":
                return digest(self.ignored.below([subject]))
            case "settings":
                return self._settings(subject)
            case "variable":
                return digest(os.environ.get(subject))[:8]
            case "git":
                return self._git()
            case "tags":
                return digest(self._ask_git("for-each-ref", "refs/tags"))
        raise ValueError(f"a later release asked the question `{kind}`")

    def first_change(self, answers: Mapping[str, str]) -> str | None:
        """Describe the first query whose answer differs by now, or return None."""
        for asked, answer in answers.items():
            kind, *subject = asked.split("\0")
            if kind == "read" and answer.startswith(f"{_signature(subject[0])} "):
                continue
            # A file that was installed or built anew may hold what it did.
            if _without_signature(self.answer(asked)) != _without_signature(answer):
                return self._describe(kind, *subject)
        return None

    def _describe(self, kind: str, subject: str = "", *_: str) -> str:
        if kind in ("git", "tags"):
            return "git's history"
        name = f"{subject}/".removeprefix(self._inside).removesuffix("/") or "the root folder"
        return name if kind in ("read", "probe", "variable") else f"the content of {name}"

    def is_ours(self, path: str) -> bool:
        """Return whether validate writes `path`, or creates it for its output."""
        if not path.startswith(self._inside):
            return False
        own, name = self.snapshot.own, path[len(self._inside) :]
        is_owned = own.owns(name) or own.owns(f"{name}/") or name in own.masks
        return bool(is_owned) or self._out.startswith(f"{path}/")

    def names_in(self, folder: str, *endings: str) -> list[str] | None:
        """List a folder. With `endings`, keep only such files, and folders, none hidden.

        A folder's name ends in a slash. Return None if the folder can't be read.
        """
        try:
            with os.scandir(folder) as entries:
                names = sorted(entry.name + "/" * entry.is_dir() for entry in entries)
        except OSError:
            # Safe: this is an answer of its own, which differs from any listing.
            return None
        if endings:
            names = [name for name in names if name.endswith((*endings, "/")) and name[0] != "."]
        return [n for n in names if not (is_junk_file(n) or self._is_transient(f"{folder}/{n}"))]

    def raw_state(self, is_input: PathTest | None = None) -> str:
        """Return a digest of the files' modes and sizes on disk, which git's filters can hide."""
        if is_input not in self._raw_states:
            found = self._tracked.items()
            rows = [(p, s.mode, s.size) for p, s in found if not is_input or is_input(p)]
            self._raw_states[is_input] = digest(rows)
        return self._raw_states[is_input]

    def rewritten(self, since_ns: int) -> list[str]:
        """Return the tree's files that were written since then, even with the same content."""
        return [path for path, info in self._tracked.items() if info.changed_ns >= since_ns]

    def git_has_moved(self, since_ns: int) -> bool:
        repository = self.snapshot.repository
        paths = [repository.git_dir / "HEAD", repository.common_dir / "packed-refs"]
        paths += (Path(top) for top, _, _ in os.walk(repository.common_dir / "refs"))
        return any(path.exists() and path.stat().st_mtime_ns >= since_ns for path in paths)

    @functools.cached_property
    def _tracked(self) -> dict[str, FileStat]:
        """The status of each tracked file. A large tree is skipped unless git converts files."""
        tree, masked = self.snapshot.tree, self.snapshot.own.masks
        if len(tree.entries) > _LARGE_TREE and not self._git_converts():
            return {}
        file_stats = {}
        for path in tree.entries:
            status = stat_or_none(self._inside + path)
            if status and stat.S_ISREG(status.st_mode) and path not in masked:
                file_stats[path] = FileStat.of(status)
        return file_stats

    def _git_converts(self) -> bool:
        settings = self._ask_git("config", "--get-regexp", _CONVERTING).splitlines()
        return bool(
            set(settings) - {"core.filemode true", "core.autocrlf false"}
            or self.snapshot.tree.named(".gitattributes")
            or (self.snapshot.repository.common_dir / "info/attributes").exists()
        )

    def _is_transient(self, path: str) -> bool:
        """Return whether an entry comes and goes. A check that needs it also asks for it."""
        name = path.removeprefix(self._inside)
        if name in (path, "") or name in self.snapshot.tree:
            return False
        if self.is_ours(path.removesuffix("/")) or is_log(name):
            return True
        folder = name.removesuffix("/").rpartition("/")[0]
        is_byproduct = self.ignored.is_byproduct
        return is_byproduct(name) and not (folder and is_byproduct(f"{folder}/"))

    def _content(self, path: str) -> str:
        """Return a signature, a space and a digest. With the same signature, no read is needed."""
        status = stat_or_none(path)
        if status is None or not stat.S_ISREG(status.st_mode):
            return self._presence(path)
        content = f"{status.st_size}-{status.st_mtime_ns}-{status.st_ino}"
        if status.st_size <= _MAX_HASHED_BYTES:
            try:
                with open(path, "rb", buffering=0) as file:
                    content = hashlib.sha256(file.read()).hexdigest()[:24]
            except OSError:
                # Safe: this is an answer of its own, which differs from any content.
                content = "unreadable"
        return f"{_format_signature(status)} {status.st_mode:o}-{content}"

    def _presence(self, path: str) -> str:
        status = stat_or_none(path)
        if status is None:
            return ""
        # Tools ask after every file of a project, so there the size is left to the key.
        has_size = stat.S_ISREG(status.st_mode) and not path.startswith(self._inside)
        return f"{status.st_mode:o}-{status.st_size * has_size}"

    def _settings(self, folder: str) -> str:
        names = filter(is_inherited_settings, self.names_in(folder) or ())
        return digest(
            [(name, _without_signature(self._content(f"{folder}/{name}"))) for name in names]
        )

    def _git(self) -> str:
        queries = (
            ("show-ref", "--head"),
            ("symbolic-ref", "-q", "HEAD"),
            ("ls-files", "--stage"),
            ("config", "--list"),
            ("rev-parse", "--is-shallow-repository"),
        )
        return digest([self._ask_git(*each) for each in queries])

    def _ask_git(self, *arguments: str) -> str:
        # Safe: these exit 1 where there is nothing to list, which is an answer too.
        return self.snapshot.repository.git.attempt(*arguments).text


def stat_or_none(path: str) -> os.stat_result | None:
    """Return a file's status, or None if it can't be had."""
    try:
        return os.stat(path)
    except OSError:
        # Safe: absence is an answer of its own.
        return None


def _signature(path: str) -> str | None:
    status = stat_or_none(path)
    return status and _format_signature(status)


def _format_signature(status: os.stat_result) -> str:
    return f"{status.st_ino:x}-{status.st_size:x}-{status.st_mtime_ns:x}-{status.st_ctime_ns:x}"


def _without_signature(answer: str) -> str:
    return answer.rpartition(" ")[2]
