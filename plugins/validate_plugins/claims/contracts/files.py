"""Where contracts are, and which part of them is ours to write."""

from __future__ import annotations

import re
from pathlib import Path

from validate_core.api import InputError, OwnFiles, Repository, Request, Workspace, decode_text

FOLDER = "docs/contracts"
_NO_CONTRACTS = ("template.md", "_template.md", "readme.md")


class ContractFiles(Workspace):
    """Never in use. It keeps a new Sprint Log row from undoing a verdict or a sign-off."""

    name = "contracts"

    @classmethod
    def own_files(cls, repository: Repository) -> OwnFiles:
        paths = map(repository.display, contracts_in(repository.root))
        return OwnFiles(masks=dict.fromkeys(paths, without_log))

    @classmethod
    def open(cls, request: Request, repository: Repository) -> Workspace | None:
        return None


def contracts_in(root: Path) -> list[Path]:
    paths = sorted((root / FOLDER).glob("*.[mM][dD]"))
    return [path for path in paths if path.name.lower() not in _NO_CONTRACTS]


def without_log(content: bytes) -> bytes:
    """Without the markdown parser, as every command asks for this."""
    try:
        lines = decode_text(content, "").split("\n")
    except InputError:
        # Safe: every byte of it then counts as part of the change.
        return content
    kept, in_log = [], False
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        is_heading = re.match(r" {0,3}#+\s", line) or (
            "|" not in line and re.fullmatch(r"(-+|=+)\s*", below)
        )
        if is_heading and line.strip():
            in_log = re.match(r"[\W\d]*sprint[ -]log", line, re.IGNORECASE) is not None
        if line.strip() and not (in_log and (is_heading or "|" in line)):
            kept.append(line)
    return "\n".join(kept).encode()
