"""Which column of a table holds which part of a bar."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from validate_core.errors import InputError
from validate_core.gates import advisory
from validate_core.gates.evidence_refs import is_manual
from validate_core.inputs.markdown import Row, Table, code_spans
from validate_core.inputs.markdown_model import bare_name
from validate_core.records.bar import Bar
from validate_core.records.check import slug

Kind = Literal["gate", "metric"]

_HOW = ("How it is checked", "How it's checked", "Checked by", "How verified", "How measured")
_PROOF = ("How", "Check", "Verification", "Evidence", "Method")
#: For each field of a bar, its column's name and then the others that people give it.
_COLUMNS: dict[Kind, dict[str, tuple[str, ...]]] = {
    "gate": {
        "title": ("Dimension", "Dimensions", "Gate", "Quality gate"),
        "text": ("Bar", "Bars", "Threshold", "Target"),
        "how": ("How checked", "HowChecked", *_HOW, "Proof", *_PROOF),
    },
    "metric": {
        "title": ("Metric", "Metrics", "Measure", "KPI"),
        "baseline": ("Baseline", "Base line", "Current", "Today", "Before", "Now"),
        "text": ("Target", "Targets", "Goal", "Bar", "Threshold"),
        "how": ("Proof", "How checked", *_HOW, *_PROOF),
    },
}
#: Failing those, a column is known by a word of its header.
_WORDS = {
    "title": r"check|job|metric|name|category|area|criteri(on|a)|requirement|aspect|attribute|item"
    r"|step|stage|type|kind|rule|standard|layer|concern|what|gate|scope|measure",
    "text": r"criteri(on|a)|requirements?|required|expect\w*|pass\w*|success|condition|must|limit"
    r"|min(imum)?|max(imum)?|floor|ceiling|budget|value|goal|standard|rule|policy|thresholds?"
    r"|targets?|acceptance|fail\w*|blocks?",
    "command": r"commands?|cmd|scripts?|run|invocation",
    "tool": r"tool(s|ing)?|checker|(enforc|measur|verif)\w*|validation",
}
_SAYS_IF_IT_BLOCKS = re.compile(
    r"(merge-)?block(ing|er|s)(-(merge|pr|ci|release))?|required|mandatory|must-pass|severity|level"
    r"|enforcement|mode|(gate-)?type|(action-)?(on|if)-fail(ure|ed|s)?|(fail(ure)?-)?action"
)
#: These hold something else than the check.
_ASIDE = re.compile(r"fix|auto|remed|repair|install|last|previous|when|where|who|owner")
_PAST = re.compile(r"skip|example|result|actual|current|status")
_PLAINLY_NAMED = re.compile(r"commands?|cmd|scripts?|tool(s|ing)?")
_DESCRIBES = re.compile(r"^what-(it|they)-(check|run|verif|enforce|prevent|catch)")
_PURPOSE = re.compile(r"purpose|description|checks|measures|focus")
_IS_YES_OR_NO = re.compile(r"block|required|mandatory|must-pass")
_FAILS_WHEN = re.compile(r"\b(fail|block)\w*-(if|when|on|condition|criteria)\b|^blocks$")
_COMMAND_LINE = re.compile(r"(?!(?:n/?a|none|tbd|todo|ci)$)[a-z./][^`]*")
#: A cell that says only whether the row blocks.
_FIRMNESS = re.compile(
    r"\W*(yes|no|y|n|true|false|always|required|mandatory|enforced|hard( gate)?"
    r"|(hard )?(block|fail)\w*( \w+)?)?\W*",
    re.IGNORECASE,
)
_NAME = r"(?:`[^`]+`|[A-Za-z][\w.-]*|(?!no )[a-z][\w-]* [a-z]+)"
#: A cell that only lists commands and tools, and asks for nothing of its own.
_ONLY_NAMES = re.compile(rf"{_NAME}(?:(?:,| [+/&]| and) {_NAME})*")
_SHORT = re.compile(r"\w[\w-]*( [\w-]+){0,2}")
_IS_WHOLE_BAR = re.compile(
    r"\b(pass(es)?|succeeds|clean|green|no|new|added|updated)\b", re.IGNORECASE
)
#: One number, and not 0 or a range.
_NONZERO = re.compile(r"(?!0\b(?!\.)|[\d.]+ ?[-–] ?\d)[\d.]")
_REMARK = re.compile(r"(?:\W*|yes) ?\((.*)\)", re.IGNORECASE)
_STATES_BAR = re.compile(r"[<>≤≥] ?=? ?\d|\d ?%|^(no|zero|0) |\b(least|most|under) \d", re.I)


class Layout(NamedTuple):
    """The places of a table's columns."""

    title: int | None
    text: int | None
    how: int | None
    baseline: int | None
    commands: list[int]
    tools: list[int]
    advisory: list[int]
    #: A second column for the bar, which counts where the first is blank.
    other_text: int | None = None
    #: Its titles are the bars, so a row with nothing else is no subheading.
    is_list: bool = False
    #: Beside a title that only sorts the rows, the column that says what the number is of.
    subject: int | None = None


