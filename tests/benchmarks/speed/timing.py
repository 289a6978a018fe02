"""Timing commands side by side, so that the machine's drift hits all alike."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

VALIDATE = str(Path(sys.executable).with_name("validate"))


class Timing(NamedTuple):
    seconds: float
    peak_mb: float
    exit: int
    processor_seconds: float = 0


def timed(repo, command, send=""):
    env = {name: value for name, value in repo.env.items() if name != "PYTHONDONTWRITEBYTECODE"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=repo.root, env=env, stdin=subprocess.PIPE, **quiet) as child:
        child.stdin.write(send.encode())
        child.stdin.close()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    per_mb = 2**20 if sys.platform == "darwin" else 2**10
    seconds, used = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return Timing(seconds, usage.ru_maxrss / per_mb, child.returncode, used)


def passing(repo, *command, send="", exit=0):
    """Something to time. A command that ends another way measures nothing."""

    def run():
        timing = timed(repo, command, send)
        if timing.exit != exit:
            raise SystemExit(f"{command} in {repo.root}: {repo.command(*command, send=send)!r}")
        return timing

    return run


def interleaved(rounds, **runs):
    """The median of each, over `rounds` turns of all."""
    timings = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            timings[name].append(run())
    return {
        name: Timing(*map(statistics.median, zip(*t, strict=True))) for name, t in timings.items()
    }


def row(case, ours, against, theirs, figure):
    print(f"| {case} | {ours:.2f} s | {against} | {theirs:.2f} s | {figure} |", flush=True)


def share_row(case, ours, against, theirs):
    row(case, ours, against, theirs, f"{ours / theirs:.2f}× its time")


def sooner_row(case, ours, against, theirs):
    row(case, ours, against, theirs, f"{theirs / ours:.1f}× sooner")


def environment(folder, *packages, python=sys.executable):
    """The `bin` of a virtual environment with these packages."""
    if not folder.exists():
        subprocess.run([python, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
    return folder / "bin"
