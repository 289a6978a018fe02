"""The JSON Schemas of a round's files. `python -m tests.plugins.garura.formats` writes them."""

import typing
from collections.abc import Mapping
from typing import Literal

from tests.schemas import schema_text
from tests.support import PROJECT
from validate_core.api import Verdict
from validate_plugins.garura.progress import Progress

_OUTCOME = {
    "status": Literal["COMPLETED", "HALTED"],
    "exit_reason": Literal["stop_condition_unmet"] | None,
}
FORMATS = {
    "round-record": ("verdict-round-<n>.json", typing.get_type_hints(Verdict) | {"report": str}),
    "round-progress": ("round-<n>-progress.json", Progress),
    "stop-condition": (
        "stop-condition-validate.yaml",
        {"run_id": str, "epic_id": str, "round": int}
        | _OUTCOME
        | {"holds": bool, "conditions": Mapping[str, bool]},
    ),
    "round-evidence": (
        "The front matter of evidence/validate/<YYYYMMDD-HHMMSS>.md",
        {"play": Literal["validate"], "run_id": str, "issue": int}
        | {"started_at": str, "completed_at": str}
        | _OUTCOME
        | {"stop_condition": Literal["held", "unmet"], "session_id": str | None},
    ),
}

if __name__ == "__main__":
    for name, described in FORMATS.items():
        (PROJECT / f"schemas/{name}.schema.json").write_text(schema_text(*described))
