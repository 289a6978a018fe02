"""Finds providers' tokens, private keys, and random values with the name of a secret, in a text.

The providers' formats are those of detect-secrets and of our rules for semgrep. Only their patterns
are used, so no value is ever sent anywhere to be verified.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

from validate_runners.tools.adapters.secrets.values import is_placeholder, is_random

SEMGREP_KEYS = Path(__file__).parents[1] / "semgrep_rules" / "keys.yml"
#: The detectors whose format alone proves a secret. The others also match digests and public ids.
_PROVIDERS = (
    *("AWSKey", "AzureStorageKey", "DiscordBotToken", "GitHubToken", "GitLabToken", "Mailchimp"),
    *("OpenAI", "PypiToken", "SendGrid", "Slack", "SquareOAuth", "Stripe", "TelegramBotToken"),
)
_MAY_HOLD_ONE = re.compile(r"[\w-]{20}|AccountKey=|hooks\.|(?i:key|secret|token|pass|pwd|cred)|@")
_ASSIGNMENT = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{3,80})["'\]]{0,2}
    (?:\s*:\s*[&\w]{3,12}\s*=|\s+string\s*=|\s*(?::=|=>|[:=])|>|"\s+value=|(?<=["']),)\s*
    (?:[bru@]?(?P<quote>["'`]))?(?:(?:Bearer|Basic|token)\ )?
    (?=(?P<value>(?(quote)[^\s"'`\\]{12,}(?=["'`])|[\w+/=!#$%^*@.~-]{12,}(?=$|[\s"'<,;&]))))""",
    re.VERBOSE,
)
_SECRET_NAME = re.compile(
    r"(secret|token|passw(or)?d|passphrase|(?<![a-z])(pass|pwd|auth)|credentials?|authorization"
    r"|(api|access|secret|private|auth|signing|encryption|master|account|service|app)_?key)"
    r"(_(value|base|prod|production|live|staging|dev|\d+))?$"
)
_PUBLIC_NAME = re.compile(r"publi[cs]|hash|csrf|xsrf|page|next|continuation|cursor|sync|search")
_IN_ADDRESS = re.compile(r"://[^\s:/@]*:(?P<value>[^\s:/@]{10,})@")
_PRIVATE_KEY = re.compile(
    r"(?P<title>BEGIN (?:[A-Z0-9]+ )?PRIVATE KEY(?: BLOCK)?)-----[^<.…]{0,200}?"
    r"(?P<body>[A-Za-z0-9+/]{40}[^-]{0,4000})"
)
#: Some patterns take quadratic time, so a long line is read in pieces that overlap.
_PIECE, _OVERLAP = 2000, 500


class Secret(NamedTuple):
    line: int
    #: "token", "private-key" or "random-value".
    kind: str
    #: What it is, in words that hold nothing of its value.
    description: str
    value: str
    #: Parts of the match, by which a baseline of detect-secrets may know it.
    parts: tuple[str, ...] = ()


def secrets_in(text: str) -> Iterator[Secret]:
    """Yield each secret once, however many patterns match it."""
    for match in _PRIVATE_KEY.finditer(text) if "PRIVATE KEY" in text else ():
        body = re.sub(r"\\[rn]|[^A-Za-z0-9+/]", "", match["body"])
        if len(set(body)) > 20:
            number = text.count("\n", 0, match.start()) + 1
            yield Secret(number, "private-key", "A private key", body, (match["title"],))
    for number, line in enumerate(text.split("\n"), 1):
        seen: list[str] = []
        for start in range(0, len(line), _PIECE - _OVERLAP):
            piece = line[start : start + _PIECE]
            if not _MAY_HOLD_ONE.search(piece):
                continue
            for found in (*_tokens(number, piece), *_random_values(number, piece)):
                if not any(found.value in other or other in found.value for other in seen):
                    seen.append(found.value)
                    yield found


def lines_for_semgrep(text: str) -> set[int]:
    """Return the lines on which our rules for semgrep report a secret."""
    return {
        text.count("\n", 0, match.start()) + 1
        for rule in _semgrep_rules().values()
        for match in rule.matches(text)
    }


def _tokens(number: int, line: str) -> Iterator[Secret]:
    for name, pattern in _provider_patterns():
        for match in pattern.finditer(line):
            # Inside a longer run it is a chance match in encoded data.
            before, after = line[: match.start()][-1:], line[match.end() :][:40]
            is_inside = before.isalnum() or (len(after) == 40 and after.isalnum())
            if not (is_inside or is_placeholder(match[0]) or len(set(match[0])) < 10):
                yield Secret(number, "token", f"A secret ({name})", match[0], match.groups(""))
    for match in _semgrep_rules()["key-in-source"].matches(line):
        if not is_placeholder(match[0]):
            yield Secret(number, "token", "An access key", match[0])


def _random_values(number: int, line: str) -> Iterator[Secret]:
    for match in _ASSIGNMENT.finditer(line):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", match["name"]).lower()
        if _SECRET_NAME.search(name) and not _PUBLIC_NAME.search(name):
            value = match["value"]
            # Without quotes, it may be code.
            is_code = not match["quote"] and re.fullmatch(r"[A-Za-z_.]+|[a-z_]+\.[\w.]+", value)
            if is_random(value) and not is_code:
                yield Secret(number, "random-value", "A random value with a secret's name", value)
    for match in _IN_ADDRESS.finditer(line):
        if is_random(match["value"]):
            yield Secret(number, "random-value", "A password in an address", match["value"])


@functools.cache
def _provider_patterns() -> list[tuple[str, re.Pattern[str]]]:
    detectors: Mapping[str, type[Any]] = get_mapping_from_secret_type_to_class()
    return [
        (name, pattern)
        for name, detector in sorted(detectors.items())
        if detector.__name__.removesuffix("Detector") in _PROVIDERS
        for pattern in getattr(detector, "denylist", ())
    ]


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    #: What the group `KEY` must match.
    condition: re.Pattern[str]

    def matches(self, text: str) -> Iterator[re.Match[str]]:
        found = self.pattern.finditer(text)
        return (each for each in found if self.condition.match(each.groupdict().get("KEY", "")))


@functools.cache
def _semgrep_rules() -> Mapping[str, _Rule]:
    rules = {}
    for rule in yaml.safe_load(SEMGREP_KEYS.read_text(encoding="utf-8"))["rules"]:
        parts = {key: value for each in rule.get("patterns", [rule]) for key, value in each.items()}
        pattern = parts["pattern-regex"].replace("(?<KEY>", "(?P<KEY>")
        condition = parts.get("metavariable-regex", {}).get("regex", "")
        rules[rule["id"]] = _Rule(re.compile(pattern), re.compile(condition))
    return rules
