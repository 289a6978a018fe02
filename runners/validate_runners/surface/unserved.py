"""A page's requests that the product has no answer to, where the change is the cause."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from validate_core.api import Change, Fault, Job, Location, looks_like_test
from validate_runners.common.browser.probe.messages import Visit


def faults(job: Job, visits: Sequence[Visit]) -> Iterator[Fault]:
    """A person can accept one: some addresses are served only where the product is deployed."""
    pages = {path: visit.name for visit in visits if not visit.problems for path in visit.unserved}
    for path, page in pages.items():
        if place := _cause(job.settings.change, unquote(path).strip("/")):
            said = f"{page} asks for {path}, which the product doesn't serve"
            yield Fault(said, place, "unserved", "unchecked")


def _cause(change: Change, address: str) -> Location | None:
    """Where the change added or removed a mention of `address`, or took its file away."""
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
