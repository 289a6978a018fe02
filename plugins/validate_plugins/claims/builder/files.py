"""Where a builder's files are, and which of them is ours to write."""

from __future__ import annotations

from validate_core.api import OwnFiles, Repository, Request, Workspace

DOMAINS = "framework/domains"
LOG = r"docs/[^/]+-verification\.md"


class BuilderFiles(Workspace):
    """Never in use. It keeps a new entry in a log from undoing a verdict or a sign-off."""

    name = "builder-logs"

    @classmethod
    def own_files(cls, repository: Repository) -> OwnFiles:
        return OwnFiles((rf"{LOG}\Z",) if (repository.root / DOMAINS).is_dir() else ())

    @classmethod
    def open(cls, request: Request, repository: Repository) -> Workspace | None:
        return None
