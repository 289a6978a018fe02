"""Start-up is a feature: each command loads only the libraries that it uses."""

import sys

import pytest

from tests.core.commands import check, config

LISTING = (
    "import atexit, sys; before = set(sys.modules); "
    "atexit.register(lambda: print(*set(sys.modules) - before, file=sys.stderr)); "
    "from validate_core.__main__ import main; main()"
)
SLOW_STANDARD = {"importlib.metadata", "asyncio", "http.client", "ssl", "sqlite3"}


@pytest.mark.parametrize(
    ("command", "libraries"),
    [
        ("status", {"click", "pluggy"}),
        ("run", {"click", "pluggy", "yaml", "jinja2", "markupsafe"}),
    ],
)
def test_the_libraries_that_a_command_loads(make_repo, command, libraries):
    repo = make_repo({"validate.yaml": config(check("a"), detect=True)})
    ran = repo.command(sys.executable, "-P", "-c", LISTING, command)
    loaded = set(ran.stderr.splitlines()[-1].split())
    outside = {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names
    assert {n for n in outside if not n.startswith(("validate_", "_", "cython"))} == libraries
    assert loaded.isdisjoint(SLOW_STANDARD)
