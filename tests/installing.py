"""Installing an outside plugin as its user would, but into a folder of the test's own."""

import subprocess
import sys


def pip_install(source, target, editable=False):
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--target", str(target)]
    command = [sys.executable, "-m", "pip", "install", *options, *["-e"] * editable, str(source)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return target
