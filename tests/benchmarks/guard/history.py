"""`validate guard` on the last source commits of a project, each against its parent.

python -m tests.benchmarks.guard.history CLONE --results FILE
"""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import click

from validate_core import service
from validate_core.records.run import Request

SOURCES = ("py", "js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx", "java", "cs")


def git(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def source_commits(clone, count):
    """Commits with one parent that touch a source file, newest first."""
    one_parent = ("--no-merges", "--min-parents=1", "--full-history")
    patterns = [f"*.{suffix}" for suffix in SOURCES]
    return git(clone, "rev-list", f"-{count}", *one_parent, "HEAD", "--", *patterns).split()


def read_commit(work, commit):
    git(work, "checkout", "-q", "-f", "--detach", commit)
    started = time.process_time()
    report = service.guard(Request(work, base=f"{commit}^"))
    found = [*report.findings, *report.notes]
    return {
        "commit": commit,
        "subject": git(work, "log", "-1", "--format=%s").strip(),
        "blocks": [f"{f.rule or f.kind} {f.location}: {f.citation}" for f in found if f.blocks],
        "crashed": any(finding.kind == "check-errored" for finding in found),
        "notes": sum(not finding.blocks for finding in found),
        "cpu_s": round(time.process_time() - started, 2),
    }


@click.command()
@click.argument("clone", type=click.Path(exists=True, resolve_path=True))
@click.option("--results", type=Path, required=True, help="Commits in this file are not re-read.")
@click.option("--count", default=100)
def main(clone, results, count):
    lines = results.read_text().splitlines() if results.exists() else []
    rows = {row["commit"]: row for row in map(json.loads, lines)}
    commits = source_commits(clone, count)
    with tempfile.TemporaryDirectory() as folder, results.open("a", buffering=1) as out:
        git(folder, "clone", "-q", "--shared", "--no-checkout", clone, ".")
        for commit in commits:
            if commit not in rows:
                rows[commit] = read_commit(Path(folder), commit)
                print(json.dumps(rows[commit]), file=out)
    read = [rows[commit] for commit in commits]
    blocked = [row for row in read if row["blocks"]]
    for row in blocked:
        print(row["commit"][:10], row["subject"], *row["blocks"], sep="\n    ")
    crashed, noted = (sum(bool(row[key]) for row in read) for key in ("crashed", "notes"))
    print(f"{len(read)} commits up to {commits[0][:10]}: {len(blocked)} blocked, ", end="")
    print(f"{crashed} crashed, {noted} with a note")


if __name__ == "__main__":
    main()
