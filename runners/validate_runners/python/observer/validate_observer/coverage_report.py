"""Joins the coverage data of all processes, and analyses it by the project's settings."""

from __future__ import annotations

import glob
import importlib
import json
import os
import warnings
from typing import Any, Callable, Iterator

from .coverage_tracer import load
from .plan import is_under


def main(request_file: str, answer_file: str) -> None:
    warnings.simplefilter("ignore")
    with open(request_file) as file:
        request = json.load(file)
    coverage = load(request["side"])
    report = coverage.Coverage(data_file=answer_file + ".data", config_file=request["settings"])
    report.set_option("run:relative_files", False)
    report.set_option("run:parallel", False)
    parts = list(_parts(coverage, request["data"], request["began"]))
    branch = request["branch"] and all(part.has_arcs() for part in parts)
    _join(parts, report.get_data(), branch)
    counts = _selection(report.config, request["source"])
    files = {path: _analysis(report, path, branch) for path in request["files"] if counts(path)}
    with open(answer_file, "w") as file:
        json.dump({"files": files, "measured": bool(parts), "branch": branch}, file)


def _parts(coverage: Any, data_files: list[str], began: float) -> Iterator[Any]:
    """Yield the data files that this run wrote."""
    for name in data_files:
        for path in glob.glob(glob.escape(name)) + glob.glob(glob.escape(name) + ".*"):
            if os.path.getmtime(path) >= began and not path.endswith("-journal"):
                part = coverage.CoverageData(path)
                part.read()
                if part.measured_files():
                    yield part


def _join(parts: list[Any], whole: Any, branch: bool) -> None:
    add = whole.add_arcs if branch else whole.add_lines
    add({})
    for part in parts:
        read = part.arcs if branch else part.lines
        add({os.path.realpath(f): dict.fromkeys(read(f) or ()) for f in part.measured_files()})


def _selection(config: Any, source: list[str]) -> Callable[[str], bool]:
    """Return a test of whether the project's settings count a file."""
    more = [*getattr(config, "source_pkgs", ()), *getattr(config, "source_dirs", ())]
    sources = source or [*(config.source or ()), *more]
    includes = [_matcher(config.report_include), None if sources else _matcher(config.run_include)]
    omits = _matcher([*(config.run_omit or ()), *(config.report_omit or ())])

    def counts(path: str) -> bool:
        if not is_under(path, os.getcwd()):
            return True
        if sources and not any(_holds(each, path) for each in sources):
            return False
        return all(fits(path) for fits in includes if fits) and not (omits and omits(path))

    return counts


def _holds(source: str, path: str) -> bool:
    """Return whether `source`, a folder or the name of a package or module, holds the file."""
    if os.path.isdir(source):
        return is_under(path, os.path.realpath(source))
    return f"/{source.replace('.', '/')}/" in f"/{os.path.relpath(path)[: -len('.py')]}/"


def _matcher(patterns: list[str] | None) -> Any:
    files = importlib.import_module("coverage.files")
    matcher = getattr(files, "GlobMatcher", None) or files.FnmatchMatcher
    return matcher(files.prep_patterns(patterns)).match if patterns else None


def _analysis(report: Any, path: str, branch: bool) -> dict[str, Any]:
    try:
        # The public methods would parse each file twice, and older ones know no branches.
        analysis = report._analyze(path)
    except Exception:
        # Safe: what this Python can't parse no test has run, so its lines count as missed.
        with open(path, "rb") as file:
            lines = [n for n, line in enumerate(file, 1) if line.strip()[:1] not in b"#"]
        return {"covered": [], "missed": lines, "branches": []}
    branches = analysis.branch_stats() if branch else {}
    return {
        "covered": sorted(set(analysis.statements) - set(analysis.missing)),
        "missed": sorted(analysis.missing),
        "branches": [(line, taken, total) for line, (total, taken) in sorted(branches.items())],
    }
