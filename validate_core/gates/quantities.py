"""Numbers with units, read and converted exactly."""

from __future__ import annotations

import math
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from validate_core.records.evidence import Value

#: The unit of a rating from A to E, as the numbers 1 to 5.
GRADE = "grade"
#: Each unit's dimension, its size, and its other spellings.
_UNITS: dict[str, tuple[str, int | Fraction, str]] = {
    "ns": ("time", Fraction(1, 10**9), "nanosecond"),
    "μs": ("time", Fraction(1, 10**6), "us microsecond"),
    "ms": ("time", Fraction(1, 1000), "msec millisecond milli"),
    "s": ("time", 1, "sec second"),
    "min": ("time", 60, "m minute"),
    "h": ("time", 3600, "hr hour"),
    "d": ("time", 86400, "day"),
    "wk": ("time", 604800, "week"),
    "B": ("size", 1, "byte"),
    "kB": ("size", 10**3, "kilobyte"),
    "MB": ("size", 10**6, "megabyte"),
    "GB": ("size", 10**9, "gigabyte"),
    "TB": ("size", 10**12, "terabyte"),
    "KiB": ("size", 2**10, "ki kibibyte"),
    "MiB": ("size", 2**20, "mi mebibyte"),
    "GiB": ("size", 2**30, "gi gibibyte"),
    "TiB": ("size", 2**40, "tebibyte"),
    "%": ("percent", 1, "percent pct"),
    "/s": ("/time", 1, "rps qps tps fps hz"),
    "/min": ("/time", Fraction(1, 60), "rpm"),
    "kbps": ("size/time", 125, ""),
    "Mbps": ("size/time", 125_000, ""),
    "Gbps": ("size/time", 125_000_000, ""),
    "$": ("$", 1, "usd dollar"),
    "€": ("€", 1, "eur euro"),
    "£": ("£", 1, "gbp"),
    "×": ("ratio", 1, "x"),
}
_SPELLINGS = {
    spelling: unit
    for unit, (_, _, others) in _UNITS.items()
    for word in (unit.lower(), *others.split())
    for spelling in ((word, f"{word}s") if len(word) > 2 or word == "hr" else (word,))
}
_MULTIPLES = {"k": 10**3, "K": 10**3, "hundred": 100, "thousand": 10**3}
_MULTIPLES |= {"M": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}
_NUMBER = re.compile(
    r"(?<![\w.])(?P<sign>[-+])?(?P<currency>[$€£])?"
    r"(?P<digits>\d{1,3}(?: \d{3})+(?![\d%])(?:\.\d+)?|\d+(?:[,.'’_^⁄]\d+)*|\.\d+)"
    r"(?P<exponent>[eE][-+]?\d{1,3}(?!\d))?"
    r"(?:(?P<multiple>[kKM]| ?bn| hundred| thousand| [mb]illion)\b)?"
)
_POWER = re.compile(r"(?<![\w.,])(?:([\d.]{1,20}) ?[×x*] ?)?10(\^-?\d+|⁻?[¹²³⁰⁴-⁹]+)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([, '’_])\d{3})(?:\1\d{3})*(?:\.\d+)?|\d*\.?\d+")
_UNIT = re.compile(r"[ -]?(%|[$€£×]|per cent\b|[^\W\d_]+(?![^\W\d]))")
_PER_TIME = re.compile(r"(?: ?[^\W\d_]+)??(?: ?/ ?| per | an? )([^\W\d_]+)\b")
_SCALE = re.compile(r"(?:/| out of | of )(\d{1,9})(?![\d,.]*\d)")


class Quantity(NamedTuple):
    number: Fraction
    #: A key of `_UNITS`, a rate such as "MB/s", a scale such as "/5", or nothing.
    unit: str = ""

    def __str__(self) -> str:
        return with_unit(decimal_text(self.number), self.unit)


class QuantityMatch(NamedTuple):
    """A number in a string, with its position."""

    #: None for digits that read two ways or none, such as "1,5" or "1.2.3".
    quantity: Quantity | None
    start: int
    end: int


def normalized(text: str) -> str:
    """Return `text` with one spelling for look-alike signs and spaces, and no footnote marks."""
    text = _POWER.sub(_with_exponent, text)
    text = unicodedata.normalize("NFKC", re.sub("[¹²³⁰⁴-⁹\ufe0f]", "", text))
    return re.sub(r"\s+", " ", text.replace("−", "-").replace("‑", "-").replace("‐", "-")).strip()


def _with_exponent(power: re.Match[str]) -> str:
    return f"{power[1] or 1}e{unicodedata.normalize('NFKC', power[2].lstrip('^'))}"


