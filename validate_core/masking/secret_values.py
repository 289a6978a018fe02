"""Decides which values in the environment are secrets, and how a tool may spell them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from validate_core.lazy import lazy_imports

with lazy_imports():
    import base64
    import html
    import json
    import urllib.parse

#: Shorter values, such as "true" or "test", would mask ordinary words.
MIN_SECRET_LENGTH = 8

# These are matched with a name in capitals, with `_` between its words.
_SECRET_NAME = (
    r"TOKEN(?!IZ)|SECRET|PASSW(OR)?D|PASS_?PHRASE|CREDENTIAL|WEBHOOK|AUTHORIZATION"
    r"|(API|ACCESS|PRIVATE|ACCOUNT|LICEN[CS]E|MASTER)KEY|(SSH|PG|DB|STORE|KEY)PASS|_PWD(_|$)"
    r"|(^|_)(KEYS?|PASS|PW|PAT|DSN|CREDS?|SALT|PEPPER|COOKIE|BEARER|JWT|PSK|SAS|SIG(NATURE)?)(_|$)"
    r"|(^|_)AUTH(_HEADER|_CONFIG)?(_\d+)?$"
)
_OPEN_KEY = r"(^|_)(PUBLIC|PUB|CACHE|PROJECT|ISSUE|SORT|PARTITION|IDEMPOTENCY|GIT_CONFIG)_KEYS?"
#: These words also name what is no secret, as in `ROUTING_KEY` and `SESSION_COOKIE`.
_WEAK_WORD = r"(^|_)(KEYS?|PAT|SIG(NATURE)?|COOKIE|AUTH)(?=_|$)"
_STRONG_KEY = r"(API|APP|ACCESS|PRIVATE|ACCOUNT|ADMIN|AUTH|LICEN[CS]E|MASTER|SIGN|CRYPT|HMAC)\w*KEY"
#: Two or three words in one case, with no digit.
_LABEL = r"[a-z]{1,14}([-_.:][a-z]{1,14}){1,2}|[A-Z]{1,14}(_[A-Z]{1,14}){1,2}"
#: `TOKEN_FILE` says where a secret is, and `KEY_TYPE` what it is like.
_ABOUT_A_SECRET = (
    r"_(FILE|PATH|DIR|UR[LI]|ENDPOINT|HOST|DOMAIN|NAME|USER(NAME)?|TYPE|METHOD|MODE|REGION|PREFIX"
    r"|PROVIDER|BACKEND|HELPER|ALGORITHM|ISSUER|AUDIENCE|LENGTH|TTL|TIMEOUT|VERSION|ENABLED)$"
)
#: The author of a change writes these, and could have any text masked with `password=…`.
_AUTHORED = r"(^|_)(MESSAGE|TITLE|DESCRIPTION|BODY|BRANCH|REF|TAG|AUTHOR|LABELS)(_NAME)?$"

_LOGIN = (
    r"://[^/:@\s]*:(?!\d+/)([^/\s]+|[^@\s]+)@"
    r"|^[^/:@\s]+:(\S+)@(?:tcp|unix)\("  # user:password@tcp(host)
    r"|:oracle:\w+:\w+/(\S+)@"  # jdbc:oracle:thin:user/password@host
)
_SETTING = r"""(?<![\w.-])([\w.-]+)(?:["']\s*:|\s*=)\s*"""
_QUOTED = r""""((?:[^"\\]|\\.)*)"|'([^']*)'|\{([^}"]*)\}"""
#: A short word or a number, or words in one case or in CamelCase that may end in a number.
_NAME = r".{,3}|[a-z]{4,5}|\d{,8}|([A-Z]+|[a-z]*(?:[A-Z][a-z]{2,})*)(?:[A-Z]|\d{,4})"
_UNPRONOUNCEABLE = r"(?i)[^aeiouy]{6}|[aeiou]{4}|q[^ul]"


def secrets_in(name: str, value: str, *, is_named: bool = False) -> set[str]:
    """Return the secrets in a variable. `is_named` says that `secrets:` lists it."""
    words = _upper_snake_case(name)
    is_secret = is_named or _holds_secret(words, value)
    if len(value) < MIN_SECRET_LENGTH or (re.search(_AUTHORED, words) and not is_secret):
        return set()
    found = set(filter(_can_be_masked, _passwords_in(value)))
    if is_secret and not _is_path(value):
        is_about_one = not is_named and re.search(_ABOUT_A_SECRET, words)
        if re.match(r"[\w+:.-]+://", value) or (found and re.search(r"[;{\s]|@\w+\(", value)):
            # The host and the other settings of an address are harmless, and help to find a fault.
            found.update(_random_parts(value))
            if not (found or is_about_one):
                found.update(re.findall(r"://[^/\s]+@", value) or [value])
        elif not (is_about_one and reads_as_words(value)):
            found.update((value.strip(), *map(str.strip, value.splitlines())))
    for secret in list(found):
        found.update(_decoded(secret))
    return set(filter(_can_be_masked, found))


def spellings(secret: str) -> set[bytes]:
    """Return the secret as it is, and as it is escaped for JSON, a URL, HTML or base64."""
    raw = os.fsencode(secret)
    texts = {secret, json.dumps(secret)[1:-1], repr(secret)[1:-1], repr(raw)[2:-1]}
    texts |= {urllib.parse.quote(raw, safe=""), urllib.parse.quote_plus(raw)}
    if re.search("[&<>\"']", secret):
        texts |= {html.escape(secret), html.escape(secret, quote=False)}
    found = {raw, *(text.encode("utf-8", "surrogatepass") for text in texts)}
    # After `user:` it may start anywhere in a group of three bytes. Its neighbours share its ends.
    for shift, shared in enumerate((0, 2, 3)):
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            found.add(encode(bytes(shift) + raw)[shared : (shift + len(raw)) * 4 // 3])
    return found


def reads_as_words(text: str) -> bool:
    """Return whether a person may have written it, as a name, a path or prose."""
    for part in re.split(r"[-_./\\:=~\s]+", text):
        name = re.fullmatch(_NAME, part) if len(part) <= 40 else None
        if name is None or re.search(_UNPRONOUNCEABLE, name[1] or ""):
            return False
    return True


def _upper_snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|[.-]", "_", name).upper()


def _is_secret_name(words: str) -> bool:
    return bool(re.search(_SECRET_NAME, re.sub(_OPEN_KEY, "", words)))


def _holds_secret(words: str, value: str) -> bool:
    """Return whether a variable with this name and value is a secret.

    A value such as `order_created` is also in the names of tests, so it needs a strong name.
    """
    if _is_secret_name(words) and re.fullmatch(_LABEL, value) and reads_as_words(value):
        return _is_secret_name(re.sub(_WEAK_WORD, "", words)) or bool(re.search(_STRONG_KEY, words))
    return _is_secret_name(words)


def _can_be_masked(secret: str) -> bool:
    """Return False for a path, or a password such as "postgres" that is also a plain word."""
    is_word = re.fullmatch(r"[a-z]{,10}|\$\{?[A-Z_]+\}?", secret)
    return (
        len("".join(secret.split())) >= MIN_SECRET_LENGTH and not is_word and not _is_path(secret)
    )


def _is_path(value: str) -> bool:
    """Return whether it is a path. A key in base64 may start with a slash, but no real folder."""
    start = re.match(r"(~|\.\.?|/[\w.-]+)/", value)
    is_rooted = start and (os.path.isdir(start[1]) or reads_as_words(value))
    return bool(is_rooted) or os.path.exists(value)


def _passwords_in(value: str) -> Iterator[str]:
    """Yield the passwords in URLs, connection strings, options and JSON."""
    if "@" in value:
        yield from ("".join(groups) for groups in re.findall(_LOGIN, value))
        users = re.findall(r"://([^/:@\s]{16,})(?::[^/@\s]*)?@", value)
        yield from (user for user in users if not reads_as_words(user))
    if "=" not in value and "{" not in value:
        return
    for setting in re.finditer(_SETTING, value):
        words = "_" + _upper_snake_case(setting[1])
        if _is_secret_name(words) and not re.search(_ABOUT_A_SECRET, words):
            held = _setting_value(value, setting)
            if _holds_secret(words, held):
                yield held


def _setting_value(value: str, setting: re.Match[str]) -> str:
    if quoted := re.compile(_QUOTED).match(value, setting.end()):
        return "".join(quoted.groups("")).replace("\\n", "\n").replace('\\"', '"')
    is_query = value[: setting.start()].endswith(("?", "&"))
    if is_query:
        end = r"[&\s]"
    elif ";" in value:
        end = ";"
    else:
        end = r"[\s,]"
    return re.split(end, value[setting.end() :], maxsplit=1)[0].strip()


def _random_parts(value: str) -> list[str]:
    """Return the random-looking parts of a URL, such as the end of a webhook's."""
    hostless = re.sub(r"(://([^/\s]*@)?|(?i:host|server|source)\s*=)[^/;\s]*", r"\1 ", value)
    return [part for part in re.findall(r"[\w+-]{16,}", hostless) if not reads_as_words(part)]


def _decoded(secret: str) -> Iterator[str]:
    """Yield the secret with percent escapes or base64 undone, or without a header's scheme."""
    if "%" in secret:
        yield from (urllib.parse.unquote(secret), urllib.parse.unquote_plus(secret))
    token = re.sub(r"(?i)^(basic|bearer|token) +", "", secret)
    yield token
    if re.fullmatch(r"[A-Za-z0-9+/]+={,2}", token) and len(token) % 4 == 0:
        plain = base64.b64decode(token).decode("ascii", "replace").strip()
        if plain.isascii() and plain.replace("\n", "").isprintable():
            yield from list(_passwords_in(plain)) or (plain, plain.partition(":")[2])
