"""Refusing a plan that would deploy, or probe another host. It reads commands, not scripts."""

from __future__ import annotations

import ipaddress
import itertools
import re
from collections.abc import Iterator, Sequence

from validate_core.api import Check, InputError, Surface
from validate_plugins.garura.invocations import invocations

#: Each is matched with a program and those of its arguments that are no options.
_DEPLOYS = re.compile(
    r"(deploy([-_](to[-_])?(prod\w*|stag\w*|dev|app|site))?(\.\w+)?"
    r"|(kubectl|oc)( \S+)*? (apply|create|delete|patch|replace|rollout|scale|set)"
    r"|helm( \S+)? (install|upgrade|uninstall|rollback)"
    r"|(terraform|tofu|terragrunt) (apply|destroy)|pulumi (up|destroy)"
    r"|(git|docker|podman|heroku|cf|gem|dotnet nuget|docker (image|compose)) push"
    r"|(npm|pnpm|yarn|cargo|poetry|uv|flit|hatch|gradlew?) publish|twine upload|gh release create"
    r"|(make|just|task|rake|mvnw?|gradlew?)( \S+)*? deploy"
    r"|(npm|pnpm|yarn|bun)( run)? deploy(:(prod\w*|stag\w*|dev))?"
    r"|(aws|az|gcloud|docker)( \S+){1,2} deploy|aws s3 sync"
    r"|(vercel|netlify|fly|flyctl|firebase|serverless|sls|sam|cdk|wrangler|gcloud|eb|kamal|cap"
    r"|sst|azd|skaffold) deploy|vercel$|railway up|ansible-playbook)( |$)"
)
_DRY_RUN = re.compile(r"--(dry-?run(=(?!none|false).*)?|syntax-check|check|help|version)")
#: Programs whose job is to reach the host that they are given.
_FETCHERS = re.compile(
    r"curl|wget|https?|xh|ab|wrk|hey|siege|vegeta|k6|locust|artillery|autocannon|lighthouse|pa11y"
    r"|axe|newman|schemathesis|nikto|nuclei|sqlmap|wapiti|ffuf|gobuster|zap.*"
)
_CONNECTORS = re.compile(r"nmap|masscan|nc|ncat|netcat|telnet|ping6?|ssh|sslscan|testssl(\.sh)?")
_TARGET_OPTION = re.compile(r"(--|\w*_)?(base[-_]?url|target([-_]?url)?|url|host)", re.IGNORECASE)
_URL = re.compile(r"(?:https?|wss?)://(?:[^/@\s]*@)?(\[[^\]]*\]|[^/:?#\s]*).*", re.DOTALL)
_HOST = re.compile(r"(?:[\w.-]+@)?((?:[\w-]+\.)+[\w-]+)(?::[^/]*)?(?:/.*)?")
#: The word after one of these is data or a file, not a target.
_VALUE_OPTION = re.compile(
    r"-(o[NXGA]?|[AdeFiKOTwD]|[a-zA-Z]+o)|--(output.*|data.*|header|referer|config.*|ca.*)"
)


def refuse_remote_work(checks: Sequence[Check], surface: Surface | None) -> None:
    for check in checks:
        reasons = [*_deploys(check.install or ""), *reasons_against(check.command or "")]
        _refuse(f"the check `{check.check_id}`", reasons, check.declared_at)
    if surface:
        target = surface.target or ""
        start_at = surface.start_at or surface.declared_at
        _refuse("the surface", list(reasons_against(surface.start or "")), start_at)
        reasons = list(reasons_against(target))
        if (url := _URL.fullmatch(target)) and _is_remote(url[1]):
            reasons.append(f"probe {url[1]}; give validate.yaml a `surface` on 127.0.0.1")
        _refuse("the surface", reasons, surface.declared_at)


def reasons_against(command: str) -> Iterator[str]:
    yield from _deploys(command)
    named = re.findall(r"(?<!\S)(\w+)=[\"']?(https?://[^\s\"']+)", command)
    hosts = [host for name, value in named if _is_target(name) for host in _host_in(value)]
    hosts += [host for words in invocations(command) for host in _hosts(words)]
    yield from (f"probe {host}" for host in hosts if _is_remote(host))


def _refuse(what: str, reasons: Sequence[str], place: str | None) -> None:
    if reasons:
        raise InputError(f"an epic's checks are local, but {what} would {reasons[0]}", place)


def _deploys(command: str) -> Iterator[str]:
    for words in invocations(command):
        found = _DEPLOYS.match(" ".join(word for word in words if not word.startswith("-")))
        if found and not any(map(_DRY_RUN.fullmatch, words)):
            yield f"deploy (`{found[0].strip()}`)"


def _hosts(words: Sequence[str]) -> Iterator[str]:
    program = words[0]
    takes_bare_host = _CONNECTORS.fullmatch(program) or program in ("curl", "wget")
    for before, word in itertools.pairwise(words):
        option, _, value = word.partition("=")
        if _is_target(before):
            yield from _host_in(word)
        elif _is_target(option):
            yield from _host_in(value)
        elif not _VALUE_OPTION.fullmatch(before):
            if _FETCHERS.fullmatch(program) or takes_bare_host:
                yield from _host_in(word)
            bare = _HOST.fullmatch(word) if takes_bare_host else None
            if bare and not re.fullmatch(r"\d+\.\d+", bare[1]):
                yield bare[1]


def _is_target(option: str) -> bool:
    """`--base-url` or `BASE_URL`, but not `PIP_INDEX_URL`."""
    is_qualified = "_" in option and not re.search("(base|target)_?url", option, re.IGNORECASE)
    is_option = option.startswith("--") or option.isupper()
    return bool(is_option and not is_qualified and _TARGET_OPTION.fullmatch(option))


def _host_in(word: str) -> list[str]:
    return [url[1]] if (url := _URL.fullmatch(word)) else []


def _is_remote(host: str) -> bool:
    """False too for a host that only a variable names."""
    host = host.strip("[]").rstrip(".").lower()
    if not host or "$" in host or f".{host}".endswith(".localhost"):
        return False
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return True
    return not (address.is_loopback or address.is_unspecified)
