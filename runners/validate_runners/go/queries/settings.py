"""The files that serve Go's tests."""

from __future__ import annotations

from validate_core.api import SuiteSettings


class GoSuiteSettings(SuiteSettings):
    certain_support_path = r"_test\.go$"
