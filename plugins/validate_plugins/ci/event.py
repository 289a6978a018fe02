"""The pull or merge request that this CI job is for."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import NamedTuple


class PullRequest(NamedTuple):
    platform: str
    number: int
    #: The job tests it in a merge queue, together with others.
    is_queued: bool = False


def current_request() -> PullRequest | None:
    """Return the request that the job's environment names, or None."""
    if (number := os.environ.get("CI_MERGE_REQUEST_IID", "")).isdecimal():
        return PullRequest("gitlab", int(number))
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        if "pull_request" in event:
            return PullRequest("github", int(event["pull_request"]["number"]))
        queued = re.search(r"/pr-(\d+)-[0-9a-f]+$", event["merge_group"]["head_ref"])
    except (KeyError, OSError, TypeError, ValueError):
        # Safe: with no request nothing is accepted, and nothing is posted.
        return None
    return PullRequest("github", int(queued[1]), is_queued=True) if queued else None
