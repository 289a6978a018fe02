"""A process's part of a log, read in bounded pieces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from validate_core.inputs.text import plain_text
from validate_core.masking.secrets import mask

_LONGEST_LINE = 64_000
# Within the length of a citation, which is cut at its other end.
_TAIL_LENGTH = 3_500


@dataclass(frozen=True)
class ProcessResult:
    """How a process ended, and what it printed."""

    exit: int
    _log: Path
    _start: int
    _stop: int | None = None

    def onward(self) -> ProcessResult:
        """Return a result that holds what the log gains from now on."""
        return ProcessResult(self.exit, self._log, self._log.stat().st_size)

    def lines(self) -> Iterator[str]:
        """Yield its output, without escapes or line ends. A very long line comes in pieces."""
        left = self._end() - self._start
        with self._log.open("rb") as log:
            log.seek(self._start)
            while left > 0 and (line := log.readline(min(left, _LONGEST_LINE))):
                left -= len(line)
                yield plain_text(line.decode("utf-8", "replace")).rstrip("\n")

    def tail(self, count: int = 15) -> str:
        """Return the last lines that aren't blank, for a citation."""
        end = self._end()
        with self._log.open("rb") as log:
            # Mask before cutting, or the cut could leave half of a secret.
            log.seek(begin := max(self._start, end - 8 * _TAIL_LENGTH))
            text = mask(plain_text(log.read(end - begin).decode("utf-8", "replace")))
        lines = [line.rstrip() for line in text[-_TAIL_LENGTH:].split("\n") if line.strip()]
        return "\n".join(lines[-count:])

    def _end(self) -> int:
        return self._log.stat().st_size if self._stop is None else self._stop


def ended(output: ProcessResult, exit_code: int) -> ProcessResult:
    """Return `output` as it stands now that its process has ended."""
    return replace(output, exit=exit_code, _stop=output._end())
