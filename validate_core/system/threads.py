"""Runs calls in parallel, without `concurrent.futures`, which is slow to import."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any


def side_by_side(*calls: Callable[[], Any]) -> list[Any]:
    """Return each call's result. If any raises, raise the first error once all have ended."""
    results: list[Any] = [None] * len(calls)
    errors: list[BaseException] = []

    def work(index: int) -> None:
        try:
            results[index] = calls[index]()
        except BaseException as error:
            errors.append(error)

    threads = [threading.Thread(target=work, args=(index,)) for index in range(len(calls))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
    return results
