"""The coverage profile of a run of `go test`."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from validate_core.api import Evidence, Job
from validate_runners.go import modules


def read(job: Job, profile: Path) -> Evidence:
    """Return the coverage. It names files by import path, which may resemble another folder."""
    module = modules.module_path(job.settings.tree, job.check.cwd)
    if module and profile.exists():
        content = profile.read_bytes()
        profile.write_bytes(content.replace(f"\n{module}/".encode(), os.fsencode(f"\n{job.cwd}/")))
    return replace(job.read_reports(profile), coverage_complete=True)
