"""Finished runs to present, built from records."""

from dataclasses import replace

from validate_core.api import (
    Bar,
    Counts,
    Finding,
    Gate,
    Plan,
    Reading,
    Result,
    Run,
    Scope,
    Threshold,
    Verdict,
)
from validate_core.records.run import LeftOut
from validate_plugins.reporters import validate_reporters

SOURCE = '''\
def total(prices, discount):
    """The sum of the prices, less the discount."""
    subtotal = sum(prices)
    return subtotal * discount


import os
'''
AWKWARD = (
    "@octocat fixes #12 <img src=x onerror=alert(1)> [a](http://127.0.0.1/) a|b a\\|b `x` **b**\n"
    "```\n/close\n````\n</pre><script>document.title = 'ran'</script>\n"
    "::error::from a log\n  ::add-mask::x ##[error]x \x1b[31mred\x1b]0;title\x07 \x00\udcff\u202e"
)


def finding(citation="assert 10 == 90", location="shop/cart.py:4", **fields):
    known = {"kind": "check-failed", "id": "pytest", "fingerprint": "a1" * 8}
    return Finding(citation=citation, location=location, **known | fields)


def gate(title, text, status, measured, *readings):
    bar = Bar(title.lower(), "gate", title, text, "quality.md:5")
    return Gate(bar.id, bar, status, measured, readings=readings)


def result(check_id, status, summary, started_s=0, duration_s=1, **fields):
    timing = {"started_s": started_s, "duration_s": duration_s}
    return Result(check_id, check_id, check_id, 0, status, summary, **timing, **fields)


def run_with(findings=(), notes=(), results=(), gates=(), **fields):
    verdict = Verdict(
        True,
        "fix_required" if findings else "validated",
        checks=Counts.of(results),
        findings=tuple(findings),
        notes=tuple(notes),
        tree="5f0c" * 10,
    )
    scope = Scope("branch", ("shop/cart.py", "tests/test_cart.py"), "9d41c7e2" * 5, "origin/main")
    return Run(scope, Plan(()), tuple(results), tuple(gates), verdict, duration_s=6.4, **fields)


def typical():
    """Something of everything."""
    failed_test = finding(
        "tests/test_cart.py::test_discount failed: assert 10.0 == 90\n"
        " +  where 10.0 = total([40, 60], 0.1)",
        reproduce="python -m pytest tests/test_cart.py::test_discount",
        raw_log_path=".validate/results/pytest.log",
    )
    findings = [
        failed_test,
        finding("`os` imported but unused", "shop/cart.py:7", id="ruff", rule="F401"),
        finding("Coverage is 79.5%, below 80%", "quality.md:5", kind="gate-failed", id="coverage"),
        finding(
            "npm is not installed",
            ".validate/results/vitest.log",
            kind="check-errored",
            id="vitest",
            owner="environment",
            advice="Install Node.js 20 or later.",
        ),
        finding(
            "Design review waits for a sign-off",
            "quality.md:9",
            kind="gate-unmeasured",
            id="design",
            owner="person",
            acceptable=True,
        ),
    ]
    findings = [replace(found, fingerprint=f"{n}b" * 8) for n, found in enumerate(findings)]
    notes = [
        finding("test_retry passed on its second try", "tests/test_net.py:31", blocks=False),
        finding(
            "test_legacy is now skipped",
            "tests/test_old.py:8",
            kind="suspect-pattern",
            fingerprint="c3" * 8,
            blocks=False,
            accepted="maintainer: the endpoint is retired",
        ),
    ]
    results = [
        result("ruff", "fail", "1 new finding in 2 files", 0.1, 0.2),
        result("pytest", "fail", "1 of 48 tests failed", 0.1, 4.3),
        result("mypy", "pass", "14 files, nothing new", cached=True),
        result("vitest", "error", "npm is not installed", 0.3, 0.01),
        result("surface", "pass", "2 pages opened", 2.9, 3.4, attachments=("shots/orders.png",)),
    ]
    floor, ceiling = Threshold(">=", 80, "%"), Threshold("<", 200, "ms")
    coverage, latency = Reading("coverage", 79.5, False, floor), Reading("p95", 142, True, ceiling)
    gates = [
        gate("Coverage", "≥ 80%", "failed", "79.5% (159 of 200 lines)", coverage),
        gate("p95 latency", "< 200 ms", "met", "142 ms", latency),
        gate("Types", "0 errors", "met", "0", Reading("types", 0, True, Threshold("<=", 0))),
        gate("Design", "Matches the mock-ups of the checkout page", "waiting", "not signed off"),
    ]
    gone = finding("Undefined name `tax`", "shop/tax.py:12", rule="F821", fingerprint="d4" * 8)
    run = run_with(findings, notes, results, gates, previous=(findings[0], gone))
    plan = Plan((), notes=("mypy uses setup.cfg",), left_out=(LeftOut("sql", "no SQL changed"),))
    return replace(run, plan=plan, scope=replace(run.scope, unclaimed=("scripts/seed.py",)))


def awkward(text=AWKWARD):
    """A run with `text` wherever a tool, a file or a person can put text."""
    texts = dict.fromkeys(("id", "rule", "reproduce", "advice", "raw_log_path"), text)
    found = finding(text, text, related_checks=(text,), **texts)
    run = run_with(
        [found],
        [replace(found, blocks=False), replace(found, blocks=False, accepted=text)],
        [result(text, "fail", text)],
        [gate(text, text, "failed", text, Reading(text, 1, False, Threshold("<", 1, text)))],
        previous=(replace(found, fingerprint="e5" * 8),),
    )
    scope = replace(run.scope, base_ref=text, unclaimed=(text,))
    verdict = replace(run.verdict, epic_id=text, errors=(text,))
    plan = Plan((), notes=(text,), left_out=(LeftOut(text, text),))
    return replace(run, scope=scope, verdict=verdict, plan=plan)


def crowded(count, citation="Undefined name `tax`"):
    return run_with(
        [finding(citation, f"shop/m{n}.py:4", fingerprint=f"{n:016x}") for n in range(count)]
    )


def with_source(root):
    (root / "shop").mkdir(exist_ok=True)
    (root / "shop/cart.py").write_text(SOURCE)
    return root


def written(name, run, root):
    """The path of the report file `name`, written for `run`."""
    reporter = next(reporter for reporter in validate_reporters() if reporter.name == name)
    reporter.report(run, with_source(root), root / "out")
    return root / "out" / name
