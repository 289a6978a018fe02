"""What "How checked" or "Proof" points to: commands, tests, names, or a person."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from validate_core.gates.requirements import registered_name
from validate_core.gates.vocabulary import canonical
from validate_core.inputs.markdown import split_code_spans
from validate_core.records.evidence import TestCase

_RUN = re.compile(
    r"(?<![\w-])(?<!not )(?<!never )(?<!n't )(?:re-?)?run\b:?((?: [\w-]+){0,4}):? *$", re.I
)
_LISTED = re.compile(r"[\s,;&+/]*(?:and\b)?\s*(?:then\b)?\s*", re.IGNORECASE)
_MANUAL = re.compile(
    r"(?<![\w/.-])(?<!no )(?<!not )(?<!without )"
    r"(?:\w+-(?<!non-))?(?:manual(?:ly)?|review(?:s|ed|er|ers)?)\b",
    re.IGNORECASE,
)
_SOURCE = r"\.(?:py|[cm]?[jt]sx?|java|kt|scala|cs|fs|go|rs|rb|php|swift|feature)"
_TEST = re.compile(
    rf"[^\s:]+::\S.*|[\w.$]+#\w+(?:\(\))?|\S+{_SOURCE} [>›] .+"
    rf"|(?=\S*(?:[Tt]est|[Ss]pec|e2e|IT\.|\.cy\.|\.feature))\S+{_SOURCE}"
    r"|(?:\S+/)?(?:tests?|specs?|__tests__|e2e)/[^\s.]*"
    r"|(?:[\w.]+\.)?(?:test_\w+|[tT]est[A-Z]\w*|[A-Z]\w*(?:Tests?|IT|Spec))(?:[./]\w+)?(?:\[.*\])?"
)


class EvidenceRef(NamedTuple):
    """One code span."""

    text: str
    #: A "name" may be a check's, a measure's or a test's.
    kind: Literal["command", "test", "name"]
    #: Spans with nothing but commas and "and" between them share a number.
    list_number: int


def refs_in(how: str, check_ids: Collection[str] = ()) -> tuple[EvidenceRef, ...]:
    parts = split_code_spans(how)
    refs: list[EvidenceRef] = []
    for prose, code in zip(parts[::2], parts[1::2], strict=False):
        is_listed = bool(refs and _LISTED.fullmatch(prose))
        run = _RUN.search(prose[-200:])
        is_line = " " in code or code.startswith("./")
        is_test = bool(_TEST.fullmatch(code)) and not registered_name(code)
        kind: Literal["command", "test", "name"] = "test" if is_test else "name"
        if code in check_ids:
            kind = "name"
        elif (run and (is_line or not run[1])) or (is_listed and refs[-1].kind == "command"):
            is_name = (is_test and not code.startswith("./")) or registered_name(code)
            kind = kind if is_name else "command"
        if kind == "name" and code not in check_ids and (test := _test_run_by(code)):
            kind, code = "test", test
        number = refs[-1].list_number + (not is_listed) if refs else 0
        if code:
            refs.append(EvidenceRef(code, kind, number))
    return tuple(refs)


def _test_run_by(code: str) -> str:
    """The test that a span such as `pytest tests/test_cart.py` names."""
    tool, _, rest = code.partition(" ")
    return rest if canonical([tool]) == {"test"} and _TEST.fullmatch(rest) else ""


def is_manual(how: str) -> bool:
    parts = split_code_spans(how)
    marked = [code for code in parts[1::2] if code.lower() in ("manual", "review")]
    return bool(marked or _MANUAL.search(" ".join(parts[::2])))


def names_test(span: str, test: TestCase) -> bool:
    """Whether `span` is this test, or its file, folder, class or unparametrized name."""
    span = span.removeprefix("./").removesuffix("()")
    if span in (test.id, test.name):
        return True
    head, *rest = re.split(r"::| [>›] ", span, maxsplit=1)
    if re.search(rf"{_SOURCE}$", head) or ("/" in head and not re.match(r"Test\w*/", head)):
        return _is_in(head, test) and (not rest or _has_names(_names(rest[0]), test))
    return _has_names(_names(span), test)


def _is_in(path: str, test: TestCase) -> bool:
    files = [test.id.partition("::")[0], test.suite, *([test.place.path] if test.place else [])]
    if "*" in path:
        import fnmatch

        return any(fnmatch.fnmatchcase(file, path.replace("**/", "*")) for file in files)
    if any(f"/{path.strip('/')}/" in f"/{file}/" for file in files):
        return True
    if test.place:
        return False
    # A JUnit report may give only a dotted class name: tests.test_x.TestY, com.shop.CartTest.
    module = re.sub(r"^(.*/)?src/test/\w+/", "", re.sub(rf"{_SOURCE}$", "", path)).strip("/")
    return f".{module.replace('/', '.')}." in f".{test.suite}."


def _names(text: str) -> list[str]:
    """The names that lead to a test, then its parameters if it has any."""
    bare, parameters = re.split(r"(?=\[|(?<=\w)\(|\Z)", text, maxsplit=1)
    names = [name for name in re.split(r"::|[#.$+/]| [>›] ", bare) if name]
    return names + ([parameters] if parameters else [])


def _has_names(wanted: list[str], test: TestCase) -> bool:
    for names in (_names(test.id), _names(test.suite) + _names(test.name)):
        if wanted and any(names[at : at + len(wanted)] == wanted for at in range(len(names))):
            return True
    return False
