"""Only tests/release/surface.py imports this. Delete it once that imports `jobs.paths`."""

from validate_core.jobs.paths import PathResolver as Places

__all__ = ["Places"]
