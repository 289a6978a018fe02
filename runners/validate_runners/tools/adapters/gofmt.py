"""gofmt, which comes with Go but is not always on the PATH beside it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from validate_core.api import Job
from validate_runners.common.tool_engine.formatter import Formatter


class Gofmt(Formatter):
    def program_folders(self, job: Job) -> Sequence[Path]:
        go = None if job.which(self.name) else job.which("go")
        if not go:
            return ()
        root = job.ask([go, "env", "GOROOT"], cwd=job.settings.origin).text.strip()
        return [Path(root, "bin")] if root else ()