def header_of(kind: Kind) -> str:
    return "| " + " | ".join(names[0] for names in _COLUMNS[kind].values()) + " |"


def is_of_kind(table: Table, kind: Kind) -> bool:
    """Return whether the table's header is plainly one of this kind."""
    places = (table.column(*names) for names in _COLUMNS[kind].values())
    return None not in places


def layout_of(table: Table, kind: Kind, *, is_lenient: bool) -> Layout | None:
    """Return None for a table that holds no bars. Raise InputError if it nearly does.

    Unless `is_lenient`, two of its columns must have their usual names.
    """
    columns = _COLUMNS[kind]
    places = {field: table.column(*names) for field, names in columns.items()}
    known = sum(place is not None for place in places.values())
    if known < 2 and not is_lenient:
        return None
    free = [at for at in range(len(table.headers)) if at not in places.values()]
    for field, place in places.items() if known >= 2 else ():
        others = [slug(table.headers[at]) for at in free if not _has_role(table.headers[at])]
        if place is None and difflib.get_close_matches(slug(columns[field][0]), others):
            raise _lacking(table, kind, field)

    def take(role: str, most: int = 99) -> list[int]:
        taken = [at for at in free if _is_named(table.headers[at], role)]
        if role in ("command", "tool"):
            names = {at: slug(table.headers[at]) for at in taken}
            taken = [at for at in taken if not _ASIDE.search(names[at])]
            # Beside "How checked", a column such as "Verified by" is about people.
            taken = [at for at in taken if how is None or _PLAINLY_NAMED.search(names[at])]
        if role == "title":
            taken = [at for at in taken if not _only_says_how_firm(table, at)]
        if role == "text":
            taken = [at for at in taken if not _says_how_firm(table, at)]
        free[:] = [at for at in free if at not in taken[:most]]
        return taken[:most]

    title, text, how = places["title"], places["text"], places["how"]
    if title is None and how is not None and _is_named(table.headers[how], "title"):
        title, how = how, None
    commands, tools = take("command"), take("tool")
    if title is None:
        purposes = [at for at in free if tools and _PURPOSE.fullmatch(slug(table.headers[at]))]
        title = next(iter(take("title", 1) or purposes or tools or commands), None)
    text = next(iter(take("text", 1)), None) if text is None else text
    if text is None and how is not None and table.headers[how].lower() == "check":
        text, how = how, None
    if text is not None and how is None and not (commands or tools):
        commands = [at for at in free if _holds_commands(table, at)][:1]
    if known < 2 and places["title"] is not None and text is None and not (commands or tools):
        # A list of gates: each title is a bar, and another column may say what checks it.
        told = (at for at in free if _DESCRIBES.search(slug(table.headers[at])))
        how = next(told, None)
        marks = [at for at in free if _IS_YES_OR_NO.match(slug(table.headers[at]))][:1]
        if marks or how is not None:
            return Layout(title, None, how, None, [], [], marks, is_list=True)
    if title is None or (text is None and not (commands or (tools and tools != [title]))):
        if known >= 2:
            raise _lacking(table, kind, "title" if title is None else "text")
        return None
    other = next((at for at in take("text") if _FAILS_WHEN.search(slug(table.headers[at]))), None)
    marks = [at for at in (*free, *tools) if _SAYS_IF_IT_BLOCKS.fullmatch(slug(table.headers[at]))]
    subject = next((at for at in free if slug(table.headers[at]) in ("metric", "measure")), None)
    subject, baseline = None if known == len(places) else subject, places.get("baseline")
    return Layout(title, text, how, baseline, commands, tools, marks, other, subject=subject)


