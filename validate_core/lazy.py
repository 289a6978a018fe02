"""Lazy imports, which keep start-up short. Use them in place of imports inside functions.

    with lazy_imports():
        import yaml
        from validate_core.gates import evaluate

Each name is a module, which is imported when one of its attributes is first read. Type checkers and
linters see plain imports.
"""

from __future__ import annotations

import builtins
import contextlib
import importlib
import sys
import threading
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

_swapping = threading.RLock()


class _Deferred:
    """Stands for `import module`, or with `name` for `from module import name`."""

    def __init__(self, module: str, name: str = "") -> None:
        self._deferred = (module, name)
        self._loaded: Any = None

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._load(), attribute)

    def _load(self) -> Any:
        if self._loaded is None:
            module, name = self._deferred
            if name:
                self._loaded = getattr(__import__(module, fromlist=[name]), name)
                if self._loaded is self:
                    # A package's `__init__` has deferred one of the package's own modules.
                    self._loaded = importlib.import_module(f"{module}.{name}")
            else:
                importlib.import_module(module)
                self._loaded = sys.modules[module.partition(".")[0]]
        return self._loaded


def lazy_imports() -> contextlib.AbstractContextManager[None]:
    """Defer the imports in a `with` block. They must be absolute, and each must name a module."""
    return _deferring(sys._getframe(1).f_globals)


def lazy_exports() -> contextlib.AbstractContextManager[None]:
    """Defer the imports in a `with` block until another module asks for one of their names."""
    return _exporting(sys._getframe(1).f_globals)


@contextlib.contextmanager
def _deferring(namespace: dict[str, Any]) -> Iterator[None]:
    def deferring_import(
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        # Another thread may import meanwhile.
        if globals is not namespace:
            return plain_import(name, globals, locals, fromlist or (), level)
        if not fromlist:
            return _Deferred(name)
        return SimpleNamespace(**{each: _Deferred(name, each) for each in fromlist})

    with _swapping:
        plain_import = builtins.__import__
        builtins.__import__ = deferring_import
        try:
            yield
        finally:
            builtins.__import__ = plain_import


@contextlib.contextmanager
def _exporting(namespace: dict[str, Any]) -> Iterator[None]:
    with _deferring(namespace):
        yield
    exports = {name: each for name, each in namespace.items() if isinstance(each, _Deferred)}
    for name in exports:
        del namespace[name]

    def export(name: str) -> Any:
        if name not in exports:
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        namespace[name] = exports[name]._load()
        return namespace[name]

    namespace["__getattr__"] = export
    namespace["__dir__"] = lambda: sorted({*namespace, *exports})
