"""Starts the observer in each Python process of a check, then the `sitecustomize` that it hid."""

import os
import sys


def _run_the_hidden_one():  # type: () -> None
    from importlib.machinery import PathFinder

    here = os.path.dirname(__file__)
    later = sys.path[sys.path.index(here) + 1 :] if here in sys.path else []
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in later if entry != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


# The tests may start any Python at all.
if sys.hexversion >= 0x03080000 and os.path.exists(os.environ.get("VALIDATE_PYTHON_PLAN", "")):
    __import__("validate_observer.startup").startup.start(_run_the_hidden_one)
elif sys.hexversion >= 0x03040000:
    _run_the_hidden_one()
