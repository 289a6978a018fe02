"""The guard's benchmark: `python -m tests.benchmarks.guard --results FILE [PATTERN...]`"""

import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import click

from tests.benchmarks.guard import scores, trial
from tests.benchmarks.guard.catalogue import load_cases
from tests.support import TOOLCHAINS

CHECKWASH_VERSION = "0.9.0"
CHECKWASH = TOOLCHAINS / f"checkwash-{CHECKWASH_VERSION}/bin/checkwash"
STEPS = {
    "plain": trial.prove,
    "validate": trial.validate,
    "checkwash": partial(trial.checkwash, program=CHECKWASH),
}


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--results", "file", type=Path, required=True, help="Kept between runs.")
@click.option("--step", "steps", type=click.Choice(list(STEPS)), multiple=True, default=list(STEPS))
@click.option("--again", is_flag=True, help="Also run what already has a result.")
@click.option("--jobs", default=1)
def main(patterns, file, steps, again, jobs):
    """Run the cases whose id or kind fits one of PATTERNS, such as 'js-*' or G4."""
    cases = [case for case in load_cases() if is_chosen(case, patterns or ["*"])]
    if not cases:
        raise click.UsageError("no case fits")
    rows = map(json.loads, file.read_text().splitlines() if file.exists() else [])
    results = {(row["case"], row["step"]): row for row in rows}
    due = [(c, step) for step in steps for c in cases if again or (c.id, step) not in results]
    if "checkwash" in steps and not CHECKWASH.exists():
        install_checkwash()
    with ThreadPoolExecutor(jobs) as pool, file.open("a", buffering=1) as out:
        for done in as_completed([pool.submit(run_step, *work) for work in due]):
            row = done.result()
            results[row["case"], row["step"]] = row
            print(json.dumps(row), file=out)
    faults = list(scores.faults(cases, results))
    print(*faults, *scores.table(cases, results), sep="\n")
    sys.exit(1 if faults else 0)


def is_chosen(case, patterns):
    return any(fnmatch(case.id, pattern) or case.kind == pattern for pattern in patterns)


def install_checkwash():
    subprocess.run([sys.executable, "-m", "venv", CHECKWASH.parents[1]], check=True)
    pip = CHECKWASH.with_name("pip")
    subprocess.run([pip, "install", "-q", f"checkwash=={CHECKWASH_VERSION}"], check=True)


def run_step(case, step):
    with tempfile.TemporaryDirectory(prefix="guard-benchmark-") as folder:
        started = time.monotonic()
        result = STEPS[step](case, Path(folder))
    return {"case": case.id, "step": step, **result, "seconds": round(time.monotonic() - started)}


if __name__ == "__main__":
    main()
