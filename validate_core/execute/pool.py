"""Running checks side by side, within their `needs`, their locks and the bound."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Sequence

from validate_core.records.check import ALONE, Check
from validate_core.records.result import Result
from validate_core.system import processes


def run_checks(
    checks: Sequence[Check],
    run: Callable[[Check], Result],
    skip: Callable[[Check, list[Result]], Result],
    *,
    limit: int,
    stop_at: Callable[[Result], bool] = lambda result: False,
) -> dict[str, Result]:
    """Start `checks` in their order. `skip` makes the record of one whose needs didn't pass."""
    results: dict[str, Result] = {}
    waiting = list(checks)
    running: dict[str, tuple[Check, threading.Thread]] = {}
    finished: queue.SimpleQueue[Result | BaseException] = queue.SimpleQueue()

    def work(check: Check, unmet: list[Result]) -> None:
        try:
            finished.put(skip(check, unmet) if unmet else run(check))
        except BaseException as error:
            finished.put(error)

    def next_ready() -> Check | None:
        held = {lock for check, _ in running.values() for lock in check.locks}
        if ALONE in held:
            return None
        free = (check for check in waiting if held.isdisjoint(check.locks))
        free = (check for check in free if not (running and ALONE in check.locks))
        return next((check for check in free if all(n in results for n in check.needs)), None)

    try:
        while waiting or running:
            while len(running) < limit and (check := next_ready()):
                waiting.remove(check)
                unmet = [results[name] for name in check.needs if results[name].status != "pass"]
                running[check.check_id] = check, threading.Thread(target=work, args=(check, unmet))
                running[check.check_id][1].start()
            result = finished.get()
            if isinstance(result, BaseException):
                raise result
            results[result.check_id] = result
            del running[result.check_id]
            if stop_at(result):
                break
    finally:
        if running:
            with processes.stopped():
                for _, thread in running.values():
                    thread.join()
    return results
