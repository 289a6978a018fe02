"""Declared checks and the reports that they write, for tests of the host."""

import json
import os
import subprocess
import time
from pathlib import Path

from validate_core.testing import validate_command


def config(*checks, **settings):
    """A validate.yaml that plans these checks alone. JSON is YAML."""
    return json.dumps({"detect": False, **settings, "checks": checks}, indent=1)


def check(check_id, command="true", **keys):
    return {"check_id": check_id, "command": command, **keys}


# A test is a file `cases/*.sh`; it passes if it exits 0, and is skipped if it exits 77.
SUITE = r"""
#!/bin/bash
status=0
echo '<testsuite>' >"$1"
for case in cases/*.sh; do
  said=$(bash "$case" 2>&1)
  case $? in
    0) outcome= ;;
    77) outcome='<skipped/>' ;;
    *) outcome="<failure message=\"$said\"/>"; status=1 ;;
  esac
  name=$(basename "$case" .sh)
  echo "<testcase name=\"$name\" file=\"$case\">$outcome</testcase>" >>"$1"
done
echo '</testsuite>' >>"$1"
exit $status
"""

# Every line of a `.txt` file that holds BAD is a finding.
LINTER = r"""
#!/bin/bash
echo '<checkstyle version="8">' >"$1"
grep -rn --include='*.txt' BAD . | while IFS=: read -r file line _; do
  echo "<file name=\"$file\"><error line=\"$line\" severity=\"error\" message=\"bad word\""
  echo ' source="no-bad"/></file>'
done >>"$1"
echo '</checkstyle>' >>"$1"
! grep -q '<error' "$1"
"""


def suite(**keys):
    keys = {"class": "tests", "reports": ["{out}/junit.xml"], **keys}
    return check("unit", "./suite {out}/junit.xml", **keys)


def linter(**keys):
    keys = {"class": "lint", "reports": ["{out}/lint.xml"], **keys}
    return check("words", "./linter {out}/lint.xml", **keys)


def start(repo, *arguments):
    """A `validate` that runs beside the test."""
    return subprocess.Popen(
        [*validate_command(), *arguments],
        cwd=repo.root,
        env=repo.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def has_text(path: Path) -> bool:
    return path.exists() and path.read_text().endswith("\n")


def is_alive(pid_file: Path) -> bool:
    """A zombie that nobody has reaped is not."""
    pid = pid_file.read_text().strip()
    said = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, env=os.environ)
    return bool(said.stdout.strip()) and not said.stdout.strip().startswith(b"Z")
