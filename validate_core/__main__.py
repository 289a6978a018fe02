"""The entry point."""

import atexit
import gc
import os
import sys


def main() -> None:
    # Our records hold no cycles, and searching them for some costs a tenth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    _drop_project_paths()
    # Only now is it safe to import, even for `lazy_imports`, which needs the standard library.
    from validate_core.system import signals, streams

    try:
        signals.interrupt_on_signals()
        streams.harden()
        from validate_core.cli.main import cli

        cli(prog_name="validate")
    except KeyboardInterrupt:
        from validate_core.system.processes import end_all

        end_all()
        print("validate: interrupted", file=sys.stderr)
        sys.exit(130)
    finally:
        signals.ignore_signals()


def _drop_project_paths() -> None:
    """Import nothing from the project under review, which could otherwise rewrite its gate."""
    root = folder = os.path.realpath(".")
    while folder != os.path.dirname(folder) and not os.path.exists(f"{folder}/.git"):
        folder = os.path.dirname(folder)
    if os.path.exists(f"{folder}/.git"):
        root = folder
    given = ["", *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    inside = {path for path in map(os.path.realpath, given) if f"{path}/".startswith(f"{root}/")}
    # Ours stays where validate checks its own checkout.
    inside.discard(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    sys.path[:] = [path for path in sys.path if os.path.realpath(path) not in inside]


if __name__ == "__main__":
    main()
