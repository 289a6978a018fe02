"""Lays out the page's gauges and timeline, in percent of a track's width."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from validate_core.api import Gate, Reading, Result

_SIGNS = {"<=": "≤", ">=": "≥", "==": "="}


class Gauge(NamedTuple):
    """A measured value against the range that its thresholds allow."""

    measure: str
    value: str
    wanted: str
    met: bool
    filled: float
    allowed_from: float
    allowed_to: float
    marks: Sequence[float]


class TimelineBar(NamedTuple):
    """A check on the timeline."""

    result: Result
    start: float
    width: float


def gauges(gate: Gate) -> list[Gauge]:
    same_value: dict[tuple[str, float, str], list[Reading]] = {}
    for reading in gate.readings:
        value, threshold = reading.value, reading.threshold
        if threshold and not isinstance(value, str) and math.isfinite(value):
            same_value.setdefault((reading.measure, value, threshold.unit), []).append(reading)
    return [_gauge(*key, readings) for key, readings in same_value.items()]


def _gauge(measure: str, value: float, unit: str, readings: Sequence[Reading]) -> Gauge:
    limits = [(r.threshold.operator, r.threshold.number) for r in readings if r.threshold]
    numbers = [value, *(number for _, number in limits)]
    low = min(0, *numbers) * 1.25
    high = 100 if unit == "%" and 20 < max(numbers) <= 100 else max(0, *numbers) * 1.25
    if low == 0 and 0 in numbers[1:]:
        # A limit of zero would lie on the track's edge, with no allowed side to show.
        high = high or 1
        low = -high / 19

    def position(number: float) -> float:
        return round(100 * (number - low) / ((high - low) or 1), 2)

    return Gauge(
        measure,
        _quantity(value, unit, apart_from=numbers[1:]),
        " and ".join(f"{_SIGNS.get(sign, sign)} {_quantity(n, unit)}" for sign, n in limits),
        all(reading.met for reading in readings),
        position(value),
        max((position(n) for sign, n in limits if "<" not in sign), default=0),
        min((position(n) for sign, n in limits if ">" not in sign), default=100),
        [position(number) for _, number in limits],
    )


def _quantity(number: float, unit: str, apart_from: Sequence[float] = ()) -> str:
    """Return the number as text, rounded but never onto a threshold: 79.999 must not read as 80."""
    for digits in range(2, 16):
        rounded = round(number, digits)
        if rounded == number or (apart_from and rounded not in (0, *apart_from)):
            break
    shown = f"{rounded:,.{digits}f}".rstrip("0").rstrip(".")
    return f"{shown}{unit}" if unit in ("", "%") else f"{shown} {unit}"


def timeline(results: Sequence[Result]) -> tuple[list[TimelineBar], float]:
    """Return the checks in the order that they started, and the seconds that the track spans."""
    ran = [result for result in results if not result.cached]
    end = max((result.started_s + result.duration_s for result in ran), default=0)
    scale = 100 / end if end else 0
    spans = [
        TimelineBar(result, round(result.started_s * scale, 2), round(result.duration_s * scale, 2))
        for result in sorted(ran, key=lambda result: result.started_s)
    ]
    return spans + [TimelineBar(result, 0, 0) for result in results if result.cached], end
