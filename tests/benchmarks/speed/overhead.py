"""What validate itself costs, on repositories made for the purpose."""

import json
import time

from tests.benchmarks.speed.timing import (
    VALIDATE,
    environment,
    interleaved,
    passing,
    row,
    share_row,
    sooner_row,
)
from validate_core.testing import Repo

_LENS = "## Gates\n|Dimension|Bar|How checked|\n|-|-|-|\n|Checks|pass|`c0`|\n"


def _config(count, **keys):
    checks = [{"check_id": f"c{number}", "command": "true", **keys} for number in range(count)]
    return json.dumps({"checks": checks})


def noop(work, options):
    peers = environment(options.keep / "peers", "pre-commit", "prek")
    for count in (1, 20, 200):
        same = {"entry": "true", "language": "system", "always_run": True, "pass_filenames": False}
        hooks = [{"id": f"c{number}", "name": f"c{number}", **same} for number in range(count)]
        theirs = json.dumps({"repos": [{"repo": "local", "hooks": hooks}]})
        files = {"validate.yaml": _config(count), ".pre-commit-config.yaml": theirs}
        repo = Repo(work / f"noop-{count}", files)
        repo.env |= {"PRE_COMMIT_HOME": str(work / "pre-commit"), "PREK_HOME": str(work / "prek")}
        repo.commit({"notes": "a change\n"})
        runs = {name: passing(repo, peers / name, "run", "-a") for name in ("pre-commit", "prek")}
        took = interleaved(9, ours=passing(repo, VALIDATE, "run"), **runs)
        for peer in runs:
            share_row(f"No-op checks: {count}", took["ours"].seconds, peer, took[peer].seconds)


def hooks(work, options):
    repo = Repo(work / "hooks", {"validate.yaml": _config(1), "quality.md": _LENS})
    passing(repo, VALIDATE, "run")()
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(repo.root / "notes")}}
    events = {"context": "UserPromptSubmit", "stop": "Stop", "pre-tool": "PreToolUse"}
    runs = {
        name: passing(
            repo, VALIDATE, "hook", name, send=json.dumps({"hook_event_name": event, **edit})
        )
        for name, event in events.items()
    }
    took = interleaved(9, status=passing(repo, VALIDATE, "status"), **runs)
    for name in events:
        share_row(f"`hook {name}`", took[name].seconds, "`validate status`", took["status"].seconds)


def leaf(work, options):
    files = {".gitignore": ".venv\n"}
    for name in (f"part{number}" for number in range(20)):
        files[f"{name}/pyproject.toml"] = f'[project]\nname = "{name}"\nversion = "1"\n'
        files[f"{name}/{name}.py"] = "def total(count):\n    return sum(range(count))\n"
        files[f"{name}/test_{name}.py"] = (
            f"from {name} import total\n\n\ndef test_total():\n    assert total(50_000_000) > 0\n"
        )
    repo = Repo(work / "leaf", files)
    (repo.root / ".venv").symlink_to(environment(options.keep / "pytest", "pytest").parent)
    repo.write({"part7/part7.py": "def total(count):\n    return 0 + sum(range(count))\n"})
    took = interleaved(
        options.rounds,
        one=passing(repo, VALIDATE, "run", "--no-cache"),
        every=passing(repo, VALIDATE, "run", "--no-cache", "--all"),
    )
    sooner_row("One leaf of 20 projects", took["one"].seconds, "`--all`", took["every"].seconds)


def files(work, options):
    tracked = {f"p{n // 5000}/m{n // 100}/f{n}.txt": b"%d\n" % (n % 100) for n in range(100_000)}
    repo = Repo(work / "files", {"validate.yaml": _config(1, inputs=["p0/**"]), **tracked})
    # Git distrusts the times of files that are as young as its index.
    time.sleep(1)
    repo.git("status")
    runs = {name: passing(repo, VALIDATE, name) for name in ("run", "status")}
    runs["run"]()
    took = interleaved(5, git=passing(repo, "git", "status"), **runs)
    for name in runs:
        ours, git = took[name], took["git"].seconds
        figure = f"{ours.seconds - git:.2f} s more, {ours.peak_mb:.0f} MB"
        row(f"100,000 files, unchanged, `{name}`", ours.seconds, "`git status`", git, figure)
