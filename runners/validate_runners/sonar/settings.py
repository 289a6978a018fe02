"""Finds the project's Sonar server. The token is sent there and nowhere else."""

from __future__ import annotations

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from validate_core.api import CheckError, Job, Tree, join_path
from validate_runners.sonar.scanner import PROPERTIES

_HOST = "sonar.host.url"
_CLOUD = {"": "https://sonarcloud.io", "us": "https://sonarqube.us"}
# These would send the scanner, and its token, somewhere other than the host.
_REROUTING_KEY = re.compile(
    r"sonar\.scanner\.(proxy\w+|apiBaseUrl|sonarcloudUrl|javaOpts|javaExePath)"
)
_PROPERTY = re.compile(r"\s*([^\s=:#!][^\s=:]*)\s*[=:]?\s*(.*)")


def parse_properties(text: str) -> dict[str, str]:
    """Return the keys and values of a Java `.properties` file, with its escapes undone."""
    text = re.sub(r"(?m)^\s*[#!].*", "", text.replace("\r\n", "\n"))
    lines = re.sub(r"(?<!\\)((?:\\\\)*)\\\n[ \t]*", r"\1", text).split("\n")
    found = filter(None, map(_PROPERTY.match, lines))
    return {_unescape(each[1]): _unescape(each[2]).strip() for each in found}


def host(job: Job) -> str:
    """Return $SONAR_HOST_URL, else the project's setting, which a change can't point elsewhere."""
    path = join_path(job.check.cwd, PROPERTIES)
    now = parse_properties(job.settings.tree.read_source(path))
    before = _all_properties(job.settings.change.base_tree)
    for key, value in now.items():
        if _REROUTING_KEY.fullmatch(key) and all(old.get(key) != value for old in before):
            raise CheckError(
                f"{path}: this change sets {key}, which could lead the token elsewhere. Set it in"
                " the scanner's environment, or merge it first"
            )
    if chosen := job.env.get("SONAR_HOST_URL", "").strip():
        return _require_url(chosen, "SONAR_HOST_URL")
    if not (named := _named_host(now, job.env)):
        raise CheckError(f"no Sonar server is named: set SONAR_HOST_URL, or {_HOST} in {path}")
    named = _require_url(named, f"{path}: {_HOST}")
    trusted = {_named_host(old, job.env) for old in before} - {""}
    is_first = not trusted and (_is_loopback(named) or named in _CLOUD.values())
    if named not in trusted and not is_first:
        raise CheckError(
            f"{path}: this change names the server {named}. Set SONAR_HOST_URL to it if it is yours"
        )
    return named


def _is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def _named_host(properties: Mapping[str, str], env: Mapping[str, str]) -> str:
    if _HOST in properties:
        named = re.sub(
            r"\$\{env\.(SONAR\w*(?:URL|HOST))\}", lambda m: env.get(m[1], ""), properties[_HOST]
        )
        return named.rstrip("/")
    region = properties.get("sonar.region") or env.get("SONAR_REGION", "")
    return _CLOUD.get(region.lower(), "") if "sonar.organization" in properties else ""


def _all_properties(tree: Tree) -> list[dict[str, str]]:
    return [parse_properties(tree.read_source(path)) for path in tree.named(PROPERTIES)]


def _require_url(url: str, source: str) -> str:
    if not re.fullmatch(
        r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[\w./~%-]*)?", url, re.I | re.A
    ):
        raise CheckError(f"{source} must be an http or https address, with no user or query")
    return url.rstrip("/")


def _unescape(text: str) -> str:
    return re.sub(r"\\(?:u([\da-fA-F]{4})|(.))", lambda m: m[2] or chr(int(m[1], 16)), text)
