"""Whether a profile is still worth trusting, and which pitfalls should move."""

from __future__ import annotations

import contextlib
import datetime
import re
from collections.abc import Iterator

from validate_core.api import Finding, Location, did_you_mean, slug
from validate_plugins.claims.builder.blocks import is_nothing, is_placeholder
from validate_plugins.claims.builder.findings import finding
from validate_plugins.claims.builder.model import LocatedText, Pitfall, Profile
from validate_plugins.claims.builder.searches import words_of

_MAX_AGE_DAYS = 30
_PROMOTION_COUNT = 3
_CONFIDENCES = ("confirmed", "inferred", "heuristic")
_DATES = {
    r"\d{4}\W\d\d?\W\d\d?(?!\d)": ("%Y %m %d",),
    r"[a-z]{3,9}\.? \d\d?,? \d{4}": ("%B %d %Y", "%b %d %Y"),
    r"\d\d?[ -][a-z]{3,9}\.?,?[ -]\d{4}": ("%d %B %Y", "%d %b %Y"),
    r"\d\d?[./-]\d\d?[./-]\d{4}": ("%d %m %Y", "%m %d %Y"),
}
# They change how matches are shown, not which there are.
_DISPLAY_FLAG = re.compile(r"-[nHlrRE]+|--line-number|--no-heading|--color.*")


def findings_of(profile: Profile) -> Iterator[Finding]:
    yield from _age(profile)
    yield from _redundant(profile)
    for each in heuristic(profile):
        message = f"{each.name} is heuristic: no failure has confirmed it"
        yield finding("pitfall-heuristic", slug(each.name), each.place, message, blocks=False)
    for each in promotable(profile):
        message = f"{each.name} is fit for promotion to the catalog"
        yield finding("pitfall-promotable", slug(each.name), each.place, message, blocks=False)


def heuristic(profile: Profile) -> list[Pitfall]:
    return [each for each in profile.pitfalls if _confidence(each) == "heuristic"]


def promotable(profile: Profile) -> list[Pitfall]:
    confirmed = (each for each in profile.pitfalls if _confidence(each) == "confirmed")
    return [
        p for p in confirmed if _word(p, "Severity") == "critical" or _count(p) >= _PROMOTION_COUNT
    ]


def _word(pitfall: Pitfall, label: str) -> str:
    text = pitfall.fields[label].text if label in pitfall.fields else ""
    return "" if is_placeholder(text) or is_nothing(text) else slug(text).partition("-")[0]


def _confidence(pitfall: Pitfall) -> str:
    word = _word(pitfall, "Confidence")
    if word and word not in _CONFIDENCES:
        hint = did_you_mean(word, _CONFIDENCES)
        raise pitfall.fields["Confidence"].error(f"`{word}` is no confidence; {hint}")
    return word


def _count(pitfall: Pitfall) -> int:
    word = _word(pitfall, "Occurrence count") or "0"
    if number := re.fullmatch(r"([0-9]{1,9})x?", word):
        return int(number[1])
    raise pitfall.fields["Occurrence count"].error(f"`{word}` is no count; write a number")


def _age(profile: Profile) -> Iterator[Finding]:
    typed = profile.metadata.get("Last Verified")
    advice = "Check the profile against the code, then set `Last Verified` to today."
    if typed is None or is_nothing(typed.text) or slug(typed.text) == "never":
        place = typed.place if typed else Location(profile.path, 1)
        yield finding("profile-outdated", profile.name, place, "it has no `Last Verified`", advice)
        return
    days = (datetime.date.today() - _date(typed)).days
    # Tomorrow is today in another time zone.
    if not -1 <= days <= _MAX_AGE_DAYS:
        when = f"{days} days ago, and the limit is {_MAX_AGE_DAYS}" if days > 0 else "in the future"
        message = f"`Last Verified` is {typed.text}: {when}"
        yield finding("profile-outdated", profile.name, typed.place, message, advice)


def _date(typed: LocatedText) -> datetime.date:
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", typed.text.lower())
    dates = set()
    for pattern, forms in _DATES.items():
        for form in forms if (found := re.search(pattern, text)) else ():
            # Safe: a text that fits no form is refused below.
            with contextlib.suppress(ValueError):
                spaced = re.sub(r"\W+", " ", found[0] if found else "")
                dates.add(datetime.datetime.strptime(spaced, form).date())
    if len(dates) != 1:
        raise typed.error(f"`{typed.text}` is not plainly one date; write it as YYYY-MM-DD")
    return dates.pop()


def _redundant(profile: Profile) -> Iterator[Finding]:
    first: dict[object, Pitfall] = {}
    for pitfall in profile.pitfalls:
        detection = pitfall.fields.get("Detection")
        # "Manual review" may well be said of several.
        prose = [slug(detection.text)] if detection and len(detection.text.split()) > 4 else []
        keys = [_search_key(probe.command) for probe in pitfall.probes] or prose
        others = [other for key in keys if (other := first.setdefault(key, pitfall)) is not pitfall]
        if others and detection:
            message = f"{pitfall.name} is redundant: its Detection is like that of {others[0].name}"
            yield finding("detection-redundant", slug(pitfall.name), detection.place, message)


def _search_key(command: str) -> str:
    """Return a key that is equal for two commands that search for the same thing."""
    words = (word for word in words_of(command) if not _DISPLAY_FLAG.fullmatch(word))
    kept = (re.sub(r"^\./|/$|^e?grep$|^rg$", "", word) for word in words)
    return repr([sorted(re.split(r"\\?\|", word)) for word in kept])
