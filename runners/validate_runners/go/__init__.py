"""Go modules: `go test`, its coverage and `go vet`."""

from __future__ import annotations

from validate_core.api import Language, Runner, hookimpl, lazy_imports
from validate_runners.go.language import Go

with lazy_imports():
    from validate_runners.go import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.GoRunner()]


@hookimpl
def validate_languages() -> list[Language]:
    return [Go()]
