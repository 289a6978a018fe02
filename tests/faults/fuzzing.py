"""`python -m tests.faults.fuzzing TARGET -max_total_time=60` runs atheris on one parser.

Keep each input that it finds as a test of that parser.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import yaml

from tests.core.gates.judging import GATES, METRICS, judged, ran
from validate_core.api import (
    Bar,
    Halt,
    InputError,
    TypedFile,
    decode_text,
    loosened,
    parse_markdown,
)
from validate_core.gates.lens import read_lens
from validate_plugins.claims.board.parser import read_board
from validate_plugins.claims.contracts.parser import read_contract
from validate_plugins.garura.spine_edit import stamped, without_stamps


def target(content):
    """A metric's target, its baseline and a measured value, a line each."""
    text, baseline, value, *_ = *decode_text(content, "t").split("\n"), "", ""
    for kind in ("gate", "metric"):
        bar = Bar("thing", kind, "Thing", text, "lens:1", baseline=baseline)
        (gate,), findings = judged([bar], ran("bench", {"thing": value}))
        assert (gate.status == "met") != bool(findings)
        assert loosened(bar, bar) is None


def markdown(content):
    text = decode_text(content, "page")
    parse_markdown(text, "page")
    for read in (
        lambda: judged(read_lens(text, "page", "gate"), ran("a")),
        lambda: judged(read_lens(text, "page", "metric"), ran("a")),
        lambda: read_contract(text, "page"),
        lambda: read_board(TypedFile(content, "page")),
    ):
        with contextlib.suppress(InputError):
            read()


def stamp(content):
    after = stamped(content, "spine", "e", "validated")
    assert without_stamps(after) == without_stamps(content)
    epics = yaml.load(after, yaml.CBaseLoader)["epics"]
    assert "validated" in [epic.get("status") for epic in epics if isinstance(epic, dict)]


SEEDS = {
    target: [
        "p95 < 200 ms for 5,000 rows\n250 ms\n0.18 s",
        "coverage at least 80%; no errors, between 1 and 2.5 MB\n\n1,200 kB",
        "10% faster than baseline, 0 leaks\n3\nyes",
    ],
    markdown: [
        f"{GATES}| Tests | all pass | `a` |\n\n{METRICS}| Size | 2 MB | ≤ 1 MB | run `du` |\n",
        "## Meta\n- **Spec:** s.md\n- **Pass Threshold**: 80/100\n- **Max Iterations:** 3\n"
        "## Acceptance Criteria\n| # | Criterion | Verification Method | Status |\n|-|-|-|-|\n"
        "| 1 | Adds | `a` | [x] |\n## Sprint Log\n| Iteration | Issues |\n|-|-|\n| 1 | none |\n",
        "## Board State\n- **Active Milestone:** M1\n## TaskNode: M1-T1\n**Status:** done\n"
        "**Depends On:** M1-T0, none\n**Validation Commands:**\n- `true`\n```sh\nmake\n```\n",
    ],
    stamp: [
        "epics:\n- id: e # ours\n  status: in_delivery\n  metadata:\n    version: 1\n- id: f\n",
        "a: &a {x: 1}\nepics: [{<<: *a, id: 'e', status: \"in_delivery\", metadata: {}}]\n",
    ],
}


def attempt(function, content):
    """Refusing the input is as good an answer as reading it."""
    try:
        function(content)
    except (InputError, Halt):
        return False
    return True


if __name__ == "__main__":
    import atheris

    chosen = {function.__name__: function for function in SEEDS}[sys.argv.pop(1)]
    atheris.instrument_all()
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS[chosen]):
            Path(corpus, str(number)).write_text(seed)
        atheris.Setup([*sys.argv, "-timeout=20", corpus], lambda given: attempt(chosen, given))
        atheris.Fuzz()
