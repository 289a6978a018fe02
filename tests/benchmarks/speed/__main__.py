"""`python -m tests.benchmarks.speed` prints the figures of docs/speed.md."""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks.speed import overhead, suites
from tests.support import TOOLCHAINS

CASES = {
    case.__name__: case
    for case in (
        *(overhead.noop, overhead.hooks, overhead.leaf, overhead.files),
        *(suites.suites, suites.shards),
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
parser.add_argument("--rounds", type=int, default=3, help="for the cases that take long")
parser.add_argument("--python", default="python3.12", help="the projects' interpreter")
parser.add_argument("--keep", type=Path, default=TOOLCHAINS / "benchmark", help="for downloads")
parser.add_argument("--project", action="append", choices=suites.PROJECTS, help="for `suites`")
options = parser.parse_args()

print("| Case | validate | Against | Its time | Result |\n|---|---|---|---|---|")
for name in options.cases or CASES:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        CASES[name](Path(work), options)
