"""Reads a pull request's branch, and the comments in which reviewers accept findings."""

from __future__ import annotations

import functools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from validate_core.api import Repository
from validate_plugins.ci.event import PullRequest
from validate_plugins.forges.locate import find_forge
from validate_plugins.forges.rest import ForgeError

_COMMAND = re.compile(r"/validate[ \t]+accept[ \t]+`?([0-9a-fA-F]{16})`?(?:[ \t]+(\S.*))?")
_GITLAB_DEVELOPER = 30


class AcceptanceComment(NamedTuple):
    """A `/validate accept` line in a comment."""

    fingerprint: str
    by: str
    reason: str
    #: Why it doesn't count; empty if it does.
    refusal: str


class Reviews(ABC):
    """One pull or merge request on one service."""

    #: The keys for a comment's author, and for that person's user name.
    _author_key: str
    _username_key: str

    def __init__(self, repository: Repository, request: PullRequest) -> None:
        self._forge = find_forge(repository, request.platform)
        self._number = request.number

    def acceptances(self) -> Iterator[AcceptanceComment]:
        for comment in self._forge.client.items(f"{self._comments_path}?per_page=100"):
            for match in _commands_in(str(comment.get("body") or "")):
                reason = (match[2] or "").strip()
                refusal = self._refusal(comment) if reason else "it gives no reason"
                name = (comment[self._author_key] or {}).get(self._username_key, "")
                yield AcceptanceComment(match[1].lower(), name, reason, refusal)

    def _refusal(self, comment: Any) -> str:
        """Return why the comment can't accept a finding, or "" if it can."""
        writer = comment[self._author_key]
        if not writer or writer["id"] == self._request[self._author_key]["id"]:
            return "the author can't accept a finding"
        if comment.get("system") or writer.get("type") == "Bot" or writer.get("bot"):
            return "only a person can accept a finding"
        # Whoever may write to the repository may also edit another's comment.
        if comment["updated_at"] != comment["created_at"]:
            return "the comment was edited; write a new one"
        try:
            return "" if self._may_write(writer) else "its writer has no write access"
        except ForgeError as error:
            if error.status != 404:
                raise
            return "its writer has no write access"

    @functools.cached_property
    def _request(self) -> Any:
        return self._forge.client.request("GET", self._request_path)

    @property
    @abstractmethod
    def branch(self) -> str: ...

    @property
    @abstractmethod
    def _request_path(self) -> str: ...

    @property
    @abstractmethod
    def _comments_path(self) -> str: ...

    @abstractmethod
    def _may_write(self, writer: Any) -> bool: ...


class _GitHubReviews(Reviews):
    _author_key, _username_key = "user", "login"

    @property
    def branch(self) -> str:
        return str(self._request["head"]["ref"])

    @property
    def _request_path(self) -> str:
        return f"/repos/{quote(self._forge.project)}/pulls/{self._number}"

    @property
    def _comments_path(self) -> str:
        return f"/repos/{quote(self._forge.project)}/issues/{self._number}/comments"

    def _may_write(self, writer: Any) -> bool:
        user = quote(writer["login"], safe="")
        path = f"/repos/{quote(self._forge.project)}/collaborators/{user}/permission"
        return self._forge.client.request("GET", path)["permission"] in ("admin", "write")


class _GitLabReviews(Reviews):
    _author_key, _username_key = "author", "username"

    @property
    def branch(self) -> str:
        return str(self._request["source_branch"])

    @property
    def _request_path(self) -> str:
        return f"/projects/{quote(self._forge.project, safe='')}/merge_requests/{self._number}"

    @property
    def _comments_path(self) -> str:
        return f"{self._request_path}/notes"

    def _may_write(self, writer: Any) -> bool:
        path = f"/projects/{quote(self._forge.project, safe='')}/members/all/{int(writer['id'])}"
        return bool(self._forge.client.request("GET", path)["access_level"] >= _GITLAB_DEVELOPER)


def reviews_of(repository: Repository, request: PullRequest) -> Reviews:
    if request.platform == "gitlab":
        return _GitLabReviews(repository, request)
    return _GitHubReviews(repository, request)


def _commands_in(body: str) -> Iterator[re.Match[str]]:
    """Yield the commands that open a comment. One that is quoted or pasted must not count."""
    for line in body.strip("\r\n").splitlines():
        if match := _COMMAND.fullmatch(line.rstrip()):
            yield match
        elif line.strip():
            return
