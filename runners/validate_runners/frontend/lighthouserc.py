"""Lighthouse CI's settings: what the team serves, opens and asserts."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from validate_core.api import CheckError, Job, join_path
from validate_runners.frontend import LIGHTHOUSE_CONFIGS

_PRINT = "require('fs').writeFileSync(process.argv[2], JSON.stringify(require(process.argv[1])))"
#: The settings that say how a page is loaded. The others pick what is reported, or the browser.
_KEPT = (
    *("preset", "formFactor", "screenEmulation", "emulatedUserAgent", "throttling"),
    *("throttlingMethod", "extraHeaders", "blockedUrlPatterns", "skipAudits", "maxWaitForLoad"),
    *("maxWaitForFcp", "disableStorageReset", "locale", "configPath"),
)
_MOST_RUNS = 5
_MOST_EXTENDED = 10


@dataclass(frozen=True)
class Config:
    #: From the repository's root, or "" if the project has none.
    path: str = ""
    urls: tuple[str, ...] = ()
    static_folder: str = ""
    is_single_page: bool = False
    start: str = ""
    runs: int = 1
    #: How many pages of `static_folder` are opened if `urls` is empty, and which are not.
    most_pages: int = 5
    left_out: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    assertions: dict[str, Any] = field(default_factory=dict)


def read(job: Job) -> Config:
    """Return the settings in the check's folder. Raise CheckError if they can't be read."""
    named = job.check.options.get("config")
    paths = (join_path(job.check.cwd, name) for name in ([named] if named else LIGHTHOUSE_CONFIGS))
    path = next((each for each in paths if named or each in job.settings.tree), None)
    if path is None:
        return Config()
    try:
        sections = _sections(job, job.settings.root / path, _MOST_EXTENDED)
        collect = sections["collect"]
        return Config(
            path,
            _strings(collect.get("url")),
            str(collect.get("staticDistDir") or ""),
            bool(collect.get("isSinglePageApplication")),
            str(collect.get("startServerCommand") or ""),
            max(1, min(int(collect.get("numberOfRuns", 3)), _MOST_RUNS)),
            int(collect.get("maxAutodiscoverUrls", 5)),
            _strings(collect.get("autodiscoverUrlBlocklist")),
            {k: v for k, v in (collect.get("settings") or {}).items() if k in _KEPT},
            sections["assert"],
        )
    except (OSError, ValueError, TypeError, AttributeError, yaml.YAMLError) as error:
        raise CheckError(f"{path} can't be read: {error}", cause="code") from None


def _sections(job: Job, file: Path, depth: int) -> dict[str, dict[str, Any]]:
    whole = _loaded(job, file)
    own = whole.get("ci") or whole.get("lhci") or whole.get("ci:client") or {}
    inherited: dict[str, dict[str, Any]] = {}
    if own.get("extends"):
        if not depth:
            raise ValueError("it extends itself")
        inherited = _sections(job, file.parent / own["extends"], depth - 1)
    return {key: _merged(inherited.get(key), own.get(key) or {}) for key in ("collect", "assert")}


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}


def _loaded(job: Job, file: Path) -> Any:
    if file.suffix in (".yml", ".yaml"):
        return yaml.safe_load(file.read_bytes())
    if file.suffix in (".js", ".cjs"):
        script, file = file, job.out / "lighthouserc.json"
        outcome = job.run(["node", "-e", _PRINT, script, file])
        if outcome.exit:
            raise ValueError(outcome.tail())
    return json.loads(file.read_bytes())


def _strings(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(map(str, value or ()))
