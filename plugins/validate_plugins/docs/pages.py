"""Splits a page of the docs into the passages, code spans and examples that can go stale."""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from validate_core.api import Bullet, Diagnostic, Fence, Location, parse_markdown, split_code_spans
from validate_plugins.docs.project import ProjectFiles

# What was, what is planned, or a form to fill in: none of them describes today's tree.
_HISTORICAL_PATH = re.compile(
    r"(^|[/_. -])(change-?logs?|changes|changesets?|history|news|releases|release[_-]?notes"
    r"|migrat(ion|ions|ing)|upgrad(e|ing)|adrs?|decisions|rfcs?|proposals?|plans?|specs|roadmap"
    r"|todo|archived?|blog|posts|templates?|contracts(?=/)|task-?board|catalog(?=/)|domains(?=/)"
    r"|(?<=-)(intent|verification)(?=\.))([/_. -]|$)",
    re.IGNORECASE,
)
_HISTORICAL_TITLE = re.compile(
    r"\b(change ?log|release notes|history|migrat|upgrad|roadmap|todo|planned|future|deprecat"
    r"|removed|breaking changes|what's new)",
    re.IGNORECASE,
)
_PAST = re.compile(
    r"\b(removed|renamed|deleted|dropped|replace[ds]|moved|formerly|previously|no longer|used to"
    r"|deprecated|legacy|was|were|instead of|there is no|old(er)?|superseded)\b",
    re.IGNORECASE,
)
_NOT_A_CLAIM = re.compile(
    r"\b(e\.g|i\.e|examples?|instance|such as|like|say|suppose|imagine|your?|if|when|unless|or"
    r"|optional(ly)?|defaults?|creat\w+|add(s|ed|ing)?|new|writ\w+|generat\w+|outputs?|sav\w+"
    r"|produc\w+|emits?|cop(y|ies)|put|named?|called|will|would|should|could|may|can|not?|never"
    r"|branch(es)?|tutorial|scaffold\w*|init)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s")
_NOT_RENDERED = re.compile(r"<!--[\s\S]*?-->|(`+).+?\1|(?<=\n\n)( {4}.*\n)+")
_DEFINED_LINK = re.compile(r"^ {0,3}\[[^\]\n]+\]:\s*<?([^\s>]+)", re.MULTILINE)
_HTML_LINK = re.compile(r"""<(?:a|img)\s(?:[^<>]*?\s)?(?:href|src)=["']([^"'<>]+)""")
_IGNORE_COMMENT = re.compile(r"<!--\s*validate-docs:\s*ignore(-page)?\s*-->")


