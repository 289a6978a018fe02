"""Takes the time and the peak memory of a bar's own command."""

from __future__ import annotations

import statistics
import sys
from collections.abc import Mapping
from pathlib import Path

from validate_core.api import Job, ProcessResult

MEASURES = ("command_time_s", "peak_memory")
_STOPWATCH = Path(__file__).with_name("stopwatch.py")
#: A quick command is run more often, as its time varies more. The first run only warms up.
_FEWEST_RUNS, _MOST_RUNS = 3, 10
_SECONDS = 3


def run(
    job: Job, command: str, env: Mapping[str, str | None]
) -> tuple[ProcessResult, dict[str, float]]:
    """Return how the last run ended, with the median time and the highest peak of memory."""
    record, times, peaks = job.out / "run", list[float](), list[int]()
    while len(times) <= _FEWEST_RUNS or (len(times) <= _MOST_RUNS and sum(times) < _SECONDS):
        words = [sys.executable, "-I", "-S", str(_STOPWATCH), str(record), job.expand(command)]
        ended = job.run(words, env=env)
        job.command = command
        # A benchmark that reports its own number is not timed from outside.
        if ended.exit or Path(job.env["VALIDATE_MEASURES"]).exists():
            return ended, {}
        seconds, peak = record.read_text().split()
        times.append(float(seconds))
        peaks.append(int(peak))
    return ended, dict(zip(MEASURES, (statistics.median(times[1:]), max(peaks[1:])), strict=True))
