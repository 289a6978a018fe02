"""Measures the product's own coverage while the tests run, in every process that runs its code.

    python .ci/own_coverage.py install       once for an environment
    SUITE_COVERAGE=FOLDER pytest
    python .ci/own_coverage.py report FOLDER coverage.xml

coverage.py's own start-up hook would also measure the projects that the tests build, which share
this interpreter and often measure themselves.
"""

import os
import sys

#: Each package's home in the checkout.
PACKAGES = {
    "validate_core": "validate_core",
    "validate_runners": "runners/validate_runners",
    "validate_plugins": "plugins/validate_plugins",
}
#: It runs inside the project's tests, beside the project's own tracer, and a thread has only one.
UNMEASURED = "*/python/observer/*"


def start():
    """Measure this process until it exits."""
    import coverage

    measurement = coverage.Coverage(
        data_file=os.path.join(os.environ["SUITE_COVERAGE"], ".coverage"),
        data_suffix=True,
        auto_data=True,
        config_file=False,
        include=[f"*/{package}/*" for package in PACKAGES],
        omit=[UNMEASURED],
    )
    measurement.set_option("run:disable_warnings", ["no-data-collected"])
    measurement.start()
    return measurement


def runs_our_code(arguments):
    """Whether Python was started on one of our modules or scripts."""
    started = next((word for word in arguments[1:] if not word.startswith("-")), "")
    folders = started.split(os.sep)
    is_ours = started.partition(".")[0] in PACKAGES or not PACKAGES.keys().isdisjoint(folders)
    return (is_ours or folders[-2:] == ["bin", "validate"]) and "observer" not in folders


def install():
    import shutil
    import sysconfig
    from pathlib import Path

    site_packages = Path(sysconfig.get_path("purelib"))
    shutil.copy(__file__, site_packages)
    hook = 'import os; os.environ.get("SUITE_COVERAGE") and __import__("own_coverage")\n'
    (site_packages / "own_coverage.pth").write_text(hook)


def report(folder, xml):
    """Join the processes' data. A module that none of them loaded counts as not covered."""
    from pathlib import Path

    import coverage

    total = coverage.Coverage(data_file=os.path.join(folder, ".coverage"), config_file=False)
    total.set_option("paths", {name: [home, f"*/{name}"] for name, home in PACKAGES.items()})
    total.set_option("report:omit", [UNMEASURED])
    total.combine([folder], strict=True)
    sources = (path for home in PACKAGES.values() for path in Path(home).rglob("*.py"))
    total.get_data().touch_files([str(path.resolve()) for path in sources])
    print(f"The tests ran {total.xml_report(outfile=xml):.1f}% of the product's lines.")


if __name__ == "__main__":
    {"install": install, "report": report}[sys.argv[1]](*sys.argv[2:])
elif runs_our_code(sys.orig_argv):
    start()
