"""The words of a row that no measure explains, which may name a folder or a suite.

Each function tries a plainer row, and keeps it only if more of it then means a measure.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from validate_core.gates import names
from validate_core.gates.patterns import words_of
from validate_core.gates.requirements import requirements_of
from validate_core.gates.targets import is_grammar
from validate_core.gates.vocabulary import HEADINGS, Vocabulary, Words
from validate_core.inputs.markdown import code_spans, split_code_spans
from validate_core.records.measures import COVERAGE_PERCENTAGES

if TYPE_CHECKING:
    from validate_core.gates.rows.lookup import Project
    from validate_core.records.bar import Bar

_WORD = re.compile(r"(?<![\w.])[^\W\d_][\w#]*(?:-\w+)*")
_PART = r"(?: (?:modules?|packages?|folders?|director(?:y|ies)|layers?|logic|components?))?"
_BARE_PATH = re.compile(r"[\w-]+/[\w/*-]*(?:\.\w+)?")
_MOST_WORDS = 3


def with_real_paths(row: Bar, project: Project, vocabulary: Vocabulary) -> tuple[Bar, list[str]]:
    """Return the row with each path spelt from the root, and the paths that the project lacks."""
    missing: list[str] = []
    for span in dict.fromkeys((*code_spans(row.title), *code_spans(row.text))):
        if vocabulary.registered_name(span) or not re.fullmatch(r"[\w./*{},@-]+", span):
            continue
        paths = project.paths(span)
        tried = _replaced(row, re.escape(f"`{span}`"), _spans(paths)) if paths else row
        scoped = (path for each in requirements_of(tried, vocabulary) for path in each.paths)
        if any(path in (paths or [span]) or path[1:] in paths for path in scoped):
            row = tried
            missing += [] if paths else [span]
    return row, missing


def with_folders(row: Bar, project: Project, vocabulary: Vocabulary) -> Bar:
    """Return the row with a path for each name of a folder or a language: "Backend coverage"."""
    tried, known = row, vocabulary.keywords
    for requirement in requirements_of(row, vocabulary):
        known |= vocabulary.allowed_words(requirement.measure or "coverage_pct")
    is_audit = "vulnerability" in vocabulary.canonical(words_of(f"{row.title} {row.text}"))
    for path in _BARE_PATH.findall(f"{names.prose_of(row.title)} {names.prose_of(row.text)}"):
        if paths := project.paths(path):
            tried = _replaced(tried, rf"(?<![\w`/.]){re.escape(path)}(?![\w/])", _spans(paths))
    for phrase in _phrases(tried, known, vocabulary):
        name = re.sub(rf"{_PART}$", "", phrase, flags=re.IGNORECASE)
        if paths := project.paths(name.lower()):
            # A language's dependencies are listed in none of its source files.
            paths = [] if is_audit and paths[0].startswith("*") else paths
            tried = _replaced(
                tried, rf"(?<![\w`/]){re.escape(name)}{_PART}(?![\w/])", _spans(paths)
            )
    return _better(row, tried, vocabulary)


def without_title(row: Bar, paths: Sequence[str], vocabulary: Vocabulary) -> Bar:
    """Return the row without the title's other words, which only name what its own tool checks."""
    named = {word for path in paths for word in words_of(path)}
    text = _WORD.sub(lambda word: "" if word[0].lower() in named else word[0], row.text)
    known = _in_prose(row.title, lambda word: word if _is_known(word, vocabulary) else "")
    for title in (known, ""):
        for tried in (replace(row, title=title), replace(row, title=title, text=text)):
            # "Halstead complexity" is not the one that the tool gives first.
            numbers = [
                r for r in requirements_of(tried, vocabulary) if r.exact and not r.asks_success
            ]
            is_other = any(vocabulary.is_sampled(each.measure or "") for each in numbers)
            # Nor is "Line length | ≤ 100" a count of what its linter finds.
            unhinted = requirements_of(replace(tried, how=""), vocabulary)
            is_other = is_other or bool(numbers and not any(each.exact for each in unhinted))
            if _better(row, tried, vocabulary) is tried and not is_other:
                return tried
    return row


def without_words(row: Bar, named: Sequence[str], vocabulary: Vocabulary) -> Bar:
    """Return the row without the words of its title that only repeat its command."""

    def unless_named(word: str) -> str:
        return "" if word.lower() in named and not _is_known(word, vocabulary) else word

    return _better(row, replace(row, title=_in_prose(row.title, unless_named)), vocabulary)


def suites_of(row: Bar, vocabulary: Vocabulary) -> tuple[list[str], Bar]:
    """Return the names of the suites that the row is about, and the row as one about all tests."""
    before = requirements_of(row, vocabulary)
    if before and all(each.exact for each in before):
        is_unit = all(
            {"unit", "test"} <= r.meaning and (r.asks_success or r.measure in COVERAGE_PERCENTAGES)
            for r in before
        )
        return ["unit"] * is_unit, row
    known = vocabulary.allowed_words("tests_failed") | vocabulary.allowed_words("coverage_pct")
    phrases = list(dict.fromkeys(_phrases(row, known, vocabulary)))
    tried = row
    for phrase in phrases:
        tried = _replaced(tried, rf"(?<!\w){re.escape(phrase)}(?!\w)", "tests")
    requirements = requirements_of(tried, vocabulary)
    is_about_tests = all(each.exact and "test" in each.meaning for each in requirements)
    has_outcome = any(each.measure not in COVERAGE_PERCENTAGES for each in requirements)
    if not (has_outcome and is_about_tests) or len(phrases) > _MOST_WORDS:
        return [], row
    return [" ".join(words_of(phrase)) for phrase in phrases], tried


def _phrases(row: Bar, known: Words, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield each short run of words that are not `known`."""
    for cell in (row.title, row.text):
        for prose in split_code_spans(cell)[::2]:
            prose = re.sub(r"(?i)\bend to end\b", "end-to-end", prose)
            marked = _WORD.sub(
                lambda word: word[0] if _is_other(word[0], known, vocabulary) else "|", prose
            )
            for phrase in re.findall(rf"{_WORD.pattern}(?: {_WORD.pattern})*", marked):
                if phrase.count(" ") < _MOST_WORDS:
                    yield (
                        phrase.replace("end-to-end", "end to end") if phrase not in cell else phrase
                    )


def _is_other(word: str, known: Words, vocabulary: Vocabulary) -> bool:
    meaning = vocabulary.canonical(words_of(word))
    return bool(meaning - known - HEADINGS) and not is_grammar(word)


def _is_known(word: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.canonical(words_of(word)) <= vocabulary.known_words


def _in_prose(cell: str, change: Callable[[str], str]) -> str:
    parts = split_code_spans(cell)
    parts[::2] = [_WORD.sub(lambda word: change(word[0]), prose) for prose in parts[::2]]
    parts[1::2] = [f"`{code}`" for code in parts[1::2]]
    return "".join(parts)


def _spans(paths: Sequence[str]) -> str:
    return " ".join(f"`{path}`" for path in paths)


def _replaced(row: Bar, pattern: str, new: str) -> Bar:
    title, text = (re.sub(pattern, lambda _: new, cell) for cell in (row.title, row.text))
    return replace(row, title=title, text=text)


def _better(row: Bar, tried: Bar, vocabulary: Vocabulary) -> Bar:
    before, after = (sum(r.exact for r in requirements_of(b, vocabulary)) for b in (row, tried))
    return tried if after > before else row
