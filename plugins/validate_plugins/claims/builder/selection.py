"""Which profile fits a text and a stack, and why."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_plugins.claims.builder.model import Profile

_MIN_SCORE = 2
_WORD = re.compile(r"[a-z0-9]+[+#]*|[^\W\x00-\x7f]")
_RULED_OUT = re.compile(r"\b(?:no|not|never|without|instead of)(?: us(?:e|ing))? [\w.+#-]+", re.I)
_OPENING = re.compile(r"\W*(?:do not|don['’]t|never|not)\b(?: (?:use|select)\b)?", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:not|no|non|without|unless|other than)\b|n['’]t\b", re.IGNORECASE)
_FILLER = re.compile(
    r"\b(?:an?|the|this|it|its|is|are|be|for|in|on|of|to|with|when|if|and|you|your|we|any|only|pure"
    r"|based|built|building|written|us(?:es?|ed|ing)|ha(?:s|ve)|needs?|requires?|targets?|instead"
    r"|projects?|app(?:lication)?s?|stack|frameworks?|codebases?|repos?|profile|e\.g|such|as)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"`[^`]+`|(?<!\w)[A-Z][\w.+#]*(?: [A-Z][\w.+#]*)*")


@dataclass(frozen=True)
class ProfileScore:
    profile: str
    score: int
    matched: tuple[str, ...]
    pitfalls: int
    #: The words of its `Do Not Use When` that apply.
    excluded_by: str | None


@dataclass(frozen=True)
class ProfileChoice:
    profile: str | None
    reason: str
    candidates: tuple[ProfileScore, ...]


def choose(profiles: Sequence[Profile], text: str, stack: Sequence[str]) -> ProfileChoice:
    known = " | ".join(map(_words, (_RULED_OUT.sub(" ", text), *stack)))
    rated = [_rate(profile, known) for profile in profiles]
    rated.sort(key=lambda each: (bool(each.excluded_by), -each.score, -each.pitfalls))
    left = [each for each in rated if not each.excluded_by and each.score >= _MIN_SCORE]
    if not left:
        reason = f"no profile that applies matches at least {_MIN_SCORE} keywords"
        return ProfileChoice(None, reason, tuple(rated))
    best, *tied = (each for each in left if each.score == left[0].score)
    reason = f"it matches {best.score} keywords ({', '.join(best.matched)})"
    if level := [each.profile for each in tied if each.pitfalls == best.pitfalls]:
        names = " and ".join([best.profile, *level])
        reason = f"{names} tie, with {best.score} keywords and {best.pitfalls} pitfalls each"
        return ProfileChoice(None, reason, tuple(rated))
    if tied:
        reason += f", as {tied[0].profile} does, and has more pitfalls"
        reason += f" ({best.pitfalls} to {tied[0].pitfalls})"
    return ProfileChoice(best.profile, reason, tuple(rated))


def _words(text: str) -> str:
    """With a space around each, so that `lit` is not found in `split`."""
    words = _WORD.findall(re.sub(r"(?<!\w)\.net\b", "dotnet", text.casefold()))
    singular = (re.sub(r"(?<=[a-z]{2}[^sju])s$", "", word) for word in words)
    return f" {' '.join(singular)} "


def _rate(profile: Profile, known: str) -> ProfileScore:
    listed = re.split(r"[,;，、；\n]|(?<=`)\s+(?=`)", profile.metadata_text("Match Keywords"))
    keywords = {_words(each): each.strip("`\"' ").rstrip(".") for each in listed}
    matched = tuple(name for words, name in keywords.items() if words.strip() and words in known)
    conditions = _conditions(profile.metadata_text("Do Not Use When"))
    excluded = next((each for each in conditions if _applies(each, [*keywords], known)), None)
    return ProfileScore(profile.name, len(matched), matched, len(profile.pitfalls), excluded)


def _conditions(text: str) -> Iterator[str]:
    """What a project lacks can't be told from a few words, so a negated part rules nothing out."""
    for sentence in re.split(r"[;；。\n]|\.(?:\s|$)", text):
        opening = _OPENING.match(sentence)
        text = re.split(r"\s[-–—]\s|\((?:use|see)\b", sentence[opening.end() if opening else 0 :])[
            0
        ]
        if re.match(r"\s*(use|see|prefer)\b", text, re.IGNORECASE):
            continue  # It points to another profile.
        for part in re.split(r"[,，、/()]|\bor\b", text):
            if _NEGATION.search(part):
                break
            yield part.strip()


def _applies(condition: str, keywords: Sequence[str], known: str) -> bool:
    bare = _FILLER.sub(",", condition)
    names = [name for name in map(_words, _NAME.findall(bare)) if name not in keywords]
    wanted = names or [f" {word} " for word in _words(bare).split()]
    return bool(wanted) and all(each in known for each in wanted)
