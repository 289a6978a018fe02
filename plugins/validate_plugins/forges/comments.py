"""Creates or updates one marked comment on an issue or a pull request."""

from __future__ import annotations

import itertools
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote

from validate_plugins.forges.rest import ForgeError, RestClient, UnknownOutcome


class Thread(NamedTuple):
    """An issue, or a pull or merge request."""

    number: int
    is_request: bool = False


class Comment(NamedTuple):
    id: int
    body: str
    #: Its web address, if the service gives one.
    url: str = ""


class Forge(ABC):
    """One project on one service."""

    name: str
    #: The maximum size of a comment, in bytes.
    limit: int
    _update_method: str

    def __init__(
        self, api_url: str, project: str, token: str, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self.project = project
        self.client = RestClient(api_url, self._headers(token), sleep)

    def room(self, key: str) -> int:
        """Return how many bytes of text fit in the comment marked `key`."""
        return self.limit - len(_marker(key).encode())

    def find(self, thread: Thread, key: str) -> Comment | None:
        """Return the newest comment marked `key`, or None. Quoting the mark doesn't count."""
        listed = map(_parse_comment, self.client.items(f"{self._list_path(thread)}?per_page=100"))
        marked = (found for found in listed if found.body.startswith(_marker(key).strip()))
        return max(marked, default=None)

    def publish(self, thread: Thread, key: str, text: str) -> Comment:
        """Create the comment marked `key`, or bring it up to date. `text` must fit its `room`."""
        if len(text.encode()) > self.room(key):
            raise ForgeError(f"the comment is longer than {self.name}'s limit of {self.limit:,}")
        attempts = itertools.count(1)
        while True:
            # After a POST with no response, only the list can tell whether it arrived.
            existing = self.find(thread, key)
            if updated := existing and self._update(thread, existing, _marker(key) + text):
                return updated
            try:
                body = {"body": _marker(key) + text}
                return _parse_comment(self.client.request("POST", self._list_path(thread), body))
            except UnknownOutcome as error:
                self.client.back_off(next(attempts), error)

    def _update(self, thread: Thread, existing: Comment, body: str) -> Comment | None:
        """Return the updated comment, or None if it is gone or is someone else's."""
        if existing.body.strip() == body.strip():
            return existing
        path = self._comment_path(thread, existing.id)
        try:
            return _parse_comment(self.client.request(self._update_method, path, {"body": body}))
        except ForgeError as error:
            if error.status in (403, 404):
                # Safe: a new comment is posted in its place.
                return None
            raise

    @abstractmethod
    def _headers(self, token: str) -> dict[str, str]: ...

    @abstractmethod
    def _list_path(self, thread: Thread) -> str: ...

    @abstractmethod
    def _comment_path(self, thread: Thread, comment: int) -> str: ...


class GitHub(Forge):
    name = "GitHub"
    limit = 65_536
    _update_method = "PATCH"

    def _headers(self, token: str) -> dict[str, str]:
        return {
            "Authorization": f"Bearer {token}",
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
        }

    def _list_path(self, thread: Thread) -> str:
        return f"/repos/{quote(self.project)}/issues/{thread.number}/comments"

    def _comment_path(self, thread: Thread, comment: int) -> str:
        return f"/repos/{quote(self.project)}/issues/comments/{comment}"


class GitLab(Forge):
    name = "GitLab"
    limit = 1_000_000
    _update_method = "PUT"

    def _headers(self, token: str) -> dict[str, str]:
        # `glab auth login` gives OAuth tokens, which `PRIVATE-TOKEN` doesn't take.
        return {"Authorization": f"Bearer {token}"}

    def _list_path(self, thread: Thread) -> str:
        kind = "merge_requests" if thread.is_request else "issues"
        return f"/projects/{quote(self.project, safe='')}/{kind}/{thread.number}/notes"

    def _comment_path(self, thread: Thread, comment: int) -> str:
        return f"{self._list_path(thread)}/{comment}"


def _marker(key: str) -> str:
    return f"<!-- validate:{quote(key, safe=':/')} -->\n"


def _parse_comment(data: Any) -> Comment:
    if not (isinstance(data, dict) and isinstance(data.get("id"), int)):
        raise ForgeError("the service answered with something that is not a comment")
    return Comment(data["id"], str(data.get("body") or ""), str(data.get("html_url") or ""))
