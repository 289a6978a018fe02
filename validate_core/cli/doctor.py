"""`validate doctor`"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.lazy import lazy_imports
from validate_core.records.run import Request

with lazy_imports():
    from validate_core import service


if TYPE_CHECKING:
    from validate_core.missing_tools import CheckTools


@click.command("doctor")
@options.base
@options.epic
@options.no_epic
@options.manifest
@options.as_json
def command(as_json: bool, **given: Any) -> int:
    """List the tools that the plan needs, and how to get those that are missing."""
    checks = service.doctor(Request(Path.cwd(), **given))
    is_ready = not any(check.missing for check in checks)
    if as_json:
        print_json({"ok": is_ready, "checks": checks})
    else:
        say(_describe(checks))
    return 0 if is_ready else 1


def _describe(checks: Sequence[CheckTools]) -> str:
    lines = []
    for check in checks:
        lines.append(f"{'MISSING' if check.missing else 'ok':8}{check.check_id} ({check.tool})")
        lines += [f"{'':10}{tool.name}: {tool.install}" for tool in check.missing]
    if lacking := sum(bool(check.missing) for check in checks):
        lines.append(f"{lacking} of {len(checks)} checks can't run yet.")
    else:
        lines.append("Nothing is missing.")
    return "\n".join(lines)
