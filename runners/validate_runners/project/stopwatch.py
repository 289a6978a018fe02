"""`stopwatch.py FILE COMMAND` runs the command, and writes its seconds and peak bytes to FILE.

A process inherits the peak of the one that starts it, so this small one stands in between.
"""

import os
import sys
import time

if __name__ == "__main__":
    began = time.perf_counter()
    child = os.posix_spawnp("bash", ["bash", "-o", "pipefail", "-c", sys.argv[2]], os.environ)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - began
    with open(sys.argv[1], "w") as record:
        record.write(f"{seconds:.4f} {usage.ru_maxrss * (1 if sys.platform == 'darwin' else 1024)}")
    code = os.waitstatus_to_exitcode(status)
    sys.exit(code if code >= 0 else 128 - code)
