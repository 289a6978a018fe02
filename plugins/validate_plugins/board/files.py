"""Which part of a board is ours to write."""

from __future__ import annotations

import re

from validate_core.api import InputError, OwnFiles, Repository, Request, Workspace, decode_text


class BoardFiles(Workspace):
    """Never in use. It keeps a new status or new evidence from undoing a verdict or a sign-off."""

    name = "boards"

    @classmethod
    def own_files(cls, repository: Repository) -> OwnFiles:
        names = ("*taskBoard.md", "*TaskBoard.md", "*taskboard.md")
        return OwnFiles(masks=dict.fromkeys(names, without_progress))

    @classmethod
    def open(cls, request: Request, repository: Repository) -> Workspace | None:
        return None


def without_progress(content: bytes) -> bytes:
    """Without each Status and Done Evidence. Every command asks, so no parser is loaded."""
    try:
        lines = decode_text(content, "").split("\n")
    except InputError:
        return content
    ours = re.compile(r"\W*(status|(done )?evidence)(\W*$|[^:：`]{0,20}[:：])", re.IGNORECASE)
    other = re.compile(r"\s*#|\W*(\*\*|__)\w|[\w ]{1,40}:|```|~~~")
    kept, inside = [], False
    for line in lines:
        is_written = line.endswith("(validate board verify)")
        if not is_written:
            inside = bool(ours.match(line)) or (inside and not other.match(line))
        if line.strip() and not (inside or is_written):
            kept.append(line)
    return "\n".join(kept).encode()
