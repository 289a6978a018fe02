"""Measures the product's own coverage while the tests run, in every process that runs its code.

    python .ci/own_coverage.py install       once for an environment
    SUITE_COVERAGE=FOLDER pytest
    python .ci/own_coverage.py report FOLDER coverage.xml

coverage.py's own start-up hook would also measure the projects that the tests build, which share
this interpreter and often measure themselves.
"""

import atexit
import os
import sys

#: Each package's home in the checkout.
PACKAGES = {
    "validate_core": "validate_core",
    "validate_runners": "runners/validate_runners",
    "validate_plugins": "plugins/validate_plugins",
}
#: It runs inside the project's tests, beside the project's own tracer, and a thread has only one.
UNMEASURED = "/python/observer/"
#: A slot of `sys.monitoring` that neither coverage.py nor our observer takes.
TOOL = 5


def start():
    """Measure this process. Return the function that saves the lines that have run."""
    return record() if hasattr(sys, "monitoring") else trace()


def record():
    """Note each line's first run. Loading coverage.py would take longer than many a command."""
    monitoring, lines = sys.monitoring, {}
    folder = os.environ["SUITE_COVERAGE"]

    def on_start(code, _offset):
        if code.co_filename in lines or is_measured(code.co_filename):
            lines.setdefault(code.co_filename, [])
            monitoring.set_local_events(TOOL, code, monitoring.events.LINE)
        return monitoring.DISABLE

    def on_line(code, line):
        lines[code.co_filename].append(line)
        return monitoring.DISABLE

    def save():
        path = os.path.join(folder, os.urandom(8).hex())
        try:
            with open(path, "wb") as file:
                rows = (
                    f"{' '.join(map(str, ran))}\t{name}\n" for name, ran in lines.copy().items()
                )
                file.write(os.fsencode("".join(rows)))
            os.rename(path, f"{path}.lines")
        except OSError:
            # A test has limited the size of files. What is not saved counts as not covered.
            return

    monitoring.use_tool_id(TOOL, "own_coverage")
    monitoring.register_callback(TOOL, monitoring.events.PY_START, on_start)
    monitoring.register_callback(TOOL, monitoring.events.LINE, on_line)
    monitoring.set_events(TOOL, monitoring.events.PY_START)
    return save


def trace():
    """Do the same with coverage.py, as Python 3.11 has no `sys.monitoring`."""
    import coverage

    measurement = coverage.Coverage(
        data_file=os.path.join(os.environ["SUITE_COVERAGE"], ".coverage"),
        data_suffix=True,
        config_file=False,
        include=[f"*/{package}/*" for package in PACKAGES],
        omit=[f"*{UNMEASURED}*"],
    )
    measurement.set_option("run:disable_warnings", ["no-data-collected"])
    measurement.start()
    return measurement.save


def is_measured(path):
    return UNMEASURED not in path and not PACKAGES.keys().isdisjoint(path.split(os.sep))


def runs_our_code(arguments):
    """Whether Python was started on one of our modules or scripts."""
    started = next((word for word in arguments[1:] if not word.startswith("-")), "")
    folders = started.split(os.sep)
    is_ours = started.partition(".")[0] in PACKAGES or not PACKAGES.keys().isdisjoint(folders)
    return (is_ours or folders[-2:] == ["bin", "validate"]) and "observer" not in folders


def install():
    import py_compile
    import shutil
    import sysconfig
    from pathlib import Path

    site_packages = Path(sysconfig.get_path("purelib"))
    py_compile.compile(shutil.copy(__file__, site_packages), doraise=True)
    hook = 'import os; os.environ.get("SUITE_COVERAGE") and __import__("own_coverage")\n'
    (site_packages / "own_coverage.pth").write_text(hook)


def report(folder, xml):
    """Join the processes' data. A module that none of them loaded counts as not covered."""
    from pathlib import Path

    import coverage

    recorded = coverage.CoverageData(os.path.join(folder, ".coverage"), suffix="recorded")
    lines = {}
    for saved in Path(folder).glob("*.lines"):
        for row in saved.read_bytes().splitlines():
            numbers, _, path = os.fsdecode(row).partition("\t")
            lines.setdefault(path, set()).update(map(int, numbers.split()))
    if lines:
        recorded.add_lines(lines)
        recorded.write()

    total = coverage.Coverage(data_file=os.path.join(folder, ".coverage"), config_file=False)
    total.set_option("paths", {name: [home, f"*/{name}"] for name, home in PACKAGES.items()})
    total.set_option("report:omit", [f"*{UNMEASURED}*"])
    total.combine([folder], strict=True)
    sources = (path for home in PACKAGES.values() for path in Path(home).rglob("*.py"))
    total.get_data().touch_files([str(path.resolve()) for path in sources])
    print(f"The tests ran {total.xml_report(outfile=xml):.1f}% of the product's lines.")


if __name__ == "__main__":
    {"install": install, "report": report}[sys.argv[1]](*sys.argv[2:])
elif runs_our_code(sys.orig_argv):
    atexit.register(start())
