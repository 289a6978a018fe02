"""Tells a value that was drawn at random from one that a person made up."""

from __future__ import annotations

import re

_PLACEHOLDER = re.compile(
    r"example|sample|dummy|fake|placeholder|redacted|change.?(me|it|this)|your[_-]|test[_-]|insecure"
    r"|deadbeef|x{4}|(.)\2{5}|123456|abcdef|qwerty|\.\.\.|…|\*\*\*",
    re.IGNORECASE,
)
#: Keys that are meant to be published, digests, encrypted values, addresses and paths.
_NO_SECRET = re.compile(
    r"(pk|pub|phc|sha\d+|md5)[_:-]|AIza|0x[0-9a-fA-F]{40}$|(pbkdf2|argon2|scrypt)|ENC[\[(]"
    r"|[$%@~{<.]|[\w+]+://|arn:|/[a-z]+/|.*(\$[{(]|\{\{|%[s(]|\{\w*\})"
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{4}|^[a-f]+$|^[^aeiouy]+$|\d", re.IGNORECASE)
_FEWEST_CHARACTERS = 9
_FEWEST_PIECES = 5
_MOST_IN_WORDS = 0.55


def is_placeholder(value: str) -> bool:
    """Return whether the value says that it is made up, as the keys in providers' manuals do."""
    # By chance, a very long value holds one of the words somewhere.
    return bool(_PLACEHOLDER.search(value[:80] + value[80:][-20:]))


def is_random(value: str) -> bool:
    """Return whether letters and digits alternate in it, and it is not mostly words."""
    if is_placeholder(value) or _NO_SECRET.match(value) or len(set(value)) < _FEWEST_CHARACTERS:
        return False
    pieces = _PIECE.findall(value)
    letters = [piece for piece in pieces if piece.isalpha()]
    has_digits = len(letters) < len(pieces)
    # Without a digit, only many changes of case tell it from a name.
    fewest = _FEWEST_PIECES if has_digits else 2 * _FEWEST_PIECES
    is_mixed = bool(letters) and (has_digits or not (value.islower() or value.isupper()))
    in_words = sum(len(each) for each in letters if len(each) > 3 and not _UNSPEAKABLE.search(each))
    is_wordy = in_words > _MOST_IN_WORDS * sum(map(len, pieces))
    return is_mixed and len(pieces) >= fewest and not is_wordy