def is_page(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


class Passage(NamedTuple):
    """A paragraph, a list item or a table's row."""

    text: str
    line: int
    end_line: int
    #: What introduces it: its heading, and a table's header or the lead-in of a list.
    lead_in: str


class CodeSpan(NamedTuple):
    code: str
    line: int
    #: The prose of its sentence.
    sentence: str
    lead_in: str

    @property
    def is_past(self) -> bool:
        return bool(_PAST.search(self.sentence))

    @property
    def is_hedged(self) -> bool:
        """Whether it may be only an example, or something that the reader is to create."""
        return bool(_NOT_A_CLAIM.search(f"{self.lead_in}\n{self.sentence}"))


class PageLink(NamedTuple):
    target: str
    line: int


class CodeExample(NamedTuple):
    fence: Fence
    lead_in: str


class Page:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.lines = text.split("\n")
        self.sections = list(parse_markdown(text, path).walk())
        self.is_historical = bool(_HISTORICAL_PATH.search(path))

    def diagnostic(self, rule: str, line: int, subject: str, message: str) -> Diagnostic:
        return Diagnostic(rule, message, Location(self.path, line), content=subject)

    def line_of(self, text: str, first: int, last: int) -> int:
        """Return the first line from `first` to `last` that holds `text`, else `first`."""
        numbers = range(first, min(last, len(self.lines)) + 1)
        return next((number for number in numbers if text in self.lines[number - 1]), first)

    @functools.cached_property
    def passages(self) -> Sequence[Passage]:
        """The passages about the present, in order. Sections such as "History" are left out."""
        found: list[Passage] = []
        past_until = 0
        for section in self.sections:
            if _HISTORICAL_TITLE.search(section.title) and section.level > 1:
                past_until = max(past_until, section.end_line)
            if section.line <= past_until:
                continue
            paragraphs, title = section.paragraphs, section.title
            found += [Passage(part.text, part.line, part.end_line, title) for part in paragraphs]
            starts = [paragraph.line for paragraph in paragraphs]
            for bullet in section.bullets:
                before = bisect.bisect(starts, bullet.line)
                above = paragraphs[before - 1].text if before else ""
                introduction = above if above.endswith(":") else ""
                found += _bullet_passages([bullet], f"{title}\n{introduction}")
            for table in section.rendered_tables:
                lead_in = "\n".join((title, *table.headers))
                for row in table.all_rows:
                    found.append(Passage(" | ".join(row.cells), row.line, row.line, lead_in))
        return sorted(found, key=lambda passage: passage.line)

    @functools.cached_property
    def links(self) -> Sequence[PageLink]:
        """The page's links. One by reference gets its definition's line, where it is fixed."""
        shown = list(self.lines)
        for fence, _ in self.examples:
            shown[fence.line - 1 : fence.end_line] = [""] * (fence.end_line - fence.line + 1)
        text = _NOT_RENDERED.sub(lambda found: "\n" * found[0].count("\n"), "\n".join(shown))

        def targets(pattern: re.Pattern[str]) -> dict[str, int]:
            matches = pattern.finditer(text)
            return {unquote(m[1]): text.count("\n", 0, m.start(1)) + 1 for m in matches}

        defined = targets(_DEFINED_LINK)
        found = [PageLink(*tag) for tag in targets(_HTML_LINK).items()]
        for _, target, line in (link for section in self.sections for link in section.links):
            is_inline = f"({target}" in self.lines[line - 1]
            found.append(PageLink(target, line if is_inline else defined.get(target, line)))
        return found

    @functools.cached_property
    def spans(self) -> Sequence[CodeSpan]:
        return [span for passage in self.passages for span in self._spans_of(passage)]

    @functools.cached_property
    def examples(self) -> Sequence[CodeExample]:
        ends = [passage.line for passage in self.passages]
        found = []
        for section in self.sections:
            for fence in section.fences:
                before = bisect.bisect(ends, fence.line)
                is_own = before and ends[before - 1] >= section.line
                lead_in = self.passages[before - 1].text if is_own else ""
                found.append(CodeExample(fence, f"{section.title}\n{lead_in}"))
        return found

    @functools.cached_property
    def example_text(self) -> str:
        """The text of all examples, with their opening lines, which may name a file."""
        fences = (example.fence for example in self.examples)
        return "\n".join(f"{self.lines[fence.line - 1]}\n{fence.content}" for fence in fences)

    @property
    def ignored_lines(self) -> Iterator[int]:
        """The lines that an ignore comment exempts: its own, and if it is alone the next block."""
        fences = {example.fence.line: example.fence.end_line for example in self.examples}
        for number, line in enumerate(self.lines, 1):
            comment = _IGNORE_COMMENT.search(line)
            if not comment or line[: comment.start()].endswith("`"):
                continue
            if comment[1]:
                yield from range(1, len(self.lines) + 1)
                return
            yield number
            if line.strip() == comment[0]:
                below = range(number + 1, len(self.lines) + 1)
                first = next((n for n in below if self.lines[n - 1].strip()), number)
                blank = (n for n in below if n > first and not self.lines[n - 1].strip())
                yield from range(first, (fences.get(first) or next(blank, len(self.lines))) + 1)

    def _spans_of(self, passage: Passage) -> Iterator[CodeSpan]:
        parts = split_code_spans(passage.text)
        codes = iter(parts[1::2])
        line = passage.line
        for sentence in _SENTENCE_END.split("\0".join(parts[::2])):
            for _ in range(sentence.count("\0")):
                code = next(codes)
                line = self.line_of(code, line, passage.end_line)
                yield CodeSpan(code, line, sentence.replace("\0", "…"), passage.lead_in)


def _bullet_passages(bullets: Iterable[Bullet], lead_in: str) -> Iterator[Passage]:
    for bullet in bullets:
        yield Passage(bullet.text, bullet.line, bullet.end_line, lead_in)
        yield from _bullet_passages(bullet.children, f"{lead_in}\n{bullet.text}")


class PageCache:
    """Reads and parses each page once."""

    def __init__(self, project: ProjectFiles) -> None:
        self._tree = project.tree
        self._pages: dict[str, Page] = {}

    def page(self, path: str) -> Page:
        if path not in self._pages:
            self._pages[path] = Page(path, self._tree.read_typed(path))
        return self._pages[path]
