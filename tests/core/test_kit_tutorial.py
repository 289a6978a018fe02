"""The tutorial's code is extracted, installed and run."""

import re
import sys

import pytest

from tests.installing import pip_install
from tests.support import PROJECT
from validate_core.testing import require_tools

PAGE = (PROJECT / "docs/tutorial.md").read_text()
FILES = dict(re.findall(r'^```\w+ title="(.+?)"\n(.*?)^```', PAGE, re.S | re.M))


@pytest.mark.slow
def test_the_tutorials_runner_installs_and_passes_its_own_tests(make_repo, tmp_path):
    require_tools("perl")
    folder = make_repo(FILES)
    site = pip_install(folder.root, tmp_path / "site", editable=True)
    # An editable install is a .pth file, which only a site folder honours.
    (site / "sitecustomize.py").write_text(f"import site; site.addsitedir({str(site)!r})")
    folder.env["PYTHONPATH"] = str(site)
    assert "perl (validate-perl 0.1.0)\n  runners: perl" in folder.validate("plugins").stdout
    tested = folder.command(sys.executable, "-P", "-m", "pytest", "--basetemp", f"{tmp_path}/t")
    assert tested.exit == 0 and " 8 passed " in tested.stdout, tested


def test_the_tutorials_runner_is_short():
    assert FILES["src/validate_perl/__init__.py"].count("\n") < 80
