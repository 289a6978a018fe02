"""The `go` runner: `go test`, its coverage and `go vet`."""

from collections.abc import Iterable

from validate_core.api import Runner, hookimpl
from validate_go.runner import GoRunner

validate_api_version = 1


@hookimpl
def validate_runners() -> Iterable[Runner]:
    return [GoRunner()]
