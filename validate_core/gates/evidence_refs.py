"""What "How checked" or "Proof" points to: commands, tests, names, or a person."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from validate_core.gates.vocabulary import Vocabulary
from validate_core.inputs.markdown import split_code_spans
from validate_core.records.evidence import TestCase
from validate_core.toolkit import globs

_RUN = re.compile(
    r"(?<![\w-])(?<!not )(?<!never )(?<!n't )(?:re-?)?run\b:?((?: [\w-]+){0,4}):? *$", re.I
)
_LISTED = re.compile(r"[\s,;&+/]*(?:and\b)?\s*(?:then\b)?\s*", re.IGNORECASE)
_MANUAL = re.compile(
    r"(?<![\w/.-])(?<!no )(?<!not )(?<!without )"
    r"(?:\w+-(?<!non-))?(?:manual(?:ly)?|review(?:s|ed|er|ers)?)\b",
    re.IGNORECASE,
)


class EvidenceRef(NamedTuple):
    """One code span."""

    text: str
    #: A "name" may be a check's, a measure's or a test's.
    kind: Literal["command", "test", "name"]
    #: Spans with nothing but commas and "and" between them share a number.
    list_number: int


def refs_in(
    how: str, vocabulary: Vocabulary, check_ids: Collection[str] = ()
) -> tuple[EvidenceRef, ...]:
    """Return what each code span of a "How checked" or "Proof" cell refers to."""
    parts = split_code_spans(how)
    refs: list[EvidenceRef] = []
    for prose, code in zip(parts[::2], parts[1::2], strict=False):
        if not code:
            continue
        is_listed = bool(refs and _LISTED.fullmatch(prose))
        number = refs[-1].list_number + (not is_listed) if refs else 0
        is_run = _says_to_run(prose, code) or (is_listed and refs[-1].kind == "command")
        is_test = _looks_like_test(code, vocabulary)
        if code in check_ids or vocabulary.registered_name(code):
            refs.append(EvidenceRef(code, "name", number))
        elif is_run and (not is_test or code.startswith("./")):
            refs.append(EvidenceRef(code, "command", number))
        elif is_test:
            refs.append(EvidenceRef(code, "test", number))
        elif test := _test_run_by(code, vocabulary):
            refs.append(EvidenceRef(test, "test", number))
        else:
            refs.append(EvidenceRef(code, "name", number))
    return tuple(refs)


def _says_to_run(prose: str, code: str) -> bool:
    """Return whether "run" leads up to `code`. Only a command line may have words in between."""
    run = _RUN.search(prose[-200:])
    is_command_line = " " in code or code.startswith("./")
    return bool(run and (is_command_line or not run[1]))


def _looks_like_test(code: str, vocabulary: Vocabulary) -> bool:
    is_settings = re.search(r"\.(config|conf|setup)\.\w+$", code)
    return not is_settings and bool(_test_pattern(vocabulary.test_suffix).fullmatch(code))


@functools.cache
def _test_pattern(suffix: str) -> re.Pattern[str]:
    """Return a pattern for a test's id, file, folder or name."""
    return re.compile(
        rf"[^\s:]+::\S.*|[\w.$]+#\w+(?:\(\))?|\S+{suffix} [>›] .+"
        rf"|(?=\S*(?:[Tt]est|[Ss]pec|e2e|IT\.|\.cy\.|\.feature))\S+{suffix}"
        r"|(?:\S+/)?(?:tests?|specs?|__tests__|e2e)/[^\s.]*"
        r"|(?:[\w.]+\.)?(?:test_\w+|[tT]est[A-Z]\w*|[A-Z]\w*(?:Tests?|IT|Spec))"
        r"(?:[./]\w+)?(?:\[.*\])?"
    )


def _test_run_by(code: str, vocabulary: Vocabulary) -> str:
    """Return the test in a span that is a test tool's name and one test, or else ""."""
    tool, _, rest = code.partition(" ")
    is_test_tool = vocabulary.canonical([tool]) == {"test"}
    return rest if is_test_tool and _looks_like_test(rest, vocabulary) else ""


def is_manual(how: str) -> bool:
    """Return whether the cell says that a person checks the bar."""
    parts = split_code_spans(how)
    marked = [code for code in parts[1::2] if code.lower() in ("manual", "review")]
    return bool(marked or _MANUAL.search(" ".join(parts[::2])))


def names_test(span: str, test: TestCase, vocabulary: Vocabulary) -> bool:
    """Return whether `span` is this test, or its file, folder, class or unparametrized name."""
    span = span.removeprefix("./").removesuffix("()")
    if span in (test.id, test.name):
        return True
    head, *rest = re.split(r"::| [>›] ", span, maxsplit=1)
    stem = re.sub(rf"{vocabulary.test_suffix}$", "", head)
    if stem != head or ("/" in head and not re.match(r"Test\w*/", head)):
        return _is_in(head, stem, test) and (not rest or _has_names(_names(rest[0]), test))
    return _has_names(_names(span), test)


def _is_in(path: str, stem: str, test: TestCase) -> bool:
    """Return whether `test` is in a file, folder or glob. `stem` is `path` without its suffix."""
    files = [test.id.partition("::")[0], test.suite]
    if test.place:
        files.append(test.place.path)
    if "*" in path:
        return any(globs.matches_loosely(file, path) for file in files)
    if any(f"/{path.strip('/')}/" in f"/{file}/" for file in files):
        return True
    if test.place:
        return False
    # A report may give only a dotted class name: tests.test_x.TestY, com.shop.CartTest.
    module = re.sub(r"^(.*/)?src/test/\w+/", "", stem).strip("/")
    return f".{module.replace('/', '.')}." in f".{test.suite}."


def _names(text: str) -> list[str]:
    """Return the names that lead to a test, then its parameters if it has any."""
    bare, parameters = re.split(r"(?=\[|(?<=\w)\(|\Z)", text, maxsplit=1)
    names = [name for name in re.split(r"::|[#.$+/]| [>›] ", bare) if name]
    return names + ([parameters] if parameters else [])


def _has_names(wanted: list[str], test: TestCase) -> bool:
    as_module = re.sub(r"\.\w+::", "::", test.id)
    for names in (_names(test.id), _names(as_module), _names(test.suite) + _names(test.name)):
        if wanted and any(names[at : at + len(wanted)] == wanted for at in range(len(names))):
            return True
    return False
