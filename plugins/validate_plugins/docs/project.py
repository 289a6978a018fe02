"""The files that the docs are checked against: as they are now, and in the git history."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from validate_core.api import Repository, Tree, folder_of, join_path, looks_like_test

_VENDORED_OR_TEST = re.compile(
    r"(^|/)(node_modules|_?vendor(ed)?|third[_-]?party|\.?venv|site-packages|\.validate"
    r"|tests?|__tests__|_*fixtures?_*|testdata|_*snapshots_*)/"
)
_PROSE = (".md", ".markdown", ".mdx", ".rst", ".adoc")
_MAX_SOURCE_BYTES = 2_000_000
_RECENT_COMMITS = 6
_OLDER_COMMITS = 20


def is_vendored_or_test(path: str) -> bool:
    """Return whether the path is in a folder of third-party code, tests or fixtures."""
    return bool(_VENDORED_OR_TEST.search(path))


class ProjectFiles:
    def __init__(self, repository: Repository, tree: Tree, base: str) -> None:
        self.root = repository.root
        self.tree = tree
        self._base = base
        self._git = repository.git

    @classmethod
    def of(cls, repository: Repository, base: str = "HEAD") -> ProjectFiles:
        git, root = repository.git, repository.root
        rows = (row.partition("\t") for row in git.names("ls-files", "-z", "--stage"))
        entries = {path: about.rpartition(" ")[0] for about, _, path in rows}
        others = git.names("ls-files", "-z", "--others", "--exclude-standard")
        entries |= dict.fromkeys(others, "100644")
        for path in git.names("ls-files", "-z", "--deleted"):
            entries.pop(path, None)
        return cls(repository, Tree.on_disk(root, entries), base)

    def is_link(self, path: str) -> bool:
        return (self.root / path).is_symlink()

    def has(self, path: str) -> bool:
        """Return whether the file or folder exists, in exactly this letter case.

        Any path inside a submodule or behind a symbolic link is taken to exist.
        """
        if path in self.tree or path in self.folders:
            return True
        return any(path.startswith(f"{opaque}/") for opaque in self._links_and_submodules)

    def has_ending(self, tail: str) -> bool:
        """Return whether the path of any file or folder ends with `tail`."""
        return bool(self.tree.ending_in(tail)) or any(
            folder.endswith(f"/{tail}") for folder in self.folders
        )

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Return the paths that git would ignore, as files or as folders. They are outputs."""
        inside = [p for p in paths if not p.startswith(("../", "/")) and p != ".."]
        asked = "".join(f"./{p}\0./{p}/\0" for p in inside if not self.has(p))
        if not asked:
            return set()
        arguments = ("--no-literal-pathspecs", "check-ignore", "-z", "--no-index", "--stdin")
        # Safe: if git fails nothing is ignored, so more is reported.
        answer = self._git.attempt(*arguments, send=os.fsencode(asked), offline=True)
        return {path[2:].rstrip("/") for path in os.fsdecode(answer.stdout).split("\0") if path}

    @functools.cached_property
    def folders(self) -> frozenset[str]:
        return _folders_of(self.tree.entries)

    @functools.cached_property
    def links(self) -> Mapping[str, Sequence[str]]:
        """The symbolic links to each file."""
        found: dict[str, list[str]] = {}
        for link in filter(self.is_link, self._links_and_submodules):
            target = join_path(folder_of(link), os.readlink(self.root / link))
            found.setdefault(target, []).append(link)
        return found

    @functools.cached_property
    def deleted(self) -> frozenset[str]:
        """The files and folders that the history has, and the work tree hasn't."""
        asked = ("-z", "--name-only", "--no-renames", "--diff-filter=D")
        # A partial clone must not download its past for us. Safe: with less of it, links and the
        # paths that a page plainly claims are still held to the work tree.
        listed = (
            self._git.attempt("log", "--format=", "-n", "5000", *asked, offline=True).stdout + b"\0"
        )
        listed += self._git.attempt("diff", *asked, "HEAD", offline=True).stdout
        files = {name.strip("\n") for name in os.fsdecode(listed).split("\0")} - {""}
        return frozenset(path for path in files | _folders_of(files) if not self.has(path))

    @functools.cached_property
    def code(self) -> str:
        """The text of all that is neither prose nor a test."""
        return self._text_of(path for path in self.tree.files if not looks_like_test(path))

    @functools.cached_property
    def words(self) -> frozenset[str]:
        """Every word outside the prose."""
        tests = self._text_of(filter(looks_like_test, self.tree.files))
        return frozenset(re.findall(r"\w+", self.code)).union(re.findall(r"\w+", tests))

    def past_lines(self, words: Collection[str], suffixes: Sequence[str]) -> list[tuple[str, str]]:
        """Return the file and text of each line with one of `words`, in a sample of commits."""
        commits = (self._git.ask("rev-list", "--first-parent", self._base) or "").split()
        if not (commits and words):
            return []
        # Counted from the root, so that a later commit brings no old finding to light as new.
        step = 1 << (len(commits) // _OLDER_COMMITS).bit_length()
        sample = dict.fromkeys(["HEAD", *commits[:_RECENT_COMMITS], *commits[::-step]])
        # Safe: the past only tells a name that was ours from another project's.
        answer = self._git.attempt(
            *("--no-literal-pathspecs", "grep", "-z", "-I", "-w", "-F", "--no-color"),
            *("--no-line-number", "--no-column", "-f", "-", *sample, "--"),
            *(f"*{suffix}" for suffix in suffixes),
            send="\n".join(words).encode(),
            offline=True,
        )
        rows = (row.partition("\0") for row in answer.stdout.decode(errors="replace").split("\n"))
        return [(name.partition(":")[2], line) for name, _, line in rows if line]

    @functools.cached_property
    def _links_and_submodules(self) -> Sequence[str]:
        entries = self.tree.entries.items()
        return [path for path, entry in entries if entry.startswith(("160000", "120000"))]

    def _text_of(self, paths: Iterable[str]) -> str:
        files = (p for p in paths if not p.lower().endswith(_PROSE) and (self.root / p).is_file())
        small = (p for p in files if (self.root / p).stat().st_size < _MAX_SOURCE_BYTES)
        contents = map(self.tree.read_bytes, small)
        return b"\n".join(c for c in contents if b"\0" not in c).decode(errors="replace")


def _folders_of(paths: Iterable[str]) -> frozenset[str]:
    folders = {"."}
    for path in paths:
        while (path := folder_of(path)) not in folders:
            folders.add(path)
    return frozenset(folders)
