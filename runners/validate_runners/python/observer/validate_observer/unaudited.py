"""The reads that raise no audit event: `stat` calls and environment variables."""

from __future__ import annotations

import os
import sys

from .plan import is_project_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .reads import ReadRecorder

_is_project_code: dict[str, bool] = {}


class _WatchedCall:
    """Stands in for `os.stat` and its like.

    It is no function, so that a class which holds it doesn't make a method of it. It passes for a
    built-in, since pyfakefs finds what to replace by its type.
    """

    def __init__(self, real: Callable[..., Any], recorder: ReadRecorder) -> None:
        self.__wrapped__ = real
        self.__name__ = self.__qualname__ = real.__name__
        self.__module__, self.__doc__ = real.__module__, real.__doc__
        self._note = recorder.note_path

    def __call__(self, path: Any, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        if not options or options.get("dir_fd") is None:
            self._note("probe", path)
        return self.__wrapped__(path, *arguments, **options)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (_Os(), self.__name__)


class _Os:
    def __reduce__(self) -> tuple[Any, ...]:
        return __import__, ("os",)


def watch_stat_calls(recorder: ReadRecorder) -> None:
    abilities = (
        os.supports_dir_fd,
        os.supports_fd,
        os.supports_follow_symlinks,
        os.supports_effective_ids,
    )
    for name in ("stat", "lstat", "access"):
        real = getattr(os, name)
        setattr(os, name, watched := _WatchedCall(real, recorder))
        for able in abilities:
            if real in able:
                able.add(watched)


def watch_variables(recorder: ReadRecorder) -> None:
    """Record the variables that are read by name while the project's code is on the stack."""
    kind: Any = type(os.environ)
    get, iterate = kind.__getitem__, kind.__iter__
    known: set[object] = set()
    #: Copying the environment reads every variable, which says nothing.
    being_copied: set[object] = set()

    def watched_get(environ: Any, name: Any) -> Any:
        __tracebackhide__ = True
        if isinstance(name, str) and name not in known:
            if name in being_copied:
                being_copied.discard(name)
            elif _is_called_by_the_project():
                known.add(name)
                recorder.note("variable", name)
        return get(environ, name)

    def watched_iterate(environ: Any) -> Iterator[Any]:
        names = list(iterate(environ))
        being_copied.update(names)
        return iter(names)

    kind.__getitem__, kind.__iter__ = watched_get, watched_iterate


def _is_called_by_the_project() -> bool:
    frame: Any = sys._getframe(2)
    while frame:
        file = frame.f_code.co_filename
        if file not in _is_project_code:
            _is_project_code[file] = is_project_file(file) and "/validate_observer/" not in file
        if _is_project_code[file]:
            return True
        frame = frame.f_back
    return False
