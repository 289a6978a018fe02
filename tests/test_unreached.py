"""CI fails on a module that only tests import."""

import sys

from tests.support import PROJECT

PRODUCT = {
    "pyproject.toml": '[project]\nscripts = { validate = "validate_core.main:main" }\n',
    "validate_core/__init__.py": "",
    "validate_core/main.py": """
        import importlib

        WORKER = "worker.py"

        def main():
            from . import lazy

            importlib.import_module(f"{__package__}.{'named'}")
    """,
    **dict.fromkeys((f"validate_core/{name}.py" for name in ("lazy", "named", "worker")), ""),
}


def test_only_modules_that_the_product_never_loads_are_named(make_repo):
    repo = make_repo(PRODUCT)
    script = str(PROJECT / ".ci/unreached.py")
    assert repo.command(sys.executable, script).exit == 0
    repo.write(
        {
            "validate_core/fix.py": "from validate_core import helper\n",
            "validate_core/helper.py": "",
            "validate_core/lazy.py": "VERB = 'fix'\n",
            "tests/test_fix.py": "import validate_core.fix\n",
        }
    )
    ran = repo.command(sys.executable, script)
    named = [line.partition(":")[0] for line in ran.stdout.splitlines()]
    assert (ran.exit, named) == (1, ["validate_core/fix.py", "validate_core/helper.py"])
