"""A run that sends itself a signal at an exact point."""

import sys

#: Python's audit events give each import, each process that starts and each file put in place.
_SIGNALLED = """
import os, sys
number, name, left = int(sys.argv.pop(1)), sys.argv.pop(1), [int(sys.argv.pop(1))]
def watch(event, given):
    subject = {"import": 0, "subprocess.Popen": 1, "os.rename": 1}.get(event)
    if subject is not None and left[0] and str(given[subject]).rstrip("']").endswith(name):
        left[0] -= 1
        left[0] or os.kill(os.getpid(), number)
sys.addaudithook(watch)
from validate_core.__main__ import main
main()
"""


def signalled(repo, number, name, nth=1):
    """`name` ends a module's name, a command or a written file's path."""
    point = str(int(number)), name, str(nth)
    return repo.command(sys.executable, "-P", "-c", _SIGNALLED, *point, "run")
