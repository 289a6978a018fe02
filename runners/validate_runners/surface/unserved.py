"""Requests of a page that the product doesn't serve, where the change is the cause."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from validate_core.api import Change, Fault, Job, Location, looks_like_test
from validate_runners.common.browser.probe.messages import Visit


def faults(job: Job, visits: Sequence[Visit]) -> Iterator[Fault]:
    """Yield findings that a person can accept: some paths are served only once deployed."""
    opened = (visit for visit in visits if not visit.problems)
    pages = {path: visit.name for visit in opened for path in visit.unserved}
    for path, page in pages.items():
        if place := _cause(job.settings.change, unquote(path).strip("/")):
            message = f"{page} asks for {path}, which the product doesn't serve"
            yield Fault(message, place, "unserved", "unchecked")


def _cause(change: Change, address: str) -> Location | None:
    """Return where the change added or removed a mention of `address`, or deleted its file."""
    if not address:
        return None
    mention = re.compile(rf"(?<![\w.-]){re.escape(address)}(?![\w.-])")
    for file in change.files:
        if file.path.endswith(".md") or looks_like_test(file.path):
            continue
        old = file.old_path or file.path
        if old not in change.tree and f"/{old}".endswith(f"/{address}"):
            return Location(file.path)
        now = change.tree.read_source(file.path)
        if len(mention.findall(now)) != len(mention.findall(change.base_tree.read_source(old))):
            found = mention.search(now)
            return Location(file.path, now.count("\n", 0, found.start()) + 1 if found else None)
    return None
