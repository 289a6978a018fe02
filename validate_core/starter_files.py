"""The config and the lenses that `validate init` writes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from validate_core.config.validate_yaml import CONFIG_NAMES
from validate_core.records.check import Check
from validate_core.session import Session
from validate_core.starter_bars import StarterRows
from validate_core.system.state import write_text

_CONFIG = """\
# Settings for validate. All are optional; `validate plan` shows their effect.
# base: origin/main
# guard: strict
detect: true
"""
_EXAMPLE_CHECK = """\

# Add checks of your own:
# checks:
#   - check_id: smoke
#     command: ./smoke-test.sh
"""
_FIRST_CHECK = """\

# No known stack was detected. This check fails until it runs your tests.
checks:
  - check_id: tests
    class: tests
    command: echo "Put the command that runs your tests in validate.yaml" && exit 1
"""
_QUALITY = """\
# Quality

`validate run` holds every change to these bars. A bar that nothing measures is not met.

## Gates

| Dimension | Bar | How checked |
|---|---|---|
{rows}

<!-- More bars, to move into the table:
{others}| Design | The screens match the mock-ups | Manual review |
-->
"""
_MEASURE = """\
# Measures

A check reports a measure by writing `name=value` to the file named in `$VALIDATE_MEASURES`.

## Metrics

| Metric | Baseline | Target | Proof |
|---|---|---|---|
| | | | |

<!-- For example:
| p95 latency | 320 ms | under 200 ms | `load-test` |
-->
"""


class StarterFile(NamedTuple):
    path: str
    #: False if it was there already.
    is_new: bool


def existing_files(session: Session) -> dict[str, str | None]:
    """Return the path of each of the three files, or None if the repository lacks it."""
    tree, config = session.snapshot.tree, session.config
    return {
        "validate.yaml": tree.find_typed(*CONFIG_NAMES),
        "quality.md": config.quality or tree.find_typed("quality.md"),
        "measure.md": config.measure or tree.find_typed("measure.md"),
    }


def write_missing(
    root: Path, existing: Mapping[str, str | None], checks: Sequence[Check], rows: StarterRows
) -> list[StarterFile]:
    """Write those of the three files that the repository lacks."""
    met = rows.met or [f"| Checks | passes | `{checks[0].check_id if checks else 'tests'}` |"]
    others = "".join(f"{row}\n" for row in rows.others)
    contents = {
        "validate.yaml": _config(checks),
        "quality.md": _QUALITY.format(rows="\n".join(met), others=others),
        "measure.md": _MEASURE,
    }
    for name, text in contents.items():
        if not existing[name]:
            write_text(root / name, text)
    return [StarterFile(path or name, is_new=not path) for name, path in existing.items()]


def _config(checks: Sequence[Check]) -> str:
    if not checks:
        return _CONFIG + _FIRST_CHECK
    detected = "".join(f"#   {check.check_id} ({check.check_class})\n" for check in checks)
    return f"{_CONFIG}\n# Detected, and run with no entry here:\n{detected}{_EXAMPLE_CHECK}"
