"""The Sprint Log: which iteration this is, and its row."""

from __future__ import annotations

import re

from validate_core.api import InputError, Section, Splice, Table, TypedFile, mask, plain_text
from validate_plugins.claims.contracts.grading import Grade, display_score
from validate_plugins.claims.contracts.parser import Contract

_COLUMNS = (
    ("Iteration", "#", "Round"),
    ("Generator Output", "Output"),
    ("Evaluator Score", "Score"),
    ("Issues", "Notes"),
)
_HEADER = ("| Iteration | Generator Output | Evaluator Score | Issues |", "|---|---|---|---|")
_WAITING = "waiting"


def next_iteration(contract: Contract) -> int:
    """A row counts once it has a score, unless all that it lacked was somebody's answer."""
    table = _log(contract)[1]
    if table is None:
        return 1
    number, _, score, _ = (table.column(*names) for names in _COLUMNS)
    scored = [
        row
        for row in table.rows()
        if re.search(r"^\D*\d(?<!/\d)|pass|fail", row.cell(score), re.IGNORECASE)
        and _WAITING not in row.cell(score)
    ]
    stated = [
        int(digits)
        for row in scored
        for digits in re.findall(r"^\D*([0-9]{1,3})\b", row.cell(number))
    ]
    return max([len(scored), *stated]) + 1


def new_row(grade: Grade, file: TypedFile) -> Splice:
    section, table = _log(grade.contract)
    cells = _cells(grade)
    if table is not None:
        placed = {table.column(*names): cell for names, cell in zip(_COLUMNS, cells, strict=True)}
        margin = re.split(r"[^>\s]", file.lines[table.end_line - 1], maxsplit=1)[0]
        row = _row([placed.get(column, "") for column in range(len(table.headers))])
        return Splice.after(table.end_line, [margin + row])
    end = section.end_line if section else len(file.lines)
    while end and not file.lines[end - 1].strip():
        end -= 1
    heading = [] if section else ["", "## Sprint Log"]
    gap = [""] if "".join(file.lines[end : end + 1]).strip() else []
    return Splice.after(end, [*heading, "", *_HEADER, _row(cells), *gap])


def _log(contract: Contract) -> tuple[Section | None, Table | None]:
    sections = contract.document.find("Sprint Log")
    tables = [table for section in sections for each in section.walk() for table in each.tables()]
    scored = [table for table in tables if table.column(*_COLUMNS[2]) is not None]
    if not sections:
        # Under another heading too: a log that was overlooked would give endless iterations.
        tables = [table for each in contract.document.walk() for table in each.rendered_tables]
        tables = scored = [t for t in tables if t.column("Evaluator Score") is not None]
    if tables and not scored:
        cause = (
            f"the Sprint Log has no `Evaluator Score` column; its header should be `{_HEADER[0]}`"
        )
        raise InputError(cause, contract.path, tables[0].line)
    return next(iter(sections), None), scored[-1] if scored else None


def _cells(grade: Grade) -> list[str]:
    files, tree = len(grade.run.scope.files), grade.run.verdict.tree or ""
    result = "PASS" if grade.passed else _WAITING if grade.is_waiting else "FAIL"
    issues = [
        f"{result.id} {result.status}: {result.actual}"
        for result in grade.results
        if result.status != "PASS"
    ]
    issues += [finding.citation for finding in grade.blocking_findings]
    return [
        str(grade.iteration),
        f"{files} changed file{'s' * (files != 1)}, content {tree[:8]}",
        f"{display_score(grade.score)}/100 {result}",
        "; ".join(map(_as_text, issues)) or "none",
    ]


def _as_text(message: str) -> str:
    """Its first line, with nothing that would end the cell or be taken for markup."""
    headline = " ".join(mask(plain_text(message)).partition("\n")[0].replace("`", "").split())
    short = headline.rstrip(":") if len(headline) <= 120 else f"{headline[:119]}…"
    return re.sub(r"[\\|<*\[~&]", r"\\\g<0>", short)


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
