"""Finds the service and the project that a repository belongs to, and a token for them."""

from __future__ import annotations

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from validate_core.api import Repository, capture
from validate_plugins.forges.comments import Forge, GitHub, GitLab
from validate_plugins.forges.rest import ForgeError

_GITHUB_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_REMOTE = re.compile(
    r"(?:(?P<scheme>[\w+]+)://)?(?:[^/]*@)?(?P<host>[\w.-]+)"
    r"(?(scheme)(?P<port>:\d+)?/|:/?)(?P<project>.+?)(?:\.git)?/?"
)


class Remote(NamedTuple):
    host: str = ""
    project: str = ""


def find_forge(repository: Repository, platform: str = "", project: str = "") -> Forge:
    """Return the repository's forge. Raise ForgeError, saying what is missing, if there is none.

    `platform` and `project` ("owner/name") override what CI and the `origin` remote say.
    """
    remote = parse_remote(repository.git.ask("remote", "get-url", "origin") or "")
    on_gitlab = _first_variable("GITLAB_CI") or "gitlab" in remote.host
    platform = platform.lower() or ("gitlab" if on_gitlab else "github")
    if platform == "github":
        return _github(repository, remote, project)
    if platform == "gitlab":
        return _gitlab(repository, remote, project)
    raise ForgeError(f"the platform `{platform}` is neither github nor gitlab")


def parse_remote(url: str) -> Remote:
    match = _REMOTE.fullmatch(url.strip())
    if not match:
        return Remote()
    # The port of an SSH address is not the API's.
    port = match["port"] if match["scheme"] == "https" else ""
    return Remote(match["host"].lower() + (port or ""), match["project"])


def _github(repository: Repository, remote: Remote, project: str) -> Forge:
    # SSH aliases, such as `github-work`, stand for github.com.
    is_public = "." not in remote.host or re.match(r"(ssh\.|www\.)?github\.com(-|$)", remote.host)
    host = _first_variable("GH_HOST") or ("github.com" if is_public else remote.host)
    is_cloud = host == "github.com" or host.endswith(".ghe.com")
    configured_url = _first_variable("GITHUB_API_URL")
    api_url = configured_url or (f"https://api.{host}" if is_cloud else f"https://{host}/api/v3")
    host = _host_of(api_url).removeprefix("api.")
    # A token for github.com goes to another host only if the environment names that host.
    names: tuple[str, ...] = _GITHUB_TOKENS
    if host != "github.com":
        is_trusted = is_cloud or configured_url or _first_variable("GH_HOST")
        names = _ENTERPRISE_TOKENS + (_GITHUB_TOKENS if is_trusted else ())
    token = _first_variable(*names) or _output_of(
        repository, "gh", "auth", "token", "--hostname", host
    )
    advice = f"set {'GITHUB_TOKEN' if 'GITHUB_TOKEN' in names else names[0]} or run `gh auth login`"
    token = _require_token(token, advice)
    project = project or _first_variable("GITHUB_REPOSITORY") or remote.project
    return GitHub(api_url, _require_project(project), token)


def _gitlab(repository: Repository, remote: Remote, project: str) -> Forge:
    own_host = remote.host if "." in remote.host and "github" not in remote.host else "gitlab.com"
    server = _first_variable("GITLAB_HOST", "GITLAB_URI", "GL_HOST", "CI_SERVER_URL") or own_host
    server = server if "://" in server else f"https://{server}"
    api_url = _first_variable("CI_API_V4_URL") or f"{server.rstrip('/')}/api/v4"
    # CI_JOB_TOKEN is left out: it can't write notes.
    token = _first_variable("GITLAB_TOKEN", "GL_TOKEN", "GITLAB_ACCESS_TOKEN") or _output_of(
        repository, "glab", "config", "get", "token", "--host", _host_of(api_url)
    )
    token = _require_token(token, "set GITLAB_TOKEN or run `glab auth login`")
    project = project or _first_variable("CI_PROJECT_PATH", "CI_PROJECT_ID") or remote.project
    return GitLab(api_url, _require_project(project), token)


def _first_variable(*names: str) -> str:
    """Return the first value that is not blank among these environment variables, or ""."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


def _output_of(repository: Repository, *command: str) -> str:
    result = capture(command, cwd=repository.root, timeout=20)
    return "" if result.exit else result.text.strip()


def _host_of(api_url: str) -> str:
    if not re.fullmatch(r"https?://[\w.:-]+(/[!-~]*)?", api_url, re.ASCII):
        raise ForgeError(f"`{api_url}` is not the address of an API")
    return urlsplit(api_url).netloc


def _require_token(token: str, advice: str) -> str:
    if not token:
        raise ForgeError(f"there is no token; {advice}")
    if not re.fullmatch(r"[!-~]+", token):
        raise ForgeError(f"the token is malformed; {advice}")
    return token


def _require_project(project: str) -> str:
    if not project:
        raise ForgeError("the project is not known: it is not configured, and there is no `origin`")
    return project
