"""Checking that the checks left the files as they were."""

from __future__ import annotations

import fnmatch
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.change.snapshot import Snapshot
from validate_core.masking.secrets import mask_file
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.result import Result
from validate_core.session import Session
from validate_core.system.state import write_bytes

_MOST_FINDINGS = 50


@dataclass(frozen=True)
class TreeCheck:
    #: The content that the verdict is for.
    digest: str
    findings: tuple[Finding, ...]
    after: Snapshot
    #: Every file that the checks read is as it was before them.
    unchanged: bool


class TreeMonitor:
    """Compares the files before and after the checks. Make it before the first one starts."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._before = session.snapshot
        self._originals = session.temp_dir / "originals"
        if session.workspace.restores_files:
            # Git's copy has been through its line-ending filters.
            for path in self._before.dirty:
                if (source := session.repository.root / path).is_file():
                    (self._originals / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(source, self._originals / path, follow_symlinks=False)

    def check(self, results: Sequence[Result]) -> TreeCheck:
        """Return what the checks did to the files, and restore them if the workspace asks."""
        before = self._before
        # Where nothing ran, nothing can have been changed by it.
        after = before if all(result.cached for result in results) else before.again()
        if before.identity is after.identity or before.identity == after.identity:
            return TreeCheck(before.digest, (), after, unchanged=True)
        runners = self._session.host.runners.values()
        sources = tuple(suffix for runner in runners for suffix in runner.suffixes)
        altered = [p for p, entry in before.identity.items() if after.identity.get(p) != entry]
        # An untracked file that isn't source is taken for a check's own output.
        modified = [p for p in altered if p not in before.untracked or p.endswith(sources)]
        modified = [p for p in modified if not (p in after.identity and self._is_rewritable(p))]
        appeared = [p for p in after.identity if p not in before.identity and p.endswith(sources)]
        # Safe: one such finding blocks, and none can be accepted.
        findings = [self._modified(path, after) for path in modified[:_MOST_FINDINGS]]
        findings += map(_appeared, appeared[:_MOST_FINDINGS])
        if modified and self._session.workspace.restores_files:
            self._restore(modified)
        digest = before.digest if modified or appeared else after.digest
        return TreeCheck(digest, tuple(findings), after, unchanged=not altered and not appeared)

    def _is_rewritable(self, path: str) -> bool:
        workspace, name = self._session.workspace, path.rpartition("/")[2]
        globs = () if workspace.sets_status else workspace.rewritable
        return any(fnmatch.fnmatchcase(name, glob) for glob in globs)

    def _modified(self, path: str, after: Snapshot) -> Finding:
        old, new = self._before.tree.entries[path], after.tree.entries.get(path)
        patch = ""
        if new:
            options = ("-U0", "--no-color", "--no-ext-diff")
            patch = after.git.attempt("diff", *options, old[7:], new[7:]).text
        lines = patch[patch.find("\n@@") + 1 :].split("\n")[:12] if "\n@@" in patch else []
        line = lines[0].split()[2][1:].partition(",")[0] if lines else ""
        if self._session.workspace.restores_files:
            next_step = "The file was put back, and the change saved as tree-modified.patch."
        else:
            next_step = "If you edited the file yourself, just run again."
        headline = f"{path} was {'changed' if new else 'deleted'} while the checks ran"
        return Finding(
            kind="tree-modified",
            id="tree",
            citation="\n".join([headline, *(text[:200] for text in lines)]),
            location=f"{path}:{max(int(line), 1)}" if line else path,
            fingerprint=fingerprint("tree-modified", path),
            advice=f"A check must not write to the files that it checks. {next_step}",
        )

    def _restore(self, paths: Sequence[str]) -> None:
        git, root = self._before.git, self._session.repository.root
        patch = git.attempt("diff-files", "-p", "--binary", "--", *paths[:1000]).stdout
        saved = self._session.staging / "tree-modified.patch"
        write_bytes(saved, patch)
        mask_file(saved)
        git.feed(paths, "checkout-index", "--force", "-z", "--stdin")
        for path in paths:
            if os.path.isfile(self._originals / path) and not (root / path).is_symlink():
                shutil.copyfile(self._originals / path, root / path)


def _appeared(path: str) -> Finding:
    # Safe: the verdict is then for the tree without the file, so `status` calls it stale.
    return Finding(
        kind="tree-modified",
        id="tree",
        citation=f"{path} appeared while the checks ran, so this verdict is not for it",
        location=path,
        fingerprint=fingerprint("appeared", path),
        advice="Run again or, if a check generates it, add it to .gitignore.",
        blocks=False,
    )
