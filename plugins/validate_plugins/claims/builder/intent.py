"""An intent's size and Behaviors, and which of them the log has no row for."""

from __future__ import annotations

import bisect
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validate_core.api import Document, InputError, Location, Section, slug
from validate_plugins.claims.builder.blocks import is_placeholder
from validate_plugins.claims.builder.model import LocatedText

TITLES = ("Behavior", "Behaviors", "Behaviour", "Behaviours")

_SIZE = re.compile(r"(?:^\W*|[|·•] *|\s{2,})(?:project |task )?size\b[^:：\n]{0,12}[:：](.*)", re.I)
_SIZES = ("quick", "standard", "full")
_ID = re.compile(r"\W*(?:behaviou?r ?|bh?|#)?-?0*(\d{1,4})(?:\s*$|\s*[:.)–—-]\s|(?<=\D\d) )", re.I)
_FILLER = re.compile(r"given|when|then|an?|the|and|it|its|is|are|be|to|of|in|on|with|they|that|can")


class Behavior(NamedTuple):
    text: str
    place: Location


def size_of(document: Document, path: str) -> LocatedText | None:
    for section in document.walk():
        texts = [(line.text, line.line) for line in section.lines]
        texts += [(": ".join(r.cells), r.line) for t in section.rendered_tables for r in t.all_rows]
        below = section.lines[0].text if section.lines and slug(section.title) == "size" else ""
        texts.append((f"Size: {below}" if below else section.title, section.line))
        for text, line in texts:
            if found := _SIZE.search(text):
                words = slug(re.split(r"[(（,;.]|\s[-–—]\s", found[1])[0]).split("-")
                sizes = [word for word in words if word in _SIZES]
                if len(sizes) == 1 or (sizes and re.search("→|->", found[1])):
                    return LocatedText(sizes[-1], Location(path, line))
                if sizes or section.level < 2:
                    cause = f"`{found[1].strip()}` is no size; write Quick, Standard or Full"
                    raise InputError(cause, path, line)
    return None


def behaviors_of(document: Document, path: str) -> list[Behavior]:
    titles = [f"{word} {title}".strip() for word in ("", "Expected", "Key") for title in TITLES]
    sections_found = [each for each in document.find(*titles) if each.level > 1] or document.find(
        *titles
    )
    found = {line: text for home in sections_found for text, line in _in_section(home)}
    if not found:
        cause = "it lists no Behavior; give each a bullet under `## Behavior`"
        raise InputError(cause, path, sections_found[0].line if sections_found else 1)
    return [Behavior(" ".join(text.split()), Location(path, line)) for line, text in found.items()]


def _in_section(section: Section, is_home: bool = True) -> Iterator[tuple[str, int]]:
    items = [(each.text, each.line) for each in section.lines if _is_step(each.text, each.depth)]
    for bullet in section.bullets:
        is_group = bullet.children and all(_opens(child.text) for child in bullet.children)
        for each in bullet.children if is_group else [bullet]:
            items.append((" ".join([each.text, *(c.text for c in each.children)]), each.line))
    for table in section.tables():
        items += [(" ".join(row.cells), row.line) for row in table.rows()]
    for fence in section.fences:
        lines = enumerate(fence.content.split("\n"), fence.line + 1)
        items += [(text.strip(), line) for line, text in lines if _is_step(text, 0)]
    titles = _titles(section, {line for _, line in items})
    merged: list[tuple[str, int]] = []
    for text, line in sorted(items, key=lambda item: item[1]):
        step = re.match(r"\W*(when|then|and|but)\b", text, re.IGNORECASE)
        if step and merged and _continues(merged[-1][0], step[1].lower()):
            merged[-1] = (f"{merged[-1][0]} {text}", merged[-1][1])
        elif not is_placeholder(text):
            merged.append((text, line))
    merged = list(_titled(merged, titles))
    if not is_home and len(merged) < 2 and (merged or not section.subsections):
        body = merged or [(paragraph.text, 0) for paragraph in section.paragraphs]
        merged = [(" ".join([section.title, *(text for text, _ in body)]), section.line)]
    yield from merged
    for subsection in section.subsections:
        yield from _in_section(subsection, is_home=False)


def _titles(section: Section, taken: set[int]) -> list[tuple[str, int]]:
    """Short lines of their own, such as `**Adding an item**`."""
    lines = (each for each in section.lines if not each.opens_item and each.line not in taken)
    return [(each.text, each.line) for each in lines if len(each.text.split()) <= 8]


def _titled(
    behaviors: Sequence[tuple[str, int]], titles: Sequence[tuple[str, int]]
) -> Iterator[tuple[str, int]]:
    """A title above a single Behavior is one more name for it."""
    starts = [line for _, line in titles]
    above = [bisect.bisect(starts, line) for _, line in behaviors]
    counts = Counter(at for at, (text, _) in zip(above, behaviors, strict=True) if _opens(text))
    for (text, line), at in zip(behaviors, above, strict=True):
        is_own = at and counts[at] == 1 and _opens(text) and line - starts[at - 1] <= 2
        yield f"{titles[at - 1][0]}: {text}" if is_own else text, line


def _opens(text: str) -> bool:
    return bool(re.match(r"\W*given\b", text, re.IGNORECASE))


def _is_step(text: str, depth: int) -> bool:
    return depth == 0 and bool(re.match(r"\W*(B\d+\b|(given|when|then|and)\b(?!/))", text, re.I))


def _continues(earlier: str, step: str) -> bool:
    has_step = re.search(rf"\b{step}\b", earlier, re.IGNORECASE)
    return step in ("and", "but") or (not has_step and (step == "then" or _opens(earlier)))


def uncovered(behaviors: Sequence[Behavior], rows: Sequence[str]) -> list[Behavior]:
    """A row stands for one Behavior: the one that it quotes, numbers or shortens."""
    words = [_words(behavior.text) for behavior in behaviors]
    numbers = [_number(each.text) or place for place, each in enumerate(behaviors, 1)]
    covered: set[frozenset[str]] = set()
    for row in rows:
        best = _reworded(_words(row), words)
        is_named = re.match(r"\W*(behaviou?r ?|bh?)-?\d", row, re.IGNORECASE) or not _words(row)
        if best is None and is_named and (number := _number(row)) in numbers:
            best = words[numbers.index(number or 0)]
        if best is not None:
            covered.add(best)
    return [each for each, own in zip(behaviors, words, strict=True) if own not in covered]


def _number(text: str) -> int | None:
    found = _ID.match(text)
    return int(found[1]) if found else None


def _words(text: str) -> frozenset[str]:
    found = _ID.match(text)
    words = re.findall(r"[a-z0-9]+|[^\W\x00-\x7f]", text[found.end() if found else 0 :].casefold())
    stems = (
        re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", w) for w in words if not _FILLER.fullmatch(w)
    )
    return frozenset(stems)


def _reworded(row: frozenset[str], behaviors: Sequence[frozenset[str]]) -> frozenset[str] | None:
    """Most of its words must be the Behavior's, and one must set that apart from its likes."""
    if not row:
        return None
    best, *others = sorted(
        dict.fromkeys(behaviors), key=lambda own: (-len(row & own), len(own - row))
    )
    is_close = len(row & best) >= 0.6 * len(row) or best <= row
    is_apart = row == best or all(len(row & best) > len(row & other) for other in others)
    return best if is_close and is_apart else None
