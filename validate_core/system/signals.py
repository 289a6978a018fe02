"""Makes INT, TERM and HUP interrupt a command. It imports little, as it loads first."""

from __future__ import annotations

import os
import signal

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def interrupt_on_signals() -> None:
    _install(_interrupt)


def ignore_next_signal() -> None:
    """Ignore the next signal: a stamp is being written, and exit 130 would contradict it."""
    if signal.getsignal(signal.SIGTERM) is _interrupt:
        _install(_defer)


def ignore_signals() -> None:
    _install(lambda *_: None)


def _install(handler: signal._HANDLER) -> None:
    for number in _SIGNALS:
        # `nohup` has asked for HUP to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


def _interrupt(*_: object) -> None:
    # A second signal must not cut short the ending of our children.
    ignore_signals()
    raise KeyboardInterrupt


def _defer(*_: object) -> None:
    interrupt_on_signals()
    if os.isatty(2):
        os.write(2, b"\nvalidate: the verdict is being recorded; interrupt again to stop\n")