def bars_of(table: Table, layout: Layout, kind: Kind) -> Iterator[Bar]:
    for row in table.rows():
        title, baseline = row.cell(layout.title), row.cell(layout.baseline)
        text, how = _text(table, layout, row), _how(layout, row)
        if text and slug(subject := row.cell(layout.subject)) not in ("", slug(title)):
            text = f"{subject} {text}"
        if layout.is_list and how and not _ONLY_NAMES.fullmatch(how):
            text, how = how, "; ".join(f"`{span}`" for span in code_spans(how))
        if _is_purpose(table, layout) and not _SHORT.fullmatch(title):
            title = row.cell(layout.tools[0])
        is_subheading = layout.text is None and not (how or layout.is_list)
        if row.cells == table.headers or is_subheading:
            continue
        if slug(title):
            is_advisory = any(
                advisory.says_advisory(
                    row.cells[at], bool(_IS_YES_OR_NO.search(slug(table.headers[at])))
                )
                for at in layout.advisory
            )
            place = f"{table.name}:{row.line}"
            bar = Bar(slug(title), kind, title, text, place, how, baseline, advisory=is_advisory)
            yield advisory.with_marks(bar)
        elif slug(text + how + baseline):
            name = table.headers[layout.title or 0]
            raise InputError(f"this row needs a name in its `{name}` cell", table.name, row.line)


def _text(table: Table, layout: Layout, row: Row) -> str:
    """Return the bar, with what its column's header says of it."""
    column = layout.text
    if layout.other_text is not None and not slug(row.cell(column)):
        column = layout.other_text
    title, text = row.cell(layout.title), row.cell(column)
    if column is None or _FIRMNESS.fullmatch(text):
        for remark in (_REMARK.fullmatch(row.cell(at)) for at in layout.advisory):
            if remark and _STATES_BAR.search(remark[1]):
                return remark[1]
        # "Coverage ≥ 90%" and "No lint errors" are bars by themselves.
        if _STATES_BAR.search(title):
            return title
        if column is None:
            return title if layout.is_list and _IS_WHOLE_BAR.search(title) else "passes"
    header = slug(table.headers[column])
    if _FAILS_WHEN.search(header) and text:
        forbidden = re.sub(r"(?i)^any ", "", text)
        return f"fails if {text}" if re.search(r"\d", text) else f"no {forbidden}"
    bound = re.search(r"\b(min|floor|max|ceiling|limit|budget)", header)
    # A limit on a percentage may also be a floor, as one of coverage is.
    if bound and _NONZERO.match(text) and not ("%" in text and bound[1] in ("limit", "budget")):
        return f"{'≥' if bound[1] in ('min', 'floor') else '≤'} {text}"
    return text


def _how(layout: Layout, row: Row) -> str:
    cells = [row.cell(layout.how), *(row.cell(at) for at in layout.tools)]
    for cell in map(row.cell, layout.commands):
        is_bare = _COMMAND_LINE.fullmatch(cell) and not (is_manual(cell) or cell.startswith("run "))
        cells.append(f"`{cell}`" if is_bare else cell)
    return "; ".join(filter(slug, cells)) if cells[1:] else cells[0]


def _is_named(header: str, role: str) -> bool:
    return any(re.fullmatch(_WORDS[role], word) for word in bare_name(header).split("-"))


def _is_purpose(table: Table, layout: Layout) -> bool:
    """Return whether the titles only say what each row's tool is for."""
    return bool(layout.tools and _PURPOSE.fullmatch(slug(table.headers[layout.title or 0])))


def _holds_commands(table: Table, column: int) -> bool:
    cells = [row.cell(column) for row in table.all_rows]
    name = slug(table.headers[column])
    count = sum(bool(re.match(r"`[a-z.][^`]* [^`]+`", cell)) for cell in cells)
    return 0 < len(cells) <= 4 * count and not (_ASIDE.search(name) or _PAST.search(name))


def _has_role(header: str) -> bool:
    return any(_is_named(header, role) for role in _WORDS)


def _says_how_firm(table: Table, column: int) -> bool:
    """Return whether the column says what a miss leads to, and not what a miss is."""
    is_action = re.search(r"action|^(on|if)-fail", slug(table.headers[column]))
    return _only_says_how_firm(table, column) or bool(is_action)


def _only_says_how_firm(table: Table, column: int) -> bool:
    cells = [row.cell(column).partition(" (")[0] for row in table.all_rows]
    return all(_FIRMNESS.fullmatch(c) or advisory.says_advisory(c, False) for c in cells)


def _lacking(table: Table, kind: Kind, field: str) -> InputError:
    name = _COLUMNS[kind][field][0]
    cause = f"the table has no `{name}` column; its header should be `{header_of(kind)}`"
    return InputError(cause, table.name, table.line)
