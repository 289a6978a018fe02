"""Real projects' suites, from their source distributions on the package index."""

import ast
import json
import random
import shutil
import statistics
import subprocess
import tarfile
from pathlib import Path

from tests.benchmarks.speed.timing import (
    VALIDATE,
    environment,
    interleaved,
    passing,
    row,
    share_row,
    sooner_row,
    timed,
)
from validate_core.testing import Repo

#: Each project's version, the files to plant bugs in, and what else its tests need.
PROJECTS = {
    "more-itertools": ("10.8.0", "more_itertools/*.py", ()),
    "pygments": ("2.19.2", "pygments/*.py", ("wcag-contrast-ratio",)),
}
_BUGS = 7


def suites(work, options):
    for name in options.project or PROJECTS:
        repo = _checkout(name, work, options)
        _first_runs(name, repo, options.rounds)
        _fail_fast(name, repo)


def shards(work, options):
    repo = _checkout("pygments", work / "shards", options)
    run = (VALIDATE, "run", "--no-cache", "--manifest", _tests_only(repo))
    passing(repo, *run)()
    durations = shutil.copy(repo.root / ".validate/durations.json", work)
    parts = {
        str(index): passing(
            repo, *run, f"--shard={index}/4", "--durations", durations, f"--out={work}/s{index}"
        )
        for index in range(1, 5)
    }
    took = [timing.seconds for timing in interleaved(options.rounds, **parts).values()]
    total = repo.result("tests")["measures"]["tests_total"]
    passing(repo, VALIDATE, "merge", *(f"{work}/s{index}" for index in parts))()
    assert repo.result("tests")["measures"]["tests_total"] == total
    share_row("pygments, the slowest of 4 shards", max(took), "their mean", statistics.mean(took))


def _checkout(name, work, options):
    version, sources, needs = PROJECTS[name]
    tools = environment(options.keep / name, "pytest", *needs, python=options.python)
    downloads = options.keep / f"{name}-source"
    if not downloads.exists():
        wanted = ["--no-deps", "--no-binary", name, "--dest", downloads, f"{name}=={version}"]
        subprocess.run([tools / "pip", "download", "--quiet", *wanted], check=True)
    with tarfile.open(next(downloads.iterdir())) as archive:
        archive.extractall(work / name, filter="data")
    files = {".gitignore": ".venv\n__pycache__\n.*_cache\n"}
    if name == "pygments":
        # On some of the random texts that its tests make, one of its lexers never ends.
        files["conftest.py"] = "import random\n\nrandom.seed(1)\n"
    repo = Repo(next((work / name).iterdir()), files)
    (repo.root / ".venv").symlink_to(tools.parent)
    repo.sources = sorted(repo.root.glob(sources))
    repo.edited = repo.sources[-1].relative_to(repo.root).as_posix()
    repo.commit({repo.edited: repo.read(repo.edited).encode() + b"# A harmless edit.\n"})
    return repo


def _tests_only(repo):
    manifest = repo.root.with_name("tests-only.yaml")
    manifest.write_text("checks: [{check_id: tests, runner: python, class: tests}]")
    return str(manifest)


def _first_runs(name, repo, rounds):
    def cold(*arguments):
        def run():
            shutil.rmtree(repo.env["VALIDATE_CACHE_DIR"], ignore_errors=True)
            return passing(repo, VALIDATE, "run", *arguments)()

        return run

    def other_tools():
        """Each other check's own `reproduce` command. Old findings may make one exit 1."""
        results = json.loads(repo.read(".validate/results/summary.json"))["results"]
        script = "\n".join(f"({r['reproduce']})" for r in results if r["class"] != "tests")
        return timed(repo, ["bash", "-c", f"PATH={Path(VALIDATE).parent}:$PATH\n{script}"])

    # Bytecode is written once, for both sides.
    passing(repo, ".venv/bin/python", "-m", "pytest", "--collect-only")()
    took = interleaved(
        rounds,
        plain=passing(repo, ".venv/bin/python", "-m", "pytest", "-q"),
        tests=cold("--manifest", _tests_only(repo)),
        whole=cold(),
        others=other_tools,
        again=passing(repo, VALIDATE, "run"),
    )
    plain, tests, whole, others, again = (timing.seconds for timing in took.values())
    repo.plain = plain
    share_row(f"{name}, first run, tests only", tests, "the plain suite", plain)
    share_row(f"{name}, first run, whole plan", whole, "its commands in turn", plain + others)
    sooner_row(f"{name}, unchanged tree", again, "the plain suite", plain)


def _fail_fast(name, repo):
    bugs = [(path, value) for path in repo.sources for value in _returned_values(path)]
    caught = []
    for path, value in random.Random(1).sample(bugs, _BUGS):
        original = path.read_bytes()
        lines = original.split(b"\n")
        line = lines[value.lineno - 1]
        # Wrapped in a list, which no linter can tell from what was meant.
        start, end = value.col_offset, value.end_col_offset
        lines[value.lineno - 1] = b"%b[%b]%b" % (line[:start], line[start:end], line[end:])
        path.write_bytes(b"\n".join(lines))
        timing = timed(repo, [VALIDATE, "run", "--fail-fast"])
        findings = json.loads(repo.read(".validate/verdict.json"))["findings"]
        if any(finding["id"] == "pytest" for finding in findings):
            caught.append(timing.seconds)
        path.write_bytes(original)
    ours = statistics.median(caught)
    figure = f"{repo.plain / ours:.1f}× sooner ({len(caught)} of {_BUGS} were found by a test)"
    row(f"{name}, a one-function bug, `--fail-fast`", ours, "the plain suite", repo.plain, figure)


def _returned_values(path):
    """What each public function's last line returns, where that is a call on one line."""
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            value = node.body[-1].value if isinstance(node.body[-1], ast.Return) else None
            if isinstance(value, ast.Call) and value.lineno == value.end_lineno:
                yield value
