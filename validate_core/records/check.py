"""A check, and the settings of `validate.yaml` that declare some of them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

CheckClass = Literal["tests", "coverage", "lint", "scan", "build", "audit", "gate"]
#: The lock of a check that nothing may run beside, as its time counts.
ALONE = "*"


@dataclass(frozen=True)
class Check:
    """One thing to run. All paths but `reports` are from the repository root."""

    check_id: str
    runner: str = "command"
    check_class: CheckClass = field(default="gate", metadata={"key": "class"})
    #: A user's shell command. With none, the runner uses its own.
    command: str | None = None
    #: Globs from `cwd`, or under `{out}`.
    reports: tuple[str, ...] = ()
    cwd: str = "."
    inputs: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    gates: tuple[str, ...] = ()
    timeout: float = 1800
    retries: int = 0
    tool_bins: tuple[str, ...] = ()
    install: str | None = None
    #: The runner's own settings.
    options: Mapping[str, str] = field(default_factory=dict)
    #: The tool that the runner picked, such as the test framework.
    tool: str = ""
    #: Why it is in the plan, for `validate plan`.
    reason: str = ""
    #: The `path:line` that declares it; None for a detected check.
    declared_at: str | None = None
    #: The registered measures that it will report.
    provides: tuple[str, ...] = ()
    #: Checks that name the same lock, such as a build folder, never run at once. With "*" it
    #: runs alone.
    locks: tuple[str, ...] = ()
    #: Its project's folder and those of all projects that it uses. Empty: anything may matter.
    folders: tuple[str, ...] = ()
    #: The type of surface that it measures.
    surface_check: str | None = None
    #: For a detected check, the `path:line` of the project's own command that it stands for.
    origin: str | None = None
    #: The id that an earlier release gave it. Its fingerprints keep that, so acceptances hold.
    former_id: str | None = None
    #: What it finds is shown, and blocks only through a bar.
    advisory: bool = False
    #: The measures that the host reads from its output, by the name before each number.
    printed: tuple[str, ...] = ()
    #: How to get its tool. Unlike `install`, it is only shown.
    install_hint: str | None = None
    #: Its diagnostics count towards a bar that allows some, and don't fail it.
    only_counts: bool = False


@dataclass(frozen=True)
class Surface:
    """What a person or a caller opens to use the product."""

    type: str
    start: str | None = None
    target: str | None = None
    must_open: tuple[str, ...] = ()
    start_timeout: float = 60
    declared_at: str | None = None
    #: The `path:line` of `start`, if another file gives it. Fingerprints are made without it.
    start_at: str | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Config:
    """`validate.yaml`, with its defaults."""

    base: str | None = None
    quality: str | None = None
    measure: str | None = None
    detect: bool = True
    python: str | None = None
    #: None leaves it to the workspace.
    guard: Literal["standard", "strict"] | None = None
    regression: Literal["whole", "scoped"] = "whole"
    checks: tuple[Check, ...] = ()
    surface: Surface | None = None
    #: More variables to mask, by name; `*` stands for any letters.
    secrets: tuple[str, ...] = ()
    #: The variables that we keep from checks, and that these checks need all the same.
    pass_env: tuple[str, ...] = ()


def slug(text: str) -> str:
    """Return the id of a lens row or a measure: "P95 latency" is "p95-latency"."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\W_]+", "-", folded).strip("-")


def check_id_for(name: str, folder: str) -> str:
    """Return a detected check's id: "<name>" at the root, "<name>.services.api" below it."""
    if folder == ".":
        return name
    return f"{name}." + re.sub(r"[^A-Za-z0-9._-]", "_", folder.replace("/", "."))
