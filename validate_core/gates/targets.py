"""Parses a Bar or Target cell into clauses, each with the limits that it states."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from validate_core.gates import patterns, relative
from validate_core.gates.limits import OPPOSITE, ZERO, Clause, Limit, Operator
from validate_core.gates.patterns import words_of
from validate_core.gates.quantities import (
    GRADE,
    Quantity,
    QuantityMatch,
    converted,
    dimension,
    find_quantities,
    normalized,
    unit_named,
)
from validate_core.gates.scopes import span_token
from validate_core.inputs.markdown import split_code_spans

#: How far from a number its comparison is looked for.
_REACH = 120
_GRADE = re.compile(
    r"(?<![\w-])([A-E])(?=$| or (?:better|higher|above)$| (?:rating|grade|on|for)\b)"
)
_GRADED = re.compile(r"\b(?:rating|rated|grade|rank)s?\b", re.IGNORECASE)


class _Candidate(NamedTuple):
    """A number that may be a threshold, with the span of its whole phrase."""

    start: int
    end: int
    limits: tuple[Limit, ...] = ()
    problem: str = ""
    #: 3: a sign or comparing words. 2: a bare number. 1: a threshold only if nothing else is.
    strength: int = 3
    assumes_floor: bool = False
    bare: Quantity | None = None


def read_target(
    text: str, baseline: str, title: str, before_version: re.Pattern[str]
) -> tuple[Clause, ...]:
    """Return the clauses of a cell.

    `baseline` gives bare numbers a direction, and it or `title` gives them a unit. A number that
    follows a match of `before_version` is no threshold.
    """
    parser = _TargetParser(_prose(baseline), title, before_version)
    pieces = [piece.strip() for piece in patterns.BREAK.split(parser.spelled_out(_prose(text)))]
    pieces = [piece for piece in pieces if piece and not patterns.REMARK.search(piece)]
    firm = [piece for piece in pieces if not patterns.WISH.search(piece)]
    if any(map(parser.candidates, firm)):
        pieces = firm
    by_piece = [parser.candidates(piece) for piece in pieces]
    has_threshold = any(each.strength > 1 for candidates in by_piece for each in candidates)
    clauses: list[Clause] = []
    for piece, candidates in zip(pieces, by_piece, strict=True):
        if has_threshold:
            candidates = [each for each in candidates if each.strength > 1]
        whole = relative.read_relative(piece, parser.baseline, title)
        whole = whole or (None if candidates else _graded(piece, title))
        if clauses and (eased := relative.with_tolerance(clauses[-1], piece)):
            clauses[-1] = eased
        elif whole:
            clauses.append(whole)
        else:
            clauses += _clauses(piece, candidates)
    return tuple(clause for clause in clauses if clause.words or clause.states_number)


def is_grammar(word: str) -> bool:
    """Return whether a word may be part of a comparison, a unit or a movement."""
    return bool(
        unit_named(word)
        or word.lower() in patterns.COMPARING_WORDS
        or relative.names_movement(word)
    )


def _graded(piece: str, title: str) -> Clause | None:
    """Return the clause of a grade, which asks for that one or a better."""
    letter = _GRADE.search(piece)
    if not letter:
        return None
    before, after = patterns.COMPARISON.sub("", piece[: letter.start()]), piece[letter.end() :]
    words = words_of(before + re.sub(r" or \w+$", "", after))
    is_compared = before != piece[: letter.start()]
    if words and not is_compared and not _GRADED.search(f"{piece} {title}"):
        return None
    grade = Quantity(Fraction("ABCDE".index(letter[1]) + 1), GRADE)
    return Clause(piece, words, (Limit("<=", grade),), is_formula=True)


def _prose(cell: str) -> str:
    """Return a cell with each code span as one word, unless it is a number or a comparison."""
    parts = split_code_spans(cell)
    parts[1::2] = [
        code if patterns.FORMULA.fullmatch(code) else span_token(code) for code in parts[1::2]
    ]
    return normalized("".join(parts))


def _clauses(piece: str, candidates: Sequence[_Candidate]) -> Iterator[Clause]:
    if not candidates:
        if none := patterns.NONE.search(piece):
            candidates = [_Candidate(none.start(), none.end(), (ZERO,))]
        else:
            unfinished = patterns.UNFINISHED.search(piece)
            problem = f'"{piece}" gives no number to compare with' if unfinished else ""
            yield Clause(piece, words_of(piece), (), problem, bool(problem))
            return
    # Each subject stands before its number ("p95 < 1 s p99 < 2 s") or each after it.
    if candidates[0].start:
        cuts = [candidate.end for candidate in candidates[:-1]]
    else:
        cuts = [candidate.start for candidate in candidates[1:]]
    for candidate, start, end in zip(candidates, [0, *cuts], [*cuts, len(piece)], strict=True):
        before = words_of(piece[start : candidate.start])
        after = words_of(piece[candidate.end : end])
        signed = re.search("[<>≤≥=]", piece[candidate.start : candidate.end])
        is_formula = bool(signed) or not before or set(before) <= patterns.MEASURE_WORDS
        is_formula = is_formula or bool(patterns.PERCENTILE.search(" ".join(before + after)))
        yield Clause(
            piece[start:end].strip(),
            before + after,
            candidate.limits,
            candidate.problem,
            is_formula,
            candidate.assumes_floor,
            candidate.bare,
        )


class _TargetParser:
    """Finds the thresholds in the pieces of one cell."""

    def __init__(self, baseline: str, title: str, before_version: re.Pattern[str]) -> None:
        self.baseline = baseline
        self.before_version = before_version
        self.baselines = [
            found
            for found in find_quantities(baseline)
            if found.quantity
            and not _is_name(baseline, found, before_version)
            and not _is_setting(baseline, found)
        ]
        bound = re.match(r"(?i)\W*(?:(max)|min)(?:imum)?\b", title)
        #: "Max file length | 500" gives its direction in the title.
        self.title_bound: Operator | None = ("<=" if bound[1] else ">=") if bound else None
        in_title = re.search(r"[(\[]\s*(?:in )?([^()\[\]]{1,20})[)\]]", title)
        self.title_unit = unit_named(in_title[1].strip()) if in_title else ""

    def spelled_out(self, text: str) -> str:
        if len(self.baselines) == 1:
            text = patterns.THE_BASELINE.sub(rf"\g<1> {self.baselines[0].quantity}", text)
        for pattern, replacement in patterns.REWRITES:
            text = pattern.sub(replacement, text)
        return text

    def candidates(self, piece: str) -> list[_Candidate]:
        numbers = find_quantities(piece)
        if self.baselines and not numbers and (vague := patterns.NO_WORSE.search(piece)):
            problem = f'"{piece}" is ambiguous; write "≤ baseline" or "≥ baseline"'
            return [_Candidate(*vague.span(), problem=problem)]
        candidates: list[_Candidate] = []
        for found, following in zip(numbers, [*numbers[1:], None], strict=False):
            if candidates and found.start < candidates[-1].end:
                continue
            if _is_name(piece, found, self.before_version):
                continue
            candidate = following and self._pair(piece, found, following)
            if candidate := candidate or self._single(piece, found, candidates):
                candidates.append(candidate)
        strongest = max((candidate.strength for candidate in candidates), default=0)
        candidates = [candidate for candidate in candidates if candidate.strength == strongest]
        if strongest == 1:
            candidates = [candidate for candidate in candidates if candidate.limits] or candidates
        if strongest < 3 and len(candidates) > 1:
            problem = f'it is ambiguous which number in "{piece}" is the threshold'
            return [candidates[0]._replace(limits=(), problem=problem)]
        return candidates

    def _pair(self, piece: str, first: QuantityMatch, second: QuantityMatch) -> _Candidate | None:
        """Return the range, or the move from one number to another, that two numbers make."""
        link = piece[first.end : second.start].strip().lower()
        if not (first.quantity and second.quantity) or link not in patterns.PAIR_LINKS:
            return None
        unit = second.quantity.unit or first.quantity.unit or self.title_unit
        one, other = converted(first.quantity, unit), second.quantity.number
        if _is_setting(piece, first._replace(end=second.end)) and dimension(unit) != "time":
            return _Candidate(first.start, second.end, strength=0)
        candidate = _Candidate(first.start, second.end)
        before = piece[: first.start][-_REACH:]
        if one is None or patterns.COMPARISON.search(before.removesuffix("within ")):
            return candidate._replace(problem=f'the range in "{piece}" is ambiguous')
        if link == "±":
            spread = other
            if unit == "%" != first.quantity.unit:
                unit, one = first.quantity.unit, first.quantity.number
                spread = one * other / 100
            one, other = one - spread, one + spread
        elif link in ("→", "down to") or (link == "to" and patterns.MOVE.search(before)):
            return candidate._replace(
                limits=(Limit("<=" if other < one else ">=", Quantity(other, unit)),)
            )
        if one > other:
            return candidate._replace(problem=f'the range in "{piece}" runs backwards')
        return candidate._replace(
            limits=(Limit(">=", Quantity(one, unit)), Limit("<=", Quantity(other, unit)))
        )

    def _single(
        self, piece: str, found: QuantityMatch, earlier: Sequence[_Candidate]
    ) -> _Candidate | None:
        start = max(found.start - _REACH, earlier[-1].end if earlier else 0)
        before, after = piece[start : found.start], piece[found.end :][:_REACH]
        leading, trailing = patterns.COMPARISON.search(before), patterns.TRAILING.match(after)
        stated = leading or trailing
        candidate = _Candidate(
            start + leading.start() if leading else found.start,
            found.end + (trailing.end() if trailing and not leading else 0),
        )
        lead_in = piece[start : candidate.start]
        quantity = found.quantity
        strength = _strength(piece, found, lead_in, leading, bool(stated), earlier)
        if not strength:
            return None
        candidate = candidate._replace(strength=strength)
        typed = piece[found.start : found.end]
        if quantity is None or abs(quantity.number) > 10**300:
            return candidate._replace(
                problem=f'the number "{typed}" is ambiguous; write 1,500 or 1.5'
            )
        if patterns.is_relative(lead_in, typed, after, bool(stated), bool(self.baselines)):
            problem = f'"{piece}" is ambiguous; state the value to reach, such as "≤ 200 ms"'
            return candidate._replace(problem=problem)
        baseline = self._baseline_for(quantity, piece)
        unit = quantity.unit or self.title_unit or (baseline.unit if baseline else "")
        quantity = quantity._replace(unit=unit)
        if stated:
            sign = patterns.OPERATORS[stated.lastgroup or ""]
            negated = len(patterns.NEGATION.findall(lead_in)) % 2 if leading else 0
            if negated and sign == "==":
                return candidate._replace(problem=f'"{piece}" is neither a floor nor a ceiling')
            if negated and stated.lastgroup in ("lt", "gt", "le", "ge"):
                if no := patterns.NEGATION.search(lead_in[-6:]):
                    candidate = candidate._replace(
                        start=candidate.start - len(lead_in[-6:]) + no.start()
                    )
                sign = OPPOSITE[sign]
            return candidate._replace(limits=(Limit(sign, quantity),))
        if self.title_bound and not baseline:
            return candidate._replace(limits=(Limit(self.title_bound, quantity),))
        if direction := _direction(quantity, baseline, lead_in):
            is_assumed = not _stated_direction(quantity, baseline, lead_in)
            limits = (Limit(direction, quantity),)
            return candidate._replace(limits=limits, assumes_floor=is_assumed)
        problem = (
            f'the direction of "{quantity}" is ambiguous; write "≤ {quantity}" or "≥ {quantity}"'
        )
        return candidate._replace(problem=problem, bare=quantity)

    def _baseline_for(self, quantity: Quantity, piece: str) -> Quantity | None:
        """Return the baseline in the dimension of `quantity`, or after a word of this clause."""
        fitting = [
            found
            for found in self.baselines
            if found.quantity
            and (not quantity.unit or converted(found.quantity, quantity.unit) is not None)
        ]
        if len(fitting) > 1:
            words = set(words_of(piece))
            named = [f for f in fitting if words & set(words_of(self.baseline[: f.start])[-1:])]
            fitting = named or fitting
        if len({_direction(quantity, found.quantity, "") for found in fitting}) != 1:
            return None
        return fitting[0].quantity


def _direction(quantity: Quantity, baseline: Quantity | None, lead_in: str) -> Operator | None:
    """Return the operator for a bare number. A percentage, or "9/9", is a floor by default."""
    is_share = quantity.unit in ("%", f"/{quantity.number}")
    default: Operator | None = ">=" if is_share else None
    return _stated_direction(quantity, baseline, lead_in) or default


def _stated_direction(
    quantity: Quantity, baseline: Quantity | None, lead_in: str
) -> Operator | None:
    """Return the operator that the row implies for a bare number, if it implies one."""
    before = converted(baseline, quantity.unit) if baseline else None
    if quantity.number == 0 and (before is None or before >= 0):
        return "<="
    if before is not None and before != quantity.number:
        return "<=" if before > quantity.number else ">="
    if dimension(quantity.unit) == "time" and re.search(r"\bin $", lead_in, re.IGNORECASE):
        return "<="
    return None


def _strength(
    piece: str,
    found: QuantityMatch,
    lead_in: str,
    leading: re.Match[str] | None,
    stated: bool,
    earlier: Sequence[_Candidate],
) -> int:
    """Return a number's `_Candidate.strength`, or 0 if it only describes how a test is run."""
    unit = found.quantity.unit if found.quantity else ""
    is_zero = found.quantity is not None and found.quantity.number == 0
    signed = bool(leading and not leading[0][0].isalpha())
    settled = [candidate for candidate in earlier if candidate.strength == 3]
    counts_load = not unit and patterns.LOAD.match(piece, found.end)
    word = leading[0].lower().strip() if leading else ""
    if earlier and (word, dimension(unit)) in (("over", "time"), ("under", "/time")):
        return 0
    if settled and leading and unit and word != "up to":
        is_share = unit == "%" and re.search(r"\bwith\b", lead_in)
        if is_share or patterns.NEW_SUBJECT.search(lead_in):
            return 3
    if settled and (
        not signed or patterns.SETTING.search(lead_in) or settled[-1].limits == (ZERO,)
    ):
        return 3 if leading and patterns.FIRM.match(leading[0]) and not counts_load else 0
    if stated:
        loose = word in ("under", "over", "up to")
        is_setting = (counts_load and loose) or (not unit and patterns.SETTING.search(lead_in))
        return 1 if is_setting else 3
    if is_zero:
        return 3
    if patterns.SETTING.search(lead_in):
        stands_alone = unit or found.end == len(piece)
        return 1 if stands_alone and patterns.REACHES.search(lead_in) else 0
    return 1 if counts_load else 2


def _is_name(text: str, found: QuantityMatch, before_version: re.Pattern[str]) -> bool:
    """Return whether digits are part of a name: "WCAG 2.1", "SHA-256", "5xx", "95th", a date."""
    before, after = text[max(0, found.start - 40) : found.start], text[found.end :][:40]
    if comparison := patterns.COMPARISON.search(before):
        has_unit = bool(found.quantity and found.quantity.unit)
        is_version = comparison.lastgroup in ("ge", "least") and not has_unit
        return is_version and bool(before_version.search(before[: comparison.start()]))
    if patterns.GLUED_BEFORE.search(before) or patterns.GLUED_AFTER.match(after):
        return True
    if found.quantity is None:
        return text.count(".", found.start, found.end) > 1
    if text[found.start : found.end] == "24/7":
        return True
    named = before_version.search(before) or patterns.NUMBERED.search(before)
    return bool(named) and not found.quantity.unit


def _is_setting(text: str, found: QuantityMatch) -> bool:
    return bool(patterns.SETTING.search(text[max(0, found.start - 40) : found.start]))
