"""What every command prints the same way: JSON, plain lines, and the errors that end it."""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

import click

from validate_core.errors import Halt, InputError
from validate_core.inputs.text import plain_text
from validate_core.lazy import lazy_imports
from validate_core.masking.secrets import mask
from validate_core.records.codec import stored

with lazy_imports():
    from validate_core.host import registry
    from validate_core.records import finding


def print_json(record: Any) -> None:
    """Print a record, or a mapping that holds records, on standard output."""
    click.echo(json.dumps(stored(record), indent=2))


def say(text: str, *, err: bool = False) -> None:
    """Print text that may hold a user's, with nothing that a terminal or a CI job would obey."""
    lines = mask(plain_text(text)).replace("##[", "## [").split("\n")
    defused = (
        line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line for line in lines
    )
    click.echo("\n".join(defused), err=err)


@contextlib.contextmanager
def exit_on_error(*, as_json: bool) -> Iterator[None]:
    """Turn whatever ends a command into its message and its exit code."""
    try:
        yield
    except click.ClickException as error:
        error.show()
        _exit(2, [error.format_message()], as_json)
    except InputError as error:
        say(f"validate: {error}", err=True)
        _exit(2, [str(error)], as_json)
    except Halt as halt:
        say("validate: halted:" + "".join(f"\n  - {reason}" for reason in halt.reasons), err=True)
        _exit(3, halt.reasons, as_json, escalate=halt.escalate)
    except click.Abort:
        raise KeyboardInterrupt from None
    except Exception as error:
        if os.environ.get("VALIDATE_DEBUG"):
            raise
        say(f"validate: {_describe_unexpected(error)}", err=True)
        _exit(2, [_describe_unexpected(error)], as_json)


def _describe_unexpected(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory for this run"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, re.error):
        # A plugin's patterns are compiled on first use.
        return f"`{error.pattern!s:.500}` is not a valid regular expression: {error}"
    fault = registry.describe_fault(error)
    return f"internal error: {fault}. VALIDATE_DEBUG=1 shows the traceback."


def _exit(code: int, errors: Sequence[str], as_json: bool, escalate: bool = False) -> NoReturn:
    if as_json:
        print_json(finding.Verdict(ok=False, verdict=None, errors=tuple(errors), escalate=escalate))
    sys.exit(code)
