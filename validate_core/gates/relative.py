"""Limits that are set by the base: "does not decrease", "at most 10% slower than main".

Such a clause forbids a movement, or allows one of at most some size.
"""

from __future__ import annotations

import re
from fractions import Fraction

from validate_core.gates import patterns
from validate_core.gates.limits import OPPOSITE, Clause, Limit
from validate_core.gates.patterns import words_of
from validate_core.gates.quantities import Quantity, QuantityMatch, find_quantities

_BRANCH = r"main|master|trunk|develop|base|(?:target|default|parent)(?= branch| commit)"
_EARLIER = r"baseline|before|previous(?! release| version)|current|existing"
_BASE = rf"(?:the )?(?:origin/)?_?(?:{_BRANCH}|{_EARLIER})(?: branch| commit| value| level)?(?:'s)?"
_DOWN = (
    r"decreas(?:e[sd]?|ing)|drops?|falls?|declines?|reduc(?:e[sd]?|tion)|lower(?:ed)?|shrinks?"
    r"|(?:go(?:es)?|gets?) down"
)
_UP = r"increas(?:e[sd]?|ing)|grows?|growth|rises?|higher|larger|bigger|(?:go(?:es)?|gets?) up"
_WORSE = (
    r"regress(?:es|ions?)?|degrad(?:es?|ation)|(?:gets? )?worse(?:ns?)?|slower|slowdown"
    r"|slows? down"
)
_MOVEMENT = re.compile(
    rf"\b(?:(?P<down>{_DOWN})|(?P<up>{_UP})|(?P<worse>{_WORSE}))\b"
    # With an object, or an absolute bound, it is about something else.
    rf"(?! (?:(?:than|to|below|under|above|over|past|beyond) )(?!{_BASE}\b))",
    re.IGNORECASE,
)
_AGAINST_BASE = re.compile(
    r"(?:\b(?:than|from|of|on|below|above|over|vs\.?|versus|against|(?:compared|relative) "
    rf"(?:to|with)) ){_BASE}\b",
    re.IGNORECASE,
)
_COMPARED = re.compile(rf"(?<!\w){_BASE}(?: ?(?P<sign>[-+]) ?(?=[\d.])|$)", re.IGNORECASE)
_NAMES_BRANCH = re.compile(rf"(?<![a-z])(?:{_BRANCH})\b", re.IGNORECASE)
_OTHER_YARDSTICK = re.compile(r"\b(?:last|previous) (?:release|version)", re.I)
_HOLDS = re.compile(
    r"\b(?:ratchet(?:s|ed)?|non-decreasing|(?:maintain|stay|same|equal)\w*(?: the same)? or "
    r"(?:improve|better|increase)\w*)\b",
    re.IGNORECASE,
)
_TOLERANCE = re.compile(r"(?:with (?:an? )?)?(?:tolerance|±|within)|.* tolerance$", re.IGNORECASE)
_PADDING = patterns.word_set("more than most less under up within point points pp max worse get")


def read_relative(piece: str, baseline: str, title: str) -> Clause | None:
    """Return the clause if it compares with the base, and not with a Baseline or a release."""
    numbers = find_quantities(piece)
    has_baseline = bool(find_quantities(baseline)) or (baseline and "baseline" in piece.lower())
    if _OTHER_YARDSTICK.search(piece):
        return None
    if len(numbers) > 1 or (has_baseline and not _NAMES_BRANCH.search(piece)):
        return None
    found = next(iter(numbers), None)
    if found and not found.quantity:
        return None
    return _as_formula(piece, found) or _as_movement(piece, found) or _titled(piece, found, title)


def with_tolerance(clause: Clause, piece: str) -> Clause | None:
    """Return a relative clause with the tolerance that `piece` gives, if it gives one."""
    numbers = find_quantities(piece)
    if not (clause.is_relative and len(numbers) == 1 and _TOLERANCE.match(piece)):
        return None
    (limit,), size = clause.limits, numbers[0].quantity
    if size is None:
        return None
    size = size._replace(number=size.number * (-1 if limit.operator[0] == ">" else 1))
    return clause._replace(text=f"{clause.text}, {piece}", limits=(limit._replace(quantity=size),))


def names_movement(measure: str) -> bool:
    """Return whether a reported measure is itself a difference, such as `slowdown`."""
    words = " ".join(words_of(measure))
    return bool(_MOVEMENT.search(words) or re.search(r"\b(delta|diff|change)\b", words))


def _size(found: QuantityMatch | None, sign: int) -> Quantity:
    size = found.quantity if found and found.quantity else Quantity(Fraction(0))
    return size._replace(number=sign * abs(size.number))


def _titled(piece: str, found: QuantityMatch | None, title: str) -> Clause | None:
    """Read a bare limit under a title such as "Coverage drop" or "Coverage delta"."""
    *subject, last = title.split() or [""]
    bound = patterns.COMPARISON.search(piece[: found.start]) if found else None
    rest = piece[: bound.start()] + piece[found.end :] if bound and found else piece
    if not subject or set(words_of(rest)) - {"none", "no", "0", "allowed"}:
        return None
    if last.lower() == "delta" and bound and found and found.quantity:
        limit = Limit(patterns.OPERATORS[bound.lastgroup or ""], found.quantity, "plus")
        return Clause(piece, (), (limit,))
    clause = _as_movement(f"{piece} {last}", found) if bound else _as_movement(f"no {last}", None)
    return clause and clause._replace(words=())


def _as_formula(piece: str, found: QuantityMatch | None) -> Clause | None:
    """Read "≥ base - 1%" and "not below main"."""
    base = _COMPARED.search(piece)
    comparison = base and patterns.COMPARISON.search(piece[: base.start()])
    if not (base and comparison) or bool(found) != bool(base["sign"]):
        return None
    subject = piece[: comparison.start()]
    sign = patterns.OPERATORS[comparison.lastgroup or ""]
    if len(patterns.NEGATION.findall(subject)) % 2:
        sign = OPPOSITE[sign]
    limit = Limit(sign, _size(found, -1 if base["sign"] == "-" else 1), "plus")
    return Clause(piece, words_of(_MOVEMENT.sub("", subject)), (limit,))


def _as_movement(piece: str, found: QuantityMatch | None) -> Clause | None:
    moved, held = _MOVEMENT.search(piece), _HOLDS.search(piece)
    before = piece[: found.start] if found else piece
    bound = patterns.COMPARISON.search(before) if found else None
    is_negated = len(patterns.NEGATION.findall(before)) % 2 == 1
    is_within = bool(bound and "within" in bound[0].lower() and _AGAINST_BASE.search(piece))
    if found and (moved or is_within):
        is_floor = bound and patterns.OPERATORS[bound.lastgroup or ""][0] == ">"
        if not bound or bool(is_floor) != is_negated:
            return None
    elif found or not (held or (moved and is_negated)):
        return None
    if held or not moved or moved["worse"]:
        limit = Limit("<=", _size(found, 1), "worse")
    elif moved["down"]:
        limit = Limit(">=", _size(found, -1), "plus")
    else:
        limit = Limit("<=", _size(found, 1), "plus")
    rest = before + piece[found.end :] if found else piece
    rest = _MOVEMENT.sub("", _HOLDS.sub("", _AGAINST_BASE.sub("", rest)))
    words = tuple(word for word in words_of(re.sub("n['’]t", "", rest)) if word not in _PADDING)
    is_slower = bool(moved and moved[0].lower().startswith("slow"))
    return Clause(piece, (*words, "takes") if is_slower else words, (limit,))