def unit_named(word: str) -> str:
    return _SPELLINGS.get(word.lower().replace(" ", ""), "")


def find_quantities(text: str) -> list[QuantityMatch]:
    found: list[QuantityMatch] = []
    for match in _NUMBER.finditer(text):
        if found and match.start() < found[-1].end:
            continue
        found.append(_quantity_at(text, match))
    return found


def _quantity_at(text: str, match: re.Match[str]) -> QuantityMatch:
    unit, end = _unit_at(text, match.end())
    digits = match["digits"]
    if len(digits) > 60 or not _GROUPED.fullmatch(digits):
        return QuantityMatch(None, match.start(), end)
    number = Fraction(Decimal(re.sub("[, '’_]", "", digits) + (match["exponent"] or "")))
    number *= _MULTIPLES.get((match["multiple"] or "").strip(), 1)
    # "1 min 30 s" and "1m30s" are one time.
    while dimension(unit) == "time" and (more := re.match(r" ?(\d{1,9}(\.\d+)?)", text[end:][:40])):
        smaller, after = _unit_at(text, end + more.end())
        if dimension(smaller) != "time" or _size(smaller) >= _size(unit):
            break
        number = number * _size(unit) / _size(smaller) + Fraction(more[1])
        unit, end = smaller, after
    sign = -1 if match["sign"] == "-" else 1
    return QuantityMatch(
        Quantity(sign * number, (match["currency"] or "") + unit), match.start(), end
    )


def _unit_at(text: str, start: int) -> tuple[str, int]:
    if scale := _SCALE.match(text, start):
        return ("%" if scale[1] == "100" else f"/{scale[1]}"), scale.end()
    word = _UNIT.match(text, start)
    unit = unit_named(word[1]) if word else ""
    end = word.end() if word and unit else start
    rate = _PER_TIME.match(text, end)
    if rate and dimension(unit) in ("", "size") and dimension(unit_named(rate[1])) == "time":
        return f"{unit}/{unit_named(rate[1])}", rate.end()
    return unit, end


def dimension(unit: str) -> str:
    if unit in _UNITS:
        return _UNITS[unit][0]
    above, _, below = unit.partition("/")
    return f"{dimension(above)}/time" if below in _UNITS else unit


def _size(unit: str) -> Fraction:
    if unit in _UNITS:
        return Fraction(_UNITS[unit][1])
    above, _, below = unit.partition("/")
    return _size(above) / _size(below) if below in _UNITS else Fraction(1)


def converted(quantity: Quantity, unit: str) -> Fraction | None:
    """Return its number in `unit`, or None if it can't be converted. A bare number is kept."""
    if not quantity.unit:
        return quantity.number
    if dimension(quantity.unit) != dimension(unit):
        return None
    return quantity.number * _size(quantity.unit) / _size(unit)


def read_value(value: Value) -> tuple[Quantity, str] | None:
    """Return a value's number and the noun after it, as in "3 leaks". None if not one number."""
    if not isinstance(value, str):
        finite = isinstance(value, int) or math.isfinite(value)
        return (Quantity(Fraction(str(value))), "") if finite else None
    text = normalized(value)
    if text in ("A", "B", "C", "D", "E"):
        return Quantity(Fraction("ABCDE".index(text) + 1), GRADE), ""
    if text.lower() == "zero":
        return Quantity(Fraction(0)), ""
    found = find_quantities(text)
    if len(found) != 1 or found[0].start or found[0].quantity is None:
        return None
    noun = text[found[0].end :]
    return (found[0].quantity, noun.strip()) if re.fullmatch(r"( [^\W\d_]+)?", noun) else None


def decimal_text(number: Fraction, places: int = 12) -> str:
    """Return `number` cut to `places`, with no zeros at its end."""
    whole, part = divmod(int(abs(number) * 10**places), 10**places)
    return f"{'-' if number < 0 else ''}{whole}.{part:0{places}}".rstrip("0").rstrip(".")


def shown_beside(number: Fraction, limit: Fraction) -> str:
    """Return `number` with as many places as it takes to show its side of `limit`."""
    for places in range(2, 30):
        text = decimal_text(number, places)
        shown = Fraction(text)
        if (shown < limit, shown > limit) == (number < limit, number > limit):
            break
    return text


def with_unit(number: str, unit: str) -> str:
    if unit == GRADE and number in ("1", "2", "3", "4", "5"):
        return "ABCDE"[int(number) - 1]
    return f"{number}{unit}" if unit[:1] in ("", "%", "/", "×") else f"{number} {unit}"
